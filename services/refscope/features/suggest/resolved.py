"""Offers `symbol:A::X` ahead of `A::X` and `call:A::X`, where it would find more."""

from collections.abc import Mapping, Sequence

from refscope.features.suggest.answers import Suggestion
from refscope.index.globs import Glob
from refscope.query import completions
from refscope.query.printer import unparse_term
from refscope.query.syntax import Term, Token
from refscope.query.vocabulary import Vocabulary

_MOST_OFFERS = 3


def symbol_terms(vocabulary: Vocabulary, typed: Glob, written: Mapping[str, int], is_call: bool) -> list[Suggestion]:
    """`written` counts the uses with the qualifier. Each suggestion's `query` is left for the caller to fill in."""
    resolved = completions.resolved_symbols(vocabulary, typed, _MOST_OFFERS)
    more = {name: uses for name, uses in resolved.items() if uses > written.get(name, 0)}
    # The very name that was typed comes first, however rare.
    ranked = sorted(completions.ranked(more, "symbol", typed), key=lambda choice: choice.value != typed.literal)
    offers = []
    for choice in ranked[:_MOST_OFFERS]:
        term = unparse_term(Term("symbol", (Glob.of(choice.value),)))
        text = term + " role:call" * is_call
        offers.append(Suggestion(term, "symbol", text, "", choice.uses, "however it is written"))
    return offers


def start_of_term(written: Sequence[Token], understood: Sequence[Token]) -> int:
    """Where the last term begins, with the English phrase that introduces it."""
    if understood[-1].name == written[-1].name:
        return written[-1].start
    first, terms = len(written) - 3, {token.start for token in understood}
    while first and written[first - 1].written.lower() in ("all", "the") and written[first - 1].start not in terms:
        first -= 1
    return written[first].start
