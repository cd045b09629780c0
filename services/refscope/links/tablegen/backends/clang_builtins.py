"""The rows from which Clang makes the enumerators of its builtins."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag, text
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    joined,
    undefined,
    verbatim,
)

# Each class with its macro, and how many columns follow the usual three. Only the first, the name, declares anything.
_MACROS = {
    "AtomicBuiltin": ("ATOMIC_BUILTIN", 0),
    "LibBuiltin": ("LIBBUILTIN", 2),
    "LangBuiltin": ("LANGBUILTIN", 1),
    "TargetBuiltin": ("TARGET_BUILTIN", 1),
}


def headers(given: Input) -> Iterator[Header]:
    if not given.stem.startswith("Builtins") or not (rows := given.each(given.own("Builtin"), _rows)):
        return
    defaults = (
        default_macro(macro, ", ".join(["ID, TYPE, ATTRS", *"AB"[:more]]), "BUILTIN(ID, TYPE, ATTRS)")
        for macro, more in _MACROS.values()
    )
    entries = given.each(given.own("CustomEntry"), lambda record: verbatim(text(record, "Entry")))
    macros = [macro for macro, _ in _MACROS.values()]
    yield f"{given.stem}.inc", [*joined(defaults), *rows, *entries, *undefined("BUILTIN", *macros)]


def _rows(builtin: LazyRecord) -> Iterator[str]:
    macro, more = next((entry for name, entry in _MACROS.items() if builtin.is_a(name)), ("BUILTIN", 0))
    for affix in builtin.field("Affixes") if builtin.is_a("Template") else [""]:
        for spelling in builtin.field("Spellings"):
            name = affix + spelling if flag(builtin, "AsPrefix") else spelling + affix
            yield f'{macro}({name}, "", ""{", 0" * more})'
            if flag(builtin, "AddBuiltinPrefixedAlias"):
                yield f'BUILTIN(__builtin_{name}, "", "")'
