"""`Attributes.inc`: the attributes of LLVM's IR."""

from collections.abc import Iterable, Iterator

from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    enumerators,
    joined,
    names_of,
    section,
    undefined,
)

_ENUMERATED = ("EnumAttr", "TypeAttr", "IntAttr", "ConstantRangeAttr", "ConstantRangeListAttr")
_ROWS = {
    "ATTRIBUTE_ENUM": _ENUMERATED,
    "ATTRIBUTE_STRBOOL": ("StrBoolAttr",),
    "ATTRIBUTE_COMPLEXSTR": ("ComplexStrAttr",),
}
_FUNCTIONS = (
    "static bool hasCompatibleFnAttrs(const Function &Caller, const Function &Callee);",
    "static void mergeFnAttrs(Function &Caller, const Function &Callee);",
)


def headers(given: Input) -> Iterator[Header]:
    if given.stem != "Attributes" or not given.own("AttrProperty"):
        return
    groups = {kind: names_of(given.own(kind)) for kind in _ENUMERATED}
    names = joined([f"First{kind}", *members, f"Last{kind}"] for kind, members in groups.items() if members)
    rows = joined(_rows(given, macro, kinds) for macro, kinds in _ROWS.items())
    yield (
        "Attributes.inc",
        [
            *section(
                "GET_ATTR_NAMES", default_macro("ATTRIBUTE_ALL", "FIRST, SECOND"), rows, undefined("ATTRIBUTE_ALL")
            ),
            *section("GET_ATTR_ENUM", enumerators(names)),
            *section("GET_ATTR_COMPAT_FUNC", _FUNCTIONS),
        ],
    )


def _rows(given: Input, macro: str, kinds: Iterable[str]) -> list[str]:
    records = [record for kind in kinds for record in given.own(kind)]
    return [
        *default_macro(macro, "FIRST, SECOND", "ATTRIBUTE_ALL(FIRST, SECOND)"),
        *given.each(records, lambda record: [f"{macro}({record.name}, {text(record, 'AttrString')})"]),
        *undefined(macro),
    ]
