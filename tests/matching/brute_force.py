"""The query language's meaning, a line at a time, with no index. It shares only the analysers with the product."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate

from refscope.index.globs import Wild
from refscope.index.symbols import PASTED, Symbol
from refscope.languages.analysing import analyse
from refscope.matching.keywords import keywords
from refscope.model import ROLES
from tests.support.symbols import CLASSES


@cache
def _regex(glob, ignore_case, before=""):
    wild = {Wild.ANY: ".*?", Wild.ONE: "."}
    source = "".join(re.escape(piece) if isinstance(piece, str) else wild[piece] for piece in glob.pieces)
    return re.compile(before + source, re.IGNORECASE if ignore_case else 0)


@cache
def _names(glob, written, ignore_case):
    qualifier, name = glob.split_qualifier()
    left, separator, right = written.rpartition("::")
    if not _regex(name, ignore_case).fullmatch(right):
        return False
    return qualifier is None or bool(separator and _regex(qualifier, ignore_case, "(.*::)?").fullmatch(left))


def _aspect(mark, term):
    if term == "role":
        return mark.role
    return mark.symbol and (mark.symbol.kind if term == "kind" else "yes" if mark.symbol.kind else "no")


@dataclass
class Mark:
    offset: int
    end: int
    written: str | None = None
    role: str | None = None
    symbol: Symbol | None = None

    @property
    def meaning(self):
        known = self.symbol and self.symbol.kind
        return (self.symbol.qualified_name or None, self.symbol.kind) if known else (None, None)

    @property
    def qualified(self):
        return self.meaning[0] or ""


@dataclass
class ScannedLine:
    number: int
    offset: int
    text: str
    function: object = None
    references: list = field(default_factory=list)
    opcodes: list = field(default_factory=list)
    # Each is a Mark and its ancestor.
    inheritance: list = field(default_factory=list)


class ScannedFile:
    def __init__(self, path, content, symbols_of):
        self.path = path
        self.language, self.analysis = analyse(path, content)
        rows = content.split(b"\n")[: -1 if content.endswith(b"\n") or not content else None]
        self.offsets = [0, *accumulate(len(row) + 1 for row in rows)]
        self.lines = [ScannedLine(n + 1, self.offsets[n], row.decode()) for n, row in enumerate(rows)]
        spans = [(*span, f) for f in self.analysis.functions for span in [(f.start, f.end), *f.also]]
        for start, end, function in sorted(spans, key=lambda span: span[0] - span[1]):
            for line in self.lines[self.line_at(start).number - 1 : self.line_at(end - 1).number]:
                line.function = function
        written = dict(zip(self.analysis.qualified.starts.tolist(), self.analysis.qualified.names, strict=True))
        for name, start, end, role in zip(*self.analysis.references, strict=True):
            self.line_at(start).references.append(Mark(start, end, written.get(start, name).decode(), ROLES[role]))
        for name, start, end, role in zip(*self.analysis.opcodes, strict=True):
            self.line_at(start).opcodes.append(Mark(start, end, name.decode(), ROLES[role]))
        self._add_symbols(symbols_of(path, content))
        self.in_function, self.in_statement = {}, {}
        for line in self.lines:
            for mark in line.references:
                self.in_function.setdefault(line.function, set()).add(mark.written)
                self.in_statement.setdefault(self.statement_at(mark.offset), set()).add(mark.written)

    def _add_symbols(self, found):
        marks = {mark.offset: mark for line in self.lines for mark in line.references}
        self.defined = {}
        if found is None:
            for mark in marks.values() if self.language == "cpp" else ():
                mark.symbol = None if mark.written in keywords() else Symbol(mark.written, mark.written, "")
            return
        for number, start, bits in zip(found.numbers, found.starts, found.marks, strict=True):
            symbol = found.symbols[number]
            if bits & PASTED:
                self.line_at(start).references.append(replace(marks[start], written=symbol.name, symbol=symbol))
            else:
                marks[start].symbol = symbol
                if marks[start].role == "def" and symbol.kind in ("method", "function"):
                    self.defined[start] = symbol.qualified_name
        for each in found.inheritance:
            mark = replace(marks[each.start], written=each.symbol.name, symbol=each.symbol)
            self.line_at(each.start).inheritance.append((mark, each.ancestor))

    def line_at(self, offset):
        return self.lines[bisect_right(self.offsets, offset) - 1]

    def statement_at(self, offset):
        statements = self.analysis.statements
        if statements is None:
            return self.line_at(offset).number
        piece = bisect_right(statements.starts, offset) - 1
        return statements.heads[piece] if piece >= 0 else -1


class BruteForce:
    def __init__(self, sources, symbols_in):
        """`symbols_in(source, path)` gives the function that makes that file's symbols."""
        scan = cache(ScannedFile)
        self.sources = {
            name: [scan(path, tree[path], symbols_in(name, path)) for path in sorted(tree, key=str.encode)]
            for name, tree in sources.items()
        }

    def hits(self, query):
        """(source, path, line, text, function, matches), with the function as the analyser gave it."""
        # Only `symbol:` can find other lines in a file for the source that holds it.
        asks_members = any(term.field == "symbol" for term in query.terms)
        common, hits = _Judge(query, {}), []
        for source in sorted(self.sources):
            judge = _Judge(query, self._members(source)) if asks_members else common
            for file in self.sources[source]:
                if judge.wants_file(source, file):
                    hits += [(source, file.path, *row) for row in judge.rows(file)]
        return hits

    @cache  # noqa: B019
    def _members(self, source):
        """For each qualified name, the others under which derived classes inherit it."""
        lines = [line for file in self.sources[source] for line in file.lines]
        present = {mark.qualified for line in lines for mark in line.references}
        heirs = {mark.qualified for line in lines for mark, base in line.inheritance if base.kind == "type"}
        members = {}
        for heir in heirs:
            for name in {qualified.split("::")[-1] for qualified in present}:
                holders = [f"{scope}::{name}" for scope in [heir, *CLASSES[heir]] if f"{scope}::{name}" in present]
                if holders and not holders[0].endswith(f"::{name}::{name}"):
                    members.setdefault(holders[0], []).append(f"{heir}::{name}")
        return members


