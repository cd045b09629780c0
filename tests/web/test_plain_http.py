"""The page as a team reaches it: by a host name, on plain HTTP, where browsers withhold some of their APIs."""

from playwright.sync_api import expect

from tests.api.harness import serving
from tests.web.corpus import LISTING
from tests.web.driving import MISSION, add_listing, box, by_name, visit


def test_searching_reading_and_going_back(page, server):
    visit(page, by_name(server))
    assert page.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]
    box(page).fill(MISSION)
    expect(page.locator(".totals")).to_have_text("8 lines in 5 functions, 2 files")
    page.locator(".hit .number").last.click()
    expect(page.locator(".line.selected")).to_contain_text("addUse(Amount)")
    page.go_back()
    expect(page.locator(".hit .number").last).to_be_focused()


def test_a_long_listing_is_copied(page, server):
    visit(page, by_name(server), q="value path:big.cpp")
    page.get_by_role("button", name="Copy listing").click()
    outcome, late = page.locator(".outcome"), page.get_by_role("button", name="Copy now")
    # On a slow machine, the listing comes after the browser's permission has lapsed.
    expect(outcome.get_by_text("Copied").or_(late)).to_be_visible()
    if late.is_visible():
        late.click()
    expect(outcome).to_have_text("Copied 24,000 lines")
    visit(page, server)
    assert len(page.evaluate("navigator.clipboard.readText()").splitlines()) == 24_001


def test_with_no_token_set_the_server_is_read_only_and_says_why(page, server):
    visit(page, by_name(server), view="sources")
    expect(page.locator(".warning").first).to_contain_text("read-only unless it is called as localhost")
    expect(page.get_by_label("Paste a listing")).to_have_count(0)


def test_a_token_allows_an_upload(page, tmp_path):
    with serving(store=tmp_path, token="to-write") as server:
        visit(page, by_name(server.url), view="sources")
        page.get_by_label("Token").fill("to-write")
        page.keyboard.press("Enter")
        add_listing(page, LISTING, "pasted")
        expect(page.get_by_role("row", name="pasted")).to_contain_text("1 from listings")
