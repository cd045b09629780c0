"""`case:no`."""

from collections.abc import Sequence

from refscope.errors import QueryError
from refscope.index.globs import Glob
from refscope.matching.conditions import Condition
from refscope.query import completions
from refscope.query.completions import Completion
from refscope.query.mending import MendableError, closing_up, replacing
from refscope.query.syntax import Query, Term, Token
from refscope.query.terms.base import TermType
from refscope.query.vocabulary import Vocabulary

_DESCRIPTIONS = {"no": "ignore case", "yes": "respect case"}


class CaseTerm(TermType):
    """It is a setting of the whole query, which the other terms' evaluations are given."""

    name = "case"
    description = "matches in any case, with case:no"
    details = "That holds for symbols, functions, text and regexes. `case:yes` is the default"
    example = "adduse case:no"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return []

    def read(self, token: Token) -> tuple[Glob, ...]:
        written = "|".join(str(value.glob) for value in token.values).lower()
        if written not in _DESCRIPTIONS:
            hint = "Write case:no to ignore case. For case labels, use role:case or under:."
            start = token.values[0].start
            as_label = replacing(token, token.written.replace("case:", "under:", 1), "Under that case label.")
            edits = [replacing(token, "case:no", "In any case."), as_label] if written else [closing_up(start)]
            raise MendableError("case: takes no or yes", start, hint, *edits)
        return (Glob.of(written),)

    def add_to(self, query: Query, term: Term, token: Token, earlier: Sequence[Term]) -> Query:
        if term.negated:
            opposite = "case:yes" if term.values == (Glob.of("no"),) else "case:no"
            edit = replacing(token, opposite, "The opposite, without a minus.")
            raise MendableError("case: cannot be negated", token.start, "Write case:no or case:yes.", edit)
        if any(other.field == self.name and other != term for other in earlier):
            raise QueryError("case:no and case:yes contradict each other", token.start, "Keep one of them.")
        return Query(query.terms, ignore_case=term.values == (Glob.of("no"),))

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.choices(_DESCRIPTIONS, "value", typed)
