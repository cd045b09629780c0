"""A name that has no C++ symbol: it is found by its spelling, in its function, its file or the whole source."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.features.navigation.cursor import Cursor, Written
from refscope.features.navigation.marks import Mark, in_order, matching, warn
from refscope.features.navigation.nearness import nearest
from refscope.features.navigation.scopes import Occurrence, Scoped, scoped
from refscope.features.navigation.subject import Subject
from refscope.features.source_view import SourceFile, SourceView, literal_term
from refscope.index import tables
from refscope.index.analysis import CHECK, DECL, RUN, USE
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.matching.finders import occurrences_of
from refscope.matching.keywords import keywords
from refscope.query.printer import unparse_term
from refscope.query.syntax import Term

_TABLEGEN, _CODE = literal_term("lang", ["tablegen"]), literal_term("lang", ["cpp", "tablegen"])
_NOT_LOCAL = Term("kind", (Glob.of("local"),), negated=True)
# Where MLIR may leave out an operation's dialect.
_BEFORE_OPERATION = re.compile(r"(?:\A|=)\s*\Z")


class _Use(NamedTuple):
    """`name` is the indexed one, which for an MLIR operation may be longer than what is written."""

    written: Written
    name: str
    role: int
    in_file: list[Occurrence]


class Named(Subject):
    """`doubt` says why a name in C++ has no symbol."""

    def __init__(self, source: SourceView, file: SourceFile, use: _Use, doubt: str | None) -> None:
        super().__init__(source, use.name, (use.written.start, use.written.end))
        self._file, self._use, self._doubt = file, use, doubt

    @cached_property
    def defined(self) -> list[Mark]:
        for terms in self._searches():
            if found := list(matching(self.source, *terms)):
                return found
        return []

    @cached_property
    def _is_record(self) -> bool:
        """In C++, with the scope that TableGen gives it, though no stored file declares that."""
        written = self._use.written
        if self._file.stored.language != "cpp" or written.qualified == written.name:
            return False
        return any(matching(self.source, literal_term("def", [written.qualified]), _TABLEGEN))

    def _searches(self) -> Iterator[tuple[Term, ...]]:
        language, (written, name, role, _) = self._file.stored.language, self._use
        plain = literal_term("def", [name])
        if written.qualified != written.name:
            yield literal_term("def", [written.qualified]), _CODE
        if role == RUN or language in ("cpp", "text"):
            yield plain, _CODE, *[_NOT_LOCAL] * bool(self.source.snapshot.resolution.tables)
        # In IR and MLIR a lone word is a keyword or a type, though some record may share its name.
        elif language in ("tablegen", "mir") or "." in name or (role == CHECK and not name.islower()):
            yield plain, _TABLEGEN
            if language == "mlir":
                yield plain, literal_term("lang", ["text"]), literal_term("path", [".yaml"])
            if language == "tablegen":
                yield literal_term("symbol", [name]), literal_term("role", ["def"])

    def definitions(self) -> list[Mark]:
        query = unparse_term(literal_term("def", [self.name]))
        is_code = self._file.stored.language not in ("cpp", "text")
        marks, self.others = nearest(self.source, self._file.stored.path, self.defined, query, narrow=is_code)
        if self._doubt and not self._is_record:
            warn(self.source, f"{self._doubt}, so it is looked up by name")
        return marks or self._declared()

    def _declared(self) -> list[Mark]:
        is_listed = self._file.stored.language != "cpp"
        return [each.mark for each in self._use.in_file if is_listed and each.mark.role == DECL]

    def declarations(self) -> list[Mark]:
        return self._declared() or self.definitions()

    def references(self) -> list[Mark]:
        is_cpp = self._file.stored.language == "cpp" and not self._is_record
        name = self._use.written.qualified if self._is_record else self.name
        term = literal_term("ref" if is_cpp else "entity", [name])
        reason = f"{self._doubt}, so these" if self._doubt and not self._is_record else "these"
        warn(self.source, f"{reason} are found by name, as by `{unparse_term(term)}`")
        found = [*matching(self.source, term), *(each.mark for each in self._use.in_file)]
        return in_order(mark._replace(name=None) for mark in (found if is_cpp else found + self.defined))


def named(source: SourceView, cursor: Cursor, doubt: str | None) -> Subject | None:
    """Of the names that overlap there, the longest that is defined, or else the longest."""
    undefined = []
    for use in _uses(source, cursor):
        local: Scoped | None = scoped(source, cursor, use.written, use.role, use.in_file)
        subject = local or Named(source, cursor.file, use, doubt if use.role not in (RUN, CHECK) else None)
        if subject.defined:
            return subject
        undefined.append(subject)
    if not undefined and (word := cursor.word()) and word.sigil and word.name.isdigit():
        warn(source, f"{word.sigil}{word.name} is only a number, and those are not indexed")
    return next(iter(undefined), None)


def _uses(source: SourceView, cursor: Cursor) -> Iterator[_Use]:
    language = cursor.file.stored.language
    for written in cursor.names():
        if language == "cpp" and written.name in keywords():
            continue
        patterns = [Pattern(Glob.of(written.name))]
        if language == "mlir" and "." not in written.name and _BEFORE_OPERATION.search(written.before):
            patterns.insert(0, Pattern(join_globs(Wild.ANY, ".", written.name)))
        for pattern in patterns:
            found = _occurrences(source, cursor.file, pattern)
            if here := next((each.mark for each in found if each.mark.position == written.position), None):
                yield _Use(written, here.name or "", here.role, [x for x in found if x.mark.name == here.name])
        is_a_name = language not in ("cpp", "tablegen") or not set(written.name) & set(".-$")
        if written.position is None and is_a_name and not written.name.isdigit():
            yield _Use(written, written.name, USE, found)


def _occurrences(source: SourceView, file: SourceFile, pattern: Pattern) -> list[Occurrence]:
    key, (first, end) = file.segment.key(tables.SYMBOLS), file.span
    postings = source.reader.term_search([key], [pattern]).postings(key)
    if not postings.terms:
        return []
    found = occurrences_of(postings, has_qualifiers=False)
    found = found.take((first <= found.positions) & (found.positions < end)).sorted()
    functions = file.segment.layout.functions_at(found.positions)
    columns = np.column_stack((found.positions, found.details, found.name_numbers, found.bindings, functions))
    occurrences = []
    for position, detail, number, binding, function in columns.tolist():
        name = postings.terms[number]
        length = detail >> tables.ROLE_BITS or len(name.encode())
        mark = Mark(file.stored.path, position, length, file.segment, detail & tables.ROLE_MASK, name)
        occurrences.append(Occurrence(mark, binding, function))
    return occurrences
