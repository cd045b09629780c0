"""A C++ name that was resolved."""

from collections.abc import Sequence
from posixpath import commonpath

from propcache import cached_property

from refscope.features.navigation.cursor import Cursor, Written
from refscope.features.navigation.marks import Mark, in_order, matching, of_reference, warn, warn_as_for
from refscope.features.navigation.nearness import nearest
from refscope.features.navigation.records import records_among
from refscope.features.navigation.subject import Subject
from refscope.features.remarks import unwritten_uses
from refscope.features.remarks.beside import counted
from refscope.features.source_view import Reference, SourceView, literal_term
from refscope.features.symbol.describing import ancestors_of, meanings_at
from refscope.features.symbol.places import Places
from refscope.index.analysis import DECL, DEF
from refscope.index.arrays import COLUMN_BITS
from refscope.index.globs import Glob
from refscope.index.layers import namesake_pattern
from refscope.index.symbols import Symbol, is_unknown
from refscope.query.syntax import Term

_NOT_CPP = Term("lang", (Glob.of("cpp"),), negated=True)


def may_be(one: Symbol, other: Symbol) -> bool:
    """A use that fits several overloads may be any, and a type that was only forward-declared has no path."""
    if (one.qualified_name, one.kind) != (other.qualified_name, other.kind):
        return False
    if one.path != other.path:
        return one.kind == "type" and not (one.path and other.path)
    return one.overload == other.overload or min(one.overload, other.overload) < 0


class CppSymbol(Subject):
    """`uses` has one for each thing that the name means: in a macro, that may be several."""

    def __init__(self, source: SourceView, written: Written, uses: Sequence[Reference]) -> None:
        name = uses[0].symbol.qualified_name if len(uses) == 1 else ""
        super().__init__(source, name or written.name, (written.start, written.end))
        self.uses = uses
        self._places = {name: Places(source, name) for name in {use.symbol.name for use in uses}}
        if len(uses) > 1:
            warn(source, f"{written.name} is in a macro, and means {len(uses):,} things where that is used")

    def declared(self, use: Reference) -> list[Reference]:
        places, symbol = self._places[use.symbol.name], use.symbol
        if found := places.declaration(use):
            return [found]
        if symbol.overload < 0 and (overloads := places.overloads(symbol)):
            warn(self.source, f"it cannot be told which overload of {symbol.qualified_name} is meant")
            return overloads
        return []

    def declarations(self) -> list[Mark]:
        return self._located([each for use in self.uses for each in self.declared(use)])

    def definitions(self) -> list[Mark]:
        """What has no body is defined where it is declared."""
        declared = (each for use in self.uses for each in self.declared(use))
        found = [one for each in declared for one in self._places[each.symbol.name].definitions(each) or [each]]
        return self._located(found)

    def _located(self, found: list[Reference]) -> list[Mark]:
        marks = [*(of_reference(self.source, each) for each in found), *self.records]
        if not marks:
            use, query = self.uses[0], f"symbol:::{self.name} role:def"
            # A library's name, or a forward-declared type, may have rival definitions.
            if not (namesakes := self._openings(use, query)) and (namesakes := self._rivals(use.symbol)):
                warn(self.source, f"no definition of {self.name} is in sight here, so any of that name may be meant")
            marks, self.others = nearest(
                self.source, use.path, (of_reference(self.source, x) for x in namesakes), query
            )
        if not marks and _is_operand(self.uses[0].symbol):
            operand = f"${self.uses[0].symbol.name}"
            made = f"{self.name} is generated from the instructions' operands named {operand}"
            warn(self.source, f'{made}; `"{operand}" lang:tablegen` finds that name')
        elif not marks:
            warn(self.source, f"{self.source.name} has no declaration of {self.name}")
        return list({mark.place: mark for mark in marks}.values())

    def _openings(self, use: Reference, query: str) -> list[Reference]:
        """A namespace is opened in thousands of files, so the nearest in the order of paths stands for them."""
        if use.symbol.kind != "namespace":
            return []
        search = self.source.snapshot.resolution.search([namesake_pattern(use.symbol)])
        for index in sorted(self.source.snapshot.resolution.tables, key=lambda index: abs(index - use.segment)):
            if found := self.source.references({index: search.find(index)}, (DEF,)):
                warn(self.source, f"a namespace may be opened in many places; `{query}` lists all")
                return [min(found, key=lambda each: (each.path != use.path, -len(commonpath([each.path, use.path]))))]
        return []

    @cached_property
    def _generated(self) -> list[Symbol]:
        """Those that TableGen may have made from a record, as no stored file declares them."""
        unplaced = (use.symbol for use in self.uses if not use.symbol.path and use.symbol.kind != "namespace")
        scoped = (each for each in unplaced if "::" in each.qualified_name and not _is_operand(each))
        return [each for each in scoped if not each.qualified_name.startswith("std::")]

    @cached_property
    def records(self) -> list[Mark]:
        marks = []
        for symbol in self._generated:
            found = self._records(_usual(symbol))
            # The link step knows the C++ scope of only some kinds of record.
            if not found and symbol.kind == "enumerator" and (found := self._records(symbol.name)):
                warn(self.source, f"{symbol.qualified_name} is generated, perhaps from a record of its name")
            if not found and symbol.kind in ("method", "field"):
                scope = symbol.qualified_name.rpartition("::")[0]
                if found := self._records("::".join(scope.split("::")[-2:])):
                    warn(self.source, f"{symbol.qualified_name} is generated; this is the record of its class")
            marks += found
        return marks

    def _records(self, name: str) -> list[Mark]:
        found = matching(self.source, literal_term("def", [name]), literal_term("lang", ["tablegen"]))
        return in_order(records_among(found, name.rpartition("::")[2]))

    def _rivals(self, symbol: Symbol) -> list[Reference]:
        return [] if symbol.kind == "local" else self._places[symbol.name].defined_as(symbol)

    def references(self) -> list[Mark]:
        found = [each for use in self.uses for each in self._references(use)]
        marks = [of_reference(self.source, each)._replace(name=None, kind=None) for each in found]
        if names := {use.symbol.name for use in self.uses if use.symbol.kind != "local"}:
            warn_as_for(self.source, literal_term("symbol", sorted(names)))
        for symbol in self._generated:
            if records := self._records(_usual(symbol)):
                elsewhere = list(matching(self.source, literal_term("entity", [_usual(symbol)]), _NOT_CPP))
                if any(mark.role != DEF for mark in elsewhere):
                    warn(self.source, f"outside C++, {symbol.name} is found by name")
                marks += records + elsewhere
        return in_order(marks)

    def _references(self, use: Reference) -> list[Reference]:
        symbol, places = use.symbol, self._places[use.symbol.name]
        if symbol.kind == "local":
            declared = places.declaration(use) or use
            alike = _in_file(self.source, use.path, symbol.name)
            later = (each for each in alike if each.symbol == symbol and each.position >= declared.position)
            return [each for each in later if (places.declaration(each) or each) == declared]
        # A definition is another symbol if its file does not include the declaration.
        meant = {symbol, *(one.symbol for each in self.declared(use) for one in places.definitions(each))}
        meant = {each for each in meant if each.path} or meant
        namesakes = self.source.references(self.source.snapshot.resolution.find([namesake_pattern(symbol)]))
        accepted = {each for each in {one.symbol for one in namesakes} if any(may_be(each, one) for one in meant)}
        found, name = [each for each in namesakes if each.symbol in accepted], symbol.qualified_name
        if symbol.overload >= 0 and (unsure := sum(each.symbol.overload < 0 for each in found)):
            warn(self.source, f"{counted(unsure, 'reference')} here may be to another overload of {name}")
        if left := len(namesakes) - len(found):
            others = f"{counted(left, 'reference')} to other overloads or declarations of {name}"
            warn(self.source, f"this leaves out {others}; `symbol:::{name}` lists all")
        if symbol.kind == "method" and (bases := [x for x in ancestors_of(self.source, symbol) if not is_unknown(x)]):
            warn(self.source, f"calls through {bases[-1].qualified_name} are not references to it, but are its callers")
        warn(self.source, unwritten_uses(name) if symbol.kind != "namespace" else None)
        return found


