"""Finds what depends on the C++ that a patch touches: callers, overrides, and the users of what cannot be called."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from refscope.features.calls.functions import Function
from refscope.features.calls.graph import Walk
from refscope.features.calls.names import split_name
from refscope.features.calls.remarks import unseen_callers, without_symbols
from refscope.features.calls.roots import examples
from refscope.features.calls.steps import Stepper
from refscope.features.impact.touching import Edit
from refscope.features.impact.types import Named
from refscope.features.impact.users import Users, cpp_names, named_at, user_at
from refscope.features.source_view import Reference, literal_term
from refscope.index.analysis import CALL, DEF
from refscope.index.arrays import COLUMN_BITS
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.symbols import Symbol, is_unknown
from refscope.index.tables import ROLE_MASK
from refscope.matching.budget import Budget
from refscope.matching.meanings import identifier_of
from refscope.model import Site
from refscope.query.syntax import Query


class Dependents:
    """Fills in the edits' rows. By each one's index, `functions` then has what it is, and `uses` what names it."""

    def __init__(self, stepper: Stepper, edits: Sequence[Edit], budget: Budget) -> None:
        self._stepper, self._source, self._edits, self._budget = stepper, stepper.source, edits, budget
        self.functions: dict[int, list[Function]] = {}
        self.uses: dict[int, list[Reference]] = {}
        self._symbols: dict[int, Symbol] = {}

    def find(self, depth: int, limit: int) -> list[str]:
        """Gives the warnings."""
        for number, edit in enumerate(self._edits):
            self._budget.check_time()
            if edit.row.kind in ("function", "declaration", "macro"):
                self._identify(number, edit)
        self._find_overrides()
        self._find_patch_callers()
        roots = {self._stepper: [function for some in self.functions.values() for function in some]}
        warnings = [*self._find_users(limit), *self._find_callers(depth, limit), *unseen_callers(roots, roots)]
        warnings += self._calls_in_tablegen()
        self._find_users_of_records(limit)
        return [*warnings, *without_symbols(self._stepper)] if self.functions or self._symbols else warnings

    def _identify(self, number: int, edit: Edit) -> None:
        row, table = edit.row, self._stepper.table
        scopes, name = split_name(row.name)
        if not edit.stored:
            if row.kind == "function" and row.change == "removed":
                # Calls that the patch left behind no longer resolve, so a stand-in takes them by name.
                self.functions[number] = [table.add(Function(name, scopes, None))]
            return
        file, (outline, part, _) = self._source.file(row.path), edit.stored
        position = file.position(row.line, part.name_start - outline.starts.item(edit.stored.name_row))
        if row.kind == "function" and (function := file.segment.function_at(position)) >= 0:
            table.load_numbers({file.index: [function]})
            self.functions[number] = [table.numbered(file.index, function)]
            symbol = self.functions[number][0].symbol
        else:
            meanings = self._source.snapshot.resolution.at(file.index, np.array([position]), [name])[0]
            symbol = next((each for each, _ in meanings if each.kind not in ("", "local")), None)
        if symbol is None:
            return
        self._symbols[number], row.qualified_symbol = symbol, symbol.qualified_name
        if number not in self.functions and symbol.kind in ("method", "function"):
            scopes, name = split_name(symbol.qualified_name)
            bodies = self._stepper.targets.of_symbol(symbol).named
            self.functions[number] = bodies or [table.add(Function(name, scopes, symbol))]

    def _find_callers(self, depth: int, limit: int) -> Iterator[str]:
        lines: defaultdict[Function, set[tuple[int, int]]] = defaultdict(set)
        sure: defaultdict[Function, set[tuple[int, int]]] = defaultdict(set)
        for call, reached, _ in self._stepper.incoming(each for some in self.functions.values() for each in some):
            for function in reached:
                lines[function].add(line := (call.segment, call.position >> COLUMN_BITS))
                sure[function].update([line] if call.symbol.kind else [])
        deadline = self._budget.started + self._source.reader.settings.query_seconds / 2
        unlisted = 0
        for number, functions in self.functions.items():
            row = self._edits[number].row
            row.caller_count = len(set().union(*(lines[function] for function in functions)))
            row.unresolved_count = row.caller_count - len(set().union(*(sure[function] for function in functions)))
            if row.caller_count and time.monotonic() > deadline:
                row.callers_truncated = True
            elif row.caller_count:
                walk = Walk("callers", depth, limit, deadline)
                walk.run({self._stepper: functions})
                row.callers, row.callers_truncated = walk.sites, walk.stopped is not None
            unlisted += row.callers_truncated and len(row.callers) < limit
        if unlisted:
            cause = "time (REFSCOPE_QUERY_SECONDS) or memory ran out"
            yield f"{cause}, so callers are counted but not all listed for {unlisted:,} touched; split the patch"

    def _find_overrides(self) -> None:
        methods = {symbol for symbol in self._symbols.values() if symbol.kind == "method"}
        if not methods:
            return
        snapshot, patterns = self._source.snapshot, [name_pattern(Glob.of(name)) for name in {m.name for m in methods}]
        bases: defaultdict[Symbol, dict[str, None]] = defaultdict(dict)
        for each in sorted(snapshot.resolution.ancestors(patterns, methods.__contains__), key=lambda each: each.depth):
            if not is_unknown(each.ancestor):
                bases[each.symbol][each.ancestor.qualified_name] = None
        heirs: defaultdict[Symbol, dict[Symbol, Named]] = defaultdict(dict)
        relations = snapshot.resolution.descendants(patterns, methods.__contains__)
        # A definition comes last, and so takes the place of its declaration.
        for each in sorted(relations, key=lambda each: each.detail & ROLE_MASK == DEF):
            heirs[each.ancestor][each.symbol] = named_at(
                self._source, each.symbol.qualified_name, each.segment, each.position
            )
        for number, symbol in self._symbols.items():
            row = self._edits[number].row
            row.overrides = list(bases[symbol])
            row.overridden_by = sorted(heirs[symbol].values(), key=lambda each: (each.path, each.line))

    def _find_users(self, limit: int) -> Iterator[str]:
        users = Users(self._source, {symbol.name for symbol in self._symbols.values()})
        for number, symbol in self._symbols.items():
            self._budget.check_time()
            uses = self.uses[number] = users.of(symbol, without_calls=number in self.functions)
            row = self._edits[number].row
            row.users, row.user_count = [user_at(self._source, each) for each in uses[:limit]], len(uses)
        names = {symbol.name for number, symbol in self._symbols.items() if number not in self.functions}
        if doubtful := sorted(names & users.unresolved):
            yield f"users may be missing for {examples(doubtful)}; the query NAME resolved:no lists the doubtful lines"

    def _find_users_of_records(self, limit: int) -> None:
        rows = {
            number: edit.row for number, edit in enumerate(self._edits) if edit.stored and edit.row.kind == "record"
        }
        users = Users(self._source, {name for row in rows.values() for name in cpp_names(row.name)})
        for number, row in rows.items():
            self._budget.check_time()
            uses = self.uses[number] = users.of_record(row.name, Site(row.path, row.line))
            row.users, row.user_count = [user_at(self._source, each) for each in uses[:limit]], len(uses)

    def _calls_in_tablegen(self) -> Iterator[str]:
        """Only a build could say which functions a `[{ }]` block ends up in."""
        functions = (each for some in self.functions.values() for each in some)
        names = {identifier_of(each.name) for each in functions if not (each.definition and each.definition.file_local)}
        query = Query((literal_term("call", sorted(names)), literal_term("lang", ["tablegen"])))
        if names and (hit := next(self._source.hits(query), None)):
            yield f"calls in TableGen are left out, as in the query call:{hit.matches[0].symbol} lang:tablegen"

    def _find_patch_callers(self) -> None:
        absent = [edit for edit in self._edits if edit.row.kind == "function" and not edit.stored]
        callers: defaultdict[tuple[bool, bytes], list[Named]] = defaultdict(list)
        for edit in self._edits if absent else ():
            for version in (edit.old, edit.new):
                if version and edit.row.kind == "function":
                    for name in version.outline.names_in(version.part.span, CALL):
                        callers[version is edit.new, name].append(Named(edit.row.name, edit.row.path, edit.row.line))
        for edit in absent:
            edit.row.patch_callers = callers[bool(edit.new), identifier_of(split_name(edit.row.name)[1]).encode()]
