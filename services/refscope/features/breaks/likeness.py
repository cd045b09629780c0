"""How likely one name is to be another's new spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# They say too little of what a name is for.
_PLAIN_WORDS = frozenset({"get", "set", "is", "has", "llvm"})
_MOST_COMPARED = 40


def squashed(name: str) -> str:
    """The same for `startswith` and `starts_with`, and for `Opt::Level` and `OptLevel`."""
    return name.replace("::", "").replace("_", "").lower()


def words(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, _WORD.findall(name))) - _PLAIN_WORDS


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by their words and by their letters. With no word in common, only a respelling counts."""
    ours, theirs = words(one), words(other)
    if squashed(one) == squashed(other):
        return 1
    if not ours & theirs:
        return 0
    return (2 * len(ours & theirs) / (len(ours) + len(theirs)) + SequenceMatcher(None, one, other).ratio()) / 2


class WordIndex:
    """Picks the few of many names that are worth comparing. Their first `skipped` characters do not count."""

    def __init__(self, names: Iterable[str], skipped: int = 0) -> None:
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        for name in names:
            for word in words(name[skipped:]):
                self._by_word[word].append(name)

    def sharing_most(self, name: str) -> list[str]:
        shared = Counter(each for word in words(name) for each in self._by_word.get(word, ()))
        return sorted(shared, key=lambda each: (-shared[each], len(each), each))[:_MOST_COMPARED]
