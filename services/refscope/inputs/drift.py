"""Compares files on disk with the digests that they had when they were ingested."""

import errno
from collections.abc import Mapping
from typing import NamedTuple

from refscope.inputs.disk import location_in
from refscope.inputs.documents import digest_of
from refscope.inputs.types import InputFile
from refscope.model import Folder

_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EINVAL)


class Drift(NamedTuple):
    changed: list[str]
    gone: list[str]


def drift(folder: Folder, stored: Mapping[str, bytes], encoding: str | None) -> Drift:
    """Compares files with their stored digests. One that this user may not read is not judged."""
    found = Drift([], [])
    for path, digest in stored.items():
        try:
            if digest_of(InputFile(path, 0, location_in(folder, path)).read(), encoding) != digest:
                found.changed.append(path)
        except OSError as error:
            # A stored path with a `%` may be the escaped form of a name that is still there.
            if error.errno in _GONE and "%" not in path:
                found.gone.append(path)
    return found
