"""Sifts what `def:` finds in TableGen, where records, fields and the pieces of generated names share spellings."""

import re
from collections.abc import Iterable
from itertools import compress, groupby

import numpy as np

from refscope.features.navigation.marks import Mark
from refscope.features.navigation.spots import spots_at

_BEFORE_PIECE = re.compile(r"\bdefm?\s+\Z")


def _split(marks: Iterable[Mark]) -> tuple[list[Mark], list[Mark]]:
    """Records, classes and global variables; and the fields, variables and `def`s inside those."""
    outer, inner = list[Mark](), list[Mark]()
    for segment, group in groupby(marks, lambda mark: mark.segment):
        some = list(group)
        positions = np.array([mark.position for mark in some])
        scopes = segment.layout.functions_at(positions)
        is_outer, scoped = scopes < 0, scopes >= 0
        is_outer[scoped] = segment.functions.name_spans(scopes[scoped])[0] == positions[scoped]
        outer += compress(some, is_outer)
        inner += compress(some, ~is_outer)
    return outer, inner


def records_among(marks: Iterable[Mark], name: str) -> list[Mark]:
    """MIR writes `I32` as `i32`, so a record in another case counts only if none is spelt so."""
    found = [mark._replace(kind="record") for mark in _split(marks)[0]]
    return [mark for mark in found if mark.name == name] or found


def meant_in_tablegen(marks: list[Mark], name: str, path: str, scope: int, *, is_field: bool) -> list[Mark]:
    """For a use in this file and scope. The scope's own fields and variables hide all others."""
    outer, inner = _split(marks)
    in_file = [mark for mark in inner if mark.path == path]
    if own := _fields([mark for mark in in_file if mark.segment.function_at(mark.position) == scope]):
        return own
    if is_field:
        return _fields(in_file) + [mark for mark in inner if mark.path != path] or marks
    return records_among(outer, name) or marks


def _fields(inner: list[Mark]) -> list[Mark]:
    written = zip(inner, spots_at(inner), strict=True)
    return [mark for mark, spot in written if not _BEFORE_PIECE.search(spot.text[: spot.start])]
