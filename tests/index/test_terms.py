import fnmatch
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.index.cache import TableCache
from refscope.index.codec import from_planes, to_planes
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.lookups import TermSearch, postings_by_name
from refscope.index.names import NameList, Pattern, frame
from refscope.index.presence import build_presence, may_hold, probes_for
from refscope.index.substrings import Sketch, find_all, gram_hashes
from refscope.index.terms import build_terms
from refscope.settings import Settings
from refscope.store.opening import open_store

seeded = settings(derandomize=True, deadline=None, max_examples=300)


def glob(text):
    return join_globs(*({"*": Wild.ANY, "?": Wild.ONE}.get(character, character) for character in text))


@seeded
@given(st.lists(st.integers(0, 2**63 - 1)))
def test_planes_keep_their_values(values):
    assert from_planes(to_planes(np.array(values, np.int64))).tolist() == values


@seeded
@given(st.text("abe \n", max_size=40), st.text("abe \n", min_size=1, max_size=4), st.sampled_from([1, 3000]))
def test_find_all_gives_every_offset(unit, needle, copies):
    text = unit * copies
    assert find_all(text.encode(), needle.encode()).tolist() == [
        at for at in range(len(text)) if text.startswith(needle, at)
    ]


@seeded
@given(st.lists(st.text("abAÉé", min_size=1, max_size=4)), st.text("abAé*?", min_size=1, max_size=5), st.booleans())
def test_name_lists_match_as_the_shell_does(names, pattern, ignore_case):
    fold = str.lower if ignore_case else str
    found = NameList(frame(name.encode() for name in names)).matching(Pattern(glob(pattern), ignore_case))
    assert found.tolist() == [at for at, name in enumerate(names) if fnmatch.fnmatchcase(fold(name), fold(pattern))]


@pytest.mark.parametrize("size", [4, 31, 33, 700, 40_000])
def test_a_sketch_loses_no_occurrence(size):
    rng = random.Random(size)
    haystack = bytes(rng.choices(b"abcdeAB_\n\xc3", k=size))
    sketch = Sketch(haystack)
    for _ in range(300):
        start, lower = rng.randrange(size), rng.random() < 0.5
        searched = haystack.lower() if lower else haystack
        needle = searched[start : start + rng.choice([1, 3, 4, 5, 8, 63, 64, 65, 2000])]
        assert sketch.find_all(needle, gram_hashes(needle), lower).tolist() == find_all(searched, needle).tolist()
    assert not sketch.parts_with(gram_hashes(b"nothing like this stands in the haystack"))


def test_a_name_list_answers_alike_before_and_after_it_is_sketched():
    rng = random.Random(3)
    names = ["".join(rng.choices("abcdAB\u212a", k=rng.randint(1, 12))) for _ in range(4000)]
    listed = NameList(frame(name.encode() for name in names))
    for _ in range(60):
        text = rng.choice(["*{}*", "{}*", "*{}", "{}"]).format("".join(rng.choices("abck", k=rng.randint(1, 6))))
        pattern = Pattern(glob(text), rng.random() < 0.5)
        wanted = [at for at, name in enumerate(names) if pattern.matches(name)]
        assert listed.matching(pattern).tolist() == wanted
        assert not (wanted and listed.surely_lacks(pattern))
    assert listed.surely_lacks(Pattern(glob("*xyzzy_not_among_them*")))


def test_a_presence_filter_holds_its_terms_and_few_others():
    presence = build_presence([b"term%d" % number for number in range(5000)])
    held = [may_hold(presence, probes_for(b"term%d" % number)) for number in range(10_000)]
    assert all(held[:5000]) and sum(held[5000:]) < 100
    assert not may_hold(build_presence([]), probes_for(b"term"))


def test_many_stars_do_not_backtrack():
    assert not Pattern(glob("*a" * 200 + "*b")).matches("a" * 60_000)


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [("b::c", "a::b::c", True), ("b::c", "ab::c", False), ("a::*", "x::a::c", True), ("a::b", "a::b::c", False)],
)
def test_the_end_of_a_qualified_name_starts_at_a_separator(pattern, name, expected):
    assert Pattern(glob(pattern)).matches_end(name) is expected


@pytest.mark.parametrize("filtered", [False, True])
def test_a_term_index_returns_its_postings(store_location, filtered):
    rng = random.Random(5)
    rare = ["".join(rng.choices("abcdé", k=rng.randint(1, 8))) for _ in range(9000)]
    written = [*rare, *["common"] * 5000, "x" * 70_000]
    rng.shuffle(written)
    terms = list(dict.fromkeys(written))
    numbers = {term: number for number, term in enumerate(terms)}
    rows = [(term, row // 3 * 700, rng.randrange(300)) for row, term in enumerate(written)]
    columns = [np.array([row[1] for row in rows]), np.array([row[2] for row in rows])]
    store = open_store(Settings(store=store_location))
    store.put_blobs(build_terms("o/t", [t.encode() for t in terms], np.array([numbers[t] for t in written]), columns))
    store.settle()

    for patterns in (
        ["common"],
        ["x" * 70_000],
        ["x*"],
        ["a"],
        ["a*"],
        ["*éé*"],
        ["*"],
        ["ab", "ab*", "d?"],
        ["abé*", "dd*", "ab*", "b*", "ab*", "abd*", "no*"],
        ["a*a*"],
        ["ab*bé*", "a*cc*", "ab*c*", "no*a*"],
        ["a*b*", "*dd"],
        ["nothing"],
    ):
        search = TermSearch(store, TableCache(store, 1 << 20), ["o/t"], [Pattern(glob(p)) for p in patterns], filtered)
        found = search.postings("o/t")
        names = [term for term, count in zip(found.terms, found.counts, strict=True) for _ in range(count)]
        wanted = [row for row in rows if any(row[0] == p or fnmatch.fnmatchcase(row[0], p[:9]) for p in patterns)]
        assert list(zip(names, found.column(0), found.column(1), strict=True)) == sorted(
            wanted, key=lambda row: row[0].encode()
        )
    store.close()


@pytest.mark.parametrize("lines", [[], [0], [1000, 1001, 2999], [1900]])
def test_a_name_that_fills_many_blocks_keeps_its_rows_on_the_lines_asked_for(tmp_path, lines):
    rows = [(f"{name}\t{line // 2:04}", line) for line in range(3000) for name in ("mai", "main", "maine")]
    numbers = {term: number for number, term in enumerate(dict(rows))}
    store = open_store(Settings(store=str(tmp_path)))
    columns = [np.array([line for _, line in rows])]
    store.put_blobs(build_terms("o/t", [t.encode() for t in numbers], np.array([numbers[t] for t, _ in rows]), columns))
    found = postings_by_name(store, TableCache(store, 1 << 20), {"o/t": ["main"]}, {"o/t": np.array(lines)})["o/t"]
    kept = set(zip(np.repeat(found.terms, found.counts).tolist(), found.column(0).tolist(), strict=True))
    every = {row for row in rows if row[0].startswith("main\t")}
    assert {row for row in every if row[1] in lines} <= kept < every
    store.close()


def test_a_name_with_a_newline_matches_nothing():
    assert not len(NameList(frame([b"a", b"b"])).matching(Pattern(Glob.of("a\nb"))))
