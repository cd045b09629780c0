import pytest
from playwright.sync_api import expect

from tests.api.harness import serving
from tests.web.corpus import BIG_FUNCTIONS
from tests.web.driving import LEGALIZER, parameters_of, visit


def line(page, number):
    return page.locator(f'.line[data-line="{number}"]')


def test_a_big_file_opens_at_a_line_and_loads_only_what_is_near(page):
    ranges = []
    page.on("request", lambda request: "/file?" in request.url and ranges.append(parameters_of(request.url)))
    visit(page, view="file", source="odd", path="big.cpp", line=50_003)
    expect(page.locator(".line.selected")).to_be_in_viewport()
    expect(page.locator(".line.selected .code")).to_have_text("return value + 10000;")

    page.locator(".lines").evaluate("(lines) => (lines.scrollTop = lines.scrollHeight)")
    expect(line(page, BIG_FUNCTIONS * 5 - 1)).to_be_in_viewport()
    page.get_by_label("Filter the outline").fill("step7777")
    page.keyboard.press("Enter")
    expect(page.locator(".line.selected")).to_contain_text("step7777(")
    expect(page.locator(".line.selected")).to_be_in_viewport()
    page.go_back()
    expect(line(page, BIG_FUNCTIONS * 5 - 1)).to_be_in_viewport()
    expect(page.locator(".selected .number")).to_have_text("50003")
    assert sum(int(asked["end"]) - int(asked["start"]) for asked in ranges) < 3000


def test_a_file_too_tall_for_a_browser_is_shown_in_stretches(page, tmp_path):
    with serving(store=tmp_path) as server:
        server.ingest("\n" * 300_000 + "the end\n", source="tall", path="tall.txt")
        visit(page, server.url, view="file", source="tall", path="tall.txt", line=300_000)
        page.get_by_role("link", name="On to line 300,001").click()
        expect(page.locator(".line.selected")).to_contain_text("the end")


def test_a_short_file_is_drawn_whole(page):
    visit(page, view="file", source="odd", path="many/many.cpp", line=700)
    expect(page.locator(".line")).to_have_count(1252)


def test_line_links_and_ranges(page):
    visit(page, view="file", source="toy", path=LEGALIZER)
    line(page, 15).locator(".number").click()
    expect(page.locator(".outline [aria-current]")).to_have_text("buildReciprocal")
    line(page, 17).locator(".number").click(modifiers=["Shift"])
    assert parameters_of(page.url)["line"] == "15-17"
    page.reload()
    expect(page.locator(".selected .number")).to_have_text(["15", "16", "17"])


def test_an_identifier_offers_its_definition_and_references(page):
    visit(page, view="file", source="toy", path=LEGALIZER, line=41)
    line(page, 41).get_by_text("buildReciprocal").click()
    page.get_by_role("dialog").get_by_role("link", name="Definition").click()
    expect(page.locator(".selected .number")).to_have_text("14")
    line(page, 14).get_by_text("buildReciprocal").click()
    page.get_by_role("link", name="References").click()
    expect(page.locator(".hit .number")).to_have_text(["14", "41", "56"])


def test_the_keyboard_walks_lines_identifiers_and_hits(page):
    visit(page, view="file", source="toy", path=LEGALIZER, line=16, q="addUse")
    expect(page.locator(".file-head")).to_contain_text("6 hits here")
    page.keyboard.press("n")
    expect(page.locator(".selected .number")).to_have_text("44")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="addUse")).to_contain_text("InstrBuilder.h")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator(".lines")).to_be_focused()


def test_a_check_variable_offers_the_definition_that_it_is_bound_to(page):
    visit(page, view="file", source="toy", path="test/CodeGen/Toy/fold-immediates.mir")
    line(page, 23).get_by_text("VALUE").click()
    expect(page.locator(".definition")).to_have_text("Defined on line 22")


def test_a_listing_shows_its_gaps(page):
    visit(page, view="file", source="listings", path="Rows.cpp", line=400)
    expect(page.locator(".line .number")).to_have_text(["10", "11", "400"])
    expect(page.locator(".gap")).to_have_text(
        ["lines 1\u20139 are not in the listing", "lines 12\u2013399 are not in the listing"]
    )


def test_colour_follows_a_comment_over_lines(page):
    visit(page, view="file", source="odd", path="comment.cpp")
    expect(page.locator(".t-comment")).to_have_text(["/* first", "return inside */"])
    expect(page.locator(".t-keyword")).to_have_text(["int", "return"])


@pytest.mark.parametrize(
    ("path", "number", "said"),
    [
        ("nowhere.cpp", 1, "has no file"),
        ("wide.cpp", 999, "Line 999 is not in this file"),
        ("empty.cpp", "x", "0 lines"),
    ],
)
def test_what_is_not_there_is_said(page, path, number, said):
    visit(page, view="file", source="odd", path=path, line=number)
    expect(page.locator("main")).to_contain_text(said)


def test_of_many_definitions_by_name_the_nearest_come_first(page):
    visit(page, view="file", source="odd", path="own/lib/Mine/User.td")
    line(page, 1).get_by_text("Fetch").click()
    expect(page.locator(".definition b")).to_have_text(["Helper.td", "Sibling.td", *["crowd.td"] * 3])
    expect(page.locator(".definition").last).to_have_text("All 13 definitions")
