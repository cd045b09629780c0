"""Wildcard patterns, and lists of names that can be matched against one without a Python loop."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
from propcache import cached_property

from refscope.index.arrays import NOTHING, distinct, holding, newlines, where
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.substrings import Sketch, find_all, gram_hashes

# Making a sketch costs about as much as this many searches.
_SEARCHES_BEFORE_SKETCH = 8
_FEW_MATCHES = 256
_SMALLEST_SKETCHED = 16 * 1024


class Pattern:
    """Matches whole names. `accepts`, if given, has the last word on each name that the glob matches.

    `topic`, if given, is what an index's filter of topics must hold for the index to have a wanted match.
    """

    def __init__(
        self, glob: Glob, ignore_case: bool = False, accepts: Callable[[str], bool] | None = None, topic: str = ""
    ) -> None:
        self.glob, self.ignore_case, self.accepts, self.topic = glob, ignore_case, accepts, topic
        self.prefix = b"" if ignore_case else glob.prefix.encode()
        self.is_exact = not ignore_case and glob.literal is not None
        self.is_prefix = not ignore_case and glob.pieces[1:] == (Wild.ANY,) and bool(self.prefix)

    @cached_property
    def infix(self) -> bytes:
        """For the shape `prefix*infix*`, where those two decide a match. Otherwise it is empty."""
        pieces = self.glob.pieces
        has_shape = self.prefix and len(pieces) == 4 and pieces[1] is pieces[3] is Wild.ANY and self.accepts is None
        return pieces[2].encode() if has_shape and isinstance(pieces[2], str) and not self.has_newline else b""

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        stretches = [""]
        for piece in self.glob.pieces:
            if piece is Wild.ANY:
                stretches.append("")
            else:
                stretches[-1] += re.escape(piece) if isinstance(piece, str) else "."
        # Each inner stretch takes its first fit and keeps it, so that many stars cannot make matching slow.
        inner = "".join(f"(?>.*?{stretch})" for stretch in stretches[1:-1])
        last = f".*{stretches[-1]}" if len(stretches) > 1 else ""
        return re.compile(stretches[0] + inner + last, re.DOTALL | (re.IGNORECASE if self.ignore_case else 0))

    def _fits(self, name: str, start: int = 0) -> bool:
        # Compiling an expression takes as long as a thousand comparisons.
        return name[start:] == self.glob.prefix if self.is_exact else self._regex.fullmatch(name, start) is not None

    def matches(self, name: str) -> bool:
        return self._fits(name) and (self.accepts is None or self.accepts(name))

    def matches_end(self, qualified: str) -> bool:
        """Whether it matches the whole of `a::b::c`, or `b::c`, or `c`."""
        start = 0
        while not self._fits(qualified, start):
            start = qualified.find("::", start) + 2
            if start == 1:
                return False
        return True

    @cached_property
    def needle(self) -> tuple[bytes, bool]:
        """Bytes that a matching name holds when it stands between newlines, and whether that proves a match."""
        framed = join_globs("\n", self.glob, "\n").pieces
        literals = [piece for piece in framed if isinstance(piece, str) and piece != "\n"]
        proves = len(literals) <= 1 and Wild.ONE not in framed and self.accepts is None
        needle = max(literals, key=len, default="").encode()
        if self.ignore_case:
            return (needle.lower(), proves) if needle.isascii() else (b"", False)
        return needle, proves

    @cached_property
    def needle_hashes(self) -> list[int]:
        return gram_hashes(self.needle[0])

    @cached_property
    def has_newline(self) -> bool:
        return any(isinstance(piece, str) and "\n" in piece for piece in self.glob.pieces)


def ending_pattern(value: Glob, ignore_case: bool) -> Pattern:
    """Matches `a::b::c` if the value matches `c`, or has `::` and matches `b::c` or the whole."""
    qualifier, whole = value.split_qualifier()[0], Pattern(value, ignore_case)
    accepts = whole.matches_end if qualifier is not None else lambda name: whole.matches(name.rpartition("::")[2])
    return Pattern(join_globs(Wild.ANY, value), ignore_case, accepts)


def frame(names: Iterable[bytes]) -> bytes:
    """The stored form of a NameList: every name between two newlines."""
    return b"\n".join([b"", *names, b""])


class NameList:
    def __init__(self, framed: bytes) -> None:
        self.framed = framed
        self._searches = 0
        self._sketch: Sketch | None = None

    @cached_property
    def _newlines(self) -> Int64s:
        return newlines(self.framed)

    @cached_property
    def _non_ascii(self) -> Int64s:
        if self.framed.isascii():
            return NOTHING
        return distinct(holding(self._newlines, where(np.frombuffer(self.framed, np.uint8) > 127)))

    def __len__(self) -> int:
        return len(self._newlines) - 1

    def __getitem__(self, index: int) -> str:
        return self.framed[self._newlines.item(index) + 1 : self._newlines.item(index + 1)].decode()

    def all(self) -> list[str]:
        return self.framed.decode().split("\n")[1:-1]

    def pick(self, indexes: Int64s) -> list[str]:
        bounds = zip((self._newlines[indexes] + 1).tolist(), self._newlines[indexes + 1].tolist(), strict=True)
        return [self.framed[start:end].decode() for start, end in bounds]

    def prepare(self, *, for_wildcards: bool) -> None:
        """Works out now what would otherwise wait until it has been read, or searched several times."""
        _ = self._newlines
        if for_wildcards and not self._sketch and len(self.framed) > _SMALLEST_SKETCHED:
            self._sketch = Sketch(self.framed)

    def surely_lacks(self, pattern: Pattern) -> bool:
        """A quick test, which says no when it cannot tell."""
        if self._sketch is None or (pattern.ignore_case and len(self._non_ascii)):
            return False
        return not self._sketch.parts_with(pattern.needle_hashes)

    def _offsets(self, pattern: Pattern) -> Int64s:
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_SKETCH:
            self.prepare(for_wildcards=True)
        if self._sketch:
            return self._sketch.find_all(pattern.needle[0], pattern.needle_hashes, pattern.ignore_case)
        return find_all(self.framed.lower() if pattern.ignore_case else self.framed, pattern.needle[0])

    def _indexes_at(self, offsets: Int64s) -> Int64s:
        if not len(offsets):
            return NOTHING
        if self._sketch or self._searches > 1 or len(offsets) > _FEW_MATCHES:
            return distinct(holding(self._newlines, offsets))
        # Counting lines is quicker than listing them, for a list that may never be searched again.
        steps = [self.framed.count(b"\n", start, end) for start, end in pairwise([0, *(offsets + 1).tolist()])]
        return distinct(np.cumsum(steps) - 1)

    def matching(self, pattern: Pattern) -> Int64s:
        """The indexes of the names that match, ascending."""
        needle, proves = pattern.needle
        if pattern.has_newline:
            return NOTHING
        found = self._indexes_at(self._offsets(pattern)) if needle else np.arange(len(self))
        if pattern.ignore_case and len(self._non_ascii):
            # `bytes.lower` folds ASCII alone.
            found, proves = np.union1d(found, self._non_ascii), False
        if pattern.accepts and pattern.glob.pieces == (Wild.ANY,):
            return where(np.fromiter(map(pattern.accepts, self.all()), np.bool_, len(found)))
        if proves or not len(found):
            return found
        return found[np.fromiter(map(pattern.matches, self.pick(found)), np.bool_, len(found))]
