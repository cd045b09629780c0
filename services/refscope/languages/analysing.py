"""Runs each file's analyser, and indexes the file as plain words if that fails."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from refscope.index.analysis import DEF, AnalysedDocument, Analysis, Function
from refscope.languages import words
from refscope.languages.detection import language_of, language_of_rows
from refscope.languages.registry import analyser_of
from refscope.model import Document, Excerpt

# Small tests are analysed together, up to this many bytes: more no longer fits the processor's cache.
_BATCH_BYTES = 256 * 1024


def analyse(path: str, text: bytes) -> tuple[str, Analysis]:
    """The file's language and its analysis. Never fails: what an analyser cannot read degrades to plain words."""
    language = language_of(path, text)
    return language, _analyse_safely(language, [text])[0]


def analyse_documents(documents: Iterable[Document]) -> Iterator[AnalysedDocument]:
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


def _analyse_batch(documents: list[Document]) -> Iterator[AnalysedDocument]:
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
        yield AnalysedDocument(document, *results.pop(number))


def _analyse_safely(language: str, texts: list[bytes]) -> list[Analysis]:
    try:
        return analyser_of(language).analyse_files(texts)
    except Exception as error:
        if len(texts) == 1:
            return [_plain_words(language, texts[0], error)]
    return [_analyse_safely(language, [text])[0] for text in texts]


def analyse_excerpt(path: str, excerpt: Excerpt) -> tuple[str, Analysis]:
    """The same for a listing's rows, with offsets into their texts joined by newlines."""
    language = language_of_rows(path, [row.text for row in excerpt.rows])
    rows = [row.text.encode() for row in excerpt.rows]
    try:
        analysis = analyser_of(language).analyse_listing(rows)
    except Exception as error:
        analysis = _plain_words(language, b"\n".join(rows), error)
    _apply_listing(analysis, excerpt, rows)
    analysis.functions = _listed_functions(excerpt, rows)
    return language, analysis


def _listed_functions(excerpt: Excerpt, rows: list[bytes]) -> list[Function]:
    """Each function that the listing names is made of its rows. Where its own name stands is not known."""
    stretches: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    offset = 0
    for row, text in zip(excerpt.rows, rows, strict=True):
        if row.function:
            stretches[row.function].append((offset, offset + len(text) + 1))
        offset += len(text) + 1
    return [
        Function(name, name, start, end, start, start, also=tuple(others))
        for name, ((start, end), *others) in stretches.items()
    ]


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


def _on_most_rows(names: Sequence[bytes], row_numbers: list[int]) -> set[bytes]:
    """What was searched for, where the listing lost its header: the one name that is on more rows than any other."""
    ranked = Counter(name for name, _ in set(zip(names, row_numbers, strict=True))).most_common(2)
    return {ranked[0][0]} if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else set()
