"""Chooses a file's language and runs its analyser. Analysers are imported late: searching needs none of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from refscope.index.analysis import DEF, Analysis
from refscope.languages import words
from refscope.languages.detection import language_of, language_of_rows
from refscope.model import Document, Excerpt

if TYPE_CHECKING:
    from refscope.languages.lit.script import Script

# Small tests are analysed together, up to this many bytes: more no longer fits the processor's cache.
_BATCH_BYTES = 256 * 1024


def analyse(path: str, text: bytes) -> tuple[str, Analysis]:
    """The file's language and its analysis. Never fails: what an analyser cannot read degrades to plain words."""
    language = language_of(path, text)
    return language, _analyse_safely(language, [text])[0]


def analyse_documents(documents: Iterable[Document]) -> Iterator[tuple[Document, str, Analysis]]:
    """The same for each document in turn, and several times quicker for small files."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        length = len(document.content) + 1 if isinstance(document.content, bytes) else _BATCH_BYTES
        if size + length > _BATCH_BYTES:
            yield from _analyse_batch(batch)
            batch, size = [], 0
        batch.append(document)
        size += length
    yield from _analyse_batch(batch)


def _analyse_batch(documents: list[Document]) -> Iterator[tuple[Document, str, Analysis]]:
    results: dict[int, tuple[str, Analysis]] = {}
    by_language: defaultdict[str, dict[int, bytes]] = defaultdict(dict)
    for number, document in enumerate(documents):
        if isinstance(document.content, bytes):
            by_language[language_of(document.path, document.content)][number] = document.content
        else:
            results[number] = analyse_excerpt(document.path, document.content)
    for language, texts in by_language.items():
        for number, analysis in zip(texts, _analyse_safely(language, list(texts.values())), strict=True):
            results[number] = language, analysis
    for number, document in enumerate(documents):
        yield document, *results.pop(number)


def _analyse_safely(language: str, texts: list[bytes]) -> list[Analysis]:
    try:
        return analyse_as(language, texts)
    except Exception as error:
        if len(texts) == 1:
            return [_plain_words(language, texts[0], error)]
    return [_analyse_safely(language, [text])[0] for text in texts]


def analyse_excerpt(path: str, excerpt: Excerpt) -> tuple[str, Analysis]:
    """The same for a listing's rows, with offsets into their texts joined by newlines."""
    language = language_of_rows(path, [row.text for row in excerpt.rows])
    rows = [row.text.encode() for row in excerpt.rows]
    try:
        analysis = analyse_rows_as(language, rows)
    except Exception as error:
        analysis = _plain_words(language, b"\n".join(rows), error)
    _apply_listing(analysis, excerpt, rows)
    return language, analysis


def analyse_as(language: str, texts: Sequence[bytes]) -> list[Analysis]:
    """Lets an analyser's failure through."""
    from refscope.languages import tablegen
    from refscope.languages.cpp import analyser as cpp
    from refscope.languages.lit.script import read_script

    analyser = {"cpp": cpp.analyse, "tablegen": tablegen.analyse}.get(language)
    code = [analyser(text) for text in texts] if analyser else []
    return _with_tests(language, texts, [read_script(text) for text in texts], code)


def analyse_rows_as(language: str, rows: list[bytes]) -> Analysis:
    from refscope.languages import tablegen
    from refscope.languages.cpp import analyser as cpp
    from refscope.languages.lit.fragments import guess_script

    text, code = b"\n".join(rows), []
    if language == "cpp":
        code = [cpp.analyse_rows(rows)]
    elif language == "tablegen":
        code = [replace(tablegen.analyse(b"\n".join(map(_without_open_stretch, rows))), statements=None)]
    return _with_tests(language, [text], [guess_script(text, strict=bool(code))], code)[0]


def _with_tests(language: str, texts: Sequence[bytes], scripts: "list[Script]", code: list[Analysis]) -> list[Analysis]:
    """`code` has the analyses of C++ or TableGen. Other code is read in one pass with its RUN and check lines."""
    from refscope.languages.llvm import analyser as ir
    from refscope.languages.lit.overlay import analyse_texts, overlay

    if language in ("llvm", "mir"):
        return ir.analyse(texts, scripts, machine=language == "mir")
    if language == "text":
        return analyse_texts(texts, scripts)
    # A TableGen test checks what a backend prints, which seldom belongs to the nearest record.
    return overlay(texts, scripts, code, by_position=language == "cpp")


def _without_open_stretch(row: bytes) -> bytes:
    """Blanks a TableGen row's unclosed comment or code bracket, which would swallow the rows after it."""
    if (comment := row.rfind(b"/*")) >= 0 and b"*/" not in row[comment:] and row.count(b'"', 0, comment) % 2 == 0:
        row = row[:comment].ljust(len(row))
    return row.replace(b"[{", b"  ").replace(b"}]", b"  ")


def _plain_words(language: str, text: bytes, error: Exception) -> Analysis:
    cause = f"{type(error).__name__}: {error}"[:200]
    return replace(words.analyse(text), problem=f"indexed as plain words: the {language} analyser failed ({cause})")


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
