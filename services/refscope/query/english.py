"""Rewrites the fixed English shapes, such as `all addUse in legalize* functions`, as terms."""

from collections.abc import Iterator, Sequence

from refscope.query.tokens import Token

OPENINGS = {
    ("calls", "to"): "call",
    ("calls", "of"): "call",
    ("callers", "of"): "call",
    ("definition", "of"): "def",
    ("definitions", "of"): "def",
    ("references", "to"): "ref",
    ("uses", "of"): "ref",
}
# As symbols these are printed with `ref:`, so that they never begin a phrase when the query is read again.
KEYWORDS = frozenset({"all", "in", *(first for first, _ in OPENINGS)})


def rewrite(tokens: Sequence[Token]) -> Iterator[Token]:
    words = [token.written for token in tokens] + [""] * 4
    is_operand = [token.name is None and not token.negated for token in tokens] + [False] * 4

    def opening(at: int) -> str | None:
        return OPENINGS.get((words[at].lower(), words[at + 1])) if is_operand[at + 2] else None

    def is_place(at: int) -> bool:
        return words[at] == "in" and is_operand[at + 1]

    index = 0
    while index < len(tokens):
        if words[index].lower() == "all" and is_operand[index + 1] and (opening(index + 1) or is_place(index + 2)):
            index += 1
        if name := opening(index):
            yield tokens[index + 2]._replace(name=name)
            index += 3
        else:
            yield tokens[index]
            index += 1
        if is_place(index):
            yield tokens[index + 1]._replace(name="in")
            index += 3 if words[index + 2] in ("functions", "function") else 2
