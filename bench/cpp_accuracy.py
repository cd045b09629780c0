"""Measures the analyser's functions and roles against Clang. Needs Clang's Python bindings.

    python -m bench.cpp_accuracy TREE PATH...

Prints each disagreement, then the totals. Files that Clang rejects are left out, and so is whatever it does not see
as written: `#if` arms that are off, and declarations that come from a macro.
"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bench.clang_units import CLASSES, FUNCTIONS, argument_parser, kind_of, parse, walk
from refscope.languages.cpp import analyser as cpp
from refscope.model import ROLES

TYPES = {*CLASSES, "ENUM_DECL"}
ALWAYS_DEFINED = {
    "FIELD_DECL", "ENUM_CONSTANT_DECL", "TYPEDEF_DECL", "TYPE_ALIAS_DECL", "NAMESPACE", "NAMESPACE_ALIAS",
    "TEMPLATE_TYPE_PARAMETER", "TEMPLATE_NON_TYPE_PARAMETER",
}  # fmt: skip
NAMED = {"DECL_REF_EXPR", "MEMBER_REF_EXPR", "TYPE_REF", "TEMPLATE_REF", "NAMESPACE_REF"}


@dataclass
class Verdict:
    """What Clang says of one file, by byte offset."""

    functions: set[tuple[int, int, str]] = field(default_factory=set)
    # `def`, `decl`, `call`, or `other` for a name that is none of the first two.
    roles: dict[int, tuple[str, str]] = field(default_factory=dict)


def ask_clang(unit: Any) -> Verdict:
    verdict = Verdict()
    for cursor, parent in walk(unit):
        location, kind, children = cursor.location, kind_of(cursor), list(cursor.get_children())
        role = None
        if kind in FUNCTIONS:
            role = "def" if _defines(cursor) else "decl"
            if (
                children
                and not cursor.is_default_method()
                and kind_of(children[-1]) in ("COMPOUND_STMT", "CXX_TRY_STMT")
            ):
                name = cursor.spelling if cursor.spelling.startswith("operator") else cursor.spelling.split("<")[0]
                verdict.functions.add((location.offset, cursor.extent.end.offset, name))
        elif kind in TYPES:
            role = "def" if cursor.is_definition() else "decl"
        elif kind == "VAR_DECL":
            # A tentative definition in C is a definition here, and so is a static member with a value.
            is_declared = cursor.storage_class.name == "EXTERN" or kind_of(cursor.lexical_parent) in TYPES
            has_value = any(token.spelling in ("=", "{") for token in cursor.get_tokens()) if is_declared else False
            role = "decl" if is_declared and not has_value and not cursor.is_definition() else "def"
        elif kind in ALWAYS_DEFINED:
            role = "def"
        elif kind == "PARM_DECL":
            role = (
                "def"
                if kind_of(parent) == "LAMBDA_EXPR" or (kind_of(parent) in FUNCTIONS and _defines(parent))
                else "decl"
            )
        elif kind in NAMED:
            verdict.roles.setdefault(location.offset, ("other", cursor.spelling.split("::")[-1].split(" ")[-1]))
        if role:
            verdict.roles[location.offset] = role, cursor.spelling.split("<")[0]
    return verdict


def _defines(function: Any) -> bool:
    return bool(function.is_default_method() or (function.is_definition() and not function.is_deleted_method()))


def compare(path: str, verdict: Verdict, totals: Counter[str]) -> None:
    text = Path(path).read_bytes()
    analysis = cpp.analyse(text)
    newlines = np.flatnonzero(np.frombuffer(text, np.uint8) == 10)
    lines = text.split(b"\n")

    def report(what: str, offset: int, detail: str) -> None:
        line = int(newlines.searchsorted(offset))
        totals[f"{what} wrong"] += 1
        print(f"{what} {path}:{line + 1}: {detail}: {lines[line].strip()[:120].decode(errors='replace')}")

    ours = {function.name_start: function for function in analysis.functions}
    for start, end, name in sorted(verdict.functions):
        if text.startswith(name.split(" ")[0].encode(), start):
            totals["functions"] += 1
            if start not in ours:
                report("functions", start, f"{name} is missing")
            elif ours[start].end != end and text[end - 1 : end] == b"}":
                report("functions", start, f"{name} ends elsewhere")
    references = analysis.references
    for word, start, role in zip(references.names, references.starts.tolist(), references.roles.tolist(), strict=True):
        want, spelling = verdict.roles.get(start, (None, ""))
        if want and spelling.encode() == word:
            what = "uses" if want == "other" else "declarations"
            totals[what] += 1
            if want != (ROLES[role] if ROLES[role] in ("def", "decl") else "other"):
                report(what, start, f"{spelling} is {want}, not {ROLES[role]}")


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    totals: Counter[str] = Counter()
    for path in given.paths:
        if unit := parse(path, given):
            totals["files"] += 1
            compare(unit.spelling, ask_clang(unit), totals)
    print(dict(sorted(totals.items())))


if __name__ == "__main__":
    main()
