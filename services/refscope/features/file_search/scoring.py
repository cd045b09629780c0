"""Decides which files of a union match, and how well.

A query is applied to one segment of one source at a time, and each of its parts is given only the files that are still
in question. Required parts go from the cheapest to the dearest, after the indexes have ruled out what they can for all
of them, so text is read last and least. What a file's content holds is kept for the other sources that share it.
"""

from typing import Any

import numpy as np

from refscope.cost import keep
from refscope.features.file_search.probes import probe_for
from refscope.features.file_search.query import (
    Boosted,
    Clauses,
    EveryFile,
    Extensions,
    FileQuery,
    TokenQuery,
    token_queries,
)
from refscope.features.file_search.tokens import Scanner
from refscope.index.arrays import COLUMN_BITS, Bools, firsts, where
from refscope.index.codec import Int64s
from refscope.matching.conditions import Target
from refscope.matching.found import Found
from refscope.matching.meanings import Meanings
from refscope.matching.narrowing import Narrower
from refscope.matching.occurrences import joined

# For each file of a segment, 0 if it does not match.
Scores = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]

_COSTS = {"path": 0, "definitions": 1, "references": 1, "text": 2}
# As in BM25, further matches add ever less, and count for less in a long file.
_SATURATION, _LENGTH_SHARE, _USUAL_LINES = 4.0, 0.25, 500
# A score of 0 means no match, so boosts must neither vanish nor overflow.
_FACTORS = 1e-6, 1e6


class Scorer:
    def __init__(self, query: FileQuery, target: Target) -> None:
        self._query, self.target, self._snapshot = query, target, target.snapshot
        narrower = Narrower(self._snapshot, range(len(self._snapshot.segments)))
        asked = dict.fromkeys(token_queries(query, excluded_too=True))
        self._probes = {each: probe_for(each, target, narrower) for each in asked if each.field != "path"}
        self._scanners = {each: Scanner(each, target.budget.check_time) for each in asked if each.field == "path"}
        # -1 for a file that has not been looked at.
        self._counts: dict[tuple[TokenQuery, int], Int64s] = {}
        self._meanings = Meanings(self._snapshot)

    def scores(self, source: str, index: int, files: Bools) -> Scores:
        return self._score(self._query, source, index, files)

    def shown(self, source: str, index: int, files: Bools, most_lines: int | None) -> Found:
        """The matches of every part that is not excluded, on the first `most_lines` such lines of each file."""
        wanted = dict.fromkeys(token_queries(self._query, excluded_too=False))
        parts = [self._probes[each].matches(index, files, most_lines) for each in wanted if each in self._probes]
        found, segment = joined(parts).sorted(), self._snapshot.segments[index]
        if most_lines is not None and found.size:
            ranks = firsts(found.positions >> COLUMN_BITS).cumsum()
            heads = np.maximum.accumulate(ranks * firsts(segment.layout.files_at(found.positions)))
            found = found.take(ranks - heads < most_lines)
        return Found(source, segment, found, index, self._meanings)

    def _score(self, query: FileQuery, source: str, index: int, files: Bools) -> Scores:
        self.target.budget.check_time()
        if isinstance(query, EveryFile) or not files.any():
            return files.astype(np.float64)
        if isinstance(query, Boosted):
            return self._score(query.query, source, index, files) * float(np.clip(query.factor, *_FACTORS))
        if isinstance(query, Clauses):
            return self._of_clauses(query, source, index, files)
        if isinstance(query, Extensions) or query.field == "path":
            return self._of_paths(query, source, index, files)
        counts = self._content_counts(query, index, files)
        lengths = np.diff(self._snapshot.segments[index].layout.file_lines) / _USUAL_LINES
        scores: Scores = counts / (counts + _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths))
        return scores

    def _of_clauses(self, query: Clauses, source: str, index: int, files: Bools) -> Scores:
        total = np.zeros(len(files))
        for part in query.must:
            if part in self._probes and len(query.must) > 1 and files.any():
                files = self._probes[part].possible(index, files)
        for part in sorted(query.must, key=_cost):
            total += (scores := self._score(part, source, index, files))
            files = scores > 0
        for part in query.should:
            total += self._score(part, source, index, files)
        files = files & (total > 0)
        for part in sorted(query.must_not, key=_cost):
            files = files & (self._score(part, source, index, files) == 0)
        return total * files

    def _of_paths(self, query: Extensions | TokenQuery, source: str, index: int, files: Bools) -> Scores:
        numbers, scores = where(files), np.zeros(len(files))
        paths = self._snapshot.segments[index].paths.pick(numbers)
        if isinstance(query, Extensions):
            scores[numbers] = [path.lower().endswith(query.endings) for path in paths]
        else:
            scores[numbers] = [self._scanners[query].rough_count(f"/{source}/{path}") > 0 for path in paths]
        return scores

    def _content_counts(self, query: TokenQuery, index: int, files: Bools) -> Int64s:
        if len(self._snapshot.parts[index].members) == 1:
            return self._probes[query].counts(index, files)
        if (query, index) not in self._counts:
            self._counts[query, index] = np.full(len(files), -1)
            keep(self._counts[query, index].nbytes)
        counts = self._counts[query, index]
        if (unknown := files & (counts < 0)).any():
            counts[unknown] = self._probes[query].counts(index, unknown)[unknown]
        return counts * files


def _cost(query: FileQuery) -> int:
    return max((_COSTS[each.field] for each in token_queries(query, excluded_too=True)), default=0)
