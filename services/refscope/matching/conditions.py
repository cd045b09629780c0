"""What a query term may ask of a hit. The matcher knows these few kinds of condition, and no term."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from refscope.index.arrays import Bools
from refscope.index.catalog import Catalog
from refscope.index.codec import Int64s
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.index.segment import Segment
from refscope.index.union import Union
from refscope.matching.budget import Budget
from refscope.matching.occurrences import Occurrences

# For each of these segments that has any: its files that the query looks at, or None if it looks at all.
FilesInScope = Callable[[list[int]], dict[int, Bools | None]]


class Target(NamedTuple):
    """The sources that a query reads as one. Each has its `warnings`, which go into the answer."""

    sources: Sequence[str]
    snapshot: Union
    budget: Budget
    warnings: Sequence[dict[str, None]]
    files_in_scope: FilesInScope

    def warn(self, member: int, text: str) -> None:
        self.warnings[member][text] = None


class Finder(Protocol):
    """Finds some occurrences in a snapshot's segments, which it knows by their indexes."""

    @property
    def is_narrow(self) -> bool:
        """Whether it reads so little that it should be asked first."""

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        """Leaves out the segments that are known, without a read, to have no occurrence."""

    def expect_only(self, indexes: Collection[int]) -> None:
        """Names the segments that will be asked about, so that their blocks can be read together."""

    def find(self, index: int) -> Occurrences:
        """In no particular order."""


PositionTest = Callable[[Int64s], Bools]


class PlaceTests(NamedTuple):
    """`test_in` is given a segment's index. `finder`, if any, must find something in a segment for it to pass."""

    test_in: Callable[[int], PositionTest]
    finder: Finder | None = None


class InSources(Struct, frozen=True, eq=False):
    names: Callable[[Catalog], set[str]]


class InFiles(Struct, frozen=True, eq=False):
    """`masks` gives, for each segment, the files that pass."""

    masks: Callable[[Searchable, Sequence[Segment]], list[Bools]]


class HasSymbol(Struct, frozen=True, eq=False):
    """The line has one of the finder's occurrences, which are then its matches.

    `settles` names the aspects, such as the role, that it fixes itself. `is_literal` promises a cheap count.
    """

    finder: Callable[[Target], Finder]
    settles: tuple[str, ...] = ()
    is_literal: bool = False


class Qualifies(Struct, frozen=True, eq=False):
    """Each positive symbol that does not settle this aspect itself passes the test.

    The test is given a segment's index and the symbol's occurrences there. With `reads_symbols`, each C++ name
    among them is a Symbol.
    """

    aspect: str
    test: Callable[[Target], Callable[[int, Occurrences], Bools]]
    reads_symbols: bool = False


class HasText(Struct, frozen=True, eq=False):
    """The line matches one of these. A regex is one literal value: its source."""

    values: tuple[Glob, ...]
    ignore_case: bool
    is_regex: bool = False


class InFunction(Struct, frozen=True, eq=False):
    """The match lies in a function whose plain or qualified name matches one of the respective patterns.

    `definitions` finds the names of more functions that pass.
    """

    plain: list[Pattern]
    qualified: list[Pattern]
    definitions: Callable[[Target], Finder] | None = None


class AtPlace(Struct, frozen=True, eq=False):
    """The match lies at such a place. In a query that has nothing else to find, `alone` is found instead."""

    place: Callable[[Target], PlaceTests]
    alone: HasSymbol | None = None


Condition = InSources | InFiles | HasSymbol | Qualifies | HasText | InFunction | AtPlace
