"""References in `[{ }]`. A block is a fragment of C++, or prose, so roles rest on a word's neighbours alone."""

import re

import numpy as np

from refscope.index.analysis import CALL, CASE, DECL, NO_REFERENCES, References
from refscope.languages.dotted import dotted_names
from refscope.languages.references import Spans, concatenate, spans_of
from refscope.languages.words import WORD_TABLE, blank_wide_punctuation, split_words

_HIDDEN = re.compile(rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?>[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)'""", re.DOTALL)
_CASE_LABEL = re.compile(rb"case\s++(?>\w*+::)*+(\w++)\s*+:")
_NOT_CALLED = frozenset(b"if for while switch return sizeof alignof decltype catch void int bool unsigned".split())
_BEFORE_EXPRESSION = frozenset(b"return else new throw do case and or not".split())
_LONGEST_QUALIFIED_NAME = 1000


def analyse_code(text: bytes, blocks: list[tuple[int, int]]) -> tuple[Spans, References]:
    """The references in these stretches of the text, and the qualified ones among them."""
    if not blocks:
        return spans_of(NO_REFERENCES), NO_REFERENCES
    shown = bytearray(b" ") * (len(text) + 2)
    for start, end in blocks:
        shown[start : end + 1] = _HIDDEN.sub(_blank, text[start:end]) + b";"
    code = bytes(shown)
    codes = np.frombuffer(code, np.uint8)
    words = split_words(blank_wide_punctuation(code).translate(WORD_TABLE))
    names, starts, ends, roles = words

    for index in np.flatnonzero(codes[ends] == ord("(")).tolist():
        if names[index] not in _NOT_CALLED:
            follows_word = index > 0 and code[ends[index - 1] : starts[index]] in (b" ", b" *", b" &")
            roles[index] = DECL if follows_word and names[index - 1] not in _BEFORE_EXPRESSION else CALL
    for label in _CASE_LABEL.finditer(code):
        index = int(np.searchsorted(starts, label.start(1)))
        if index < len(starts) and starts[index] == label.start(1):
            roles[index] = CASE

    qualified = np.flatnonzero((codes[starts - 1] == ord(":")) & (codes[starts - 2] == ord(":")))
    written: dict[int, bytes] = {}
    for index in qualified.tolist():
        is_joined = index > 0 and ends[index - 1] + 2 == starts[index]
        qualifier = written.get(index - 1, names[index - 1])[-_LONGEST_QUALIFIED_NAME:] if is_joined else b""
        written[index] = qualifier.decode(errors="ignore").encode() + b"::" + names[index]
    # A description's `arith.addi` is one name, but C++'s `MI.getOpcode()` is not.
    is_plain = codes[ends] != ord("(")
    references = concatenate([spans_of(words), dotted_names(code, starts[is_plain], ends[is_plain])])
    return references, References(list(written.values()), starts[qualified], ends[qualified], roles[qualified])


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])
