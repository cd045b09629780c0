import random
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from refscope.index import numbering
from refscope.index.documents import ranked_text
from refscope.index.lookups import postings_by_name
from refscope.index.numbering import NumberedText, Numbering
from refscope.index.passages import Passages, covered_files
from refscope.index.ranked_words import Splitter
from refscope.index.reader import IndexReader
from refscope.index.text_words import keep_words
from refscope.index.word_index import build_word_index
from refscope.index.written import Written
from refscope.ingest.batch import analyse_into_segment
from refscope.model import Document
from refscope.settings import Settings
from refscope.store.opening import open_store


@pytest.fixture(params=[(1, 7), (3, 200), (18, 1 << 20)], ids=["all collide", "some collide", "as shipped"])
def text(request, monkeypatch):
    """Its words differ in one byte, on either side of a key's end."""
    monkeypatch.setattr(numbering, "_SLOT_BITS", request.param[0])
    monkeypatch.setattr(numbering, "_BLOCK_BYTES", request.param[1])
    monkeypatch.setattr(numbering, "_SPANS_AT_ONCE", request.param[1])
    rng = random.Random(4)
    words = [b"a" * before + b"b" + b"a" * after for before in (0, 7, 8, 16, 24, 30, 31, 32) for after in (0, 1, 9)]
    gaps = [b" ", b"\n", b".", "é".encode(), b"-" * 30]
    return b"".join(rng.choice(gaps) + rng.choice(words) for _ in range(400))


def test_stretches_have_one_number_just_if_they_are_equal(text):
    rng = random.Random(5)
    words = [found.span() for found in re.finditer(rb"\w+", text)]
    others = [(start, min(start + rng.randint(1, 50), len(text))) for start in rng.choices(range(len(text)), k=400)]
    spans = sorted([*words, *others, *((start, end) for (start, _), (_, end) in pairwise(words))])
    starts, ends = np.array(spans).T
    shared = Numbering()
    shared.number([b"ba", b"unused"])
    for numbers in (
        shared.number_spans(text, starts, ends),
        NumberedText(text, shared).number_spans(starts, ends - starts),
    ):
        terms = shared.terms()
        assert [terms[number] for number in numbers] == [text[start:end] for start, end in spans]


def test_the_distinct_words_of_each_stretch(text):
    cuts = [0, 0, *(found.end() for found in re.finditer(b"\n", text)), len(text)]
    numbered = NumberedText(text, Numbering())
    stretches, numbers = numbered.distinct_words(np.array(cuts))
    found = [(stretch, numbered.numbering.terms()[number]) for stretch, number in zip(stretches, numbers, strict=True)]
    wanted = {
        (at, word) for at, (start, end) in enumerate(pairwise(cuts)) for word in re.findall(rb"\w+", text[start:end])
    }
    assert sorted(found) == sorted(wanted)
    assert stretches.tolist() == sorted(stretches)


def test_a_trailing_nul_makes_another_term():
    assert Numbering().number_spans(b"ab\0", np.array([0, 0]), np.array([2, 3])).tolist() == [0, 1]


def test_written_names_read_as_a_list_does():
    names = Written(b"a.bc", np.array([0, 2, 0]), np.array([1, 4, 4]), [b"implied"])
    wanted = [b"a", b"bc", b"a.bc", b"implied"]
    assert list(names) == [names[row] for row in range(len(names))] == wanted
    assert (names[-2], names[1:]) == (wanted[-2], wanted[1:])


def test_a_segments_words_are_those_of_its_text(tmp_path):
    source = (
        "// Merges \u212aelvins.\nint mergeIDs(int a_b) { return größe + a_b + cla\u017f\u017f; }\nvoid none() {}\n"
    )
    reader = IndexReader(open_store(Settings(store=str(tmp_path))))
    built = analyse_into_segment("s", [Document("a.cpp", bytes(16), source.encode())], [])
    reader.store.put_blobs(built.blobs)
    segment = reader.segment(built.info)
    passages = list(Passages(segment, covered_files(segment)))
    reader.store.put_blobs(build_word_index(segment, passages))
    found = postings_by_name(reader.store, reader.cache, dict.fromkeys(["s/words", "s/ranked"]))

    assert found["s/words"].terms == sorted(set(keep_words(source.encode()).decode().split()))
    splitter, names, wanted = Splitter(), segment.function_names().all(), Counter()
    for passage in (each for each in passages if each.number < len(names)):
        fields = splitter.name_words(names[passage.number].encode()), splitter.words(ranked_text(passage))
        wanted.update((f"{word}\t{n}", passage.number) for n in (0, 1) for word in fields[n].decode().split())
    ranked = found["s/ranked"]
    rows = zip(np.repeat(ranked.terms, ranked.counts), ranked.column(0), strict=True)
    assert dict(zip(rows, ranked.column(1) + 1, strict=True)) == wanted
    assert wanted["kelvin\t1", 0] == wanted["clas\t1", 0] == 1
