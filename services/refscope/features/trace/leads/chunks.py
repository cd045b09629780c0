"""The stored chunks of a source's C++ and TableGen, by the words that they hold. Each has a number here."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from refscope.cost import keep
from refscope.features.folders_of_tests import TEST_PATHS
from refscope.features.trace.leads.literals import Piece, pieces
from refscope.features.trace.leads.tree import Tree
from refscope.index import tables
from refscope.index.arrays import Bools, holding
from refscope.index.codec import Array
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.segment import unpack_text
from refscope.links.tablegen.facts import Place
from refscope.model import LANGUAGES

# Tests quote the messages that they expect, so what is found in them counts for less.
_TEST_WEIGHT = 0.6
_CODE = [LANGUAGES.index("cpp"), LANGUAGES.index("tablegen")]
# A statement may run on from one chunk into the next.
_OVERLAP_LINES = 12
_EXCERPTS_KEPT, _WORDS_KEPT = 256, 1024
_EXCERPT_BYTES = 80_000


class Excerpt(NamedTuple):
    """The part of one file that is in a chunk, from its `first_line`."""

    path: str
    first_line: int
    code: bytes
    weight: float
    pieces: list[Piece]

    def place(self, piece: Piece) -> Place:
        column = piece.start - self.code.rfind(b"\n", 0, piece.start) - 1
        return Place(self.path, self.first_line + piece.line, column, column + piece.end - piece.start)


class CodeChunks:
    """`weights` has for each chunk the highest weight of its files, which is 0 if none is this source's code."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._segments = tree, tree.snapshot.segments
        self._file_weights = [self._weigh_files(index) for index in range(len(tree.layouts))]
        self._firsts = np.cumsum([0, *(layout.chunk_count for layout in tree.layouts)])
        self._searched = [index for index, weights in enumerate(self._file_weights) if weights.any()]
        self.weights = np.zeros(self._firsts[-1])
        for index in self._searched:
            self._weigh_chunks(index)
        self.with_word = lru_cache(_WORDS_KEPT)(self._with_word)
        self.excerpts = lru_cache(_EXCERPTS_KEPT)(lambda number: list(self._excerpts(number)))

    def _weigh_files(self, index: int) -> Array:
        layout, live = self._tree.layouts[index], self._tree.snapshot.live_files(index)
        is_code = np.isin(layout.languages, _CODE) & ~layout.partial & (np.diff(layout.file_lines) > 0)
        weights = (is_code if live is None else is_code & live).astype(float)
        if weights.any():
            weights[np.concatenate([*map(self._segments[index].paths.matching, TEST_PATHS)])] *= _TEST_WEIGHT
        return weights

    def _weigh_chunks(self, index: int) -> None:
        layout, weights = self._tree.layouts[index], self._file_weights[index]
        own = self.weights[self._firsts[index] : self._firsts[index + 1]]
        # A file either holds a chunk's first line or starts within the chunk.
        own[:] = weights[holding(layout.file_lines, layout.chunk_lines[:-1])]
        files = np.flatnonzero(weights)
        np.maximum.at(own, holding(layout.chunk_lines, layout.file_lines[files]), weights[files])

    def _with_word(self, word: str) -> Bools:
        keep(len(self.weights) if self.with_word.cache_info().currsize < _WORDS_KEPT else 0)
        keys = {index: self._segments[index].key(tables.WORDS) for index in self._searched}
        search = self._tree.source.reader.term_search(list(keys.values()), [Pattern(Glob.of(word))])
        found = np.zeros(len(self.weights), np.bool_)
        for index, key in keys.items():
            found[self._firsts[index] + search.postings(key).column(0)] = True
        return found

    def _locate(self, number: int) -> tuple[int, int]:
        index = int(self._firsts.searchsorted(number, "right")) - 1
        return index, number - self._firsts.item(index)

    def texts(self, numbers: Sequence[int]) -> Iterator[bytes]:
        """In one request."""
        keys = [self._segments[index].chunk_key(chunk) for index, chunk in map(self._locate, numbers)]
        blobs = self._tree.source.reader.store.get_blobs(keys)
        return unpack_text(blobs[key] for key in keys)

    def _excerpts(self, number: int) -> Iterator[Excerpt]:
        keep(_EXCERPT_BYTES if self.excerpts.cache_info().currsize < _EXCERPTS_KEPT else 0)
        index, chunk = self._locate(number)
        segment, layout = self._segments[index], self._tree.layouts[index]
        first, end = layout.chunk_lines[chunk : chunk + 2].tolist()
        first_file, last_file = holding(layout.file_lines, np.array([first, end - 1])).tolist()
        first = max(first - _OVERLAP_LINES, layout.file_lines.item(first_file))
        end = min(end + _OVERLAP_LINES, layout.file_lines.item(last_file + 1))
        lines = segment.text(first, end).split(b"\n")
        for file in range(first_file, last_file + 1):
            if weight := self._file_weights[index].item(file):
                start, stop = layout.file_lines[file : file + 2].tolist()
                code = b"\n".join(lines[max(start - first, 0) : stop - first])
                yield Excerpt(segment.paths[file], max(first - start, 0) + 1, code, weight, list(pieces(code)))
