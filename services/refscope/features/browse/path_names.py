"""Paths as lists that a typed word can be matched against, all files at once."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain

import numpy as np

from refscope.features.folders_of_tests import in_tests
from refscope.index import tables
from refscope.index.arrays import Bools, where
from refscope.index.codec import Int64s
from refscope.index.globs import Wild, join_globs
from refscope.index.names import NameList, Pattern, frame
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.substrings import find_all
from refscope.index.views import Paths

# The memory that a byte of the lists takes, with its offset, and that a file takes beside its name.
_BYTE_GROWTH, _FILE_BYTES = 6, 64


def fold(text: str) -> str:
    """Without case, and with accents spelt as macOS spells them. A backslash is a slash, as on Windows."""
    return unicodedata.normalize("NFD", text.casefold()).replace("\\", "/")


def initial_marks(names: bytes) -> Bools:
    """Marks the capitals, and the letters that follow no letter: `XISLc` in `X86ISelLowering.cpp`."""
    codes = np.frombuffer(names, np.uint8)
    capitals = (codes >= ord("A")) & (codes <= ord("Z"))
    letters = capitals | ((codes >= ord("a")) & (codes <= ord("z")))
    marks: Bools = capitals | (letters & ~np.concatenate(([False], letters[:-1])))
    return marks


class FoldedNames(NameList):
    def __init__(self, framed: bytes) -> None:
        super().__init__(fold(framed.decode()).encode())
        self._character_offsets: dict[str, Int64s] = {}

    def like(self, *pieces: str | Wild) -> Int64s:
        """The indexes of the names that match this glob."""
        return self.matching(Pattern(join_globs(*pieces)))

    def advance(self, word: str, done: Int64s) -> Int64s:
        """How many of the word's characters are found in order, if `done` of them were found before each name.

        Each name has a cursor. For each character in turn, the names that wait for it look up its first offset at or
        after their cursor. Those where that offset is still within the name move on; the rest are never touched again.
        """
        done, cursors, ends = done.copy(), self._newlines[:-1].copy(), self._newlines[1:]
        for count, character in enumerate(word):
            if len(waiting := where(done == count)):
                offsets = self._offsets_of(character)
                found = offsets[offsets.searchsorted(cursors[waiting].astype(offsets.dtype))]
                within = found < ends[waiting]
                waiting = waiting[within]
                cursors[waiting], done[waiting] = found[within] + 1, count + 1
            elif done.max(initial=-1) < count:
                break
        return done

    def _offsets_of(self, character: str) -> Int64s:
        """They end with one that is past every name."""
        if (offsets := self._character_offsets.get(character)) is None:
            offsets = np.append(find_all(self.framed, character.encode()), len(self.framed)).astype(np.int32)
            # Keeping those of absent characters too would let users grow the table without bound.
            if len(offsets) > 1:
                self._character_offsets[character] = offsets
        return offsets


class PathNames:
    """A file's number is its place in `paths`, and its column in `held`, which has a row for each source.

    Folders are listed apart from file names, as each is then matched once for all of its files.
    """

    def __init__(self, paths: list[bytes], held: Bools) -> None:
        self.paths, self.held = Paths(frame(paths)), held
        self.written_names = self.paths.file_names
        numbers: dict[bytes, int] = {}
        folder_of = [numbers.setdefault(path[: path.rfind(b"/") + 1], len(numbers)) for path in paths]
        self.folder_of = np.array(folder_of, np.int64)
        # Each starts with a slash, so that the first part of a path is found as any other is.
        self.folders = FoldedNames(frame(b"/" + folder for folder in numbers))
        self.names = FoldedNames(self.written_names.framed)
        codes = np.frombuffer(self.written_names.framed, np.uint8)
        self.initials = FoldedNames(codes[initial_marks(self.written_names.framed) | (codes == ord("\n"))].tobytes())
        path_lengths = np.array(list(map(len, paths)), np.int64)
        name_lengths = path_lengths - np.array(list(map(len, numbers)), np.int64)[self.folder_of]
        is_test = np.array([in_tests(folder.decode()) for folder in numbers], np.bool_)[self.folder_of]
        # Each file's place among those that fit equally well: tests last, then by length, then in path order.
        self.precedence = np.empty(len(paths), np.int64)
        self.precedence[np.lexsort((path_lengths, name_lengths, is_test))] = np.arange(len(paths))

    def number_of(self, path: str) -> int | None:
        number = bisect_left(self.paths, path)
        return number if number < len(self.paths) and self.paths[number] == path else None

    def in_folders(self, *pieces: str | Wild) -> Bools:
        """Marks the files whose folder matches this glob."""
        marks = np.zeros(len(self.folders), np.bool_)
        marks[self.folders.like(*pieces)] = True
        return marks.take(self.folder_of)

    def path_has(self, word: str) -> Bools:
        """Marks the files whose path has the word's characters in order."""
        in_folder = self.folders.advance(word, np.zeros(len(self.folders), np.int64))
        marks: Bools = self.names.advance(word, in_folder[self.folder_of]) == len(word)
        return marks

    def name_has(self, word: str, among: Bools) -> Bools:
        marks: Bools = self.names.advance(word, np.where(among, 0, -1)) == len(word)
        return marks


def path_names(reader: IndexReader, snapshots: Sequence[Snapshot]) -> PathNames:
    """One list for all of their segments, as matching each segment apart takes more than twice as long."""

    def made() -> tuple[PathNames, int]:
        names = PathNames(*_distinct_paths(reader, snapshots))
        listed = (len(names.names.framed) + len(names.folders.framed)) * _BYTE_GROWTH
        return names, listed + len(names.paths.framed) + len(names.paths) * _FILE_BYTES + names.held.nbytes

    return reader.cache.computed(f"path names of {' '.join(each.id for each in snapshots)}", made)


def _distinct_paths(reader: IndexReader, snapshots: Sequence[Snapshot]) -> tuple[list[bytes], Bools]:
    """In order, with a row for each snapshot that marks its own. A segment is read once, however many share it."""
    infos = list(dict.fromkeys(info for each in snapshots for info in each.manifest.segments))
    lists = reader.cache.get_many([reader.segment(info).key(tables.PATHS) for info in infos], Paths)
    stored = {info: each.framed.split(b"\n")[1:-1] for info, each in zip(infos, lists, strict=True)}
    paths = sorted(dict.fromkeys(chain.from_iterable(stored.values())))
    number_of = {path: number for number, path in enumerate(paths)}
    numbers = {info: np.array([number_of[path] for path in own]) for info, own in stored.items()}
    held = np.zeros((len(snapshots), len(paths)), np.bool_)
    for marks, snapshot in zip(held, snapshots, strict=True):
        for index, first, end in snapshot.manifest.runs:
            marks[numbers[snapshot.manifest.segments[index]][first:end]] = True
    # A segment keeps the files that its sources have since lost.
    kept = where(held.sum(axis=0) > 0)
    return [paths[number] for number in kept.tolist()], held[:, kept]
