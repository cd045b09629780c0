"""What opening an input takes and gives."""

import errno
import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from refscope.model import Excerpt, Origin, Skipped, TreeOptions

LOOSE_SOURCE = "listings"
# Since the walk, a link or a pipe may have taken a file's place.
_READ_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class InputOptions(Struct, frozen=True):
    """`kind` is `tree`, `file` or `listing`, and overrides what the input looks like.

    `name` stands in for the file's own name. It is empty for an upload that has none.
    """

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    rev: str | None = None
    path: str | None = None
    kind: str | None = None
    name: str | None = None
    no_ignore: bool = False
    encoding: str | None = None

    def of_tree(self) -> TreeOptions:
        """A byte that is not UTF-8 cannot be stored. It becomes `?`, which as a glob still matches it."""
        include, exclude = (
            tuple(glob.encode(errors="replace").decode() for glob in globs) for globs in (self.include, self.exclude)
        )
        return TreeOptions(include, exclude, self.no_ignore, self.encoding)


class InputFile(NamedTuple):
    """The file at `location`, or, with an `offset`, `size` bytes of it. Readable while its input is open.

    An equal `stamp` at the same location means equal content. None promises nothing.
    """

    path: str
    size: int
    location: str
    offset: int | None = None
    stamp: bytes | None = None
    encoding: str | None = None  # if the user named one

    def read(self) -> bytes:
        """Raises OSError if the file has gone, or is no longer an ordinary file."""
        descriptor = os.open(self.location, _READ_FLAGS)
        try:
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise OSError(errno.EINVAL, "no longer an ordinary file")
            with open(descriptor, "rb", buffering=0 if self.offset is None else -1, closefd=False) as stream:
                if self.offset is None:
                    return bytes(stream.read())
                stream.seek(self.offset)
                return bytes(stream.read(self.size))
        finally:
            os.close(descriptor)

    def read_ahead(self) -> None:
        """Has the system start to fetch it, so that reading many files does not wait on the disk for each in turn."""
        if self.offset is None and hasattr(os, "posix_fadvise"):
            with suppress(OSError):
                descriptor = os.open(self.location, _READ_FLAGS)
                try:
                    os.posix_fadvise(descriptor, 0, self.size, os.POSIX_FADV_WILLNEED)
                finally:
                    os.close(descriptor)


@dataclass(slots=True)
class Input:
    """A tree replaces its source's content; files and listings add to it. `files` are in path order.

    An update is what has changed in a tree since its watcher last sent it: these files, and the `removed` paths.
    """

    kind: Literal["tree", "files", "listings", "update"]
    default_source: str
    files: list[InputFile] = field(default_factory=list)
    excerpts: list[tuple[str, Excerpt]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
