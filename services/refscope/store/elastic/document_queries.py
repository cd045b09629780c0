"""The server's queries for a set of files, and for ranking their functions."""

from typing import Any

from refscope.store.batches import by_count
from refscope.store.documents import FileSet
from refscope.store.ranking import TELLING_WORDS, Question

Query = dict[str, Any]

# The server's default for `index.max_terms_count`.
_MOST_TERMS = 65_536


def files_query(files: FileSet) -> Query:
    """It has a few clauses however fragmented the set is, as the server allows only 1,024."""
    mostly = {"bool": {"filter": _any_of("segment", files.segments), "must_not": _any_of("file", files.without)}}
    return {"bool": {"should": [mostly, _any_of("file", files.also)], "minimum_should_match": 1}}


def ranking_query(question: Question, files: FileSet) -> Query:
    by_name = {"match": {"name_words": {"query": " ".join(question.name_words), "boost": question.name_weight}}}
    words = " ".join(question.words)
    by_words: Query = {"match": {"words": words}}
    if question.is_example:
        choice = {"max_query_terms": TELLING_WORDS, "min_term_freq": 1, "min_doc_freq": 2, "minimum_should_match": 1}
        by_words = {"more_like_this": {"fields": ["words"], "like": words, **choice}}
    return {"bool": {"filter": files_query(files), "should": [by_name, by_words], "minimum_should_match": 1}}


def _any_of(field: str, values: list[str]) -> Query:
    # With no clause at all, it would match everything.
    parts = list(by_count(values, _MOST_TERMS)) or [[]]
    return {"bool": {"should": [{"terms": {field: part}} for part in parts]}}
