"""What a program written against a release may rely on."""

from pathlib import Path

import pytest

import refscope

EXAMPLE = Path(__file__).parents[2] / "examples/tree"
MISSION = "all addUse in legalize* functions"


def test_the_public_names():
    assert refscope.__all__ == ["Hit", "Index", "Match", "Page", "QueryError", "RefscopeError", "Source", "Total"]
    assert all(isinstance(getattr(refscope, name), type) for name in refscope.__all__)


def test_a_program_ingests_finds_and_removes(store_location):
    with refscope.Index(store_location) as index:
        assert index.ingest(EXAMPLE, "toy", exclude=["*.mir"]) == {}
        hits, page = list(index.find(MISSION)), index.search(MISSION, limit=2)
        assert hits and all(hit.function.startswith("legalize") for hit in hits)
        assert (page.query, page.total.lines, page.hits) == ("addUse in:legalize*", len(hits), hits[:2])
        assert index.search(MISSION, cursor=page.next_cursor).hits == hits[2:]
        assert [(source.name, "mir" in source.languages) for source in index.sources()] == [("toy", False)]
        with pytest.raises(refscope.QueryError) as refusal:
            index.find("addUse inn:x")
        assert refusal.value.position == 7
        with pytest.warns(UserWarning, match="0x7ff|number") as warned:
            assert not list(index.find("0x7ff"))
        assert "not a symbol" in str(warned[0].message)
        index.remove("toy")
        assert index.sources() == []


def test_an_empty_store_has_no_hits_and_says_why(tmp_path):
    with refscope.Index(tmp_path) as index:
        page = index.search("addUse")
    assert (page.hits, page.total.lines, page.total.exact, page.next_cursor) == ([], 0, True, None)
    assert page.warnings == ["nothing is ingested yet; start with `refscope ingest FOLDER`"]


def test_a_program_refuses_to_replace_a_file_until_it_has_removed_it(tmp_path):
    with refscope.Index(tmp_path / "store") as index:
        for name in ("a.txt", "b.txt"):
            (tmp_path / name).write_text("before\n")
            index.ingest(tmp_path / name)
        (tmp_path / "a.txt").write_text("after\n")
        with pytest.raises(refscope.RefscopeError, match="would overwrite 1 file"):
            index.ingest(tmp_path / "a.txt", replace=False)
        index.remove_file("listings", "a.txt")
        assert [hit.path for hit in index.find("before")] == ["b.txt"]
        index.ingest(tmp_path / "a.txt", replace=False)


def test_an_empty_answer_says_why(tmp_path):
    (tmp_path / "a.cpp").write_text("int addUse;\n")
    with refscope.Index(tmp_path / "store") as index:
        index.ingest(tmp_path / "a.cpp", "one")
        assert index.search("addUes").advice[0].query == "addUse"
        with pytest.warns(UserWarning, match="Try: addUse"):
            assert list(index.find("addUes")) == []
