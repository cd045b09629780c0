"""A source's include graph, and for each C++ file a key that changes whenever its symbols may."""

from collections.abc import Mapping, Sequence

from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import KEY_BYTES
from refscope.index.tables import FIRST_WITH_DECLARATIONS
from refscope.languages.version import ANALYSER_VERSION
from refscope.links.cpp.fragments import GENERATED
from refscope.links.cpp.graph import choose_includers, digest_of, reachable, visible_digests
from refscope.links.cpp.include_paths import IncludePaths
from refscope.links.cpp.work import FileTable, Location
from refscope.links.tablegen.headers import GeneratedHeader

# Raise it with any change to `sema/` or `standard.h` that changes an answer. The next ingest then resolves all again.
RESOLVER_VERSION = 2


def is_resolvable(file: StoredFile) -> bool:
    return file.language == "cpp" and not file.partial and file.segment.analyser_version >= FIRST_WITH_DECLARATIONS


class SourceGraph:
    def __init__(
        self, reader: IndexReader, files: Sequence[StoredFile], generated: Mapping[str, GeneratedHeader]
    ) -> None:
        self._files = {file.path: file for file in files if not file.partial}
        self._generated = {GENERATED + path: header for path, header in generated.items()}
        self._paths = IncludePaths(self._files, generated)
        self._includes: dict[str, dict[str, str]] = {}
        self._interfaces: dict[str, bytes] = {}
        segments = {info: reader.segment(info) for info in {file.segment for file in files}}
        for file in filter(is_resolvable, files):
            stored = segments[file.segment].includes(file.number)
            self._includes[file.path] = self._find(file.path, stored.includes)
            self._interfaces[file.path] = stored.interface or file.digest
        for path, header in generated.items():
            self._includes[GENERATED + path] = self._find(path, header.includes)
            self._interfaces[GENERATED + path] = header.digest
        # What is included without being known as C++ has no interface, so any change to it counts.
        for path in {path for found in self._includes.values() for path in found.values()} - self._includes.keys():
            self._includes[path], self._interfaces[path] = {}, self._files[path].digest
        self._visible = visible_digests(self._includes, self._interfaces)
        self.includers = choose_includers(self._includes)

    def key(self, path: str) -> bytes:
        includer = self.includers.get(path)
        own = ANALYSER_VERSION, RESOLVER_VERSION, path, self._files[path].digest, self._visible[path]
        return digest_of(own, includer and self.key(includer))[:KEY_BYTES]

    def file_table(self, paths: Sequence[str]) -> FileTable:
        """All that is needed to resolve these files."""
        needed = reachable(self._includes, [*paths, *filter(None, map(self.includers.get, paths))])
        files = [self._files[path] for path in sorted(needed) if path in self._files]
        indexes = {info: index for index, info in enumerate(dict.fromkeys(file.segment for file in files))}
        return FileTable(
            list(indexes),
            {file.path: Location(indexes[file.segment], file.number, file.size) for file in files},
            {path: header for path, header in self._generated.items() if path in needed},
            {path: includes for path, includes in self._includes.items() if path in needed},
        )

    def _find(self, includer: str, includes: Sequence[str]) -> dict[str, str]:
        found = ((spelled, self._paths.find(includer, spelled)) for spelled in includes)
        return {spelled: path if path in self._files else GENERATED + path for spelled, path in found if path}
