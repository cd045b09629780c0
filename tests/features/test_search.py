"""What a hit says, and what a reader is told when an answer cannot be whole."""

import pytest

from refscope.errors import ContentGoneError, CursorExpiredError, LimitError, NotFoundError, RefscopeError
from refscope.features.files import extent, view_file
from refscope.features.search import find, search
from refscope.index.catalog import read_catalog, update_catalog
from refscope.index.reader import IndexReader
from refscope.model import Excerpt, Extent, Line, Match, Row, Total
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import generate_tree, publish, store_segment

LOWERING = """namespace toy {
int first() { return one(); } int second() { return two(); }

void lower(Builder &B) {
  // The sum.
  B.buildInstr(Toy::ADD)
      .addUse(/* é😀 */ Lhs)
      .addUse(Rhs);

  done();
}
}""".encode()
LISTING = Excerpt((Row(7, "  .addUse(A)", "lower"), Row(8, "  .addUse(B)", "lower"), Row(90, "  .addUse(C)")))


@pytest.fixture
def store(store_location):
    store = open_store(Settings(store=store_location))
    yield store
    store.close()


@pytest.fixture
def reader(store):
    publish(store, "tree", store_segment(store, {"a.cpp": LOWERING, "b.txt": b"before\nLhs\n", "c.txt": b"after"}))
    publish(store, "rows", store_segment(store, {"listed.cpp": LISTING}))
    return IndexReader(store)


def test_columns_count_code_points(reader):
    [hit] = find(reader, "Lhs lang:cpp")
    assert hit.matches == (Match("Lhs", 23, 26, "use"),)
    assert (hit.function, hit.qualified_function, hit.builds) == ("lower", "toy::lower", ("ADD",))


def test_two_functions_on_one_line_each_keep_their_own(reader):
    assert [hit.function for query in ("one", "two") for hit in find(reader, query)] == ["first", "second"]
    assert not list(find(reader, "two in:first"))


def test_context_stops_at_the_ends_of_a_file_and_at_gaps(reader):
    [hit] = search(reader, "Lhs lang:text", context=3).hits
    assert (hit.before, hit.after) == ((Line(1, "before"),), ())
    [hit] = search(reader, "B source:rows", context=3).hits
    assert (hit.before, hit.after) == ((Line(7, "  .addUse(A)"),), ())


def test_listed_rows_keep_their_numbers_and_warn_of_what_they_lack(reader):
    page = search(reader, "addUse source:rows")
    assert [(hit.line, hit.function, hit.partial) for hit in page.hits] == [
        (7, "lower", True),
        (8, "lower", True),
        (90, None, True),
    ]
    assert (page.total, page.warnings) == (Total(3, 1, 1, exact=True), [])
    assert "has:" in search(reader, "addUse -has:done").warnings[0]
    assert "name no function" in search(reader, "addUse in:lower").warnings[0]
    assert "name no function" in search(reader, "add* in:other").warnings[0]
    assert search(reader, "addUse -has:done source:tree").warnings == []


def test_a_file_view_and_the_extent_of_a_hit(reader):
    view = view_file(reader, "tree", "a.cpp", 10, 99)
    assert (view.last_line, view.lines) == (12, [Line(10, "  done();"), Line(11, "}"), Line(12, "}")])
    assert [(e.name, e.start, e.end) for e in view.outline] == [("first", 2, 2), ("second", 2, 2), ("lower", 4, 11)]
    assert extent(reader, "tree", "a.cpp", 7, 7) == Extent((6, 8), (4, 11))
    assert extent(reader, "rows", "listed.cpp", 8) == Extent((8, 8), (7, 8))
    with pytest.raises(NotFoundError, match=r"no file 'a\.c'"):
        view_file(reader, "tree", "a.c")


def test_documents_come_back_as_they_went_in(reader):
    contents = [reader.document(file).content for name in ("tree", "rows") for file in reader.source(name).files()]
    assert contents == [LOWERING, b"before\nLhs\n", b"after", LISTING]


def test_an_unknown_source_is_an_error(reader):
    for query in ("addUse source:nope", "addUse -source:nope", "addUse source:tree|x*"):
        with pytest.raises(NotFoundError, match="the sources are rows, tree"):
            find(reader, query)


def test_a_cursor_keeps_the_content_that_its_first_page_saw(store, reader):
    first = search(reader, "addUse source:tree", limit=1)
    publish(store, "tree", store_segment(store, {"a.cpp": b"int other;"}))
    second = search(reader, "addUse source:tree", cursor=first.next_cursor)
    assert ([hit.line for hit in first.hits + second.hits], second.next_cursor) == ([7, 8], None)

    update_catalog(store, lambda catalog: catalog.pins.clear())
    with pytest.raises(CursorExpiredError):
        search(reader, "addUse source:tree", cursor=first.next_cursor)


def test_a_page_with_nothing_after_it_pins_nothing(store, reader):
    search(reader, "addUse")
    assert read_catalog(store).pins == {}


def test_a_cursor_that_does_not_fit_is_refused(reader):
    cursor = search(reader, "addUse", limit=1).next_cursor
    with pytest.raises(RefscopeError, match="another query"):
        search(reader, "addDef", cursor=cursor)
    for damaged in (cursor[:-3], "é", "AAAA"):
        with pytest.raises(RefscopeError, match="not one that refscope gave"):
            search(reader, "addUse", cursor=damaged)


def test_lost_blobs_are_an_error_and_never_a_short_answer(store, reader):
    assert search(reader, "addUse", limit=0).total.lines == 5
    store.drop_owners([reader.source("tree").manifest.segments[0].id])
    store.settle()
    with pytest.raises(ContentGoneError):
        search(reader, "addUse", limit=0)


def test_running_out_of_time_is_said_and_loses_no_hit(store):
    tree = generate_tree(3, 12)
    publish(store, "tree", [file for path in tree for file in store_segment(store, {path: tree[path]})])
    hurried = IndexReader(store, Settings(query_seconds=0, count_seconds=0))
    pages = [search(hurried, '"Reg"')]
    while pages[-1].next_cursor:
        pages.append(search(hurried, '"Reg"', cursor=pages[-1].next_cursor))
    assert [hit for page in pages for hit in page.hits] == list(find(hurried, '"Reg"'))
    assert not pages[0].total.exact and "lower bounds" in pages[0].warnings[0]
    assert search(hurried, "Reg in:*e* path:lib").total == find(hurried, "Reg in:*e* path:lib").count()


def test_a_wildcard_past_the_limit_is_refused(store, reader):
    with pytest.raises(LimitError, match="REFSCOPE_MAX_EXPANSION"):
        search(IndexReader(store, Settings(max_expansion=3)), "*")
