"""What `about` and `similar` answer."""

from collections.abc import Iterator

from msgspec import Struct


class RankedFunction(Struct, frozen=True):
    """`line` is that of its name. `also_in` names the other sources that share its file."""

    source: str
    path: str
    function: str
    qualified_function: str
    line: int
    score: float
    also_in: list[str]


class Ranking(Struct, frozen=True):
    """Best first. Scores compare only within one answer. For `similar`, `like` is the function that was compared."""

    functions: list[RankedFunction]
    warnings: list[str]
    like: RankedFunction | None = None


def as_text(ranking: Ranking) -> Iterator[str]:
    for each in ranking.functions:
        sources = ", ".join([each.source, *each.also_in])
        yield f"{each.score:6.2f}  {each.qualified_function}  {each.path}:{each.line}  ({sources})"
