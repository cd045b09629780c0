"""Turns references into hits, a batch at a time, so that a walk which stops early reads little text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from refscope.features.calls.functions import Function, FunctionTable
from refscope.features.source_view import Reference, SourceView
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.matching.found import Found
from refscope.matching.meanings import Meanings
from refscope.matching.occurrences import unbound
from refscope.matching.render import render
from refscope.model import Hit, Match

_BATCH_LINES = 1024


class Written(NamedTuple):
    """A reference with its match on the line, and the function around it."""

    reference: Reference
    match: Match
    caller: Function | None


def lines_of(
    source: SourceView, table: FunctionTable, references: Sequence[Reference]
) -> Iterator[tuple[Hit, list[Written]]]:
    """The references are in the order of paths and positions."""
    segments, meanings = source.snapshot.segments, Meanings(source.snapshot)
    lines = (list(line) for _, line in groupby(references, lambda each: (each.segment, each.position >> COLUMN_BITS)))
    while batch := list(islice(lines, _BATCH_LINES)):
        parts, around, wanted = [], list[int](), defaultdict[int, set[int]](set)
        for index, group in groupby((each for line in batch for each in line), lambda each: each.segment):
            _, positions, _, details, _, symbols = zip(*group, strict=True)
            occurrences = unbound(np.array(positions), np.array(details), symbols)
            parts.append(Found(source.name, segments[index], occurrences, index, meanings))
            numbers = segments[index].layout.functions_at(occurrences.positions).tolist()
            around += numbers
            wanted[index].update(number for number in numbers if number >= 0)
        table.load_numbers(wanted)
        callers = iter(around)
        for hit, line in zip(render(source.reader.store, parts, source.warnings), batch, strict=True):
            matches = {(match.start, match.symbol): match for match in hit.matches}
            written = []
            for each, start, number in zip(line, _starts(hit.text, line), callers, strict=False):
                caller = table.numbered(each.segment, number) if number >= 0 else None
                written.append(Written(each, matches[start, each.symbol.name], caller))
            yield hit, written


def _starts(text: str, line: list[Reference]) -> Iterator[int]:
    """In code points."""
    raw, column, start = text.encode(), 0, 0
    for each in line:
        start += len(raw[column : (column := each.position & COLUMN_MASK)].decode())
        yield start
