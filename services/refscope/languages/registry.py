"""Chooses a file's language and runs its analyser. Analysers are imported late: searching needs none of them."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from refscope.languages import words
from refscope.languages.analysis import DEF, Analysis
from refscope.languages.detection import language_of, language_of_rows
from refscope.model import Excerpt


def analyse(path: str, text: bytes) -> tuple[str, Analysis]:
    """The file's language and its analysis. Never fails: what an analyser cannot read degrades to plain words."""
    language = language_of(path, text)
    return language, _or_plain_words(language, text, lambda: analyse_as(language, text))


def analyse_excerpt(path: str, excerpt: Excerpt) -> tuple[str, Analysis]:
    """The same for a listing's rows, with offsets into their texts joined by newlines."""
    language = language_of_rows(path, [row.text for row in excerpt.rows])
    rows = [row.text.encode() for row in excerpt.rows]
    analysis = _or_plain_words(language, b"\n".join(rows), lambda: analyse_rows_as(language, rows))
    _apply_listing(analysis, excerpt, rows)
    return language, analysis


def analyse_as(language: str, text: bytes) -> Analysis:
    from refscope.languages.lit.overlay import analyse_text, overlay
    from refscope.languages.lit.script import read_script

    script = read_script(text)
    if language == "cpp":
        from refscope.languages import cpp

        return overlay(text, script, cpp.analyse(text), by_position=True)
    if language == "tablegen":
        from refscope.languages import tablegen

        return overlay(text, script, tablegen.analyse(text), by_position=False)
    if language == "text":
        return analyse_text(text, script)
    from refscope.languages import ir

    return ir.analyse(text, script, machine=language == "mir")


def analyse_rows_as(language: str, rows: list[bytes]) -> Analysis:
    from refscope.languages import cpp, ir, tablegen
    from refscope.languages.lit.overlay import analyse_text, guess_script, overlay

    text = b"\n".join(rows)
    script = guess_script(text, strict=language in ("cpp", "tablegen"))
    if language == "cpp":
        return overlay(text, script, cpp.analyse_rows(rows), by_position=False)
    if language == "tablegen":
        code = tablegen.analyse(b"\n".join(map(_without_open_stretch, rows)))
        code.statements = None
        return overlay(text, script, code, by_position=False)
    return analyse_text(text, script) if language == "text" else ir.analyse(text, script, machine=language == "mir")


def _without_open_stretch(row: bytes) -> bytes:
    """Blanks a TableGen row's unclosed comment or code bracket, which would swallow the rows after it."""
    if (comment := row.rfind(b"/*")) >= 0 and b"*/" not in row[comment:] and row.count(b'"', 0, comment) % 2 == 0:
        row = row[:comment].ljust(len(row))
    return row.replace(b"[{", b"  ").replace(b"}]", b"  ")


def _or_plain_words(language: str, text: bytes, analyser: Callable[[], Analysis]) -> Analysis:
    try:
        return analyser()
    except Exception as error:
        problem = f"indexed as plain words: the {language} analyser failed with {type(error).__name__}: {error}"
    analysis = words.analyse(text)
    analysis.problem = problem[:300]
    return analysis


def _apply_listing(analysis: Analysis, excerpt: Excerpt, rows: list[bytes]) -> None:
    """A tag says that the row defines the searched symbol. Only that symbol is sure to have all its rows here."""
    names, starts, _, roles = analysis.references
    searched = {name.encode() for name in excerpt.searched}
    if analysis.bindings is not None:
        analysis.bindings = np.where([name in searched for name in names], analysis.bindings, -1)
    if not any(row.tag for row in excerpt.rows):
        return
    row_numbers: list[int] = np.cumsum([len(row) + 1 for row in rows]).searchsorted(starts, "right").tolist()
    searched = searched or _on_most_rows(names, row_numbers)
    firsts: dict[int, int] = {}
    for index in starts.argsort().tolist():
        number = row_numbers[index]
        is_tagged = names[index] in searched and excerpt.rows[number].tag
        if is_tagged and (number not in firsts or roles[index] == DEF):
            firsts[number] = index
    roles = roles.copy()
    roles[list(firsts.values())] = DEF
    analysis.references = analysis.references._replace(roles=roles)


def _on_most_rows(names: list[bytes], row_numbers: list[int]) -> set[bytes]:
    """What was searched for, where the listing lost its header: the one name that is on more rows than any other."""
    ranked = Counter(name for name, _ in set(zip(names, row_numbers, strict=True))).most_common(2)
    return {ranked[0][0]} if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else set()
