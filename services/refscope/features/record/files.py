"""A source's TableGen files, and the programs that evaluate them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import msgspec
from propcache import cached_property

from refscope.cost import keep, need
from refscope.features.source_view import SourceView
from refscope.index.globs import Glob
from refscope.languages.density import is_too_dense
from refscope.languages.tablegen.on_demand import OnDemandProgram
from refscope.languages.tablegen.outline import FileOutline
from refscope.languages.tablegen.statements import parse
from refscope.links.tablegen.facts import ROOTS, owners_of
from refscope.links.tablegen.lookup import generated
from refscope.links.tablegen.readings import Readings
from refscope.links.tablegen.units import Root, Unit

# The most that one record may take. An X86 instruction takes under 10,000.
STEPS = 2_000_000
# The memory that a file takes while it is evaluated, for each of its bytes.
_BYTES_A_BYTE = 8
_READING_THREADS = 4


class TableGenFiles:
    def __init__(self, source: SourceView) -> None:
        self.source = source
        self._texts: dict[str, bytes] = {}
        self._parse = cache(parse)

    @cached_property
    def units(self) -> list[Unit]:
        keys = [f"{owner}/{ROOTS}" for owner in owners_of(self.source.snapshot.manifest.derived, ROOTS)]
        return [unit for units in self.source.reader.cache.get_many(keys, _decode_units) for unit in units]

    def outline(self, path: str) -> FileOutline:
        """With every arm of its `#ifdef`s."""
        text = self._text(path)
        return self._parse(path, b"" if is_too_dense(text) else text, ())

    def roots_reading(self, path: str) -> list[tuple[Unit, Root]]:
        """First those that the link step expanded the file for."""
        found = [
            (not wanted, unit, root)
            for unit in self.units
            for root in unit.roots
            for visit, wanted in zip(root.visits, root.wanted, strict=True)
            if visit.path == path
        ]
        return [(unit, root) for _, unit, root in sorted(found, key=lambda entry: entry[0])]

    def program(self, unit: Unit, root: Root) -> OnDemandProgram:
        self._read([visit.path for visit in root.visits])
        readings = Readings(unit, self._text, self._parse, self._parse)
        return OnDemandProgram(readings.of(root), readings.neighbours, STEPS, self._origins)

    def _origins(self, name: str) -> Iterator[tuple[str, int, int]]:
        need()
        for record in generated(self.source.snapshot, Glob.of(name.encode("latin-1").decode(errors="replace"))):
            yield record.chain[0][:3]

    def _text(self, path: str) -> bytes:
        if path not in self._texts:
            self._read([path])
        return self._texts[path]

    def _read(self, paths: list[str]) -> None:
        files = [self.source.file(path).stored for path in dict.fromkeys(paths) if path not in self._texts]
        keep(_BYTES_A_BYTE * sum(file.size for file in files))
        # Each file is a request of its own to a search server.
        with ThreadPoolExecutor(_READING_THREADS) as pool:
            for document in pool.map(self.source.reader.document, files):
                assert isinstance(document.content, bytes)
                self._texts[document.path] = document.content


def _decode_units(data: bytes) -> list[Unit]:
    return msgspec.msgpack.decode(data, type=list[Unit])
