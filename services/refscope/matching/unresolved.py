"""Finds the references of a name that stayed unresolved.

`X resolved:no` reads every reference of X, and then what each one means. Few are unresolved, so this starts from the
layers' unresolved terms, and reads the written names only in the segments that have any.
"""

from collections.abc import Collection, Sequence

from refscope.index.arrays import NOTHING, Bools, among
from refscope.index.codec import Int64s
from refscope.index.cpp_files import cpp_files
from refscope.index.globs import Glob
from refscope.index.layers import unresolved_pattern
from refscope.matching.conditions import Finder, Target
from refscope.matching.finders import GivenFinder, look_up, symbol_lookup
from refscope.matching.keywords import keywords
from refscope.matching.occurrences import Occurrences


def unresolved_finder(target: Target, name: str) -> Finder:
    """The places that `name resolved:no` matches."""
    search = target.snapshot.resolution.search([unresolved_pattern(name)])
    indexes = list(target.files_in_scope(search.possible))
    search.expect_only(indexes)
    places = {index: found for index in indexes if len(found := search.positions(index))}
    unlinked = cpp_files(target.snapshot).unlinked
    if unlinked and name in keywords():
        unlinked = {}
    return _WrittenThere(target, name, places, unlinked) if places or unlinked else GivenFinder({})


class _WrittenThere:
    """Where a name is written at one of these ascending positions, or in one of these files."""

    is_narrow = True

    def __init__(self, target: Target, name: str, places: dict[int, Int64s], files: dict[int, Bools]) -> None:
        self._segments, self._places, self._files = target.snapshot.segments, places, files
        self._written = look_up(target, [symbol_lookup(Glob.of(name), ignore_case=False)])

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return self._written.possible_among(
            [index for index in indexes if index in self._places or index in self._files]
        )

    def expect_only(self, indexes: Collection[int]) -> None:
        self._written.expect_only(indexes)

    def find(self, index: int) -> Occurrences:
        found = self._written.find(index)
        is_there = among(found.positions, self._places.get(index, NOTHING))
        if index in self._files:
            is_there |= self._files[index][self._segments[index].layout.files_at(found.positions)]
        return found.take(is_there)
