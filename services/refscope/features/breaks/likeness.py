"""How likely one name is to be another's new spelling."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# They say too little of what a name is for.
_PLAIN_WORDS = frozenset({"get", "set", "is", "has", "llvm"})


def squashed(name: str) -> str:
    """The same for `startswith` and `starts_with`, and for `Opt::Level` and `OptLevel`."""
    return name.replace("::", "").replace("_", "").lower()


@lru_cache(256)
def words(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, _WORD.findall(name))) - _PLAIN_WORDS


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by their words and by their letters. With no word in common, only a respelling counts."""
    ours, letters = words(one), squashed(other)
    if squashed(one) == letters:
        return 1
    # One name is compared with thousands, few of which need to be split.
    if not any(word in letters for word in ours) or not ours & (theirs := words(other)):
        return 0
    return (2 * len(ours & theirs) / (len(ours) + len(theirs)) + SequenceMatcher(None, one, other).ratio()) / 2
