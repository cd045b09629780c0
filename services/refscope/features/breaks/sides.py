"""The three sources of a report, each as the files that a build may read."""

import posixpath
from collections.abc import Sequence

from refscope.cost import keep
from refscope.errors import InputError, NotFoundError
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.links.cpp.keys import is_resolvable

CHECKED_LANGUAGES = ("cpp", "tablegen")
_FILE_BYTES, _ENTRY_BYTES = 250, 100


class Side:
    """`known` has the files of the other sides, most of which are this one's too."""

    def __init__(self, reader: IndexReader, name: str, known: dict[StoredFile, StoredFile]) -> None:
        self.name, self.snapshot, count = name, reader.source(name), len(known)
        files = (known.setdefault(file, file) for file in self.snapshot.files() if _may_be_built(file))
        self.files = {file.path: file for file in files}
        keep((len(known) - count) * _FILE_BYTES + len(self.files) * _ENTRY_BYTES)
        if any(file.language == "cpp" and not is_resolvable(file) for file in self.files.values()):
            raise InputError(f"an older version indexed {name}: run `refscope reindex` on it first")

    def has(self, path: str, digest: bytes) -> bool:
        return path in self.files and self.files[path].digest == digest

    def folders_named(self, given: str) -> set[str]:
        """Each between slashes. It is sought from the top, and else at any depth. The top singles out nothing."""
        if (name := posixpath.normpath(given).strip("/")) in ("", "."):
            return set()
        parts = (f"/{path}/".partition(f"/{name}/") for path in self.files)
        found = {above + folder for above, folder, _ in parts if folder}
        if not found:
            raise NotFoundError(f"{self.name} has no code in a folder or file {given!r}")
        return {f"/{name}/"} & found or found


def open_sides(reader: IndexReader, names: Sequence[str]) -> list[Side]:
    known: dict[StoredFile, StoredFile] = {}
    sides = {name: Side(reader, name, known) for name in dict.fromkeys(names)}
    return [sides[name] for name in names]


def _may_be_built(file: StoredFile) -> bool:
    """A file of any name may be included. But most of LLVM's files are tests in other languages."""
    is_includable = file.language == "text" and "/test/" not in f"/{file.path}"
    return not file.partial and (file.language in CHECKED_LANGUAGES or is_includable)
