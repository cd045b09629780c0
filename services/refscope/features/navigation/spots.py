"""Turns marks into an answer, reading only the text of their lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from refscope.cost import AnswerRoom
from refscope.features.navigation.marks import Mark, warn
from refscope.features.navigation.types import FileVersion, Spot, Spots
from refscope.features.source_view import SourceView
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, holding
from refscope.matching.render import LineNumbering


def spots_at(marks: Iterable[Mark]) -> Iterator[Spot]:
    """A file's marks are best given together, as its text is then read once."""
    for (path, segment), group in groupby(marks, lambda mark: (mark.path, mark.segment)):
        some, layout = list(group), segment.layout
        positions = np.array([mark.position for mark in some])
        numbering = LineNumbering(segment, layout.files_at(positions[:1]).item())
        chunks = holding(layout.chunk_lines, positions >> COLUMN_BITS).tolist()
        wanted = list(set(chunks))
        rows = dict(zip(wanted, (text.split(b"\n") for text in segment.chunks(wanted)), strict=True))
        for mark, chunk in zip(some, chunks, strict=True):
            line, start = mark.position >> COLUMN_BITS, mark.position & COLUMN_MASK
            raw = rows[chunk][line - layout.chunk_lines.item(chunk)]
            columns = (len(raw[:offset].decode(errors="ignore")) for offset in (start, start + mark.length))
            yield Spot(path, numbering.number(line), next(columns), next(columns), raw.decode(), mark.name, mark.kind)


def answer(source: SourceView, spots: Iterable[Spot], total: int, limit: int, paths: Sequence[str] = ()) -> Spots:
    """`total` is how many spots there are, and `paths` are other files whose versions are wanted."""
    room, shown = AnswerRoom(), list[Spot]()
    for spot in spots:
        if len(shown) == limit or not room.admits(spot):
            bound = "the limit" if len(shown) == limit else "REFSCOPE_MAX_ANSWER_BYTES"
            warn(source, f"only the first {len(shown):,} of {total:,} places are listed, which is {bound}")
            break
        shown.append(spot)
    named = {*paths, *(each.path for spot in shown for each in chain([spot], spot.calls))}
    stored = (source.file(path).stored for path in sorted(named))
    files = {file.path: FileVersion(file.language, None if file.partial else file.digest) for file in stored}
    return Spots(spots=shown, files=files, warnings=list(source.warnings))
