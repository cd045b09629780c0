"""Accessibility, themes, the content policy, the terms' help and the README's picture."""

import os
import re

import pytest
from playwright.sync_api import expect

from refscope.query.terms import TERMS
from tests.web.driving import LEGALIZER, MISSION, assert_accessible, box, visit
from tests.web.test_rebasing import LISTING

PHONE = {"width": 375, "height": 700}
# Each view's parameters, and something that is there once it has loaded.
VIEWS = {
    "home": ({}, ".examples li >> nth=4"),
    "hits": ({"q": "call:* in:select|selectAddSub", "context": 1}, ".facet[data-by=under] li"),
    "no hits": ({"q": "addUze"}, ".no-hits li"),
    "bad query": ({"q": "addUse bogus:x"}, ".problem"),
    "file": ({"view": "file", "source": "toy", "path": LEGALIZER, "line": "8-17", "q": "addUse"}, "mark"),
    "folder": ({"view": "folder", "source": "toy", "path": "lib/Target/Toy"}, "[aria-level='4']"),
    "entity": ({"view": "entity", "name": "ADD32rr"}, "[aria-label=Tests] .hit"),
    "diff": ({"view": "diff", "old": "before", "new": "after", "q": "OP_*|emit|pick"}, ".pair.moved"),
    "calls": ({"view": "calls", "name": "leaf", "depth": 3}, ".site"),
    "settings": ({"view": "settings"}, "form"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_views_are_accessible_and_fit_a_phone(page, view):
    parameters, loaded = VIEWS[view]
    visit(page, **parameters)
    expect(page.locator(loaded).first).to_be_visible()
    assert_accessible(page)
    page.set_viewport_size(PHONE)
    assert_accessible(page, ["light"])


def test_what_opens_over_a_view_is_accessible(page):
    visit(page, view="file", source="toy", path=LEGALIZER, line=14)
    page.locator(".selected .t-call").click()
    expect(page.locator(".definition")).to_be_visible()
    assert_accessible(page)

    visit(page, view="locate")
    page.get_by_label("Listing").fill(LISTING)
    page.get_by_role("button", name="Locate").click()
    expect(page.locator(".candidate").first).to_be_visible()
    assert_accessible(page)

    box(page).fill("legal")
    expect(page.locator(".no-hits")).to_be_visible()
    expect(page.get_by_role("option").first).to_be_visible()
    assert_accessible(page)


def test_the_theme_follows_the_system_unless_one_is_chosen(page):
    page.emulate_media(color_scheme="dark")
    visit(page, view="settings")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 30)")
    page.get_by_label("Theme").select_option("light")
    page.get_by_role("button", name="Save").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_the_policy_is_strict_and_files_are_revalidated(page, path):
    headers = page.request.get(path).headers
    policy = headers["content-security-policy"]
    assert "default-src 'none'" in policy and "require-trusted-types-for 'script'" in policy
    assert not re.search(r"unsafe|\*|https?:|data:", policy)
    assert page.request.get(path, headers={"If-None-Match": headers["etag"]}).status == 304


def test_the_home_view_shows_every_term(page):
    visit(page)
    names = [" ".join(f"{name}:" for name in (term.name, *term.aliases)) for term in TERMS]
    expect(page.locator(".terms dt")).to_have_text(names)
    expect(page.locator(".terms dd")).to_have_text(
        [text for term in TERMS for text in (term.description, term.example)]
    )


def test_the_picture_in_the_readme(page, tmp_path):
    page.set_viewport_size({"width": 1180, "height": 640})
    visit(page, q=MISSION)
    page.locator(".hit").filter(has_text="Inverse").get_by_role("button").click()
    expect(page.locator(".context").first).to_contain_text("B.buildInstr(TargetOpcode::G_FMUL)")
    expect(page.locator(".facet[data-by=builds] li").first).to_be_in_viewport()
    page.mouse.move(0, 0)
    box(page).focus()
    page.screenshot(path=os.environ.get("REFSCOPE_TEST_SCREENSHOT", tmp_path / "page.png"))
