"""Wildcard patterns, and lists of names that can be matched against one without a Python loop."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from refscope.index.arrays import NOTHING, distinct, holding
from refscope.index.codec import Int64s
from refscope.query.syntax import Glob, Wild

# Most frequent first, in names and in source text. Searching starts from a needle's rarest bytes.
_COMMON_BYTES = b" \netrisnao_lcdp0mu1fgv2,h.3b4SI6xRTCAE"
_SHORT_NEEDLE = 48
_SMALL_HAYSTACK = 8192


def join_globs(*parts: Glob | str | Wild) -> Glob:
    pieces: list[str | Wild] = []
    for part in parts:
        for piece in part.pieces if isinstance(part, Glob) else (part,):
            last = pieces[-1] if pieces else None
            if isinstance(piece, str) and isinstance(last, str):
                pieces[-1] = last + piece
            elif piece != "" and not (piece is last is Wild.ANY):
                pieces.append(piece)
    return Glob(tuple(pieces))


class Pattern:
    """Matches whole names. `accepts`, if given, has the last word on each name that the glob matches."""

    def __init__(self, glob: Glob, ignore_case: bool = False, accepts: Callable[[str], bool] | None = None) -> None:
        self.glob, self.ignore_case, self.accepts = glob, ignore_case, accepts
        self.prefix = b"" if ignore_case else glob.prefix.encode()
        self.is_exact = not ignore_case and glob.literal is not None
        self.is_prefix = not ignore_case and glob.pieces[1:] == (Wild.ANY,) and bool(self.prefix)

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

    def matches(self, name: str) -> bool:
        return self._regex.fullmatch(name) is not None and (self.accepts is None or self.accepts(name))

    def matches_end(self, qualified: str) -> bool:
        """Whether it matches the whole of `a::b::c`, or `b::c`, or `c`."""
        start = 0
        while not self._regex.fullmatch(qualified, start):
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


def find_all(haystack: bytes, needle: bytes) -> Int64s:
    """The offset of every occurrence of a non-empty needle, overlapping ones too."""
    room = len(haystack) - len(needle) + 1
    if room <= _SMALL_HAYSTACK or len(needle) > _SHORT_NEEDLE:
        offsets = [haystack.find(needle)]
        while offsets[-1] >= 0:
            offsets.append(haystack.find(needle, offsets[-1] + 1))
        return np.array(offsets[:-1], np.int64)
    codes = np.frombuffer(haystack, np.uint8)
    rarest = sorted(range(len(needle)), key=lambda at: -(_COMMON_BYTES.find(needle[at]) % 256))
    fits = codes[rarest[0] :][:room] == needle[rarest[0]]
    for at in rarest[1:2]:
        fits &= codes[at:][:room] == needle[at]
    found = np.flatnonzero(fits)
    for at in rarest[2:]:
        if not len(found):
            break
        found = found[codes[at:][found] == needle[at]]
    return found


def frame(names: Iterable[bytes]) -> bytes:
    """The stored form of a NameList: every name between two newlines."""
    return b"\n".join([b"", *names, b""])


class NameList:
    def __init__(self, framed: bytes) -> None:
        self.framed = framed

    @cached_property
    def _newlines(self) -> Int64s:
        return np.flatnonzero(np.frombuffer(self.framed, np.uint8) == ord("\n"))

    @cached_property
    def _non_ascii(self) -> Int64s:
        if self.framed.isascii():
            return NOTHING
        return distinct(holding(self._newlines, np.flatnonzero(np.frombuffer(self.framed, np.uint8) > 127)))

    def __len__(self) -> int:
        return len(self._newlines) - 1

    def __getitem__(self, index: int) -> str:
        return self.framed[self._newlines.item(index) + 1 : self._newlines.item(index + 1)].decode()

    def all(self) -> list[str]:
        return self.framed.decode().split("\n")[1:-1]

    def pick(self, indexes: Int64s) -> list[str]:
        bounds = zip((self._newlines[indexes] + 1).tolist(), self._newlines[indexes + 1].tolist(), strict=True)
        return [self.framed[start:end].decode() for start, end in bounds]

    def matching(self, pattern: Pattern) -> Int64s:
        """The indexes of the names that match, ascending."""
        needle, proves = pattern.needle
        if any(isinstance(piece, str) and "\n" in piece for piece in pattern.glob.pieces):
            return NOTHING
        if needle:
            offsets = find_all(self.framed.lower() if pattern.ignore_case else self.framed, needle)
            found = distinct(holding(self._newlines, offsets)) if len(offsets) else NOTHING
        else:
            found = np.arange(len(self))
        if pattern.ignore_case and len(self._non_ascii):
            # `bytes.lower` folds ASCII alone.
            found, proves = np.union1d(found, self._non_ascii), False
        if proves or not len(found):
            return found
        return found[np.fromiter(map(pattern.matches, self.pick(found)), np.bool_, len(found))]
