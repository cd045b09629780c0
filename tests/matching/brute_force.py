"""The query language's meaning, a line at a time, with no index. It shares only the analysers with the product."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from refscope.index.globs import Wild
from refscope.languages.analysing import analyse
from refscope.model import ROLES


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


@dataclass
class Mark:
    offset: int
    end: int
    written: str | None = None
    role: str | None = None


@dataclass
class ScannedLine:
    number: int
    offset: int
    text: str
    function: object = None
    references: list = field(default_factory=list)
    opcodes: list = field(default_factory=list)


class ScannedFile:
    def __init__(self, path, content):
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
        self.in_function, self.in_statement = {}, {}
        for line in self.lines:
            for mark in line.references:
                self.in_function.setdefault(line.function, set()).add(mark.written)
                self.in_statement.setdefault(self.statement_at(mark.offset), set()).add(mark.written)

    def line_at(self, offset):
        return self.lines[bisect_right(self.offsets, offset) - 1]

    def statement_at(self, offset):
        statements = self.analysis.statements
        if statements is None:
            return self.line_at(offset).number
        piece = bisect_right(statements.starts, offset) - 1
        return statements.heads[piece] if piece >= 0 else -1


class BruteForce:
    def __init__(self, sources):
        scan = cache(ScannedFile)
        self.sources = {
            name: [scan(path, tree[path]) for path in sorted(tree, key=str.encode)] for name, tree in sources.items()
        }

    def hits(self, query):
        """(source, path, line, text, function, matches), with the function as the analyser gave it."""
        judge = _Judge(query)
        return [
            (source, file.path, line.number, line.text, line.function, matches)
            for source in sorted(self.sources)
            for file in self.sources[source]
            if judge.wants_file(source, file)
            for line in file.lines
            if (matches := judge.matches(file, line))
        ]


class _Judge:
    def __init__(self, query):
        self.query, self.fold = query, query.ignore_case
        self.on_line = self.terms("ref", "def", "call", "text", "full", "regex")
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

    def matches(self, file, line):
        found = []
        if all(term.negated for term in self.on_line):
            function = line.function
            if function is None or file.line_at(function.name_start) is not line:
                return None
            found = self.placed(file, line, [Mark(function.name_start, function.name_end, function.name, "def")])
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
            (mark.written and mark.written.split("::")[-1], point(mark.offset), point(mark.end), mark.role)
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
        marks = line.opcodes if term.field == "builds" else line.references
        marks = [mark for mark in marks if self.any_named(term, [mark.written])]
        if term.field in ("def", "call"):
            return [mark for mark in marks if mark.role == term.field]
        for role in self.terms("role") if marks and term.field == "ref" and not term.negated else []:
            marks = [mark for mark in marks if (mark.role in [v.literal for v in role.values]) != role.negated]
        return marks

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
                else _regex(value, self.fold, "(.*::)?").fullmatch(function.qualified_name)
                for value in term.values
            )
        if term.field == "has":
            return function is not None and self.any_named(term, file.in_function.get(function, ()))
        if term.field == "with":
            return self.any_named(term, file.in_statement.get(file.statement_at(offset), ()))
        stretches = file.analysis.arms if term.field == "under" else file.analysis.builders
        return any(start <= offset < end and self.any_named(term, labels) for start, end, labels in stretches)
