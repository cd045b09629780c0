"""`kind:K` and `resolved:no`: what the query's symbols turned out to be."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from refscope.index.arrays import Bools
from refscope.index.globs import Glob
from refscope.index.symbols import Symbol
from refscope.matching.conditions import Condition, Qualifies
from refscope.matching.occurrences import Occurrences
from refscope.model import KINDS
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.vocabulary import Vocabulary

_KIND_DESCRIPTIONS = {
    "method": "a member function",
    "function": "a function outside any class",
    "field": "a data member",
    "variable": "a variable that is no local",
    "enumerator": "a value of an enum",
    "type": "a class, an enum or an alias",
    "namespace": "a namespace",
    "macro": "a macro",
    "local": "a parameter or a local variable",
}
_ANSWERS = {"no": "refscope cannot tell what it means", "yes": "its symbol is known"}


def _of_kinds(aspect: str, kinds: Collection[str]) -> Sequence[Condition]:
    def test(index: int, found: Occurrences) -> Bools:
        passing: Bools = np.array([isinstance(name, Symbol) and name.kind in kinds for name in found.names])
        return passing[found.name_numbers]

    return [Qualifies(aspect, lambda target: test, reads_symbols=True)]


class KindTerm(TermType):
    name = "kind"
    description = "has the query's symbols as C++ symbols of this kind"
    details = f"The kinds are {', '.join(f'`{kind}`' for kind in KINDS)}"
    example = "Value kind:type"
    qualifies = "kinds"
    needs_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return _of_kinds(self.qualifies, {str(value) for value in term.values})

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.read_choices(value, "kind", KINDS, {})

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.choices(_KIND_DESCRIPTIONS, "value", typed)


class ResolvedTerm(TermType):
    name = "resolved"
    description = "has the query's symbols as C++ names that were resolved, or with resolved:no were not"
    details = "Keywords, and names in other languages, are neither"
    example = "getOpcode resolved:no"
    qualifies = "resolutions"
    needs_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        kinds = {kind for value in term.values for kind in (KINDS if value.literal == "yes" else [""])}
        return _of_kinds(self.qualifies, kinds)

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.read_choices(value, "choice", _ANSWERS, {})

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.choices(_ANSWERS, "value", typed)
