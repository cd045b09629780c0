"""What a tool declares, and the two kinds of answer that it may give."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, NamedTuple, TypeVar

from msgspec import Meta, Struct

from refscope_cli.client import IndexClient

# About 6,000 tokens of code.
MOST_CHARACTERS = 20_000
MOST_ROWS = 500

SourceName = Annotated[str | None, Meta(description="The source's name, if there are several.")]


class Arguments(Struct, kw_only=True, forbid_unknown_fields=True):
    """An argument that was ignored would give a silently wrong answer, so an unknown one is refused."""

    cursor: Annotated[str | None, Meta(description="Goes on from an answer that was cut, which gives it.")] = None


T = TypeVar("T", bound=Arguments)


class Report(NamedTuple):
    """A whole answer, of any size, for the pager to cut. `summary` is one line, with the totals."""

    summary: str
    rows: Iterable[str] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Tool(Generic[T]):
    """`run` gives text only if it has kept that within the bounds, and has followed the cursor, itself."""

    name: str
    description: str
    arguments: type[T]
    run: Callable[[IndexClient, T], Report | str]


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most:,} more characters]"


def how_to_go_on(tool: str, cursor: str) -> str:
    return f'To go on, call {tool} again with the same arguments and cursor="{cursor}"'
