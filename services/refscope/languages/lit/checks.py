"""Finds FileCheck's directives."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from refscope.languages.lit.pieces import Bools, Offsets, Pieces, first_of_each, where
from refscope.languages.lit.script import Script

# A FOLLOWER (`-NEXT`, `-DAG` and the like) never starts the checks of a function.
PLAIN, LABEL, FOLLOWER, _COMMENT = range(4)
_KIND_BITS = 2
_NO_DIRECTIVE = -1
_SUFFIX = re.compile(rb"-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+)\Z")
_LITERAL = b"{LITERAL}:"
_MOST_OPEN_PREFIXES = 64


class Checks(NamedTuple):
    """A row for each check line. `heads` and `tails` are the first and last pieces of its directive."""

    heads: Offsets
    tails: Offsets
    lines: Offsets
    starts: Offsets
    ends: Offsets
    prefix_numbers: Offsets
    kinds: Offsets
    is_literal: Bools
    prefixes: list[bytes]


def declared_by(script: Script) -> Callable[[bytes], bool]:
    """Tells whether a word is one of the script's check prefixes."""
    declared = set[bytes]().union(*script.checkers)
    stems = tuple(sorted(prefix[:-1] for prefix in declared if prefix.endswith(b"*")))[:_MOST_OPEN_PREFIXES]
    return lambda word: word in declared or word.startswith(stems)


class _Directives(dict[bytes, int]):
    """Maps a word that stands before a colon to its prefix's number and its kind, working each out once."""

    def __init__(self, is_prefix: Callable[[bytes], bool], comment_prefixes: set[bytes]) -> None:
        super().__init__(dict.fromkeys(comment_prefixes, _COMMENT))
        self._is_prefix = is_prefix
        self.prefixes: dict[bytes, int] = {}

    def __missing__(self, word: bytes) -> int:
        suffix = _SUFFIX.search(word) if b"-" in word else None
        if suffix and self._is_prefix(word[: suffix.start()]):
            code = self._code(word[: suffix.start()], LABEL if suffix[0] == b"-LABEL" else FOLLOWER)
        else:
            code = self._code(word, PLAIN) if self._is_prefix(word) else _NO_DIRECTIVE
        self[word] = code
        return code

    def _code(self, prefix: bytes, kind: int) -> int:
        return self.prefixes.setdefault(prefix, len(self.prefixes)) << _KIND_BITS | kind


def find_checks(pieces: Pieces, script: Script, is_prefix: Callable[[bytes], bool]) -> Checks:
    """As in FileCheck, a directive may stand anywhere on a line, and the first on its line counts."""
    after = pieces.after[pieces.tails]
    is_closed = after == ord(":")
    if _LITERAL in pieces.text:
        literals = np.array([found.start() for found in re.finditer(re.escape(_LITERAL), pieces.text)])
        is_closed |= np.isin(pieces.ends[pieces.tails], literals)
    chains = where(is_closed)
    before = pieces.before[pieces.heads[chains]]
    chains = chains[(before != ord("%")) & (before != ord("["))]
    heads, tails = pieces.heads[chains], pieces.tails[chains]
    starts = pieces.starts[heads]

    directives = _Directives(is_prefix, script.comment_prefixes)
    codes = np.fromiter(map(directives.__getitem__, pieces.names(starts, pieces.ends[tails])), np.intp, len(chains))
    rows = where(codes != _NO_DIRECTIVE)
    lines = pieces.lines_of(starts[rows])
    is_run_line = np.zeros(len(pieces.line_ends), np.bool_)
    is_run_line[pieces.lines_of(np.array([start for start, _ in script.lines], np.intp))] = True
    counts = first_of_each(lines) & (codes[rows] != _COMMENT) & ~is_run_line[lines]
    rows, lines = rows[counts], lines[counts]
    codes, tails = codes[rows], tails[rows]
    return Checks(
        heads=heads[rows],
        tails=tails,
        lines=lines,
        starts=starts[rows],
        ends=pieces.line_ends[lines],
        prefix_numbers=codes >> _KIND_BITS,
        kinds=codes & ((1 << _KIND_BITS) - 1),
        is_literal=pieces.after[tails] != ord(":"),
        prefixes=list(directives.prefixes),
    )
