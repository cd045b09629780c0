"""The page never loses what was typed."""

import pytest
from playwright.sync_api import expect

from tests.web.corpus import LISTING
from tests.web.driving import add_listing, hold_uploads, until, visit

EDITED = "20   edited(1);  in listed()\n21   edited(2);  in listed()\n"


def test_trying_again_sends_the_text_as_it_now_stands(page, scratch):
    visit(page, scratch.url, view="sources")
    expect(page.get_by_label("Paste a listing")).to_be_visible()
    page.route("**/api/v1/ingest?*", lambda route: route.abort(), times=1)
    add_listing(page, LISTING, "again", "First.cpp")
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach")
    page.get_by_label("Paste a listing").fill(EDITED)
    page.get_by_label("Path of the file").fill("Second.cpp")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("row", name="again")).to_be_visible()
    hits = scratch.get("search", q="row|edited source:again").json["hits"]
    assert [(hit["path"], hit["line"]) for hit in hits] == [("Second.cpp", 20), ("Second.cpp", 21)]


def test_what_is_typed_while_sending_stays(page, writable):
    held = hold_uploads(page)
    visit(page, writable, view="sources")
    add_listing(page, LISTING, "meanwhile", "First.cpp")
    until(page, lambda: held)
    page.get_by_label("Paste a listing").fill(EDITED)
    page.get_by_label("Path of the file").fill("Second.cpp")
    held[0].continue_()
    expect(page.get_by_role("row", name="meanwhile")).to_be_visible()
    expect(page.get_by_label("Paste a listing")).to_have_value(EDITED)
    expect(page.get_by_label("Path of the file")).to_have_value("Second.cpp")


@pytest.mark.parametrize(
    ("view", "label"),
    [
        ("Sources", "Paste a listing"),
        ("Sources", "Path of the file"),
        ("Locate", "Listing"),
        ("Settings", "Link templates"),
    ],
)
def test_a_draft_outlasts_its_view_and_a_reload(page, writable, view, label):
    visit(page, writable, view=view.lower())
    page.get_by_label(label).fill("half a thought")
    for name in ("Diff", view):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.locator("main h1")).to_have_text(name)
    expect(page.get_by_label(label)).to_have_value("half a thought")
    page.reload()
    expect(page.get_by_label(label)).to_have_value("half a thought")


def test_what_was_stored_is_no_draft_and_its_path_is_not_used_again(page, writable):
    visit(page, writable, view="sources")
    add_listing(page, LISTING, "sent", "Rows.cpp")
    expect(page.get_by_role("row", name="sent")).to_be_visible()
    for _ in range(2):
        expect(page.get_by_label("Paste a listing")).to_have_value("")
        expect(page.get_by_label("Path of the file")).to_have_value("")
        expect(page.get_by_label("Source (optional)")).to_have_value("sent")
        page.reload()


def test_a_paste_that_its_job_did_not_store_comes_back(page, scratch):
    scratch.ingest("int whole;\n", source="complete", path="Rows.cpp")
    visit(page, scratch.url, view="sources")
    add_listing(page, LISTING, "complete", "Rows.cpp")
    expect(page.locator(".job").first).to_contain_text("1 skipped")
    expect(page.get_by_label("Paste a listing")).to_have_value(LISTING)
    expect(page.get_by_label("Path of the file")).to_have_value("Rows.cpp")
