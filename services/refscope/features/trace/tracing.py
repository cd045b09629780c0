"""Reads a paste, chooses the source that it fits, and follows each distinct clue once."""

from collections.abc import Sequence

from refscope.cost import keep, need
from refscope.features.source_view import SourceView, open_sources
from refscope.features.trace.answering import answer, named_lines
from refscope.features.trace.leads.findings import Outcome, nowhere
from refscope.features.trace.leads.follower import Follower
from refscope.features.trace.leads.frames import hopeless
from refscope.features.trace.reading.clues import Clue, Frame
from refscope.features.trace.reading.lines import read_clues
from refscope.features.trace.reading.logs import log_lines
from refscope.features.trace.reading.symbols import function_name
from refscope.features.trace.types import Traced, What
from refscope.index.reader import IndexReader, again_if_gone
from refscope.matching.budget import Budget

MOST_CLUES = 2000
# If not all can be followed, a crash at the end of a log matters more than the warnings before it.
_URGENCY: tuple[What, ...] = ("assertion", "error", "check", "frame", "pass", "diagnostic")
_SAMPLE = 4
# Choosing among sources must leave time to use the choice.
_CHOOSING_SHARE = 1 / 3
# A line that leads nowhere in the source that fits best is tried in this many more.
_OTHER_SOURCES = 3
_CLUE_BYTES = 300
_OUT_OF_TIME = "time ran out (REFSCOPE_QUERY_SECONDS)"


def trace(reader: IndexReader, raw: bytes, source: str | None = None) -> Traced:
    # A server counts the time from here too, and fails a request that runs much longer.
    budget, lines = Budget(reader.settings.query_seconds, 0), log_lines(raw)
    clues = read_clues(lines)
    keep(len(clues) * _CLUE_BYTES)
    distinct = sorted(dict.fromkeys(clue for _, clue in clues), key=_urgency)

    def follow_all() -> Traced:
        tracer = _Tracer(open_sources(reader, [source] if source else []), distinct[:MOST_CLUES], budget)
        outcomes = tracer.follow_all()
        warnings = tracer.warnings
        if left := [number for number, clue in clues if clue not in outcomes]:
            reason = f"the limit is {MOST_CLUES:,} distinct lines" if len(outcomes) == MOST_CLUES else _OUT_OF_TIME
            warnings.append(f"nothing was looked up for {named_lines(left)}, as {reason}")
        return answer(lines, clues, outcomes, warnings)

    return again_if_gone(follow_all)


def _urgency(clue: Clue) -> tuple[bool, int, bool]:
    return clue.is_tentative, _URGENCY.index(clue.what), getattr(clue, "severity", "error") != "error"


class _Tracer:
    def __init__(self, sources: list[SourceView], clues: Sequence[Clue], budget: Budget) -> None:
        self._budget, self._choosing = budget, Budget(sources[0].reader.settings.query_seconds * _CHOOSING_SHARE, 0)
        frames = [clue for clue in clues if isinstance(clue, Frame)]
        self._clues, self._hopeless = clues, {frame: reason for frame in frames if (reason := hopeless(frame))}
        functions = {function_name(frame.symbol).name for frame in frames}
        # Where nothing tells them apart, the last by name is taken, which is mostly the newest release.
        self._followers = [Follower(source, functions) for source in reversed(sources)]
        self.warnings: list[str] = []

    def follow_all(self) -> dict[Clue, Outcome]:
        """As many as there is time for."""
        followers, outcomes = self._by_fit(), {}
        for clue in self._clues:
            need()
            if self._budget.overdue:
                break
            outcomes[clue] = self._follow(clue, followers[: 1 + _OTHER_SOURCES])
        if untried := len(self._followers) - len(followers):
            self.warnings.append(f"{untried} of {len(self._followers)} sources were not tried, as {_OUT_OF_TIME}")
        if len(followers) > 1 and any(outcome.findings for outcome in outcomes.values()):
            chosen = followers[0].source.name
            self.warnings.append(f"of {len(followers)} sources, none fits better than {chosen}; name one to look there")
        self.warnings += dict.fromkeys(warning for each in followers for warning in each.source.warnings)
        return outcomes

    def _follow(self, clue: Clue, followers: list[Follower]) -> Outcome:
        if isinstance(clue, Frame) and clue in self._hopeless:
            return nowhere(self._hopeless[clue])
        outcomes = (follower.follow(clue) for follower in followers)
        return next((each for each in outcomes if each.findings), None) or followers[0].follow(clue)

    def _by_fit(self) -> list[Follower]:
        """Tries a few clues in each source that there is time for. Those with line numbers tell releases apart best."""
        if len(self._followers) == 1:
            return self._followers
        sample = sorted((each for each in self._clues if each not in self._hopeless), key=lambda each: not each.line)

        def fit(follower: Follower) -> tuple[int, int, int]:
            tried = [(clue, outcome) for clue in sample[:_SAMPLE] if (outcome := follower.follow(clue)).findings]
            on_its_line = sum(any(each.hit.line == clue.line for each in outcome.findings) for clue, outcome in tried)
            return len(tried) + on_its_line, on_its_line, sum(not outcome.remark for _, outcome in tried)

        first, *others = self._followers
        fits = {first: fit(first)} | {each: fit(each) for each in others if not self._choosing.overdue}
        return sorted(fits, key=fits.__getitem__, reverse=True)
