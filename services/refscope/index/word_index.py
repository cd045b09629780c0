"""The embedded store's index of ranked words: for each word, the functions that have it and how often.

It is a term index in the segment, so branches share it and it is collected and verified like the rest. A term is a
word, a tab and the number of its field. The columns are the function's number, and the word's frequency less one.
"""

from collections.abc import Iterable

import msgspec
import numpy as np

from refscope.index import tables
from refscope.index.arrays import NOTHING, compact, firsts, where
from refscope.index.codec import Int64s, from_planes, pack, to_planes
from refscope.index.documents import ranked_text
from refscope.index.passages import Passage
from refscope.index.ranked_words import Splitter
from refscope.index.segment import Segment
from refscope.index.terms import Numbering, build_terms
from refscope.store.batches import by_count
from refscope.store.documents import LONGEST_NAME
from refscope.store.protocol import Blob

NAME_FIELD, WORDS_FIELD = 0, 1
# Splitting all at once would make millions of objects.
_TEXTS_AT_ONCE = 512


def build_word_index(segment: Segment, passages: Iterable[Passage]) -> list[Blob]:
    names, splitter, numbering = segment.function_names().all(), Splitter(), Numbering()
    texts = [b""] * (2 * len(names))
    for passage in passages:
        if (number := passage.number) < len(names):
            texts[2 * number + NAME_FIELD] = splitter.name_words(names[number][:LONGEST_NAME].encode())
            texts[2 * number + WORDS_FIELD] = splitter.words(ranked_text(passage))
    lengths = np.array([text.count(b" ") for text in texts], np.int64).reshape(-1, 2)
    parts = (numbering.number(b"".join(part).split()) for part in by_count(texts, _TEXTS_AT_ONCE))
    words = np.concatenate([NOTHING, *parts])

    # Sorted by function and field, equal words fall together, and a run's length is the frequency.
    pairs = np.sort(np.arange(lengths.size).repeat(lengths.ravel()) << 32 | words)
    heads = where(firsts(pairs))
    frequencies, pairs = np.diff(heads, append=len(pairs)), pairs[heads]
    used, numbers = compact((pairs & 0xFFFFFFFF) * 2 + (pairs >> 32 & 1))
    spellings = numbering.terms()
    terms = [b"%b\t%d" % (spellings[term >> 1], term & 1) for term in used.tolist()]
    blobs = build_terms(segment.key(tables.RANKED), terms, numbers, (pairs >> 33, frequencies - 1), parts=())
    return [*blobs, Blob(segment.key(tables.RANKED_LENGTHS), pack([to_planes(field) for field in lengths.T]))]


def decode_lengths(data: bytes) -> list[Int64s]:
    """For the cache: by field, how many words each function has."""
    return [from_planes(field) for field in msgspec.msgpack.decode(data, type=list[bytes])]
