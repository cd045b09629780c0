"""Cuts a query's hits into pages, one source after another."""

from collections.abc import Iterable, Iterator
from itertools import islice

from refscope.cost import AnswerRoom, too_large
from refscope.index.arrays import COLUMN_BITS, distinct
from refscope.matching.cursor import Position
from refscope.matching.found import Found
from refscope.matching.render import render
from refscope.matching.run import Run
from refscope.model import Hit
from refscope.settings import Settings

# More would hardly fit in an answer.
MOST_MATCHES_A_BATCH = 250_000


def steps(run: Run, start: Position) -> Iterator[tuple[Position, Found]]:
    """What is found from each place up to the next, through all the sources. It may be nothing."""
    for target in range(start.target, len(run.targets)):
        first = (start.run, start.line) if target == start.target else (0, 0)
        for step in run.scan(target, *first):
            yield max(Position(target, step.run, step.line), start), step.found


class Pager:
    """Deals a run's hits out in order. `place` is where the next one is, or None once there are no more."""

    def __init__(self, run: Run, start: Position) -> None:
        self._run = run
        self._steps = steps(run, start)
        self._pending: tuple[Position, Found] | None = None
        self.place: Position | None = start
        self._taken: list[tuple[Position, Found]] = []

    def take(self, count: int) -> list[Found]:
        """This many lines, unless they run out, or the query's time does, or they have too many matches."""
        self._taken = list(self._next_lines(count))
        return [found for _, found in self._taken]

    def hits(self, batch: list[Found], context: int) -> list[Hit]:
        """Those of the batch just taken that fit in an answer. `place` goes back to the first that does not."""
        hits, is_cut = that_fit(
            render(self._run.reader.store, batch, self._run.notes, context), self._run.reader.settings
        )
        if is_cut:
            self.place = next(islice(self._taken_places(), len(hits), None))
        return hits

    def _taken_places(self) -> Iterator[Position]:
        for place, found in self._taken:
            yield from (place._replace(line=line) for line in distinct(found.occurrences.lines).tolist())

    def _next_lines(self, count: int) -> Iterator[tuple[Position, Found]]:
        start, matches = self.place, 0
        while step := self._pending or next(self._steps, None):
            self._pending = None
            self.place, found = step
            occurrences = found.occurrences
            if self._run.budget.overdue and self.place != start:
                return
            if not occurrences.size:
                continue
            heads = occurrences.line_heads(count + 1)
            fitting = count
            if matches + occurrences.size > MOST_MATCHES_A_BATCH:
                whole_lines = int(heads[1:].searchsorted(MOST_MATCHES_A_BATCH - matches, "right"))
                fitting = min(count, whole_lines if matches else max(whole_lines, 1))
            if len(heads) > fitting:
                cut = heads.item(fitting)
                self.place = self.place._replace(line=occurrences.positions.item(cut) >> COLUMN_BITS)
                taken, rest = occurrences.cut_at(cut)
                self._pending = self.place, found._replace(occurrences=rest)
                if cut:
                    yield step[0], found._replace(occurrences=taken)
                return
            yield step
            count, matches = count - len(heads), matches + occurrences.size
        self.place = None


def that_fit(offered: Iterable[Hit], settings: Settings) -> tuple[list[Hit], bool]:
    """The first hits, as many as an answer has room for, and whether any are left out."""
    hits, room = list[Hit](), AnswerRoom()
    for hit in offered:
        if not room.admits(hit):
            if not hits:
                remedy = "ask for less context, match less of the line, or leave its file out with -path:"
                raise too_large(f"the hit at {hit.path}:{hit.line}", settings, remedy)
            return hits, True
        hits.append(hit)
    return hits, False
