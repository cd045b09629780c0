"""The page asks before anything stored is replaced or removed."""

import pytest
from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.corpus import LISTING, MARKUP_PATH
from tests.web.driving import add_listing, answer_questions, assert_accessible, choose_files, until, visit


def stored(server, source):
    hits = server.get("search", q=f"old|fresh|row source:{source}").json["hits"]
    return {(hit["path"], match["symbol"]) for hit in hits for match in hit["matches"]}


@pytest.mark.parametrize(("source", "file", "typed"), [("blank", "blank.tar.gz", ""), ("bare", "download", "bare")])
def test_an_archive_replaces_a_source_only_if_the_user_agrees(page, scratch, source, file, typed):
    asked = answer_questions(page, False, True)
    visit(page, scratch.url, view="sources")
    # The page has listed the sources by now, and does not know of this one.
    scratch.ingest(tar_of({"old.cpp": "int old;\n"}), source=source)
    archive = {file: tar_of({"fresh.cpp": "int fresh;\n"}, top=source)}
    choose_files(page, archive, typed)
    expect(page.locator("[role=status] .problem")).to_contain_text("nothing was changed")
    assert "old.cpp" in asked[0] and source in asked[0]
    assert stored(scratch, source) == {("old.cpp", "old")}

    choose_files(page, archive, typed)
    until(page, lambda: stored(scratch, source) == {("fresh.cpp", "fresh")})
    assert len(asked) == 2


def test_listings_that_a_readme_makes_a_tree_do_not_wipe_the_pasted_ones_unasked(page, scratch):
    asked = answer_questions(page, False)
    scratch.ingest(LISTING, source="pastes", path="Pasted.cpp")
    visit(page, scratch.url, view="sources")
    choose_files(page, {"more": tar_of({"a.txt": LISTING, "README": "Notes on these.\n"})}, "pastes")
    until(page, lambda: asked or stored(scratch, "pastes") != {("Pasted.cpp", "row")})
    assert stored(scratch, "pastes") == {("Pasted.cpp", "row")} and "Pasted.cpp" in asked[0]


def test_a_paste_over_a_complete_file_is_asked_about_and_kept(page, scratch):
    asked = answer_questions(page, False)
    scratch.ingest("int old;\n", source="overlaid", path="a.cpp")
    visit(page, scratch.url, view="sources")
    add_listing(page, "int fresh;\n", "overlaid", "a.cpp")
    expect(page.locator("[role=status] .problem")).to_contain_text("a.cpp")
    expect(page.get_by_label("Paste a listing")).to_have_value("int fresh;\n")
    assert len(asked) == 1 and stored(scratch, "overlaid") == {("a.cpp", "old")}

    page.get_by_label("Path of the file").fill("b.cpp")
    page.get_by_role("button", name="Add").click()
    until(page, lambda: stored(scratch, "overlaid") == {("a.cpp", "old"), ("b.cpp", "fresh")})
    assert len(asked) == 1


def test_several_listings_with_one_path_are_asked_about(page, scratch):
    asked = answer_questions(page, False)
    visit(page, scratch.url, view="sources")
    page.get_by_label("Path of the file").fill("One.cpp")
    other = "70   old(1);  in f()\n71   old(2);  in f()\n"
    choose_files(page, {"a.txt": LISTING.encode(), "b.txt": other.encode()}, "merged")
    expect(page.locator("[role=status] .problem")).to_contain_text("One.cpp")
    assert len(asked) == 1
    scratch.get("search", q="row source:merged").problem(404)


def test_one_file_is_removed_from_its_view(page, scratch):
    asked = answer_questions(page, False, True)
    scratch.ingest(tar_of({MARKUP_PATH: "int old;\n", "kept.cpp": "int old;\n"}), source="pruned")
    visit(page, scratch.url, q="old source:pruned")
    page.locator(".hit .number").last.click()
    remove = page.get_by_role("button", name="Remove file")
    remove.click()
    assert MARKUP_PATH in asked[0] and len(stored(scratch, "pruned")) == 2
    assert_accessible(page, ["light"])
    remove.click()
    expect(page.locator(".job").first).to_contain_text("1 removed")
    page.go_back()
    expect(page.locator(".file h2 b")).to_have_text(["kept.cpp"])


def test_a_reader_is_not_offered_the_removal_of_a_file(page):
    page.set_extra_http_headers({"Via": "1.1 proxy"})
    visit(page, view="file", source="before", path="pick.cpp")
    expect(page.locator(".line").first).to_be_visible()
    expect(page.get_by_role("button", name="Remove file")).to_have_count(0)
