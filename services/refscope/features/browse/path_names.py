"""A segment's paths as lists that a typed word can be matched against, all files at once."""

import unicodedata

import numpy as np

from refscope.index.arrays import Bools, where
from refscope.index.codec import Int64s
from refscope.index.globs import Wild, join_globs
from refscope.index.names import NameList, Pattern, frame
from refscope.index.segment import Segment
from refscope.index.substrings import find_all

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
            elif done.max() < count:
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
    """Folders are listed apart from file names, as each is then matched once for all of its files."""

    def __init__(self, segment: Segment) -> None:
        paths, self.written_names = segment.paths.framed.split(b"\n")[1:-1], segment.paths.file_names
        numbers: dict[bytes, int] = {}
        self.folder_of = np.array([numbers.setdefault(path[: path.rfind(b"/") + 1], len(numbers)) for path in paths])
        # Each starts with a slash, so that the first part of a path is found as any other is.
        self.folders = FoldedNames(frame(b"/" + folder for folder in numbers))
        self.names = FoldedNames(self.written_names.framed)
        codes = np.frombuffer(self.written_names.framed, np.uint8)
        self.initials = FoldedNames(codes[initial_marks(self.written_names.framed) | (codes == ord("\n"))].tobytes())
        self.path_lengths = np.array(list(map(len, paths)))
        self.name_lengths = self.path_lengths - np.array(list(map(len, numbers)))[self.folder_of]
        self.is_test = self.in_folders(Wild.ANY, "/test/", Wild.ANY).astype(np.int64)
        # The same for one path in every segment, and so a quick way to count distinct paths.
        self.hashes = np.array(list(map(hash, paths)))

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


def path_names(segment: Segment) -> PathNames:
    def made() -> tuple[PathNames, int]:
        names = PathNames(segment)
        listed = len(names.names.framed) + len(names.folders.framed)
        return names, listed * _BYTE_GROWTH + segment.info.files * _FILE_BYTES

    return segment.cache.computed(segment.key("path-names"), made)
