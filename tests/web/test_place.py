"""Back, a reload and the keyboard all keep the reader's place."""

import pytest
from playwright.sync_api import expect

from tests.api.harness import serving
from tests.web.driving import LEGALIZER, until, visit


def line(page, number):
    return page.locator(f'.line[data-line="{number}"]')


def test_back_from_a_jump_within_a_file_returns_to_what_was_on_screen(page):
    visit(page, view="file", source="odd", path="big.cpp", line=10)
    page.locator(".lines").evaluate("(lines) => (lines.scrollTop = 19 * 3000)")
    expect(line(page, 3010)).to_be_in_viewport()
    page.locator(".outline").get_by_text("step20", exact=True).click()
    expect(line(page, 101)).to_be_in_viewport()
    page.go_back()
    expect(line(page, 3010)).to_be_in_viewport()
    page.reload()
    expect(line(page, 3010)).to_be_in_viewport()


@pytest.mark.parametrize("detour", ["reload", "jumps"])
def test_results_that_are_made_anew_return_to_the_same_hit(page, detour):
    visit(page, q="plenty path:many.cpp")
    for count in (200, 300):
        page.locator(".hit").last.scroll_into_view_if_needed()
        expect(page.locator(".hit")).to_have_count(count)
    far = page.locator('.hit[data-line="215"] .number')
    far.click()
    expect(line(page, 215)).to_be_in_viewport()
    jumps = 13 if detour == "jumps" else 0
    for jump in range(jumps):
        page.locator(".outline a").evaluate("(link, n) => ((link.search += `&n=${n}`), link.click())", jump)
    if detour == "reload":
        page.reload()
        expect(line(page, 215)).to_be_in_viewport()
    page.evaluate("(steps) => history.go(-steps)", jumps + 1)
    expect(far).to_be_in_viewport()
    expect(far).to_be_focused()


def test_back_returns_to_the_same_row_of_a_located_listing(page, tmp_path):
    rows = [f"  distinctive_call_{n}();" for n in range(120)]
    with serving(store=tmp_path) as server:
        for source in ("one", "two"):
            server.ingest("\n".join(["void f() {", *rows, "}"]), source=source, path="a.cpp")
        visit(page, server.url, view="locate")
        page.get_by_label("Listing").fill("".join(f"{n + 2} {row}  in f()\n" for n, row in enumerate(rows)))
        page.get_by_role("button", name="Locate").click()
        far = page.locator(".candidate").first.get_by_role("link", name="100", exact=True)
        far.click()
        expect(line(page, 100)).to_be_in_viewport()
        page.go_back()
        expect(far).to_be_in_viewport()


@pytest.mark.parametrize("keys", [["f"], ["Tab", "Enter"]])
def test_the_facets_are_a_key_or_two_away(page, keys):
    visit(page, q="plenty")
    first = page.locator(".facet[data-by=directory] .value").first
    expect(page.locator(".facet[data-by=language] li")).to_be_visible()
    page.get_by_role("link", name="Settings").focus()
    for key in (*keys, "Tab"):
        page.keyboard.press(key)
    expect(first).to_be_focused()


def test_a_step_to_the_next_hit_leaves_the_old_identifier(page):
    visit(page, view="file", source="toy", path=LEGALIZER, line=16, q="addUse")
    expect(page.locator(".file-head")).to_contain_text("6 hits here")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".current")).to_have_count(1)
    page.keyboard.press("n")
    expect(page.locator(".selected .number")).to_have_text("44")
    page.keyboard.press("Enter")
    assert page.locator(".current, [role=dialog]").count() == 0


def test_an_arrow_goes_on_from_the_screen_that_page_down_reached(page):
    visit(page, view="file", source="odd", path="many/many.cpp", line=2)
    expect(page.locator(".line")).to_have_count(1252)
    page.keyboard.press("PageDown")
    until(page, lambda: page.locator(".lines").evaluate("(lines) => lines.scrollTop") > 500)
    page.keyboard.press("ArrowDown")
    assert int(page.locator(".selected .number").inner_text()) > 25
