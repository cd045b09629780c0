"""Adds clues up into an order of tests.

A clue is worth its strength times its rarity: the logarithm of how many tests there are for each one that has it. A
word or a name counts for more where a test repeats it, and for less in a long test, as in BM25. The clues of a family
are summed and divided by the length of their strengths as a vector, so that fifty words cannot outweigh one pass. A
test of another project than the patch's keeps only part of its score.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.suite import Suite
from refscope.features.impact.types import LikelyTest
from refscope.index.arrays import where
from refscope.index.codec import Int64s

_WEIGHTS = {
    Family.PASS: 1.25,
    Family.TARGET: 1.25,
    Family.FOLDER: 0.5,
    Family.TOOL: 0.5,
    Family.CALL: 1.0,
    Family.NAME: 1.5,
    Family.FILE_NAME: 1.0,
    Family.WORD: 1.25,
}
_LENGTH_SHARE, _USUAL_LINES = 0.15, 200
_FOREIGN_SHARE = 0.5
_MOST_REASONS = 4


def ranked(
    suite: Suite, every: Iterable[Clue], own: Int64s, left_out: Collection[str], limit: int
) -> tuple[list[LikelyTest], int]:
    """The best of the tests that some clue admits, and their number. `own` are those of the patch's projects."""
    is_admitted, clues = np.zeros(len(suite.paths), np.bool_), dict[object, Clue]()
    for clue in sorted(every, key=lambda clue: clue.strength):
        if len(clue.hits.tests):
            is_admitted[clue.hits.tests] |= clue.admits
            clues[clue.family, clue.subject or (clue.reason, clue.hits.tests.item(0))] = clue
    is_admitted[[suite.by_path[path] for path in left_out if path in suite.by_path]] = False

    squares: defaultdict[Family, float] = defaultdict(float)
    for clue in clues.values():
        squares[clue.family] += clue.strength**2
    gains = [(clue, _gains(suite, clue) / max(squares[clue.family], 1) ** 0.5) for clue in clues.values()]
    scores, shares = np.zeros(len(suite.paths)), np.full(len(suite.paths), _FOREIGN_SHARE)
    for clue, values in gains:
        scores[clue.hits.tests] += values
    shares[own] = 1
    scores *= shares

    admitted = sorted(where(is_admitted).tolist(), key=suite.paths.__getitem__)
    best = np.array(admitted, np.int64)[(-scores[admitted].round(6)).argsort(kind="stable")[:limit]]
    reasons: dict[int, list[tuple[bool, float, str]]] = {test: [] for test in best.tolist()}
    for clue, values in gains:
        chosen = np.isin(clue.hits.tests, best)
        for test, gain in zip(clue.hits.tests[chosen].tolist(), values[chosen].tolist(), strict=True):
            reasons[test].append((clue.family in (Family.WORD, Family.FILE_NAME), -gain, clue.reason))
    tests = [
        LikelyTest(suite.paths[test], suite.kinds[test], round(scores.item(test), 2), _shown(found))
        for test, found in reasons.items()
    ]
    return tests, len(admitted)


def _gains(suite: Suite, clue: Clue) -> NDArray[np.float64]:
    tests, counts = clue.hits
    worth = _WEIGHTS[clue.family] * clue.strength * np.log1p(len(suite.paths) / len(tests))
    if clue.family not in (Family.NAME, Family.WORD):
        return np.full(len(tests), worth)
    gains: NDArray[np.float64] = (
        worth * counts / (counts + 1 - _LENGTH_SHARE + _LENGTH_SHARE * suite.lines[tests] / _USUAL_LINES)
    )
    return gains


def _shown(reasons: list[tuple[bool, float, str]]) -> list[str]:
    return list(dict.fromkeys(reason for _, _, reason in sorted(reasons)))[:_MOST_REASONS]
