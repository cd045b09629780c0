"""Turns words, or a function, into a question for the store to rank by."""

from collections import Counter

import numpy as np

from refscope.cost import keep
from refscope.errors import InputError, NotFoundError
from refscope.features.ranking.corpus import Corpus, on_corpus
from refscope.features.ranking.types import RankedFunction, Ranking
from refscope.index.arrays import holding
from refscope.index.documents import ranked_text
from refscope.index.globs import Glob
from refscope.index.names import Pattern, ending_pattern
from refscope.index.passages import Passages, covered_files
from refscope.index.ranked_words import Splitter
from refscope.index.reader import IndexReader
from refscope.store.ranking import Question, Ranked

# With both fields, these stay below the search server's 1,024 clauses.
_MOST_WORDS = 200
_MOST_EXAMPLE_WORDS = 1000
_ROW_BYTES = 600
_NAMED_IN_WARNING = 3


def about(
    reader: IndexReader, text: str, source: str | None = None, path: str | None = None, limit: int = 10
) -> Ranking:
    _check_length(reader, text)
    splitter, encoded = Splitter(), text.encode(errors="replace")
    question = Question(splitter.name_words(encoded).decode().split(), splitter.words(encoded).decode().split())
    if not question.words:
        raise InputError("there is no word to rank by: numbers, single letters and the commonest words are left out")
    if len(question.name_words) > _MOST_WORDS:
        raise InputError(f"that is {len(question.name_words):,} words, and the most is {_MOST_WORDS}")

    def answer(corpus: Corpus) -> Ranking:
        files = corpus.files(path)
        found = corpus.rank(question, files, limit)
        remarks = [f"no file's path matches {path!r}"] if path and not files else []
        return Ranking(_rows(corpus, found), corpus.warnings() + remarks)

    return on_corpus(reader, source, answer)


def similar(
    reader: IndexReader,
    name: str,
    source: str | None = None,
    path: str | None = None,
    line: int | None = None,
    limit: int = 10,
) -> Ranking:
    _check_length(reader, name)

    def answer(corpus: Corpus) -> Ranking:
        (like, example), *others = _definitions(corpus, name, path, line)
        found = corpus.rank(_question_like(corpus, example, like.function), corpus.files(None), limit + 1)
        found = [each for each in found if (each.segment, each.function) != (example.segment, example.function)]
        warnings = corpus.warnings()
        if others:
            places = ", ".join(f"{each.path}:{each.line}" for each, _ in others[:_NAMED_IN_WARNING])
            warnings.append(
                f"{len(others) + 1:,} functions are named {name}, and these are like the one at "
                f"{like.path}:{like.line} in {like.source}; a source, path or line singles out another: {places}"
            )
        return Ranking(_rows(corpus, found[:limit]), warnings, like)

    return on_corpus(reader, source, answer)


def _check_length(reader: IndexReader, text: str) -> None:
    if len(text) > reader.settings.max_query_length:
        raise InputError(f"that is {len(text):,} characters, and the most is {reader.settings.max_query_length:,}")


def _rows(corpus: Corpus, found: list[Ranked]) -> list[RankedFunction]:
    keep(len(found) * _ROW_BYTES)
    return sorted(map(corpus.describe, found), key=lambda each: (-each.score, each.source, each.path, each.line))


def _definitions(corpus: Corpus, name: str, path: str | None, line: int | None) -> list[tuple[RankedFunction, Ranked]]:
    """The functions of this name that have documents, by source and place."""
    is_qualified = "::" in name
    pattern = ending_pattern(Glob.of(name), False) if is_qualified else Pattern(Glob.of(name))
    found = []
    for info, files in corpus.files(path).items():
        segment = corpus.segments[info.id]
        if (files := files & covered_files(segment)).any():
            numbers = segment.function_names(qualified=is_qualified).matching(pattern)
            numbers = numbers[files[holding(segment.layout.file_functions, numbers)]]
            found += [Ranked(0, info.id, number) for number in numbers.tolist()]
    keep(len(found) * _ROW_BYTES)
    places = [(row, each) for each in found if (row := corpus.describe(each)).line == line or not line]
    if not places:
        where = f" at {path or ''}{f':{line}' if line else ''}" if path or line else ""
        raise NotFoundError(f"no function {name} is defined{where} in C++, TableGen or a listing")
    # A whole path or file name wins, so that `Info.cpp` does not also mean `RegisterInfo.cpp`.
    places = [place for place in places if f"/{place[0].path}".endswith(f"/{path}")] or places
    return sorted(places, key=lambda place: (place[0].source, place[0].path, place[0].line))


def _question_like(corpus: Corpus, example: Ranked, name: str) -> Question:
    segment, splitter = corpus.segments[example.segment], Splitter()
    file = holding(segment.layout.file_functions, np.array([example.function])).item()
    passages = Passages(segment, np.arange(segment.info.files) == file)
    passage = next(each for each in passages if each.number == example.function)
    words = Counter(splitter.words(ranked_text(passage)).decode().split())
    commonest = Counter(dict(words.most_common(_MOST_EXAMPLE_WORDS)))
    name_words = splitter.name_words(name.encode()).decode().split()
    return Question(name_words[:_MOST_WORDS], list(commonest.elements()), is_example=True)
