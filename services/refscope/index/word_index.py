"""The embedded store's index of ranked words: for each word, the functions that have it and how often.

It is a term index in the segment, so branches share it and it is collected and verified like the rest. A term is a
word, a tab and the number of its field. The columns are the function's number, and the word's frequency less one.
"""

from collections.abc import Iterable
from functools import cache

import msgspec
import numpy as np

from refscope.index import tables
from refscope.index.arrays import compact, firsts, spread, where
from refscope.index.codec import Array, Int64s, from_planes, pack, to_planes
from refscope.index.documents import ranked_text
from refscope.index.numbering import NumberedText, Numbering
from refscope.index.passages import Passage
from refscope.index.ranked_words import Splitter
from refscope.index.segment import Segment
from refscope.index.terms import build_terms
from refscope.index.text_words import with_ascii_twins, word_spans
from refscope.store.documents import LONGEST_NAME
from refscope.store.protocol import Blob

NAME_FIELD, WORDS_FIELD = 0, 1


def build_word_index(segment: Segment, passages: Iterable[Passage]) -> list[Blob]:
    names, splitter, numbering = segment.function_names().all(), Splitter(), Numbering()
    name_words = cache(splitter.name_words)
    of_names, texts = [b""] * len(names), [b""] * len(names)
    for passage in passages:
        if (number := passage.number) < len(names):
            of_names[number] = name_words(names[number][:LONGEST_NAME].encode())
            texts[number] = with_ascii_twins(ranked_text(passage))
    name_counts, in_names = _numbered(of_names, numbering)
    functions, in_texts = _words_of(texts, splitter, numbering)
    fields = np.append(2 * np.arange(len(names)).repeat(name_counts) + NAME_FIELD, 2 * functions + WORDS_FIELD)
    lengths = np.bincount(fields, minlength=2 * len(names)).reshape(-1, 2)

    # Sorted by function and field, equal words fall together, and a run's length is the frequency.
    pairs = np.sort(fields << 32 | np.append(in_names, in_texts))
    heads = where(firsts(pairs))
    frequencies, pairs = np.diff(heads, append=len(pairs)), pairs[heads]
    used, numbers = compact((pairs & 0xFFFFFFFF) * 2 + (pairs >> 32 & 1))
    spellings = numbering.terms()
    terms = [b"%b\t%d" % (spellings[term >> 1], term & 1) for term in used.tolist()]
    blobs = build_terms(segment.key(tables.RANKED), terms, numbers, (pairs >> 33, frequencies - 1), parts=())
    return [*blobs, Blob(segment.key(tables.RANKED_LENGTHS), pack([to_planes(field) for field in lengths.T]))]


def _words_of(texts: list[bytes], splitter: Splitter, numbering: Numbering) -> tuple[Int64s, Array]:
    """What `Splitter.words` gives for each text, as columns of texts and of words' numbers."""
    whole = NumberedText(b" ".join(texts), Numbering())
    owners, identifiers = whole.distinct_words(np.cumsum([0, *(len(text) + 1 for text in texts)]))
    counts, words = _numbered(list(map(splitter.__getitem__, whole.numbering.terms())), numbering)
    starts, counts = (counts.cumsum() - counts)[identifiers], counts[identifiers]
    return owners.repeat(counts), words[spread(starts, counts)]


def _numbered(spaced: list[bytes], numbering: Numbering) -> tuple[Int64s, Array]:
    """How many words each of these has, and the numbers of them all. A space follows every word."""
    text, limits = b"".join(spaced), np.fromiter(map(len, spaced), np.int64, len(spaced)).cumsum()
    starts, ends = word_spans(text)
    return np.diff(starts.searchsorted(limits), prepend=0), numbering.number_spans(text, starts, ends)


def decode_lengths(data: bytes) -> list[Int64s]:
    """For the cache: by field, how many words each function has."""
    return [from_planes(field) for field in msgspec.msgpack.decode(data, type=list[bytes])]
