"""Says what the C++ name at a place means."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import CompoundArgument, Feature, LineNumber
from refscope.features.symbol.types import SymbolInfo
from refscope.model import Site

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class SymbolParameters(Struct):
    path: Annotated[str, Meta(description="The file's path in its source.")]
    line: Annotated[LineNumber, Meta(description="The line, from 1.")]
    column: Annotated[int, Meta(ge=0, le=2**31 - 1, description="Code points from 0, as a match's `start`.")]
    source: Annotated[str | None, Meta(description="The source's name, if there are several.")] = None


def _run(reader: "IndexReader", p: SymbolParameters) -> SymbolInfo:
    from refscope.features.symbol.describing import symbol_at  # a remote client needs only the types

    return symbol_at(reader, p.source, p.path, p.line, p.column)


def _parse_position(text: str) -> tuple[str, int, int]:
    """A grep row counts columns from 1."""
    path, line, column = text.rsplit(":", 2)
    if int(column) < 1:
        raise ValueError(column)
    return path, int(line), int(column) - 1


def _place(site: Site | None) -> str | None:
    return f"{site.path}:{site.line}" if site else None


def _text_lines(info: SymbolInfo) -> Iterator[str]:
    if info.symbol:
        yield f"{info.kind or 'unresolved'} {info.qualified_symbol or info.symbol}"
    fields: dict[str, Iterable[str | None]] = {
        "signature": [info.signature],
        "comment": (info.comment or "").splitlines(),
        "function": [info.qualified_function],
        "declared": [_place(info.declared)],
        "defined": map(_place, (info.defined, *info.also_defined)),
        "bases": info.bases,
        "overrides": info.overrides,
        "may be": [f"{c.signature or c.qualified_symbol}  {_place(c.declared) or ''}" for c in info.candidates],
    }
    for label, values in fields.items():
        for number, value in enumerate(filter(None, values)):
            yield f"  {'' if number else label:<10} {value}".rstrip()


SYMBOL = Feature(
    name="symbol",
    summary="What the C++ name at a place means, and where it is declared.",
    tag="Files",
    parameters=SymbolParameters,
    answer=SymbolInfo,
    run=_run,
    arguments=(CompoundArgument("PATH:LINE:COLUMN", ("path", "line", "column"), _parse_position),),
    renderings={"text": _text_lines},
)
