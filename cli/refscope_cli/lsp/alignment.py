"""Maps places between a file's stored text and its present text. Lines count from 0, and columns in code points.

Lines that are the same are paired first, and then those of blocks that were moved. What is left between two paired
lines was edited. There the words and signs are paired, so a name is followed into a line that was indented, wrapped or
rewritten around it.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from refscope_cli.lsp.matching import pair_up, unique_pairs

Place = tuple[int, int]

_WORD, _TOKEN = re.compile(r"[\w$]"), re.compile(r"[\w$]+|\S")
# A line or two that was deleted here and typed there has not moved: its names may mean other things.
_LEAST_MOVED_LINES = 3


class Alignment:
    def __init__(self, stored: Sequence[str], present: Sequence[str]) -> None:
        self.stored, self.present = stored, present
        in_order = pair_up(stored, present)
        self._in_order = sorted(in_order), sorted(in_order.values())
        # A `}` or a `return false;` may be paired with the wrong one, which must not keep a name from its new place.
        counts = Counter(stored)
        anchors = [line for line in self._in_order[0] if counts[stored[line]] == 1 and _WORD.search(stored[line])]
        self._anchors = anchors, [in_order[line] for line in anchors]
        self._to_present = in_order | self._moved(in_order)
        self._to_stored = {new: old for old, new in self._to_present.items()}
        self._tokens_in = cache(self._pair_tokens)

    def _moved(self, paired: dict[int, int]) -> dict[int, int]:
        moved: dict[int, int] = {}
        while True:
            taken = {*paired.values(), *moved.values()}
            gone = [line for line in range(len(self.stored)) if line not in paired and line not in moved]
            come = [line for line in range(len(self.present)) if line not in taken]
            found = pair_up([self.stored[line] for line in gone], [self.present[line] for line in come])
            pairs = enumerate(sorted((gone[old], come[new]) for old, new in found.items()))
            runs = (
                dict(pair for _, pair in run) for _, run in groupby(pairs, lambda x: (x[1][0] - x[0], x[1][1] - x[0]))
            )
            if not (more := [pair for run in runs if len(run) >= _LEAST_MOVED_LINES for pair in run.items()]):
                return moved
            moved.update(more)

    def _pair_tokens(self, gap: int) -> dict[Place, Place]:
        """From the starts of the stored tokens between two anchors to the starts of the present ones."""
        sides = []
        for lines, anchors, paired in zip(
            (self.stored, self.present), self._anchors, (self._to_present, self._to_stored), strict=True
        ):
            between = range(anchors[gap - 1] + 1 if gap else 0, anchors[gap] if gap < len(anchors) else len(lines))
            edited = (line for line in between if line not in paired)
            sides.append([((line, each.start()), each[0]) for line in edited for each in _TOKEN.finditer(lines[line])])
        old, new = sides
        texts = [text for _, text in old], [text for _, text in new]
        # What is there once on each side is the same even out of order, as are two arguments that were swapped.
        pairs = pair_up(*texts) | dict(unique_pairs(*texts))
        return {old[one][0]: new[other][0] for one, other in pairs.items()}

    def span_to_present(self, line: int, start: int, end: int) -> Place | None:
        """Where this stored name starts now, or None if it is gone."""
        if line in self._to_present:
            return self._to_present[line], start
        if start == end:
            return self.line_to_present(line), 0
        first = _token_at(self.stored[line], start)
        if first is None or not (place := self._tokens_in(bisect_left(self._anchors[0], line)).get((line, first))):
            return None
        line_now, column = place[0], place[1] + start - first
        return (line_now, column) if self.present[line_now].startswith(self.stored[line][start:end], column) else None

    def adds(self, word: str) -> bool:
        """Whether a line that was typed or edited since has it."""
        return any(word in text and line not in self._to_stored for line, text in enumerate(self.present))

    def line_to_present(self, line: int) -> int:
        """For an edited line, the nearest that may be it."""
        return self._to_present[line] if line in self._to_present else _near(line, *self._in_order, len(self.present))

    def to_stored(self, line: int, column: int) -> tuple[int, int | None]:
        """For a name that was typed since, a stored line nearby and no column."""
        if line in self._to_stored:
            return self._to_stored[line], column
        if (first := _token_at(self.present[line], column)) is not None:
            for old, new in self._tokens_in(bisect_left(self._anchors[1], line)).items():
                if new == (line, first):
                    return old[0], old[1] + column - first
        return _near(line, self._in_order[1], self._in_order[0], len(self.stored)), None


def _token_at(text: str, column: int) -> int | None:
    """The start of the token there. A word counts before a sign, and also from just after its end."""
    touching = [each for each in _TOKEN.finditer(text) if each.start() <= column <= each.end()]
    words = [each for each in touching if _WORD.match(each[0])]
    return (words or touching)[-1].start() if touching else None


def _near(line: int, anchors: Sequence[int], other_anchors: Sequence[int], other_lines: int) -> int:
    """As far below the last paired line on the other side as on this one, but short of the next."""
    gap = bisect_left(anchors, line)
    below = line - anchors[gap - 1] + other_anchors[gap - 1] if gap else line
    return max(min(below, (other_anchors[gap] if gap < len(anchors) else other_lines) - 1), 0)
