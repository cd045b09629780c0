"""A parsed query."""

from typing import Literal

from msgspec import Struct

from refscope.index.globs import Glob

Field = Literal[
    "ref", "def", "call", "role", "text", "full", "regex", "in", "has", "with", "under", "builds", "entity",
    "path", "lang", "source",
]  # fmt: skip


class Term(Struct, frozen=True):
    """One term, holding if any of its values does.

    A regex is one literal value: its source. The parser turns wildcards in `role:` and `lang:` into literal names.
    """

    field: Field
    values: tuple[Glob, ...]
    negated: bool = False


class Query(Struct, frozen=True):
    terms: tuple[Term, ...]
    ignore_case: bool = False
