"""Finds the names in the index that a mistyped one is close to."""

from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern

Lookup = Callable[[Pattern, int], Counter[str]]

_CANDIDATES = 40
_MOST_COMPARED = 3000
_LEAST_LIKENESS, _MARGIN = 0.74, 0.2
_SHORTEST, _LONGEST = 3, 200


def near_spellings(name: Glob, lookup: Lookup, limit: int) -> list[Glob]:
    """For a whole name or a start followed by `*`: the likest first, then the most used."""
    word, size, rest = name.prefix, len(name.prefix), name.pieces[1:]
    if rest not in ((), (Wild.ANY,)) or not _SHORTEST <= size <= _LONGEST:
        return []
    # One slip leaves either the start or the end of a word intact.
    counts = Counter[str]()
    for length in {size - 1, size * 3 // 4, size // 2, max(size // 4, 1)}:
        counts |= lookup(Pattern(join_globs(word[:length], Wild.ANY)), _CANDIDATES)
    if rest:
        counts = Counter(candidate[:size] for candidate in counts)
    near = _likest(word, counts)
    if not near and not rest:
        near = _likest(word, lookup(Pattern(join_globs(Wild.ANY, word[(size + 1) // 2 :])), _CANDIDATES))
    return [join_globs(spelling, *rest) for spelling in near[:limit]]


def _likest(word: str, counts: Counter[str]) -> list[str]:
    matcher = SequenceMatcher(b=word.lower(), autojunk=False)
    candidates = [name for name, _ in counts.most_common() if abs(len(name) - len(word)) <= 2 + len(word) // 8]
    likeness = {}
    for name in candidates[:_MOST_COMPARED]:
        matcher.set_seq1(name.lower())
        if name != word and matcher.quick_ratio() >= _LEAST_LIKENESS and matcher.ratio() >= _LEAST_LIKENESS:
            # The quick ratio ignores order, so the sum is kind to swapped letters.
            likeness[name] = matcher.ratio() + matcher.quick_ratio()
    least = max(likeness.values(), default=0) - _MARGIN
    return sorted(
        (name for name in likeness if likeness[name] >= least),
        key=lambda name: (-round(likeness[name], 1), -counts[name], name),
    )
