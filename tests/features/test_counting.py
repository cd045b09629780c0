"""However their pages are cut, `files` and `counts` add up to what the hits and the facets say."""

from collections import Counter
from contextlib import closing
from functools import partial

import pytest

from refscope.errors import RefscopeError
from refscope.features.counting.pages import counts_page, files_page
from refscope.features.facets import facet
from refscope.features.search import find, search
from refscope.index.reader import IndexReader
from refscope.model import FACETS
from refscope.settings import Settings
from tests.support.corpus import generate_tree, publish, store_segment

# The text of this file is scanned in several windows, of which one has no hit.
LONG = {"long.txt": b"needle\n" + (b"." * 999 + b"needl\n") * 900 + b"needle\n", "short.txt": b"needle\n"}


@pytest.fixture(scope="module")
def filled(store):
    files = store_segment(store, generate_tree(1, 12))
    publish(store, "main", files + store_segment(store, LONG))
    publish(store, "branch", files[::2])
    with closing(store):
        yield store


def pages(ask):
    found = [ask(None)]
    while found[-1].next_cursor:
        found.append(ask(found[-1].next_cursor))
    return found


@pytest.mark.parametrize(("limit", "seconds"), [(1, 30), (5, 30), (1000, 0)])
@pytest.mark.parametrize("query", ["* role:call", "/n.*[d][l]e$/ source:main"])
def test_each_file_comes_once_and_whole(filled, query, limit, seconds):
    expected = Counter((hit.source, hit.path) for hit in find(IndexReader(filled), query))
    found = pages(partial(files_page, IndexReader(filled, Settings(query_seconds=seconds)), query, limit))
    assert [((row.source, row.path), row.lines) for page in found for row in page.files] == list(expected.items())
    assert len(expected) > 1 and max(len(page.files) for page in found) <= limit


@pytest.mark.parametrize("by", FACETS)
@pytest.mark.parametrize("settings", [Settings(query_seconds=0), Settings(max_answer_bytes=40_000)])
def test_counts_add_up_to_the_facet(filled, by, settings):
    found, totals = pages(partial(counts_page, IndexReader(filled, settings), "*", by)), Counter()
    for row in (row for page in found for row in page.values):
        totals[row.value] += row.lines
    whole = facet(IndexReader(filled), "*", by, limit=10_000, exact=True)
    assert totals == {each.value: each.lines for each in whole.values}
    assert set(found[-1].warnings) == set(whole.warnings)
    assert sum(page.lines for page in found) == search(IndexReader(filled), "*", 0, exact=True).total.lines


def test_a_cursor_is_good_only_for_its_own_kind_of_page(filled):
    reader = IndexReader(filled)
    with pytest.raises(RefscopeError, match="belongs to another query"):
        files_page(reader, "*", 1, search(reader, "*", 1).next_cursor)
