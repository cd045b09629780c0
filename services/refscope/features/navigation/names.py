"""A name that has no C++ symbol: it is found by its spelling, in its function, its file or the whole source."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from propcache import cached_property

from refscope.features.navigation.cursor import Cursor, Written
from refscope.features.navigation.marks import Mark, in_order, matching, warn
from refscope.features.navigation.nearness import nearest
from refscope.features.navigation.occurrences import InFile
from refscope.features.navigation.records import meant_in_tablegen, records_among
from refscope.features.navigation.scopes import Scoped, scoped
from refscope.features.navigation.subject import Subject
from refscope.features.source_view import SourceView, literal_term
from refscope.index.analysis import CHECK, DECL, DEF, RUN, USE, WRITE
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.matching.keywords import keywords
from refscope.query.printer import unparse_term
from refscope.query.syntax import Term

_TABLEGEN, _CODE = literal_term("lang", ["tablegen"]), literal_term("lang", ["cpp", "tablegen"])
_NOT_LOCAL = Term("kind", (Glob.of("local"),), negated=True)
TABLEGEN_KEYWORDS = frozenset(
    {
        "assert",
        "bit",
        "bits",
        "class",
        "code",
        "dag",
        "def",
        "defm",
        "defset",
        "deftype",
        "defvar",
        "dump",
        "else",
        "field",
    }
    | {"foreach", "if", "in", "int", "let", "list", "multiclass", "string", "then"}
)
# Where MLIR may leave out an operation's dialect.
_BEFORE_OPERATION = re.compile(r"(?:\A|=)\s*\Z")


class _Use(NamedTuple):
    """`name` is the indexed one, which for an MLIR operation may be longer than what is written."""

    written: Written
    name: str
    role: int
    in_file: InFile


class Named(Subject):
    """`doubt` says why a name in C++ has no symbol."""

    def __init__(self, source: SourceView, cursor: Cursor, use: _Use, doubt: str | None) -> None:
        super().__init__(source, use.name, (use.written.start, use.written.end))
        self._file, self._use, self._doubt = cursor.file, use, doubt
        self._function = cursor.function(use.written)

    @cached_property
    def defined(self) -> list[Mark]:
        written, _, role, in_file = self._use
        if role == DEF and self._file.stored.language == "tablegen" and (itself := in_file.at(written.position)):
            return [itself.mark]
        answers = chain([self._as_qualified], (list(matching(self.source, *terms)) for terms in self._searches()))
        return self._meant(found) if (found := next(filter(None, answers), None)) else []

    @cached_property
    def _as_qualified(self) -> list[Mark]:
        written = self._use.written
        if written.qualified == written.name:
            return []
        return list(matching(self.source, literal_term("def", [written.qualified]), _CODE))

    def _meant(self, found: list[Mark]) -> list[Mark]:
        file, (written, name, role, _) = self._file.stored, self._use
        if role == RUN or file.language in ("cpp", "text"):
            return found
        if file.language != "tablegen" or role == CHECK:
            return records_among(found, name)
        is_member = written.before.endswith(".")
        scope = -1 if is_member else self._function
        return meant_in_tablegen(found, name, file.path, scope, is_field=is_member or role == WRITE)

    @cached_property
    def _is_record(self) -> bool:
        """In C++, with the scope that TableGen gives it, though no stored file declares that."""
        languages = (self.source.file(mark.path).stored.language for mark in self._as_qualified)
        return self._file.stored.language == "cpp" and "tablegen" in languages

    def _searches(self) -> Iterator[tuple[Term, ...]]:
        language, (written, name, role, _) = self._file.stored.language, self._use
        plain = literal_term("def", [name])
        if written.qualified.startswith("std::"):
            return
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
        in_file = self._use.in_file
        return (
            [] if self._file.stored.language == "cpp" else [each.mark for each in in_file.where(in_file.roles == DECL)]
        )

    def declarations(self) -> list[Mark]:
        return self._declared() or self.definitions()

    def references(self) -> list[Mark]:
        is_cpp = self._file.stored.language == "cpp" and not self._is_record
        name = self._use.written.qualified if self._is_record else self.name
        term = literal_term("ref" if is_cpp else "entity", [name])
        reason = f"{self._doubt}, so these" if self._doubt and not self._is_record else "these"
        warn(self.source, f"{reason} are found by name, as by `{unparse_term(term)}`")
        found = [*matching(self.source, term), *(each.mark for each in self._use.in_file.where())]
        return in_order(mark._replace(name=None) for mark in (found if is_cpp else found + self.defined))


def named(source: SourceView, cursor: Cursor, doubt: str | None) -> Subject | None:
    """Of the names that overlap there, the longest that is defined, or else the longest."""
    undefined = []
    for use in _uses(source, cursor):
        local: Scoped | None = scoped(source, cursor, use.written, use.role, use.in_file)
        subject = local or Named(source, cursor, use, doubt if use.role not in (RUN, CHECK) else None)
        if subject.defined:
            return subject
        undefined.append(subject)
    if not undefined and (word := cursor.word()) and word.sigil and word.name.isdigit():
        warn(source, f"{word.sigil}{word.name} is only a number, and those are not indexed")
    return next(iter(undefined), None)


def _uses(source: SourceView, cursor: Cursor) -> Iterator[_Use]:
    file, language = cursor.file, cursor.file.stored.language
    for written in cursor.names():
        if _is_keyword(written, language):
            continue
        if language == "mlir" and "." not in written.name and _BEFORE_OPERATION.search(written.before):
            in_any_dialect = InFile(source, file, Pattern(join_globs(Wild.ANY, ".", written.name)))
            if (here := in_any_dialect.at(written.position)) and (name := here.mark.name):
                yield _Use(written, name, here.mark.role, InFile(source, file, Pattern(Glob.of(name))))
        found = InFile(source, file, Pattern(Glob.of(written.name)))
        if here := found.at(written.position):
            yield _Use(written, written.name, here.mark.role, found)
        is_a_name = language not in ("cpp", "tablegen") or not set(written.name) & set(".-$")
        if written.position is None and is_a_name and not written.name.isdigit():
            yield _Use(written, written.name, USE, found)


def _is_keyword(written: Written, language: str) -> bool:
    if language == "cpp":
        return written.name in keywords() or written.before.strip() == "#"
    return language == "tablegen" and (
        written.sigil == "!" or (written.name in TABLEGEN_KEYWORDS and written.sigil != "$")
    )
