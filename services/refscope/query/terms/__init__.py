"""The one table of query terms. The parser, completion, the help texts and the docs' test all read it."""

from typing import Literal

from msgspec import Struct

from refscope.query.syntax import Field

ValueKind = Literal["symbol", "function", "label", "text", "regex", "path", "role", "language", "source", "switch"]


class TermSpec(Struct, frozen=True):
    """`description` completes "a hit is a line that". `finds` says that the term can stand alone in a query."""

    name: Field | Literal["case"]
    value: ValueKind
    description: str
    example: str
    aliases: tuple[str, ...] = ()
    finds: bool = False


TERMS = (
    TermSpec("ref", "symbol", "refers to this symbol", "TargetOpcode::G_*", ("refs",), finds=True),
    TermSpec("def", "symbol", "defines this symbol", "def:G_FADD", ("defs",), finds=True),
    TermSpec("call", "symbol", "calls this function", "call:BuildMI", finds=True),
    TermSpec("role", "role", "has the query's symbols in this role", "G_* role:case"),
    TermSpec("text", "text", "contains this text, comments and strings too", '"not yet implemented"', finds=True),
    TermSpec("full", "text", "contains this text in any case", "full:fixme", finds=True),
    TermSpec("regex", "regex", "matches this RE2 expression", r"/add(Use|Def)\(/", finds=True),
    TermSpec("in", "function", "lies in a function of this name", "addUse in:legalize*", finds=True),
    TermSpec("has", "symbol", "lies in a function that refers to this symbol", "BuildMI -has:constrainAllUses"),
    TermSpec("with", "symbol", "belongs to a statement that refers to this symbol", "addUse with:amdgcn_ubfe"),
    TermSpec("under", "label", "lies in the switch arm that has this case label", "* under:G_FADD"),
    TermSpec("builds", "symbol", "builds an instruction with this opcode", "builds:S_MOV_B32", finds=True),
    TermSpec("entity", "symbol", "refers to this thing under any of its spellings", "entity:amdgcn_rcp", finds=True),
    TermSpec("path", "path", "is in a file whose path contains this", "addUse path:AMDGPU", ("file",)),
    TermSpec("lang", "language", "is in this language", "G_FADD lang:mir", ("language",)),
    TermSpec("source", "source", "is in this source", "addUse source:llvm-19"),
    TermSpec("case", "switch", "matches in any case, with case:no", "adduse case:no"),
)
TERMS_BY_NAME = {name: spec for spec in TERMS for name in (spec.name, *spec.aliases)}

ROLE_DESCRIPTIONS = {
    "use": "any other reference",
    "def": "a definition",
    "decl": "a declaration",
    "call": "a call",
    "case": "a case label",
    "write": "an assignment",
    "run": "on a RUN line",
    "check": "on a FileCheck line",
}

LANGUAGE_DESCRIPTIONS = {
    "cpp": "C, C++, CUDA, HIP and OpenCL",
    "tablegen": "TableGen",
    "llvm": "LLVM IR",
    "mir": "Machine IR",
    "text": "any other text",
}

LANGUAGE_ALIASES = {"c": "cpp", "c++": "cpp", "cxx": "cpp", "td": "tablegen", "ir": "llvm", "ll": "llvm"}
