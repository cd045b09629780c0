"""References, roles, scopes and statements of one TableGen file. Nothing here depends on another file.

There is no parser, so that a broken file is still indexed. The text is masked and cut into statements at `;` and at
the braces of bodies. Each identifier then gets its role from the word before it, the characters beside it, and whether
it is inside `<>` or `()`, all computed for the whole file at once as arrays. A scope runs from a `class`, `multiclass`,
`def` or `defm` to its `;` or closing brace.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, repeat

import numpy as np
from numpy.typing import NDArray

from refscope.index.analysis import DECL, DEF, WRITE, Analysis, Function, Ints, References, Statements
from refscope.index.written import as_written
from refscope.languages.density import check_density
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import overlay
from refscope.languages.lit.script import read_script
from refscope.languages.references import concatenate, spans_of
from refscope.languages.tablegen.code_blocks import analyse_code
from refscope.languages.tablegen.masking import find_directives, mask, statement_syntax
from refscope.languages.tablegen.registrations import find_registered
from refscope.languages.words import WORD_TABLE, blank_wide_punctuation, split_words

_NAME, _RECORD, _CLASS, _VARIABLE, _LOOP, _LET, _LET_MODE, _OTHER = range(8)
_KEYWORDS = {
    **dict.fromkeys((b"def", b"defm"), _RECORD),
    **dict.fromkeys((b"class", b"multiclass"), _CLASS),
    **dict.fromkeys((b"defvar", b"deftype"), _VARIABLE),
    b"foreach": _LOOP,
    b"let": _LET,
    **dict.fromkeys((b"append", b"prepend"), _LET_MODE),
    **dict.fromkeys((b"in", b"if", b"then", b"else", b"assert", b"dump", b"field", b"defset", b"include"), _OTHER),
}
_NUMBER = re.compile(rb"\d+|0x[0-9a-fA-F]+|0b[01]+")
_HEAD = re.compile(rb"\s*+(?P<name>(?>[^:;{}(]++|\([^();{}]*+\)|\()*+)[^;{}]*+(?P<end>[;{]?)")
_CLASS_NAME = re.compile(rb"\w*")
_BRACE = re.compile(rb"[{}]")
_LONGEST_SCOPE_NAME = 200

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]


def analyse_files(texts: Sequence[bytes]) -> list[Analysis]:
    # A TableGen test checks what a backend prints, which seldom belongs to the nearest record.
    return overlay(texts, list(map(read_script, texts)), list(map(analyse, texts)), by_position=False)


def analyse_listing(rows: Sequence[bytes]) -> Analysis:
    text = b"\n".join(rows)
    code = replace(analyse(b"\n".join(map(_without_open_stretch, rows))), statements=None)
    return overlay([text], [guess_script(text, strict=True)], [code], by_position=False)[0]


def _without_open_stretch(row: bytes) -> bytes:
    """Blanks a TableGen row's unclosed comment or code bracket, which would swallow the rows after it."""
    if (comment := row.rfind(b"/*")) >= 0 and b"*/" not in row[comment:] and row.count(b'"', 0, comment) % 2 == 0:
        row = row[:comment].ljust(len(row))
    return row.replace(b"[{", b"  ").replace(b"}]", b"  ")


def analyse(text: bytes) -> Analysis:
    check_density(text)
    masked = mask(text)
    directives = find_directives(text, masked.syntax)
    syntax = statement_syntax(masked.syntax, [(directive.start, directive.end) for directive in directives])
    codes = np.frombuffer(syntax, np.uint8)
    cuts = np.concatenate(([0], np.flatnonzero(_among(codes, b";{}")) + 1))

    words = _identifiers(masked.syntax)
    kinds = np.fromiter(map(_KEYWORDS.get, words.names, repeat(_NAME)), np.uint8, len(words.names))
    if len(kinds):
        # After `$` or `!`, a word is not a keyword: `$in`, `!if`.
        kinds[_among(codes[words.starts - 1], b"$!") & (words.starts > 0)] = _NAME
        _assign_roles(words, kinds, codes, cuts)
    for directive in directives:
        if directive.kind == "define" and directive.argument:
            words.roles[np.searchsorted(words.starts, directive.end) - 1] = DEF
    functions = _scopes(text, syntax, words, kinds)

    code, qualified = analyse_code(text, masked.code)
    references = as_written(text, *concatenate([spans_of(words), code]))
    ends = [directive.end for directive in directives]
    statements = _statements(masked.syntax, cuts, ends)
    return Analysis(references, functions, qualified, registered=find_registered(text, syntax), statements=statements)


def _among(codes: Bytes, characters: bytes) -> Flags:
    found: Flags = codes == characters[0]
    for character in characters[1:]:
        found |= codes == character
    return found


def _identifiers(syntax: bytes) -> References:
    """A name may start with a digit, as `32rr` does."""
    blanked = blank_wide_punctuation(syntax).translate(WORD_TABLE)
    names, starts, ends, roles = split_words(blanked, numbers=True)
    kept = np.frombuffer(blanked, np.uint8)[starts] - np.uint8(ord("0")) > 9
    doubtful = np.flatnonzero(~kept & (ends - starts > 1))
    kept[doubtful] = [not _NUMBER.fullmatch(names[index]) for index in doubtful.tolist()]
    return References(list(compress(names, kept.tolist())), starts[kept], ends[kept], roles[kept])


