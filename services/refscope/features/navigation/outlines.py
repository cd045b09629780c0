"""All that a file declares."""

import re
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from refscope.features.navigation.marks import Mark, in_order, of_reference, warn
from refscope.features.navigation.spots import answer, spots_at
from refscope.features.navigation.types import Spots
from refscope.features.source_view import SourceFile, SourceView
from refscope.features.symbol.describing import why_no_symbols
from refscope.index.analysis import DECL, DEF
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.index.reader import IndexReader
from refscope.matching.render import LineNumbering

_NAME = re.compile(r"~?([\w$]+)")
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+([\w$]+)", re.MULTILINE)


class Body(NamedTuple):
    mark: Mark
    line: int
    last_line: int


def functions_in(file: SourceFile) -> list[Body]:
    """In TableGen, these are the classes, multiclasses and records."""
    segment, number = file.segment, file.stored.number
    numbers = np.arange(*segment.layout.file_functions[number : number + 2].tolist())
    kind, line_of = (
        "record" if file.stored.language == "tablegen" else "function",
        LineNumbering(segment, number).number,
    )
    positions, lengths = segment.functions.name_spans(numbers)
    ends = np.minimum(segment.functions.lines(numbers)[2], file.first_line + file.stored.lines - 1)
    names = segment.function_names(qualified=True).pick(numbers)
    return [
        Body(Mark(file.stored.path, at, length, segment, DEF, name, kind), line_of(at >> COLUMN_BITS), line_of(end))
        for at, length, name, end in zip(positions.tolist(), lengths.tolist(), names, ends.tolist(), strict=True)
    ]


def outline(reader: IndexReader, name: str, path: str) -> Spots:
    return reader.on_source(name, lambda snapshot: _outline(SourceView(reader, name, snapshot.id), path))


def _outline(source: SourceView, path: str) -> Spots:
    file = source.file(path)
    bodies = {each.mark.position: each for each in functions_in(file)}
    marks = {position: each.mark for position, each in bodies.items()}
    for mark in _declared(source, file):
        # A destructor's name starts at its tilde, and its symbol just after.
        position = mark.position - 1 if mark.position - 1 in bodies else mark.position
        marks[position] = marks.get(position, mark)._replace(name=mark.name, kind=mark.kind)
    ordered = in_order(marks.values())
    spots = [
        replace(spot, last_line=bodies[mark.position].last_line) if mark.position in bodies else spot
        for mark, spot in zip(ordered, spots_at(ordered), strict=True)
    ]
    return answer(source, spots, len(spots), len(spots), [path])


def _declared(source: SourceView, file: SourceFile) -> list[Mark]:
    if file.stored.language != "cpp":
        return []
    if reason := why_no_symbols(source, file):
        warn(source, f"only functions are listed: {reason}")
        return []
    names = set(_MACRO.findall(file.text))
    for each in file.segment.declarations(*file.span):
        row = file.rows[(each.name >> COLUMN_BITS) - file.first_line].encode()
        if found := _NAME.match(row[each.name & COLUMN_MASK :].decode(errors="ignore")):
            names.add(found[1])
    rows = source.snapshot.resolution.named({file.index: names}, {file.index: file.span})
    declared = source.references(rows, roles=(DEF, DECL))
    return [of_reference(source, each) for each in declared if each.symbol.kind not in ("", "local")]
