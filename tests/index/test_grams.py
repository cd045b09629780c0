import random
import re
import string

import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.features.search import find, search
from refscope.index.codec import decompress
from refscope.index.grams import FEW_CHUNKS, Pages, build_grams, decode_densities, slots_of
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import publish, store_segment

LETTERS = "abAB_ (\0kK\u212as\u017féÉ😀"


def chunks_with(texts, literal, ignore_case=False):
    blobs, pages = dict(build_grams("s", [text.encode() for text in texts])), Pages("s", len(texts))
    bits = (1 << len(texts)) - 1
    for slot in slots_of(literal, ignore_case):
        bits &= pages.row(decompress(blobs[pages.key(slot)]), slot)
    return {number for number in range(len(texts)) if bits >> number & 1}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text(LETTERS, max_size=30), min_size=3, max_size=20), st.randoms(), st.booleans())
def test_no_chunk_with_the_literal_is_lost(texts, rng, ignore_case):
    literal = rng.choice(texts)[rng.randrange(4) :][: rng.randrange(12)]
    literal = literal.swapcase() if ignore_case else literal
    regex = re2.compile("(?i)" * ignore_case + re2.escape(literal))
    assert {number for number, text in enumerate(texts) if regex.search(text)} <= chunks_with(
        texts, literal, ignore_case
    )


@pytest.mark.parametrize(
    ("literal", "ignore_case", "chunks"),
    [
        ("addUse(", False, {0}),
        ("ADDUSE", False, set()),
        ("ADDUSE", True, {0}),
        ("->*", False, {1}),
        ("größe", False, {2}),
        ("kelvin", True, {3}),
        ("ab", False, {0, 1, 2, 3}),
    ],
)
def test_chunks_without_it_are_ruled_out(literal, ignore_case, chunks):
    assert chunks_with([".addUse(Reg)", "add a->*use", "die größe", "\u212aelvin"], literal, ignore_case) == chunks


def test_a_literal_is_found_anywhere_in_a_very_long_line():
    texts = ["." * (2**16 - before) + "needle" + "." * 2**16 for before in range(8)]
    assert chunks_with([*texts, "." * 2**17], "needle") == set(range(8))


def test_a_rows_density_is_its_share_of_the_chunks_and_never_rounds_to_none():
    blobs = dict(build_grams("s", [b"everywhere rare", *[b"everywhere half", b"everywhere"] * 300]))
    densities = decode_densities(decompress(blobs[Pages("s", 601).densities_key]))
    assert [densities[slots_of(word, False)[0]] for word in ("none", "rare", "half", "ever")] == [0, 1, 128, 255]


def test_a_small_segment_stores_none():
    assert build_grams("s", [b"text\n"] * FEW_CHUNKS) == []


def test_searches_read_few_chunks_and_lose_no_line(store_location, monkeypatch):
    rng = random.Random(17)
    words = ["".join(rng.choices(string.ascii_letters, k=rng.randrange(3, 9))) for _ in range(60_000)]
    lines = [" ".join(words[at : at + 5]).ljust(99, ".") for at in range(0, len(words), 5)]
    store = open_store(Settings(store=store_location))
    publish(store, "main", store_segment(store, {"a.txt": "\n".join(lines).encode()}))
    reader, read, get_blobs = IndexReader(store), [], store.get_blobs
    monkeypatch.setattr(store, "get_blobs", lambda keys: read.extend(keys) or get_blobs(keys))
    chunks = len(reader.source("main").segments[0].layout.chunk_lines) - 1
    rare, other = (lines[at][:14] for at in (7, 9000))
    for regex in rare, f"{rare}|{other}", f"(?i){rare.upper()}", f"{rare[:7]}.*{lines[7][9:20]}", "aB.*g", "abc|x":
        read.clear()
        expected = [number for number, line in enumerate(lines, 1) if re.search(regex, line)]
        assert [hit.line for hit in find(reader, f"/{regex}/")] == expected != []
        assert len({key for key in read if "/text/" in key}) < len(expected) * chunks / 4
    read.clear()
    search(IndexReader(store, Settings(query_seconds=0)), f"/{rare}|{other}/")
    assert read and not [key for key in read if re.search(r"/grams/\d", key)]
    store.close()