def _usual(symbol: Symbol) -> str:
    """As code writes it: `AMDGPU::V_MOV_B32`."""
    return "::".join(symbol.qualified_name.split("::")[-2:])


def _is_operand(symbol: Symbol) -> bool:
    """`AMDGPU::OpName::offset` comes from no record, though one may share its name."""
    return not symbol.path and _usual(symbol).startswith("OpName::")


def _in_file(source: SourceView, path: str, name: str) -> list[Reference]:
    file = source.file(path)
    return source.references(source.snapshot.resolution.named({file.index: [name]}, {file.index: file.span}))


def cpp_symbol(source: SourceView, cursor: Cursor) -> CppSymbol | None:
    if not (written := cursor.word()):
        return None
    if written.position is None:
        uses = _as_used_nearby(source, cursor, written)
    else:
        found = meanings_at(source, cursor.file, written.position, written.name)
        uses = list({use.symbol: use for use in found if use.symbol.kind}.values())
    return CppSymbol(source, written, uses) if uses else None


def _as_used_nearby(source: SourceView, cursor: Cursor, written: Written) -> list[Reference]:
    """A newly typed name means what the same words do in its function, or else in its file, if that is one thing."""
    file, function = cursor.file, cursor.function(written)

    def is_alike(use: Reference) -> bool:
        row, column = divmod(use.position - file.span[0], 1 << COLUMN_BITS)
        before = file.rows[row].encode()[:column].decode(errors="ignore")
        return bool(use.symbol.kind) and Written(written.name, 0, before, None).lead == written.lead

    alike = list(filter(is_alike, _in_file(source, file.stored.path, written.name)))
    inside = [use for use in alike if function >= 0 and file.segment.function_at(use.position) == function]
    uses = inside or [use for use in alike if use.symbol.kind != "local"]
    if len({use.symbol for use in uses}) != 1:
        return []
    earlier = [use for use in uses if use.position >> COLUMN_BITS <= cursor.line]
    # A local that a later line declares is not in sight.
    if not earlier and uses[0].role in (DEF, DECL) and uses[0].symbol.kind == "local":
        return []
    where = "function" if inside else "file"
    warn(source, f"{written.name} is new here, and is taken to mean what it does elsewhere in this {where}")
    return earlier[-1:] or uses[:1]
