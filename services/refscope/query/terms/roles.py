"""`role:R`."""

from collections.abc import Iterable, Sequence

import numpy as np

from refscope.index.globs import Glob
from refscope.matching.conditions import Condition, Qualifies
from refscope.model import ROLES
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.vocabulary import Vocabulary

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


class RoleTerm(TermType):
    name = "role"
    description = "has the query's symbols in this role"
    details = "It applies to each positive symbol that names no role of its own"
    example = "G_* role:case"
    qualifies = "roles"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        named = np.array([Glob.of(role) in term.values for role in ROLES])
        return [Qualifies(self.qualifies, lambda target: lambda index, found: named[found.roles])]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.read_choices(value, "role", ROLES, {})

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.choices(ROLE_DESCRIPTIONS, "role", typed)