def _assign_roles(words: References, kinds: Bytes, codes: Bytes, cuts: Ints) -> None:
    # The sentinels give the first and last words a neighbour.
    visible = np.concatenate(([-2], np.flatnonzero(codes > ord(" ")), [len(codes)]))
    padded = np.concatenate((codes, np.frombuffer(b";;", np.uint8)))
    last_before = visible[np.searchsorted(visible, words.starts) - 1]
    before, after = padded[last_before], padded[visible[np.searchsorted(visible, words.ends)]]
    follows_word = np.concatenate(([False], words.ends[:-1] == last_before[1:] + 1))
    # `append` and `prepend` are keywords only between a `let`, or its comma, and a field.
    is_mode = np.roll(follows_word, -1) & ((follows_word & (np.roll(kinds, 1) == _LET)) | (before == ord(",")))
    kinds = np.where(kinds == _LET_MODE, np.where(is_mode, _LET, _NAME), kinds)
    previous = np.where(follows_word, np.roll(kinds, 1), _NAME)
    is_name = (kinds == _NAME) & (codes[words.starts] > ord(" "))
    statement_starts = cuts[np.searchsorted(cuts, words.starts, "right") - 1]

    def inside(opener: bytes, closer: bytes) -> Flags:
        opened, closed = np.flatnonzero(codes == opener[0]), np.flatnonzero(codes == closer[0])
        depth = np.searchsorted(opened, words.starts) - np.searchsorted(closed, words.starts)
        return depth > np.searchsorted(opened, statement_starts) - np.searchsorted(closed, statement_starts)

    follows_type = (follows_word & (previous == _NAME)) | (before == ord(">"))
    declared = is_name & follows_type & _among(after, b"=;,>") & ~inside(b"(", b")")
    roles = words.roles
    roles[declared] = np.where(inside(b"<", b">")[declared], DECL, DEF)
    roles[is_name & ((previous == _LET) | ((after == ord("=")) & _among(before, b",<")))] = WRITE
    roles[is_name & (previous == _LOOP)] = DECL
    roles[is_name & ((previous == _CLASS) | (previous == _VARIABLE))] = DEF
    # The pieces of a pasted name define nothing by themselves.
    roles[is_name & (previous == _RECORD) & _among(after, b":;{")] = DEF


def _scopes(text: bytes, syntax: bytes, words: References, kinds: Bytes) -> list[Function]:
    """A multiclass is the scope of the defs in it. Also gives the role `decl` to a class's forward declaration."""
    indexes = np.flatnonzero((kinds == _RECORD) | (kinds == _CLASS))
    starts = words.starts[indexes].tolist()
    class_starts = iter([*words.starts[kinds == _CLASS].tolist()[1:], len(syntax)])
    functions: list[Function] = []
    bodiless: dict[str, tuple[int, int]] = {}
    forward_declarations = set()
    covered = 0
    for index, start, limit in zip(indexes.tolist(), starts, [*starts[1:], len(syntax)], strict=False):
        keyword = words.names[index]
        is_class = keyword.endswith(b"class")
        next_class = next(class_starts) if is_class else limit
        if start < covered or not (head := _HEAD.match(syntax, start + len(keyword), limit)):
            continue
        name_start, name_end = head.span("name")
        if is_class and (plain := _CLASS_NAME.match(syntax, name_start, name_end)):
            name_end = plain.end()
        if name_start == name_end:
            continue
        name_end = name_start + len(syntax[name_start:name_end].rstrip())
        written = text[name_start:name_end]
        name = b"".join(written.split())[:_LONGEST_SCOPE_NAME].decode(errors="ignore").replace("\0", "")
        name_end = name_start + len(written.partition(b"\n")[0].rstrip())
        # A scope that is never closed ends at the next definition, so that it cannot take in the rest of the file.
        covered = head.end()
        if head["end"] == b"{":
            covered = _body_end(syntax, covered, next_class if keyword == b"multiclass" else limit)
        if keyword == b"class":
            if name in bodiless:
                earlier_word, earlier_function = bodiless.pop(name)
                words.roles[earlier_word] = DECL
                forward_declarations.add(earlier_function)
            if syntax[name_end:covered].strip() == b";":
                bodiless[name] = index + 1, len(functions)
        if name.strip('"'):
            functions.append(Function(name, name, start, covered, name_start, name_end))
    return [function for number, function in enumerate(functions) if number not in forward_declarations]


def _body_end(syntax: bytes, start: int, limit: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(syntax, start, limit):
        depth += 1 if brace[0] == b"{" else -1
        if depth == 0:
            return brace.end()
    return start + len(syntax[start:limit].rstrip())


def _statements(syntax: bytes, cuts: Ints, directive_ends: list[int]) -> Statements:
    """Each statement starts at its first token, so that the comments above it are not its own."""
    visible = np.flatnonzero(np.frombuffer(syntax, np.uint8) > ord(" "))
    firsts = np.searchsorted(visible, np.concatenate((cuts, np.array(directive_ends, np.int64))))
    starts = np.unique(np.concatenate(([0], visible[firsts[firsts < len(visible)]])))
    return Statements(starts, np.arange(len(starts)))
