import random
import re
from itertools import pairwise

import numpy as np
import pytest

from refscope.index import numbering
from refscope.index.numbering import NumberedText, Numbering
from refscope.index.written import Written


@pytest.fixture(params=[(1, 7), (3, 200), (16, 1 << 19)], ids=["all collide", "some collide", "as shipped"])
def text(request, monkeypatch):
    """Its words differ in one byte, on either side of a key's end."""
    monkeypatch.setattr(numbering, "_SLOT_BITS", request.param[0])
    monkeypatch.setattr(numbering, "_BLOCK_BYTES", request.param[1])
    rng = random.Random(4)
    words = [b"a" * before + b"b" + b"a" * after for before in (0, 7, 8, 14, 15, 16, 17) for after in (0, 1, 9)]
    gaps = [b" ", b"\n", b".", "é".encode(), b"-" * 30]
    return b"".join(rng.choice(gaps) + rng.choice(words) for _ in range(400))


def test_stretches_have_one_number_just_if_they_are_equal(text):
    rng = random.Random(5)
    words = [found.span() for found in re.finditer(rb"\w+", text)]
    others = [(start, min(start + rng.randint(1, 40), len(text))) for start in rng.choices(range(len(text)), k=400)]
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


def test_written_names_read_as_a_list_does():
    names = Written(b"a.bc", np.array([0, 2, 0]), np.array([1, 4, 4]), [b"implied"])
    wanted = [b"a", b"bc", b"a.bc", b"implied"]
    assert list(names) == [names[row] for row in range(len(names))] == wanted
    assert (names[-2], names[1:]) == (wanted[-2], wanted[1:])
