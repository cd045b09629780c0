"""Rewrites the fixed English shapes, such as `all addUse in legalize* functions`, as terms."""

from collections.abc import Iterator, Sequence

from refscope.query.syntax import Token

OPENINGS = {
    ("calls", "to"): "call",
    ("calls", "of"): "call",
    ("callers", "of"): "call",
    ("definition", "of"): "def",
    ("definitions", "of"): "def",
    ("references", "to"): "ref",
    ("uses", "of"): "ref",
    ("subclasses", "of"): "derives",
    ("overrides", "of"): "overrides",
}
# As symbols these are printed with `ref:`, so that they never begin a phrase when the query is read again.
KEYWORDS = frozenset({"all", "in", *(first for first, _ in OPENINGS)})
_LEADS = [(len(lead), lead) for lead in (["all"], ["the"], ["all", "the"])]
_FUNCTIONS = ("functions", "function")
PHRASE_WORDS = (*_FUNCTIONS, *dict.fromkeys(first for first, _ in OPENINGS))


def rewrite(tokens: Sequence[Token]) -> Iterator[Token]:
    words = [token.written for token in tokens] + [""] * 5
    is_operand = [token.name is None and not token.negated for token in tokens] + [False] * 5

    def opening(at: int) -> str | None:
        return OPENINGS.get((words[at].lower(), words[at + 1])) if is_operand[at + 2] else None

    def is_place(at: int) -> bool:
        return words[at] == "in" and is_operand[at + 1]

    def is_name(at: int) -> bool:
        return is_operand[at] and words[at][0] != '"' and not (words[at] in _FUNCTIONS and not is_operand[at + 1])

    def starts(at: int, lead: list[str]) -> bool:
        return [word.lower() for word in words[at : at + len(lead)]] == lead

    index = 0
    while index < len(tokens):
        if words[index].lower() == "all" and is_operand[index + 1] and is_place(index + 2):
            index += 1
        else:
            index += next((count for count, lead in _LEADS if starts(index, lead) and opening(index + count)), 0)
        if name := opening(index):
            yield tokens[index + 2]._replace(name=name)
            index += 3
        else:
            yield tokens[index]
            index += 1
        if is_place(index):
            index += 1
            # `in the select* functions`, `in function select`; with no name after it, such a word is the name.
            for fillers in (("all", "the"), _FUNCTIONS):
                index += words[index] in fillers and is_name(index + 1)
            yield tokens[index]._replace(name="in")
            index += 2 if words[index + 1] in _FUNCTIONS else 1
