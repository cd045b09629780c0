"""Asks each source of clues in turn."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from refscope.features.impact.changes import ChangedFile
from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.layout import Layout, project_of
from refscope.features.impact.likely.mentions import Mentions
from refscope.features.impact.likely.messages import message_clues
from refscope.features.impact.likely.names import name_clues
from refscope.features.impact.likely.passes import Passes
from refscope.features.impact.likely.spreading import Reach
from refscope.features.impact.likely.suite import Suite, hits_of, is_test_input
from refscope.features.impact.likely.words import word_clues
from refscope.features.impact.touching import Edit
from refscope.features.impact.types import Named

_MOST_CALLING_FILES, _MOST_INPUTS, _MOST_FOLDERS, _FEW_PASSES = 24, 8, 4, 8
_LEAST_ADMITTING, _LEAST_ADMITTING_PASS = 0.15, 0.08
_NEAREST_PASS, _MOST_LIFT = 0.6, 8
_CALLERS_LAYOUT_SHARE = 0.4


class Evidence(NamedTuple):
    """`reached` has the files that lead to the touched code, and `records` what each edit makes."""

    files: Sequence[ChangedFile]
    edits: Sequence[Edit]
    reached: Mapping[str, Reach]
    records: Sequence[list[Named]]


class Gatherer:
    def __init__(self, suite: Suite, layout: Layout) -> None:
        self._suite, self._layout, self._passes = suite, layout, Passes(suite.source)
        self._has_pass = False

    def clues(self, evidence: Evidence) -> Iterator[Clue]:
        """The surest come first, in case time runs out."""
        files, edits, reached, records = evidence
        code = [file for file in files if not is_test_input(file)]
        for file in code:
            yield from self._layout.clues(file.path, 1)
            if file.stored_path:
                yield from self._pass_clues(file.stored_path, Reach(1, "", 0))
        for edit in edits:
            yield from self._layout.hook_clues(edit.file.path, edit.row.name)
        for file in list(filter(is_test_input, files))[:_MOST_INPUTS]:
            name = file.path.partition("/Inputs/")[2]
            yield Clue(Family.CALL, f"names its input {name}", self._suite.quoting(name, project_of(file.path)), 1)
        yield from self._caller_clues(reached)
        if not self._has_pass:
            yield from self._neighbour_clues({file.path.rpartition("/")[0] for file in code})

        mentions = Mentions(edits)
        for some in records:
            mentions.add_records(some)
        yield from name_clues(self._suite, self._layout, self._passes, mentions)
        for project, _ in Counter(project_of(edit.file.path) for edit in edits).most_common(1):
            yield from message_clues(self._suite, mentions, project)
        yield from word_clues(self._suite, code, edits, mentions)

    def _caller_clues(self, reached: Mapping[str, Reach]) -> Iterator[Clue]:
        callers = {}
        for path, reach in reached.items():
            if (test := self._suite.by_path.get(path)) is None:
                callers[path] = reach
            elif self._suite.kinds[test] == "unit":
                reason = f"{'uses' if reach.distance == 1 else 'leads to'} {reach.origin}"
                strength = reach.strength**0.5 / reach.distance
                admits = reach.distance == 1 or reach.strength >= _LEAST_ADMITTING
                yield Clue(Family.CALL, reason, hits_of([np.array([test])]), strength, admits)
        nearest = nlargest(_MOST_CALLING_FILES, callers, key=callers.__getitem__)
        passes = [clue for path in nearest for clue in self._pass_clues(path, callers[path]) if len(clue.hits.tests)]
        # Code that is far from any pass still has a nearest one, and no better clue.
        lift = np.clip(_NEAREST_PASS / max((clue.strength for clue in passes), default=1), 1, _MOST_LIFT).item()
        for clue in passes:
            yield clue._replace(strength=clue.strength * lift, admits=clue.strength * lift >= _LEAST_ADMITTING_PASS)
        for path in nearest:
            for clue in self._layout.clues(path, callers[path].strength * _CALLERS_LAYOUT_SHARE):
                yield clue._replace(admits=clue.admits and clue.strength >= _LEAST_ADMITTING)

    def _neighbour_clues(self, folders: set[str]) -> Iterator[Clue]:
        """The passes of a folder that has only a few, for code that no call ties to any."""
        for folder in sorted(folders)[:_MOST_FOLDERS]:
            names = self._passes.of_folder(folder)
            for name in sorted(names) if len(names) <= _FEW_PASSES else ():
                reason = f"runs {name}, a pass in {folder.rpartition('/')[2]}/"
                yield Clue(Family.PASS, reason, self._suite.running(name), _NEAREST_PASS / len(names) ** 0.5)

    def _pass_clues(self, path: str, reach: Reach) -> Iterator[Clue]:
        for name in sorted(self._passes.of_file(path)):
            reason = f"runs {name}" + f", which leads to {reach.origin}" * bool(reach.distance)
            hits = self._suite.running(name)
            self._has_pass |= len(hits.tests) > 0
            yield Clue(Family.PASS, reason, hits, reach.strength, subject=name)
