"""Finds the functions that name a C++ symbol."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from refscope.features.impact.types import Named
from refscope.features.source_view import Reference, SourceView
from refscope.features.symbol.places import records
from refscope.index.analysis import CALL, DECL, DEF
from refscope.index.arrays import COLUMN_BITS
from refscope.index.symbols import Symbol
from refscope.index.tables import ROLE_MASK
from refscope.model import Site


class Users:
    """Reads the uses of all its names at once. `unresolved` are the names of which some use has no symbol."""

    def __init__(self, source: SourceView, names: Collection[str]) -> None:
        self._source, resolution = source, source.snapshot.resolution
        self._rows = {
            index: rows.take(~np.isin(rows.details & ROLE_MASK, (DEF, DECL)))
            for index, rows in resolution.everywhere(names).items()
        }
        self.unresolved = {each.name for rows in self._rows.values() for each in rows.present() if not each.kind}
        # By qualified name and then by segment, the numbers of its symbols.
        self._numbers: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._generated: defaultdict[str, set[Symbol]] = defaultdict(set)
        for index, rows in self._rows.items():
            for number, symbol in enumerate(rows.symbols):
                if symbol.kind and not symbol.path and "::" in symbol.qualified_name:
                    self._generated[symbol.name].add(symbol)
                self._numbers[symbol.qualified_name][index].append(number)

    def of(self, symbol: Symbol, *, without_calls: bool) -> list[Reference]:
        """The first use in each function, and in each file's own scope."""
        firsts = {}
        for index, numbers in self._numbers[symbol.qualified_name].items():
            rows, layout = self._rows[index], self._source.snapshot.segments[index].layout
            rows = rows.take(np.isin(rows.numbers, [at for at in numbers if _may_be(rows.symbols[at], symbol)]))
            if without_calls:
                rows = rows.take(rows.details & ROLE_MASK != CALL)
            rows = rows.take(rows.positions.argsort())
            functions = layout.functions_at(rows.positions)
            users = np.where(functions < 0, ~layout.files_at(rows.positions), functions)
            firsts[index] = rows.take(np.unique(users, return_index=True)[1])
        return self._source.references(firsts)

    def of_record(self, name: str, site: Site) -> list[Reference]:
        """The same for the C++ that is generated from a TableGen record, which no stored file declares."""
        symbols = sorted({each for spelling in cpp_names(name) for each in self._generated[spelling]})
        meant = []
        for symbol in symbols:
            # The link step knows the C++ scope of only some kinds of record. Another must be alone in its name.
            sites = records(self._source, "::".join(symbol.qualified_name.split("::")[-2:]))
            if site in sites if sites else symbol.kind == "enumerator" and records(self._source, name) == [site]:
                meant += self.of(symbol, without_calls=False)
        return sorted(meant)


def cpp_names(record: str) -> set[str]:
    """`int_ctpop` is `Intrinsic::ctpop`, `Arith_AddIOp` is `arith::AddIOp`, and the option `fwrapv` is `OPT_fwrapv`."""
    return {record, record.partition("_")[2] or record, f"OPT_{record}"}


def _may_be(used: Symbol, symbol: Symbol) -> bool:
    """A type has no path where only a forward declaration is in sight."""
    return used.kind == symbol.kind and used.path in ("", symbol.path) and used.overload in (-1, symbol.overload)


def user_at(source: SourceView, use: Reference) -> Named:
    segment = source.snapshot.segments[use.segment]
    number = segment.function_at(use.position)
    name = segment.function_names(qualified=True)[number] if number >= 0 else None
    return named_at(source, name, use.segment, use.position)


def named_at(source: SourceView, name: str | None, index: int, position: int) -> Named:
    segment = source.snapshot.segments[index]
    file = segment.layout.files_at(np.array([position])).item()
    return Named(name, segment.paths[file], (position >> COLUMN_BITS) - segment.layout.file_lines.item(file) + 1)
