"""A small C++ project that changes at random. Its names are few, so that an edit changes what other files mean."""

import random

from tests.ingest.harness import Files

_HEADERS = [f"{folder}/{stem}.h" for folder in ("include/kit", "lib/kit", "lib/core") for stem in "abc"]
_SOURCES = [f"{folder}/{stem}.cpp" for folder in ("lib", "lib/core", "tools") for stem in "abc"]
_FRAGMENTS = ["include/kit/Ops.def", "include/kit/More.def", "lib/core/a.inc"]
_INCLUDES = [*(f'"{folder}{stem}.h"' for folder in ("kit/", "kit/", "") for stem in "abc"), "<vector>", '"kit/Gen.inc"']
_CLASSES, _METHODS, _OPS = ("Node", "Leaf", "Tree"), ("size", "walk", "next"), ("Add", "Sub", "Mul")


class Project:
    """A file is a list of pieces, each of which is whole."""

    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._pieces = {path: self._new_file(path) for path in (*_HEADERS, *_SOURCES, *_FRAGMENTS)}
        for path in self._chance.sample([*_HEADERS, *_SOURCES], 5):
            del self._pieces[path]

    def files(self) -> Files:
        return {path: "".join(f"{piece}\n" for piece in pieces) for path, pieces in self._pieces.items()}

    def edit(self) -> None:
        chance = self._chance
        path = chance.choice(sorted(self._pieces))
        pieces = self._pieces[path]
        at = chance.randrange(len(pieces) + 1)
        other = chance.choice(next(group for group in (_HEADERS, _SOURCES, _FRAGMENTS) if path in group))
        match chance.choice(["insert", "replace", "delete", "body", "comment", "include", "add", "remove", "rename"]):
            case "insert":
                pieces.insert(at, self._piece(path))
            case "replace":
                pieces[at : at + 1] = [self._piece(path)]
            case "delete":
                del pieces[at : at + 1]
            case "body":
                pieces[:] = [piece.replace("/*body*/", f"/*body*/ {self._statement()}") for piece in pieces]
            case "comment":
                pieces.insert(at, f"// note {chance.random()}")
            case "include":
                pieces.insert(0, f"#include {chance.choice(_INCLUDES)}")
            case "add":
                self._pieces[other] = self._new_file(other)
            case "remove" if len(self._pieces) > 8:
                del self._pieces[path]
            case "rename":
                self._pieces[other] = self._pieces.pop(path)

    def _new_file(self, path: str) -> list[str]:
        names = [] if path in _FRAGMENTS else self._chance.sample(_INCLUDES, 2)
        return [*(f"#include {name}" for name in names), *(self._piece(path) for _ in range(3))]

    def _piece(self, path: str) -> str:
        pick = self._chance.choice
        if path in _FRAGMENTS:
            return pick([f"OP({pick(_OPS)})", f"OP({pick(_OPS)})", f"OP({pick(_OPS)})", '#include "kit/More.def"'])
        name, other, method, space = pick(_CLASSES), pick(_CLASSES), pick(_METHODS), pick(["kit", "core"])
        body = f"{{ /*body*/ {self._statement()} {self._statement()} }}"
        function = f"inline int use{pick(_OPS)}({name} &x) {body}"
        members = f"virtual {other} *{method}();\n  int {pick(_METHODS)}(int n, {name} &x) {body}"
        fragment, prefix = pick(["kit/Ops.def", "kit/More.def", "a.inc"]), pick(["", "Op##"])
        declarations = [
            f"namespace {space} {{\nstruct {name} {{\n  {members}\n}};\n}}",
            f"namespace {space} {{\nstruct {name} : {other} {{\n  {members}\n}};\n}}",
            f"using namespace {space};",
            f"using {name} = {space}::{other};",
            f'namespace {space} {{\nenum Op {{\n#define OP(N) {prefix}N,\n#include "{fragment}"\n#undef OP\n}};\n}}',
            f"namespace {space} {{\n{function}\n}}",
            f"namespace {space} {{\ninline auto make({name} &x) {{ return x.{method}(); }}\n}}",
        ]
        return pick(declarations if path in _HEADERS else [*declarations, *[declarations[5]] * 6])

    def _statement(self) -> str:
        pick = self._chance.choice
        first, second, op = pick(_METHODS), pick(_METHODS), pick(_OPS)
        return pick([f"x.{first}()->{second}();", f"x.{first}({op}, x);", f"use{op}(x);", f"make(x)->{first}(Op{op});"])
