"""OpenGrok's addresses in a browser, which alone sees their fragments."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.web.corpus import MARKUP, MARKUP_PATH
from tests.web.driving import parameters_of

SHAPE = "/source/xref/odd/shapes/Shape.cpp"


def selected(page):
    return page.locator(".selected .number")


def test_a_bookmark_opens_its_line_symbol_or_folder(page):
    for ending, lines in {
        "#7": ["7"],
        "#3-4": ["3", "4"],
        "#survey": ["5"],
        "?fi=total": ["6"],
        "#stranger": ["5"],
    }.items():
        page.goto(SHAPE + ending)
        expect(selected(page)).to_have_text(lines)
    page.goto(f"{SHAPE}#absent")
    expect(page.get_by_text("0 hits here")).to_be_visible()
    page.goto(f"{SHAPE}#100%")
    expect(page.locator(".line").first).to_contain_text("Shape.h")
    for folder in ("shapes", "shapes/"):
        page.goto(f"/source/xref/odd/{folder}")
        expect(page.locator("a.is-file.stop")).to_have_text(["Shape.cpp", "Shape.h"])
    page.goto("/source/xref/odd/absent.cpp#3")
    expect(page.get_by_role("alert")).to_contain_text("has no file")


def test_a_hit_opens_its_line_and_back_returns_to_the_results(page):
    page.goto("/source/")
    page.get_by_label("Full search").fill('"script>alert"')
    page.get_by_label("odd").check()
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(f"/odd/{MARKUP_PATH}")
    page.get_by_role("link", name=f"</code>{MARKUP}").click()
    expect(selected(page)).to_have_text("2")
    assert parameters_of(page.url)["path"] == MARKUP_PATH
    page.go_back()
    expect(page.get_by_text("Files 1 to 1 of 1, in odd")).to_be_visible()
    page.goto(f"/source/raw/odd/{quote(MARKUP_PATH)}")
    expect(page.locator("pre")).to_contain_text("<script>alert(2)</script>")


def test_a_bookmark_keeps_its_anchor_while_the_token_is_asked_for(page, guarded_server):
    page.goto(f"{guarded_server}{SHAPE}#survey")
    page.get_by_label("Token").fill("to-read")
    page.keyboard.press("Enter")
    expect(selected(page)).to_have_text("5")
