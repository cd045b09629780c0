"""The stored form of what the link step learns.

A unit's owner holds two term indexes. In `names`, a term is a generated name and each posting is one link of a
chain: (chain, index into `paths`, line, start, end). In `entities`, each term is a whole row of text, and its
postings are the outermost places that define it, in the same form. `filter` has a bit set for every name in either,
so that a lookup can pass over most units.
"""

import zlib
from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple

PLAN, NAMES, ENTITIES, PATHS, FILTER = "plan", "names", "entities", "paths", "filter"
INTRINSIC_PREFIX, IR_PREFIX = "int_", "llvm."
_FILTER_BYTES_A_NAME = 2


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


class Kind(StrEnum):
    INTRINSIC = "i"
    INSTRUCTION = "o"
    REGISTER = "r"
    REGISTER_CLASS = "c"
    SUBREGISTER = "s"


class Entity(NamedTuple):
    """A record that has other spellings. `detail` is an intrinsic's IR name, or else the C++ namespace."""

    kind: Kind
    record: str
    detail: str

    def spellings(self) -> list[str]:
        return [self.record, self.detail] if self.kind is Kind.INTRINSIC else [self.record]

    def rows(self) -> list[str]:
        """Each row starts with a spelling in lower case, so that it is found by prefix in any case."""
        return ["\t".join((spelling.lower(), *self)) for spelling in self.spellings()]

    @classmethod
    def from_row(cls, row: str) -> "Entity":
        _, kind, record, detail = row.split("\t")
        return cls(Kind(kind), record, detail)


def name_hash(name: str) -> int:
    return zlib.crc32(name.lower().encode())


def build_filter(names: Collection[str]) -> bytes:
    bits = bytearray(len(names) * _FILTER_BYTES_A_NAME + 1)
    for name in names:
        index, bit = divmod(name_hash(name), 8)
        bits[index % len(bits)] |= 1 << bit
    return bytes(bits)


def may_hold(bits: bytes, hashed: int) -> bool:
    index, bit = divmod(hashed, 8)
    return bool(bits[index % len(bits)] >> bit & 1)


def derived_name(part: str, key: str) -> str:
    return f"tablegen-{part}/{key}"


def owners_of(derived: Mapping[str, str], part: str) -> list[str]:
    prefix = derived_name(part, "")
    return [owner for name, owner in derived.items() if name.startswith(prefix)]
