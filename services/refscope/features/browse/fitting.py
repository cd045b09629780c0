"""How well paths fit what was typed.

A path matches if it has each word's characters in order. Each part of a word, between its slashes, then gets a penalty
for the closest way in which it fits, and the sum ranks the path. Ties go to a name in the case that was typed, then to
the file nearest the reader's place, then to one that is no test, and then to the shorter name and path.
"""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.features.browse.path_names import PathNames, fold
from refscope.index.arrays import NOTHING, Bools, where
from refscope.index.codec import Int64s
from refscope.index.globs import Wild, join_globs
from refscope.index.names import Pattern

# After `:line:` may come a compiler's column and message, or the text of grep's row.
_PLACE = re.compile(r":(?:(\d{1,9})(?:-\d*|:.*)?)?\Z", re.DOTALL)
_LEADING_DOTS = re.compile(r"^(?:\.{1,2}/)+")
_ANY = Wild.ANY


class Fit(IntEnum):
    """The penalties. One scattered part must lose to two that are merely inside something."""

    WHOLE = 0
    STEM = 1  # the name, up to a dot
    PREFIX = 2
    IN_NAME = 3
    IN_FOLDER = 4
    INITIALS = 6
    SCATTERED_IN_NAME = 9
    SCATTERED = 14


class Typed(NamedTuple):
    """`text` is as it was typed, up to a `:line`. `words` are folded."""

    text: str
    words: list[str]
    line: int | None

    @classmethod
    def parse(cls, typed: str) -> "Typed":
        text, line = typed.strip(), None
        if place := _PLACE.search(text):
            text, line = text[: place.start()], int(place[1] or 0) or None
        words = (_LEADING_DOTS.sub("/", word) for word in fold(text).split())
        return cls(text, list(dict.fromkeys(words)), line)


def ranks(paths: PathNames, typed: Typed, folder: str, near: str) -> tuple[Int64s, Int64s]:
    """The numbers of the files below `folder` that match, and for each a rank of its own. The lowest is the best."""
    count = len(paths.paths)
    matching, penalties = np.zeros(count, np.bool_), np.zeros(count, np.int64)
    matching[slice(*paths.paths.span_below(folder, 0, count))] = True
    for word in typed.words:
        need()
        matching &= paths.path_has(word)
        if not matching.any():
            return NOTHING, NOTHING
    for word in typed.words:
        need()
        above, slash, name = word.rpartition("/")
        if slash:
            penalties += _folder_penalties(paths, above)
        if name:
            penalties += _name_penalties(paths, name, matching)
    found = where(matching)
    rank = penalties[found] * 2 + _in_other_case(paths, typed)[found]
    distances = _distances(paths, near)[found]
    rank = rank * (distances.max(initial=0) + 1) + distances
    return found, rank * count + paths.precedence[found]


def _distances(paths: PathNames, near: str) -> Int64s:
    """For each file, how many folders one must go up from `near` to have it below."""
    parts = near.strip("/").split("/")
    distances = np.full(len(paths.paths), len(parts))
    prefix, first, end = "", 0, len(distances)
    for part in parts:
        prefix += f"{part}/"
        first, end = paths.paths.span_below(prefix, first, end)
        if first == end:
            break
        distances[first:end] -= 1
    return distances


def _name_penalties(paths: PathNames, part: str, matching: Bools) -> Int64s:
    """Each closer fit overwrites the looser ones."""
    penalties = np.where(paths.name_has(part, matching), Fit.SCATTERED_IN_NAME, Fit.SCATTERED)
    penalties[paths.initials.like(part, _ANY)] = Fit.INITIALS
    penalties[paths.in_folders(_ANY, part, _ANY)] = Fit.IN_FOLDER
    if len(inside := paths.names.like(_ANY, part, _ANY)):
        penalties[inside] = Fit.IN_NAME
        penalties[paths.names.like(part, _ANY)] = Fit.PREFIX
        penalties[paths.names.like(part, ".", _ANY)] = Fit.STEM
        penalties[paths.names.like(part)] = Fit.WHOLE
    return penalties


def _folder_penalties(paths: PathNames, folder: str) -> Int64s:
    """For what stands before a word's last slash. It is best as the end of the file's own folder."""
    penalties = np.ones(len(paths.folder_of), np.int64)
    for part in filter(None, folder.split("/")):
        loose = np.where(paths.in_folders(_ANY, part, _ANY), 1, Fit.SCATTERED_IN_NAME)
        penalties += np.where(paths.in_folders(_ANY, f"/{part}/", _ANY), 0, loose)
    penalties[paths.in_folders(_ANY, f"/{folder}/".replace("//", "/"))] = Fit.WHOLE
    return penalties


def _in_other_case(paths: PathNames, typed: Typed) -> Bools:
    """Lower case alone asks for no case."""
    marks, name = np.ones(len(paths.folder_of), np.bool_), re.split(r"[\s/\\]", typed.text)[-1]
    if name != name.lower():
        marks[paths.written_names.matching(Pattern(join_globs(_ANY, name, _ANY)))] = False
    return marks