class _Judge:
    def __init__(self, query, members):
        self.members, self.rows = members, cache(self._rows)
        self.query, self.fold = query, query.ignore_case
        self.on_line = self.terms("ref", "def", "call", "symbol", "derives", "overrides", "text", "full", "regex")
        self.places = self.terms("in", "has", "with", "under")
        has_subject = any(not term.negated for term in self.on_line)
        for term in self.terms("builds"):
            self.places += [term] * (has_subject or term.negated)
            self.on_line += [term] * (not has_subject or term.negated)

    def terms(self, *fields):
        return [term for term in self.query.terms if term.field in fields]

    def wants_file(self, source, file):
        def holds(field, value):
            if field == "path" and value.literal is not None:
                return value.literal in file.path
            subjects = {"path": [file.path, file.path.split("/")[-1]], "lang": [file.language], "source": [source]}
            return any(_regex(value, False).fullmatch(subject) for subject in subjects[field])

        terms = self.terms("path", "lang", "source")
        return all(any(holds(term.field, value) for value in term.values) != term.negated for term in terms)

    def _rows(self, file):
        judged = ((line, self.matches(file, line)) for line in file.lines)
        return [(line.number, line.text, line.function, matches) for line, matches in judged if matches]

    def matches(self, file, line):
        found = []
        if all(term.negated for term in self.on_line):
            function = line.function
            if function is None or file.line_at(function.name_start) is not line:
                return None
            symbol = next(mark.symbol for mark in line.references if mark.offset == function.name_start)
            found = self.placed(
                file, line, [Mark(function.name_start, function.name_end, function.name, "def", symbol)]
            )
        for term in self.on_line:
            marks = self.marks(term, line)
            if term.negated:
                if marks:
                    return None
            elif marks := self.placed(file, line, marks):
                found += marks
            else:
                return None

        def point(offset):
            return len(line.text.encode()[: offset - line.offset].decode())

        return {
            (
                mark.written and mark.written.split("::")[-1],
                point(mark.offset),
                point(mark.end),
                mark.role,
                *mark.meaning,
            )
            for mark in found
        }

    def marks(self, term, line):
        if term.field in ("text", "full", "regex"):
            fold, marks = self.fold or term.field == "full", []
            for value in term.values:
                is_regex = term.field == "regex"
                regex = re.compile(value.literal, re.IGNORECASE * fold) if is_regex else _regex(value, fold)
                spans = [match.span() for match in regex.finditer(line.text)]
                spans = [span for span in spans if span[0] < span[1]] or spans[:1]
                marks += [Mark(*(line.offset + len(line.text[:at].encode()) for at in span)) for span in spans]
            return marks
        marks = self.named_marks(term, line)
        if term.field in ("def", "call"):
            marks = [mark for mark in marks if mark.role == term.field]
        for other in self.terms("role", "kind", "resolved") if marks and not term.negated else []:
            if other.field != "role" or term.field not in ("def", "call"):
                wanted = [value.literal for value in other.values]
                marks = [mark for mark in marks if (_aspect(mark, other.field) in wanted) != other.negated]
        return marks

    def named_marks(self, term, line):
        if term.field in ("derives", "overrides"):
            kind = "type" if term.field == "derives" else "method"
            return [
                m for m, base in line.inheritance if base.kind == kind and self.any_named(term, [base.qualified_name])
            ]
        if term.field == "symbol":
            resolved = [mark for mark in line.references if mark.qualified]
            return [m for m in resolved if self.any_named(term, [m.qualified, *self.members.get(m.qualified, [])])]
        if term.field == "builds":
            symbols = {mark.offset: mark.symbol for mark in reversed(line.references)}
            return [replace(m, symbol=symbols[m.offset]) for m in line.opcodes if self.any_named(term, [m.written])]
        qualified = [value for value in term.values if term.field == "def" and "::" in str(value)]
        return [
            mark
            for mark in line.references
            if self.any_named(term, [mark.written]) or any(_names(v, mark.qualified, self.fold) for v in qualified)
        ]

    def any_named(self, term, names):
        return any(_names(value, name, self.fold) for value in term.values for name in names)

    def placed(self, file, line, marks):
        return [m for m in marks if all(self.lies(t, file, line, m.offset) != t.negated for t in self.places)]

    def lies(self, term, file, line, offset):
        function = line.function
        if term.field == "in":
            return function is not None and any(
                _regex(value, self.fold).fullmatch(function.name)
                if value.split_qualifier()[0] is None
                else any(
                    map(
                        _regex(value, self.fold, "(.*::)?").fullmatch,
                        (function.qualified_name, file.defined.get(function.name_start, "")),
                    )
                )
                for value in term.values
            )
        if term.field == "has":
            return function is not None and self.any_named(term, file.in_function.get(function, ()))
        if term.field == "with":
            return self.any_named(term, file.in_statement.get(file.statement_at(offset), ()))
        stretches = file.analysis.arms if term.field == "under" else file.analysis.builders
        return any(start <= offset < end and self.any_named(term, labels) for start, end, labels in stretches)
