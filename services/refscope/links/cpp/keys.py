"""A source's include graph, and for each C++ file a key that changes whenever its symbols may."""

from collections.abc import Mapping, Sequence

from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import KEY_BYTES
from refscope.index.tables import FIRST_WITH_DECLARATIONS
from refscope.languages.version import ANALYSER_VERSION
from refscope.links.cpp.fragments import GENERATED, is_fragment
from refscope.links.cpp.graph import Graph, choose_includers, digest_of, reachable, visible_digests
from refscope.links.cpp.include_paths import IncludePaths
from refscope.links.cpp.work import FileTable, Location
from refscope.links.tablegen.headers import GeneratedHeader

# Raise it with any change to `sema/` or `standard.h` that changes an answer. The next ingest then resolves all again.
RESOLVER_VERSION = 3


def is_resolvable(file: StoredFile) -> bool:
    return file.language == "cpp" and not file.partial and file.segment.analyser_version >= FIRST_WITH_DECLARATIONS


class SourceGraph:
    """It starts from an `earlier` graph if it can, so that a saved file costs little however large the tree is.

    What an include means depends only on the paths that end in its base name. So unless such a path has come or gone,
    the unchanged files include what they did. If no changed file is included, their digests and keys hold as well.
    """

    def __init__(
        self,
        reader: IndexReader,
        files: Sequence[StoredFile],
        generated: Mapping[str, GeneratedHeader],
        earlier: "SourceGraph | None" = None,
    ) -> None:
        self._files = {file.path: file for file in files if not file.partial}
        self._generated = {GENERATED + path: header for path, header in generated.items()}
        self._includes: dict[str, dict[str, str]] = {}
        self._interfaces: dict[str, bytes] = {}
        self._visible: dict[str, bytes] = {}
        self._keys: dict[str, bytes] = {}
        # It may hold more than are still included, which only costs work.
        self._included: set[str] = set()
        changed = self._take_over(earlier) if earlier else None
        if earlier is None or changed is None:
            self._paths = IncludePaths(self._files, generated)
            self._add(reader, files, generated)
            self._visible = visible_digests(self._includes, self._interfaces)
            self.includers = choose_includers(self._includes)
            return
        is_same_tree = all(path in self._files and path in earlier._files for path in changed)
        self._paths = earlier._paths if is_same_tree else earlier._paths.among(self._files, generated)
        self._add(reader, [self._files[path] for path in changed if path in self._files], {})
        self._reuse_digests(earlier, changed)

    def key(self, path: str) -> bytes:
        if path not in self._keys:
            includer = self.includers.get(path)
            own = ANALYSER_VERSION, RESOLVER_VERSION, path, self._files[path].digest, self._visible[path]
            self._keys[path] = digest_of(own, includer and self.key(includer))[:KEY_BYTES]
        return self._keys[path]

    def file_table(self, paths: Sequence[str], *, is_lasting: bool) -> FileTable:
        """All that is needed to resolve these files."""
        needed = reachable(self._includes, [*paths, *filter(None, map(self.includers.get, paths))])
        files = [self._files[path] for path in sorted(needed) if path in self._files]
        indexes = {info: index for index, info in enumerate(dict.fromkeys(file.segment for file in files))}
        return FileTable(
            list(indexes),
            {file.path: Location(indexes[file.segment], file.number, file.size) for file in files},
            {path: header for path, header in self._generated.items() if path in needed},
            {path: self._includes[path] for path in sorted(needed)},
            {path: self._visible[path] for path in needed} if is_lasting else None,
        )

    def _take_over(self, earlier: "SourceGraph") -> set[str] | None:
        """Copies what holds of the earlier graph, and returns the paths that differ. None if nothing can be copied."""
        before = earlier._files
        changed = {path for path, file in self._files.items() if (old := before.get(path)) is not file and old != file}
        gone = before.keys() - self._files.keys()
        if self._generated != earlier._generated or earlier._paths.has_sought(gone | (changed - before.keys())):
            return None
        changed |= gone
        self._includes, self._interfaces = earlier._includes.copy(), earlier._interfaces.copy()
        self._included = earlier._included.copy()
        for path in changed:
            self._includes.pop(path, None)
        return changed

    def _add(self, reader: IndexReader, files: Sequence[StoredFile], generated: Mapping[str, GeneratedHeader]) -> None:
        segments = {info: reader.segment(info) for info in {file.segment for file in files}}
        for file in filter(is_resolvable, files):
            stored = segments[file.segment].includes(file.number)
            self._includes[file.path] = self._find(file.path, stored.includes)
            self._interfaces[file.path] = stored.interface or file.digest
        for path, header in generated.items():
            self._includes[GENERATED + path] = self._find(path, header.includes)
            self._interfaces[GENERATED + path] = header.digest
        # What is included without being known as C++ has no interface, so any change to it counts.
        for path in self._included - self._includes.keys():
            self._includes[path], self._interfaces[path] = {}, self._files[path].digest

    def _reuse_digests(self, earlier: "SourceGraph", changed: set[str]) -> None:
        reshaped = {
            path
            for path in changed
            if (path in self._includes) != (path in earlier._includes)
            or list(self._includes.get(path, {}).items()) != list(earlier._includes.get(path, {}).items())
            or self._interfaces.get(path) != earlier._interfaces.get(path)
        }
        known = earlier._visible.copy() if reshaped.isdisjoint(self._included) else {}
        self._keys = earlier._keys.copy() if known else {}
        for path in reshaped:
            known.pop(path, None)
        self._visible = visible_digests(self._includes, self._interfaces, known)
        # Only a change in who includes a fragment can change where it is read from.
        is_same = all(_fragments(self._includes, path) == _fragments(earlier._includes, path) for path in reshaped)
        self.includers = earlier.includers if is_same else choose_includers(self._includes)
        for path in (*changed, *self.includers, *earlier.includers):
            self._keys.pop(path, None)

    def _find(self, includer: str, includes: Sequence[str]) -> dict[str, str]:
        found = ((spelled, self._paths.find(includer, spelled)) for spelled in includes)
        paths = {spelled: path if path in self._files else GENERATED + path for spelled, path in found if path}
        self._included.update(paths.values())
        return paths


def _fragments(graph: Graph, path: str) -> list[str]:
    return list(filter(is_fragment, graph.get(path, {}).values()))
