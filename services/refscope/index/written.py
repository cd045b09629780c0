"""Names that stay in their text. A segment has millions of references, and an object for each is most of their cost."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import overload

from refscope.index.analysis import Ints, References


class Written(Sequence[bytes]):
    """The text of each stretch, cut out only when it is read. Then come the `implied` names, which are not written.

    A segment's builder numbers the stretches from its own copy of the text, so they must be those of the references.
    """

    def __init__(self, text: bytes, starts: Ints, ends: Ints, implied: Sequence[bytes] = ()) -> None:
        self._text, self._starts, self._ends, self.implied = text, starts, ends, implied

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Written | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Written({list(self)})"

    def __len__(self) -> int:
        return len(self._starts) + len(self.implied)

    def __iter__(self) -> Iterator[bytes]:
        return chain(cut_out(self._text, self._starts, self._ends), self.implied)

    @overload
    def __getitem__(self, index: int) -> bytes: ...
    @overload
    def __getitem__(self, index: slice) -> list[bytes]: ...
    def __getitem__(self, index: int | slice) -> bytes | list[bytes]:
        if isinstance(index, slice):
            return list(self)[index]
        row, count = range(len(self))[index], len(self._starts)
        return self._text[self._starts[row] : self._ends[row]] if row < count else self.implied[row - count]


def as_written(text: bytes, starts: Ints, ends: Ints, roles: Ints) -> References:
    """References whose names are the text that they span, which is that of their whole file."""
    return References(Written(text, starts, ends), starts, ends, roles)


def cut_out(text: bytes, starts: Ints, ends: Ints) -> list[bytes]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
