"""Clues from the words of the touched code's identifiers, in the tests' names and in their text.

They admit no test. But among the thousand that run one pass, they bring up those that are about the same thing.
"""

import re
from collections.abc import Iterator, Sequence

from refscope.features.impact.changes import ChangedFile
from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.mentions import Mentions, Strengths
from refscope.features.impact.likely.suite import Suite, hits_of
from refscope.features.impact.touching import Edit
from refscope.index.arrays import holding, line_starts
from refscope.index.ranked_words import Splitter
from refscope.index.substrings import find_all
from refscope.matching.keywords import keywords

_MOST_IN_NAMES, _MOST_IN_TEXT = 48, 32
# What is left of `ISD::FADD`, `G_FADD`, `m_c_FAdd`, `visitFAdd` and `CreateFAdd` is IR's `fadd`.
_CORE = re.compile(r"(?:m_c_|m_|G_|STRICT_|[IF]CMP_|kw_|visit|[Cc]reate|[Ll]ower|has|is)?(\w{2,}?)(?:Inst|Attr)?")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# A part with the capital before it, as in `ICmp` and `ZExt`.
_JOINED_PART = re.compile(r"[A-Z]{2}[a-z]+")
_COMMON = frozenset(["get", "set", "has", "the", "std", "llvm", "begin", "end", "size", "value", "dyn", "isa"])
_HUMP = re.compile(rb"(?<=[a-z])(?=[A-Z])")
_SEPARATORS = bytes(code if chr(code).isalnum() or code == ord("\n") else ord(" ") for code in range(256))
_PART_SHARE = 0.5
# A shorter stem must be a whole word: `add` is not `address`.
_SHORTEST_WORD, _SHORTEST_PREFIX = 3, 4


def word_clues(suite: Suite, files: Sequence[ChangedFile], edits: Sequence[Edit], mentions: Mentions) -> Iterator[Clue]:
    titles = Strengths({edit.row.name: 1 for edit in edits if edit.row.kind != "lines"})
    for file in files:
        *_, folder, name = ("/" + file.path).split("/")
        # The folder is a clue already: `InstCombineCompares` adds only `Compares`.
        titles.note(name.partition(".")[0].removeprefix(folder), 1)
    in_names, in_text = Strengths(), Strengths()
    for names, share in ((titles, 1), (mentions.names, _PART_SHARE)):
        for name, strength in names.items():
            for word, is_whole in _words(name):
                in_names.note(word, strength * share)
                in_text.note(word, strength * (1 if is_whole else _PART_SHARE))
    yield from _file_name_clues(suite, in_names)
    for word, strength in in_text.strongest(_MOST_IN_TEXT):
        yield Clue(Family.WORD, f"has the word {word}", suite.naming(word), strength, admits=False)


def _words(name: str) -> list[tuple[str, bool]]:
    """Each with whether it is all that the name says."""
    plain = name.rpartition("::")[2]
    if plain in keywords() or not (found := _CORE.fullmatch(plain)):
        return []
    core = found[1]
    words = [(part.lower(), False) for part in (*_PART.findall(core), *_JOINED_PART.findall(core))]
    words += [(core.lower(), True)] * (core != name)
    return [pair for pair in words if len(pair[0]) >= _SHORTEST_WORD and pair[0] not in _COMMON]


def _file_name_clues(suite: Suite, words: Strengths) -> Iterator[Clue]:
    names = "".join(f" {path[path.rfind('/') + 1 :].rpartition('.')[0]} \n" for path in suite.paths).encode()
    names = _HUMP.sub(b" ", names).translate(_SEPARATORS).lower()
    starts, splitter = line_starts(names), Splitter()
    for word, strength in words.strongest(_MOST_IN_NAMES):
        stem = splitter.words(word.encode()).strip()
        is_prefix = len(stem) >= _SHORTEST_PREFIX and word.encode().startswith(stem)
        needle = stem if is_prefix else word.encode().translate(_SEPARATORS) + b" "
        hits = hits_of([holding(starts, find_all(names, b" " + needle))])
        yield Clue(Family.FILE_NAME, f"is named for {word}", hits, strength, admits=False, subject=needle.decode())
