"""Writes what Clang says that each name in some files of LLVM refers to. Needs Clang's Python bindings.

    python -m bench.cpp_truth TREE PATH... > truth.jsonl
    python -m bench.cpp_truth TREE FOLDER... --sample 40 --seed 1 --except other.jsonl > truth.jsonl

A line is `{"path", "targets", "references"}`. A target is `[kind, qualified name, path, line]` of its declaration; the
path is `generated` for a header that a build writes, and `outside` for the system's. A reference is `[line, column,
index of its target]`, with the column from 0. Only uses are listed, and only those written in the file: no declaration,
local, namespace, alias template, constructor or operator, and nothing that depends on a template's parameter.
"""

import argparse
import itertools
import json
import os
import random
import re
from collections.abc import Iterator
from ctypes import byref, c_uint
from pathlib import Path
from typing import Any

from clang import cindex

from bench.clang_units import CLASSES, FUNCTIONS, argument_parser, kind_of, parse, walk

Target = tuple[str, str, str, int]

USES = {"DECL_REF_EXPR", "MEMBER_REF_EXPR", "MEMBER_REF", "TYPE_REF", "TEMPLATE_REF"}
KINDS = {
    "CXX_METHOD": "method",
    "FUNCTION_DECL": "function",
    "FIELD_DECL": "field",
    "VAR_DECL": "variable",
    "ENUM_CONSTANT_DECL": "enumerator",
    **dict.fromkeys([*CLASSES, "ENUM_DECL", "TYPEDEF_DECL", "TYPE_ALIAS_DECL"], "type"),
}
SAMPLED_LINES = range(300, 1501)
_WORD = re.compile(rb"\w+")


def qualified_name(declaration: Any) -> str | None:
    """None for what is declared inside a function."""
    names, scope = [declaration.spelling.split("<")[0]], declaration.semantic_parent
    while scope is not None and (kind := kind_of(scope)) != "TRANSLATION_UNIT":
        if kind in FUNCTIONS:
            return None
        if kind == "NAMESPACE":
            is_named = not cindex.conf.lib.clang_Cursor_isInlineNamespace(scope)
        else:
            is_named = kind in CLASSES or (kind == "ENUM_DECL" and scope.is_scoped_enum())
        if is_named and not scope.is_anonymous():
            names.append(scope.spelling.split("<")[0])
        scope = scope.semantic_parent
    return "::".join(reversed(names))


def target_of(declaration: Any, tree: Path, generated: tuple[str, ...]) -> Target | None:
    kind, name = KINDS.get(kind_of(declaration)), qualified_name(declaration)
    if kind is None or name is None:
        return None
    location = ((declaration.get_definition() or declaration) if kind == "type" else declaration.canonical).location
    file = os.path.normpath(location.file.name) if location.file else ""
    if file.startswith(f"{tree}/"):
        return kind, name, os.path.relpath(file, tree), location.line
    return kind, name, "generated" if file.startswith(generated) else "outside", 0


def written_at(cursor: Any) -> tuple[int, int]:
    """The line and column. For a macro's argument, the bindings would give those of the macro's name."""
    line, column = c_uint(), c_uint()
    cindex.conf.lib.clang_getFileLocation(cursor.location, None, byref(line), byref(column), None)
    return line.value, column.value - 1


def truth_of(path: str, given: argparse.Namespace) -> dict[str, Any] | None:
    unit = parse(path, given)
    if unit is None:
        return None
    lines, found = (given.tree / path).read_bytes().split(b"\n"), {}
    generated = (str(given.installed / "include"), str(given.scratch))
    for cursor, _ in walk(unit):
        if kind_of(cursor) not in USES or (declaration := cursor.referenced) is None:
            continue
        line, column = written_at(cursor)
        word = _WORD.match(lines[line - 1], column)
        is_written = word and word[0].decode() == declaration.spelling.split("<")[0]
        if is_written and (target := target_of(declaration, given.tree, generated)):
            found[line, column] = target
    numbers = {target: number for number, target in enumerate(sorted(set(found.values())))}
    references = [[*place, numbers[target]] for place, target in sorted(found.items())]
    return {"path": path, "targets": list(numbers), "references": references}


def candidates(tree: Path, folders: list[str], seed: int, taken: set[str]) -> Iterator[str]:
    """Files of middling length in a seeded order, from each folder in turn."""
    chance, piles = random.Random(seed), []
    for folder in folders:
        files = sorted(
            file for file in (tree / folder).rglob("*.cpp") if file.read_bytes().count(b"\n") in SAMPLED_LINES
        )
        paths = [path for file in files if (path := str(file.relative_to(tree))) not in taken]
        piles.append(chance.sample(paths, len(paths)))
    while piles := [pile for pile in piles if pile]:
        yield from (pile.pop() for pile in piles)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="N files of 300 to 1,500 lines from these folders")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--except", dest="others", type=Path, action="append", default=[], help="not this truth's files"
    )
    given = parser.parse_args()
    taken = {json.loads(line)["path"] for other in given.others for line in other.read_text().splitlines()}
    paths = candidates(given.tree, given.paths, given.seed, taken) if given.sample else given.paths
    truths = filter(None, (truth_of(path, given) for path in paths))
    for truth in itertools.islice(truths, given.sample):
        print(json.dumps(truth, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
