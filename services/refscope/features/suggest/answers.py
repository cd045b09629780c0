"""What completion and the explanation of an empty result return. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.errors import Mend
from refscope.model import ValueKind

Reason = Literal["case", "spelling", "text", "part", "qualifier", "role", "filter", "apart"]


class Suggestion(Struct, frozen=True):
    """`text` replaces the span being completed, which gives `query`.

    `count` is a rough number of uses, for ranking; it is 0 where nothing is counted.
    """

    value: str
    kind: ValueKind
    text: str
    query: str
    count: int = 0
    description: str = ""


class Suggestions(Struct, frozen=True):
    """Term names first, then the most used. `start` and `end` are the span being completed, in code points from 0."""

    start: int
    end: int
    suggestions: list[Suggestion]


class Advice(Mend, frozen=True):
    """One reason why a query has no hits, with a query that does have some: `lines` or more."""

    kind: Reason
    lines: int

    @property
    def warning(self) -> str:
        return f"{self.message} Try: {self.query}"


class Explanation(Struct, frozen=True):
    """`warnings` has each piece of `advice` as a sentence, or else says which term finds nothing."""

    advice: list[Advice]
    warnings: list[str] = []

    @property
    def mends(self) -> tuple[Mend, ...]:
        """The `advice` of an answer that carries these warnings."""
        return tuple(Mend(each.warning, each.query) for each in self.advice)
