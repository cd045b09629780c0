"""The stored form of what the link step learns.

A unit's owner holds two term indexes. In `names`, a term is a generated name and each posting is one link of a
chain: (chain, index into `paths`, line, start, end). In `entities`, each term is a whole row of text, and its
postings are the outermost places that define it, in the same form. `filter` is a presence filter of the names in
either, so that a lookup can pass over most units. `headers` lists the unit's stand-in headers, and each one's text
is a blob of its own.

`selected` is a third term index, in which a term is an instruction, a tab and its namespace, and each chain is that
of a pattern that produces it. `unevaluated` lists the statements whose patterns may be missing there. Beside a
source's `plan` lie its `roots`: the units, from which a record can be evaluated on demand.
"""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

PLAN, NAMES, ENTITIES, PATHS, FILTER, HEADERS = "plan", "names", "entities", "paths", "filter", "headers"
SELECTED, UNEVALUATED, ROOTS = "selected", "unevaluated", "roots"
# Every target's enumeration of opcodes repeats those of this namespace.
SHARED_NAMESPACE = "TargetOpcode"
INTRINSIC_PREFIX, IR_PREFIX = "int_", "llvm."


class Place(NamedTuple):
    """`line` counts from 1; `start` and `end` are byte columns from 0."""

    path: str
    line: int
    start: int
    end: int


class Generated(NamedTuple):
    """A record's name, and the places that make it, outermost first."""

    name: str
    chain: tuple[Place, ...]


class Unevaluated(NamedTuple):
    """A statement whose patterns may be missing. Their chains could pass through its file and the `other_paths`."""

    path: str
    line: int
    reason: str
    other_paths: tuple[str, ...] = ()


class Kind(StrEnum):
    INTRINSIC = "i"
    INSTRUCTION = "o"
    REGISTER = "r"
    REGISTER_CLASS = "c"
    SUBREGISTER = "s"
    OPERATION = "O"
    TYPE_OR_ATTRIBUTE = "T"
    PASS = "P"
    DAG_NODE = "n"


TARGET_KINDS = frozenset({Kind.INSTRUCTION, Kind.REGISTER, Kind.REGISTER_CLASS, Kind.SUBREGISTER})
MLIR_KINDS = frozenset({Kind.OPERATION, Kind.TYPE_OR_ATTRIBUTE, Kind.PASS})


class Entity(NamedTuple):
    """A record that has other spellings.

    `detail` is an intrinsic's IR name, the name in MLIR's text, a pass's flag, a node's opcode, or else the namespace.
    `cpp` is the qualified name of an MLIR record's class, or of the function that a pass names to create it.
    """

    kind: Kind
    record: str
    detail: str
    cpp: str = ""

    @property
    def class_name(self) -> str:
        """Of the class that is generated from an MLIR record."""
        return f"{self.record}Base" if self.kind is Kind.PASS else self.cpp.rpartition("::")[2]

    @property
    def namespace(self) -> str:
        """The innermost one in C++, for an instruction or an MLIR record."""
        return self.cpp.rpartition("::")[0].rpartition("::")[2] if self.kind in MLIR_KINDS else self.detail

    def spellings(self) -> list[str]:
        if self.kind in MLIR_KINDS:
            return list(filter(None, dict.fromkeys((self.record, self.detail, self.class_name))))
        if self.kind is Kind.DAG_NODE:
            return [self.record, self.detail.rpartition("::")[2]]
        return [self.record, self.detail] if self.kind is Kind.INTRINSIC else [self.record]

    def rows(self) -> list[str]:
        """Each row starts with a spelling in lower case, so that it is found by prefix in any case."""
        return ["\t".join((spelling.lower(), *self)) for spelling in self.spellings()]

    @classmethod
    def from_row(cls, row: str) -> "Entity":
        _, kind, *fields = row.split("\t")
        return cls(Kind(kind), *fields)


def filter_term(name: str) -> bytes:
    return name.lower().encode()


def derived_name(part: str, key: str) -> str:
    return f"tablegen-{part}/{key}"


def owners_of(derived: Mapping[str, str], part: str) -> list[str]:
    prefix = derived_name(part, "")
    return [owner for name, owner in derived.items() if name.startswith(prefix)]


def predates_patterns(derived: Mapping[str, str]) -> bool:
    """Whether a release that stored no patterns, nodes or roots linked this source's TableGen."""
    return bool(owners_of(derived, PLAN)) and not owners_of(derived, ROOTS)
