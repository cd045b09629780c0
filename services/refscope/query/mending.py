"""Turns what a hint says about one part of a query into whole queries to ask instead."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from refscope.errors import Mend, QueryError
from refscope.query.syntax import Token, Value

_MOST_FAULTS = 6


class Edit(NamedTuple):
    """`apply` is given the whole query, which the code that finds a fault seldom has."""

    message: str
    apply: Callable[[str], str]


class MendableError(QueryError):
    """A fault with the edits that would mend it, likeliest first. The parser gives them out as `advice`."""

    def __init__(self, message: str, position: int, hint: str, *edits: Edit) -> None:
        super().__init__(message, position, hint)
        self.edits = edits


def splice(start: int, end: int, new: str, message: str) -> Edit:
    return Edit(message, lambda text: text[:start] + new + text[end:])


def replacing(part: Token | Value, new: str, message: str) -> Edit:
    return splice(part.start, part.end, new, message)


def closing_up(position: int) -> Edit:
    return Edit("Without the space.", lambda text: text[:position].rstrip() + text[position:].lstrip())


def as_text(start: int, end: int, quoted: str) -> Edit:
    return splice(start, end, quoted, "As text.")


def mends(text: str, edits: Iterable[Edit], check: Callable[[str], object]) -> list[Mend]:
    """Only queries that `check` takes. Where an edit leaves another fault, that one's likeliest edit is made too."""
    found = {mend.query: mend for edit in edits for mend in _followed_through(text, edit, check)}
    return list(found.values())


def _followed_through(text: str, edit: Edit, check: Callable[[str], object]) -> Iterator[Mend]:
    messages = []
    for _ in range(_MOST_FAULTS):
        text = edit.apply(text)
        messages.append(edit.message)
        try:
            check(text)
        except QueryError as error:
            if not isinstance(error, MendableError) or not error.edits:
                return
            edit = error.edits[0]
        else:
            yield Mend(" ".join(dict.fromkeys(messages)), text)
            return
