"""The words by which functions are ranked. Changing them changes what is stored, so raise ANALYSER_VERSION."""

import re
from functools import lru_cache

from refscope.index.text_words import keep_words

# `getSExtValue64` is get, S, Ext, Value and 64; `IDs` stays whole.
_PART = re.compile(rb"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST_WORD = 64
_SHORTEST_STEM = 3
_ENDINGS = ((b"ies", b"y"), (b"ied", b"y"), (b"ss", b"ss"), (b"s", b""), (b"ing", b""), (b"ed", b""))
# The commonest words of English and of C++. They would be a good part of the index, and tell nothing.
_STOP_WORDS = frozenset(
    b"an and are as at be by can do for from if in is it its of on or so that the this to we with "
    b"assert auto bool const else false int nullptr return static std true unsigned void".split()
)


class Splitter(dict[bytes, bytes]):
    """Splits text into lower-case stems. It remembers each identifier, so keep one for as long as they recur."""

    def words(self, text: bytes) -> bytes:
        """Separated by spaces. An identifier counts once, so a word's frequency is that of distinct ones with it."""
        return b"".join(map(self.__getitem__, dict.fromkeys(keep_words(text).split())))

    def name_words(self, name: bytes) -> bytes:
        """Those of the name, and each compound identifier whole, so that the very name fits best."""
        identifiers = keep_words(name).split()
        compounds = [each[:_LONGEST_WORD].lower() + b" " for each in identifiers if self[each].count(b" ") > 1]
        return b"".join([*map(self.__getitem__, dict.fromkeys(identifiers)), *compounds])

    def __missing__(self, identifier: bytes) -> bytes:
        words = b"" if identifier[:1].isdigit() else b"".join(map(_word, _PART.findall(identifier)))
        self[identifier] = words
        return words


@lru_cache(1 << 16)
def _word(part: bytes) -> bytes:
    part = part.lower()
    return _stem(part) + b" " if 1 < len(part) <= _LONGEST_WORD and part not in _STOP_WORDS else b""


def _stem(word: bytes) -> bytes:
    """Makes one word of `merge`, `merges`, `merged` and `merging`."""
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > _SHORTEST_STEM:
        word = word.removesuffix(b"e")
    return word[:-1] if len(word) > _SHORTEST_STEM and word[-1] == word[-2] else word
