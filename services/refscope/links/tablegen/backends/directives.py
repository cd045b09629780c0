"""The directives and clauses of OpenMP and OpenACC."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag, text
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    enum,
    guarded,
    is_identifier,
    joined,
    names_of,
    namespace,
    section,
    undefined,
)

_CLAUSE_MACROS = {"CLAUSE": "Enum, Str, Implicit", "CLAUSE_CLASS": "Enum, Str, Class", "CLAUSE_NO_CLASS": "Enum, Str"}


def headers(given: Input) -> Iterator[Header]:
    if language := next(iter(given.own("DirectiveLanguage")), None):
        declarations = namespace(f"llvm::{text(language, 'cppNamespace')}", _declarations(given, language))
        yield (
            f"{given.stem}.h.inc",
            guarded(f"LLVM_{text(language, 'name')}_INC", ["namespace llvm { class StringRef; }"], declarations),
        )
        prefix = text(language, "clausePrefix")
        rows = given.each(given.all("Clause"), lambda clause: _clause_rows(prefix, clause))
        defaults = joined(default_macro(*macro) for macro in _CLAUSE_MACROS.items())
        yield f"{given.stem}.inc", section("GEN_CLANG_CLAUSE_CLASS", defaults, rows, undefined(*_CLAUSE_MACROS))


def _declarations(given: Input, language: LazyRecord) -> Iterator[str]:
    title = text(language, "name")

    def scoped_enum(name: str, members: list[str], with_constants: bool) -> Iterator[str]:
        yield from enum(f"enum class {name}", members)
        if with_constants and flag(language, "makeEnumAvailableInNamespace"):
            yield from (f"constexpr auto {member} = {name}::{member};" for member in members if is_identifier(member))

    def clause_values(clause: LazyRecord) -> Iterator[str]:
        if values := clause.field("allowedClauseValues"):
            name = text(clause, "enumClauseValue")
            yield from scoped_enum(name, names_of(values), with_constants=True)
            yield f"{name} get{name}(StringRef);"
            yield f"llvm::StringRef get{title}{name}Name({name});"

    for kind in "Association", "Category":
        if records := [record for record in given.all(kind) if record.name != "AS_FromLeaves"]:
            yield from scoped_enum(kind, given.each(records, lambda record: [_spelt(record)]), with_constants=False)
    for kind in "Directive", "Clause":
        prefix = text(language, f"{kind.lower()}Prefix")
        names = given.each(given.all(kind), lambda record: [_spelt(record)])
        yield from scoped_enum(kind, [prefix + name for name in names], with_constants=True)
        yield f"static constexpr std::size_t {kind}_enumSize = {len(names)};"
        yield f"{kind} get{title}{kind}Kind(llvm::StringRef Str);"
        yield f"llvm::StringRef get{title}{kind}Name({kind} {kind[0]});"
    yield from given.each(given.all("Clause"), clause_values)
    yield "bool isAllowedClauseForDirective(Directive D, Clause C, unsigned Version);"
    yield from (f"{kind} getDirective{kind}(Directive D);" for kind in ("Association", "Category") if given.all(kind))


def _clause_rows(prefix: str, clause: LazyRecord) -> Iterator[str]:
    name, class_name = _spelt(clause), text(clause, "clangClass")
    start = f'{prefix}{name}, "{name}"'
    yield f"CLAUSE({start}, {'true' if flag(clause, 'isImplicit') else 'false'})"
    yield f"CLAUSE_CLASS({start}, {class_name})" if class_name else f"CLAUSE_NO_CLASS({start})"


def _spelt(record: LazyRecord) -> str:
    return text(record, "name").replace(" ", "_")
