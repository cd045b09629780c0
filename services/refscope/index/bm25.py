"""Ranks functions from the embedded store's word index, by the formulas of the search server's Lucene.

A word adds `idf * tf / (tf + k1 * (1 - b + b * length / mean length))` to a function's score, for each field. The
statistics are those of all the functions in the segments that are searched. For an example, only its words with the
highest TF-IDF are sought, as in a more-like-this query.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from math import log

import numpy as np

from refscope.cost import need
from refscope.index import tables
from refscope.index.arrays import Bools, where
from refscope.index.codec import Array, Int64s
from refscope.index.file_sets import Selection
from refscope.index.lookups import Postings, postings_by_name
from refscope.index.reader import IndexReader
from refscope.index.word_index import NAME_FIELD, WORDS_FIELD, decode_lengths
from refscope.store.ranking import K1, TELLING_WORDS, B, Question, Ranked


def rank(reader: IndexReader, question: Question, selection: Selection, limit: int) -> list[Ranked]:
    """Best first."""
    segments = [reader.segment(info) for info in selection if info.documents]
    lengths = reader.cache.get_many([segment.key(tables.RANKED_LENGTHS) for segment in segments], decode_lengths)
    keys = [segment.key(tables.RANKED) for segment in segments]
    words = frozenset((*question.name_words, *question.words))
    postings = postings_by_name(reader.store, reader.cache, dict.fromkeys(keys, words))
    functions = sum(int(np.count_nonzero(fields[WORDS_FIELD])) for fields in lengths) or 1
    means = [sum(fields[field].sum() for fields in lengths) / functions or 1 for field in (NAME_FIELD, WORDS_FIELD)]
    having: Counter[str] = Counter()
    for each in postings.values():
        having.update(dict(zip(each.terms, each.counts.tolist(), strict=True)))
    weights = dict(_weights(question, having, functions))

    found = []
    for segment, key, fields in zip(segments, keys, lengths, strict=True):
        need()
        if postings[key].terms:
            scores = _scores(postings[key], weights, np.array(fields) / np.array(means)[:, None])
            best = _best(scores, selection[segment.info], segment.layout.file_functions, limit)
            found += [Ranked(scores.item(number), segment.info.id, number) for number in best]
    return heapq.nlargest(limit, found, key=lambda each: each.score)


def _weights(question: Question, having: Counter[str], functions: int) -> Iterator[tuple[str, float]]:
    """Each term that is sought, with its boost times its inverse document frequency."""
    names = Counter(f"{word}\t{NAME_FIELD}" for word in question.name_words)
    words = Counter(f"{word}\t{WORDS_FIELD}" for word in question.words)
    if question.is_example:
        shared = {
            term: tf * (1 + log((functions + 1) / (having[term] + 1))) for term, tf in words.items() if having[term] > 1
        }
        words = Counter(heapq.nlargest(TELLING_WORDS, shared, key=shared.__getitem__))
    for terms, boost in ((names, question.name_weight), (words, 1.0)):
        for term, times in terms.items():
            yield term, boost * times * log(1 + (max(functions - having[term], 0) + 0.5) / (having[term] + 0.5))


def _scores(postings: Postings, weights: dict[str, float], relative_lengths: Array) -> Array:
    """Of each function of one segment."""
    functions, frequencies = postings.column(0), postings.column(1) + 1
    fields = np.repeat([int(term[-1]) for term in postings.terms], postings.counts)
    gains = np.repeat([weights.get(term, 0) for term in postings.terms], postings.counts) * frequencies
    gains = gains / (frequencies + K1 * (1 - B + B * relative_lengths[fields, functions]))
    return np.bincount(functions, gains, relative_lengths.shape[1])


def _best(scores: Array, files: Bools | None, file_functions: Int64s, limit: int) -> list[int]:
    fits = scores > 0
    if files is not None:
        fits &= files.repeat(np.diff(file_functions))
    numbers = where(fits)
    best: list[int] = numbers[np.argsort(-scores[numbers], kind="stable")[:limit]].tolist()
    return best
