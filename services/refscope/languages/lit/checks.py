"""Finds FileCheck's directives."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import firsts
from refscope.index.numbering import Numbering
from refscope.languages.lit.pieces import Bools, Offsets, Pieces, byte_set, where
from refscope.languages.lit.script import Script

# A FOLLOWER (`-NEXT`, `-DAG` and the like) never starts the checks of a function.
PLAIN, LABEL, FOLLOWER, _COMMENT = range(4)
_KIND_BITS = 2
_NO_DIRECTIVE = -1
SUFFIX = re.compile(rb"-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+)\Z")
MODIFIERS = rb"\{[ \t]*+LITERAL[ \t]*+(?>,[ \t]*+LITERAL[ \t]*+)*+\}"
_MODIFIERS_AND_COLON = re.compile(MODIFIERS + b":")
_BEFORE_COLON = re.compile(rb"(?<![\w-])([\w-]++):")
_MAX_WILDCARD_PREFIXES = 64


class Checks(NamedTuple):
    """A row for each check line. `heads` has the first piece of its directive."""

    heads: Offsets
    lines: Offsets
    starts: Offsets
    pattern_starts: Offsets
    ends: Offsets
    prefix_numbers: Offsets
    kinds: Offsets
    is_literal: Bools
    prefixes: list[bytes]


class _DirectiveCache(dict[bytes, int]):
    """Maps a word that stands before a colon to its prefix's number and its kind, working each out once."""

    def __init__(self, declared: frozenset[bytes], comments: frozenset[bytes], numbers: dict[bytes, int]) -> None:
        super().__init__(dict.fromkeys(comments, _COMMENT))
        self._declared, self._numbers = declared, numbers
        self._stems = tuple(sorted(prefix[:-1] for prefix in declared if prefix.endswith(b"*")))[
            :_MAX_WILDCARD_PREFIXES
        ]

    def __missing__(self, word: bytes) -> int:
        suffix = SUFFIX.search(word) if b"-" in word else None
        if suffix and self._is_prefix(word[: suffix.start()]):
            code = self._code(word[: suffix.start()], LABEL if suffix[0] == b"-LABEL" else FOLLOWER)
        else:
            code = self._code(word, PLAIN) if self._is_prefix(word) else _NO_DIRECTIVE
        self[word] = code
        return code

    def _is_prefix(self, word: bytes) -> bool:
        return word in self._declared or word.startswith(self._stems)

    def _code(self, prefix: bytes, kind: int) -> int:
        return self._numbers.setdefault(prefix, len(self._numbers)) << _KIND_BITS | kind


def find_checks(pieces: Pieces, scripts: Sequence[Script], run_starts: Offsets) -> Checks:
    """As in FileCheck, a directive may stand anywhere on a line, and the first on its line counts."""
    heads, tails = _before_colons(pieces, scripts)
    starts = pieces.starts[heads]
    words, numbers = Numbering(), dict[bytes, int]()
    # A file repeats a few words, so each is read once for each file.
    keys = pieces.files_of(starts) << 32 | words.number_spans(pieces.text, starts, pieces.ends[tails])
    keys, indexes = np.unique(keys, return_inverse=True)
    directives, spellings = list(_directive_caches(scripts, numbers)), words.terms()
    codes = np.array([directives[key >> 32][spellings[key & 0xFFFFFFFF]] for key in keys.tolist()], np.intp)[indexes]

    rows = where(codes != _NO_DIRECTIVE)
    lines = pieces.lines_of(starts[rows])
    is_run_line = np.zeros(len(pieces.line_ends), np.bool_)
    is_run_line[pieces.lines_of(run_starts)] = True
    counts = firsts(lines) & (codes[rows] != _COMMENT) & ~is_run_line[lines]
    prefixes = list(numbers)
    for script, own in zip(scripts, pieces.by_file(starts[rows]), strict=True):
        for index in own.start + where(counts[own]) if script.own_comments else ():
            start, prefix = int(starts[rows[index]]), prefixes[codes[rows[index]] >> _KIND_BITS]
            lead = pieces.text[pieces.text.rfind(b"\n", 0, start) + 1 : start]
            counts[index] = script.reads(prefix, set(_BEFORE_COLON.findall(lead)))
    rows, lines = rows[counts], lines[counts]
    codes, tails = codes[rows], tails[rows]
    return Checks(
        heads=heads[rows],
        lines=lines,
        starts=starts[rows],
        pattern_starts=pieces.ends[tails] + 1,
        ends=pieces.line_ends[lines],
        prefix_numbers=codes >> _KIND_BITS,
        kinds=codes & ((1 << _KIND_BITS) - 1),
        is_literal=pieces.after[tails] != ord(":"),
        prefixes=prefixes,
    )


def _directive_caches(scripts: Sequence[Script], numbers: dict[bytes, int]) -> Iterator[_DirectiveCache]:
    known: dict[tuple[frozenset[bytes], frozenset[bytes]], _DirectiveCache] = {}
    for script in scripts:
        key = frozenset[bytes]().union(*script.checkers), script.comment_prefixes
        if key not in known:
            known[key] = _DirectiveCache(*key, numbers)
        yield known[key]


def _before_colons(pieces: Pieces, scripts: Sequence[Script]) -> tuple[Offsets, Offsets]:
    """The first and last pieces of each word that could be a directive."""
    after = pieces.after[pieces.tails]
    is_closed = after == ord(":")
    braced = where(after == ord("{"))
    braced = braced[byte_set(b"L \t")[pieces.codes[pieces.ends[pieces.tails[braced]] + 1]]]
    ends = pieces.ends[pieces.tails[braced]].tolist()
    is_closed[braced] = [bool(_MODIFIERS_AND_COLON.match(pieces.text, end)) for end in ends]
    chains = where(is_closed)
    heads = pieces.heads[chains]
    prefixes = set[bytes]().union(
        *(group for script in scripts for group in (*script.checkers, script.comment_prefixes))
    )
    is_initial = byte_set(b"".join(prefix[:1] for prefix in prefixes))
    kept = is_initial[pieces.first[heads]] & (pieces.before[heads] != ord("%")) & (pieces.before[heads] != ord("["))
    return heads[kept], pieces.tails[chains[kept]]
