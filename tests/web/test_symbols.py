"""C++ names in the page: their menu, the facets that tell them apart, and the views that read their symbols."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.driving import assert_accessible, parameters_of, release, until, visit

HEADER, SOURCE = "shapes/Shape.h", "shapes/Shape.cpp"


def open_menu(page, path, line, name):
    visit(page, view="file", source="odd", path=path)
    page.locator(f'.line[data-line="{line}"]').get_by_text(name, exact=True).last.click()
    return page.get_by_role("dialog", name=name)


def hit_lines(page):
    return page.locator(".hit .number")


def test_a_method_shows_what_it_is_and_leads_to_its_declaration(page):
    menu = open_menu(page, SOURCE, 7, "area")
    expect(menu.locator(".symbol-head > *")).to_have_text(["geo::Shape::area", "method"])
    expect(menu.locator(".declaration")).to_have_text("virtual int area(int scale) const")
    expect(menu.locator(".comment")).to_have_text("How much it covers, in <b>units</b>.")
    offers = [f"Definition {SOURCE}:3", f"Declaration {HEADER}:8", "References", "In this file", "Callers"]
    expect(menu.get_by_role("link")).to_have_text([*offers, "Overrides 2"])
    assert_accessible(page)
    page.set_viewport_size({"width": 375, "height": 700})
    expect(menu).to_be_in_viewport(ratio=1)
    menu.get_by_role("link", name="Declaration").click()
    expect(page.locator(".line.selected")).to_contain_text("virtual int area")


@pytest.mark.parametrize(
    ("path", "line", "name", "offer", "found"),
    [
        (SOURCE, 9, "area", "References", ["9", "21"]),
        (SOURCE, 7, "area", "Overrides 2", ["4", "14"]),
        (HEADER, 14, "area", "geo::Shape::area", ["3", "8"]),
        (SOURCE, 5, "Shape", "Subclasses 2", ["11", "12"]),
        (SOURCE, 4, "Square", "geo::Shape", ["5"]),
        (SOURCE, 7, "area", "Callers", ["7", "10", "11"]),
    ],
)
def test_each_offer_is_about_that_one_symbol(page, path, line, name, offer, found):
    open_menu(page, path, line, name).get_by_role("link", name=offer, exact=True).click()
    expect(hit_lines(page)).to_have_text(found)


def test_a_local_jumps_to_its_declaration(page):
    open_menu(page, SOURCE, 9, "total")
    expect(page.locator(".selected .number")).to_have_text("6")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_answer_for_a_menu_that_was_closed_does_nothing(page):
    held = []
    page.add_init_script("const send = fetch; fetch = (url, options) => send(url, {...options, signal: null})")
    page.route(re.compile("/api/v1/symbol"), lambda route: held.append(route))
    open_menu(page, SOURCE, 9, "total")
    until(page, lambda: held)
    page.keyboard.press("Escape")
    release(page, held[0])
    assert "line" not in parameters_of(page.url)


def test_an_unresolved_name_says_so_and_offers_the_search_by_name(page):
    menu = open_menu(page, SOURCE, 10, "area")
    expect(menu.locator(".tag")).to_have_text("unresolved")
    expect(menu.locator(".warning").first).to_contain_text("could not be resolved")
    menu.get_by_role("link", name="References").click()
    expect(page.locator(".understood code")).to_have_text("area source:odd")


def test_a_name_in_a_list_of_hits_has_the_menu_by_click_and_by_key(page):
    visit(page, q="area path:Shape.cpp in:survey")
    name = page.get_by_role("dialog").locator(".name")
    page.locator('.hit[data-line="8"] mark').click()
    expect(name).to_have_text("geo::Plot::area")
    for key in ("Escape", "ArrowDown", "s"):
        page.keyboard.press(key)
    expect(name).to_have_text("Plot::area")
    for expected in ("total", "outer", "Plot::area"):
        page.keyboard.press("s")
        expect(name).to_have_text(expected)
    page.keyboard.press("Enter")
    expect(page.locator(".selected .number")).to_have_text("21")
    page.go_back()
    expect(page.locator('.hit[data-line="9"] .number')).to_be_focused()


@pytest.mark.parametrize(
    ("query", "by", "values"),
    [
        ("area source:odd", "qualified_symbol", 4),
        ("area source:odd", "kind", 2),
        ("area|total shape source:odd", "qualified_symbol", 2),
        ("area total source:odd", "kind", 1),
        ("symbol:Shape::* source:odd", "qualified_symbol", 2),
    ],
)
def test_each_count_of_a_symbol_or_a_kind_is_what_its_click_gives(page, query, by, values):
    visit(page, q=query)
    expect(page.locator(".facet[data-by=language] li")).to_be_visible()
    links = page.locator(f".facet[data-by={by}] a.value")
    expect(links).to_have_count(values)
    for link in links.all():
        narrowed = page.request.get("/api/v1/search", params=parameters_of(link.get_attribute("href"))).json()
        assert link.locator(".count").inner_text() == str(narrowed["total"]["lines"]), narrowed["query"]


def test_the_call_tree_tells_virtual_calls_from_those_by_name(page):
    visit(page, view="calls", name="Square::area", source="odd")
    expect(page.locator(".site .number")).to_have_text(["7", "10", "11"])
    expect(page.locator(".caller .tag")).to_have_text(["virtual", "name only", "virtual"])


def test_an_enumerator_has_a_definition_in_the_entity_view(page):
    open_menu(page, SOURCE, 6, "SHARP").get_by_role("link", name="Entity").click()
    expect(page.get_by_role("region", name="Definition")).to_contain_text("enum Style { SHARP")
    expect(page.get_by_role("region", name="Matched and used in C++").locator(".hit .number")).to_have_text(["6"])
    expect(page.get_by_role("region", name="Written otherwise")).to_contain_text("usual = SHARP")
