"""Narrows a search to the chunks whose words could make up its literals.

That suits a search for whole tokens. For any text `gram_filter.py` is quicker, but format 1 stored no grams.
"""

from collections.abc import Sequence

import numpy as np

from refscope.index import tables
from refscope.index.arrays import Bools
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.lookups import TermSearch
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.index.text_words import keep_words
from refscope.matching.literals import AllOf, Need

_SHORTEST_PART = 3
_WORDS_A_LITERAL = 4
# Reading a block of words costs about as much as scanning this many chunks.
_BLOCK_COST = 2


def word_globs(literal: str) -> list[Glob]:
    """The words that a line with this text has, cheapest to look up first. Those at its ends may be parts of words."""
    blanked = keep_words(literal.encode()).decode()
    words = blanked.split()
    ranked = []
    for at, word in enumerate(words):
        open_left, open_right = at == 0 and blanked[0] != " ", at == len(words) - 1 and blanked[-1] != " "
        if len(word) >= _SHORTEST_PART or not (open_left or open_right):
            ranked.append(
                (open_left, -len(word), join_globs(Wild.ANY if open_left else "", word, Wild.ANY if open_right else ""))
            )
    best = sorted(ranked, key=lambda entry: entry[1])[:_WORDS_A_LITERAL]
    return [glob for *_, glob in sorted(best, key=lambda entry: entry[:2])]


class Narrower:
    def __init__(self, snapshot: Searchable, segments: Sequence[int]) -> None:
        self._snapshot, self._segments = snapshot, segments
        self._literals: dict[str, list[Glob]] = {}
        self._searches: dict[tuple[Glob, bool], TermSearch] = {}

    def narrow(self, index: int, need: Need, ignore_case: bool, chunks: Bools) -> Bools:
        """Of these chunks of a segment, the ones that may hold what is needed."""
        if isinstance(need, str):
            if need not in self._literals:
                self._literals[need] = word_globs(need)
            for glob in self._literals[need]:
                chunks = self._with_word(index, glob, ignore_case, chunks)
        elif isinstance(need, AllOf):
            for part in need.needs:
                chunks = self.narrow(index, part, ignore_case, chunks)
        else:
            chunks = np.logical_or.reduce([self.narrow(index, part, ignore_case, chunks) for part in need.needs])
        return chunks

    def _with_word(self, index: int, glob: Glob, ignore_case: bool, chunks: Bools) -> Bools:
        remaining = np.count_nonzero(chunks)
        if remaining <= _BLOCK_COST:
            return chunks
        segments = self._snapshot.segments
        if (glob, ignore_case) not in self._searches:
            keys = [segments[at].key(tables.WORDS) for at in self._segments]
            self._searches[glob, ignore_case] = self._snapshot.reader.term_search(keys, [Pattern(glob, ignore_case)])
        search, key = self._searches[glob, ignore_case], segments[index].key(tables.WORDS)
        if len(search.blocks(key)) * _BLOCK_COST >= remaining:
            return chunks
        has_word = np.zeros(len(chunks), np.bool_)
        has_word[search.postings(key).column(0)] = True
        return chunks & has_word
