"""What both stores rank functions by, and its tuning. docs/ranking.md describes it."""

from collections.abc import Sequence
from typing import NamedTuple

# BM25's parameters, for both stores. With the usual b of 0.75, one-line accessors outrank what does the work.
K1, B = 1.2, 0.3
# Of an example's words, this many count: those with the highest TF-IDF, among those that another function has too.
TELLING_WORDS = 25


class Question(NamedTuple):
    """Words to rank functions by. With `is_example`, `words` are a function's, and only the most telling count."""

    name_words: Sequence[str]
    words: Sequence[str]
    is_example: bool = False

    @property
    def name_weight(self) -> float:
        """A score is the BM25 of the words, plus this times that of the name's. An example has far more words."""
        return 2.0 if self.is_example else 0.5


class Ranked(NamedTuple):
    score: float
    segment: str
    function: int
