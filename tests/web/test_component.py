"""<refscope-search> on another origin, in the example host page, whose policy is strict."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.corpus import MARKUP, MARKUP_PATH, ROOT
from tests.web.driving import (
    LEGALIZER,
    MISSION,
    assert_accessible,
    box,
    hold_searches,
    make_inexact,
    release,
    until,
    visit,
)
from tests.web.hosting import host_site


@pytest.fixture
def embed(page, host, server):
    def open_host_page(attributes="", server=server, origin=host.url, without=None):
        for file in (ROOT / "examples/embed").iterdir():
            text = file.read_text().replace("http://127.0.0.1:8000", server)
            text = text.replace("<refscope-search ", f"<refscope-search {attributes} ")
            (host.folder / file.name).write_text("" if file.name == without else text)
        page.goto(origin)
        return page.locator("refscope-search")

    return open_host_page


def test_the_script_is_small(page):
    assert len(gzip.compress(page.request.get("/embed.js").body())) < 20_000


def test_choosing_a_hit_tells_the_host_page(page, embed):
    element = embed()
    box(page).fill(MISSION + " ")
    expect(element.locator(".summary")).to_contain_text("8 lines in 5 functions, 2 files")
    expect(box(page)).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("ArrowUp")
    last = page.get_by_role("option", selected=True)
    expect(last).to_contain_text("addUse(Amount)")
    expect(box(page)).to_have_attribute("aria-activedescendant", last.get_attribute("id"))
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("#attached li")).to_have_text(f"{LEGALIZER}:68 .addUse(Amount);")
    expect(box(page)).to_have_attribute("aria-expanded", "false")
    assert len(page.context.pages) == 1

    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("listbox")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_with_no_listener_a_hit_opens_in_the_source_view(page, embed):
    embed(without="host.js")
    box(page).fill("astral")
    with page.context.expect_page() as opened:
        page.locator(".hit").click()
    expect(opened.value.locator(".line.selected")).to_contain_text("astral")


def test_source_limits_hits_completions_keep_it_out_of_the_box_and_errors_stay_in_place(page, embed):
    element = embed('source="after"')
    box(page).fill("OP_F")
    page.get_by_role("option", name="OP_FRESH").click()
    expect(box(page)).to_have_value("OP_FRESH")
    box(page).fill("calls to emit")
    expect(element.locator(".totals")).to_contain_text("3 lines")
    box(page).fill("emit bogus:x")
    expect(element.locator(".underlay u")).to_have_text("bogus:x")
    expect(page.get_by_role("alert")).to_be_visible()


def test_a_bad_query_is_mended_by_one_click_within_the_source(page, embed):
    element = embed('source="after"')
    box(page).fill("role:cal ")
    page.get_by_role("option", name="role:call").click()
    expect(box(page)).to_have_value("* role:call ")
    expect(element.locator(".understood code")).to_have_text("source:after * role:call")


def test_scrolling_brings_more(page, embed):
    embed()
    box(page).fill("plenty path:many.cpp ")
    expect(page.locator(".hit")).to_have_count(40)
    page.get_by_role("listbox").evaluate("(list) => (list.scrollTop = list.scrollHeight)")
    expect(page.locator(".hit .number")).to_have_text([str(line) for line in range(2, 82)])


def test_a_slow_old_answer_never_replaces_a_newer_one(page, embed):
    held = hold_searches(page, "addUse")
    embed()
    box(page).fill("addUse")
    until(page, lambda: held)
    box(page).fill("addDef")
    expect(page.locator(".understood code")).to_have_text("addDef")
    release(page, held[0])
    assert set(page.locator("mark").all_inner_texts()) == {"addDef"}


def test_markup_stays_text(page, embed):
    element = embed()
    box(page).fill("markup")
    expect(element.locator(".path").last).to_have_text(MARKUP_PATH)
    expect(element.locator(".function").first).to_contain_text(MARKUP)
    expect(element.locator("img, script")).to_have_count(0)


def test_inexact_totals_and_warnings_are_visible(page, embed):
    make_inexact(page, "search")
    element = embed()
    box(page).fill("row -has:other")
    expect(element.locator(".totals")).to_contain_text("At least 3 lines")
    expect(element.locator(".warning")).to_be_visible()


def test_a_read_token(page, embed, guarded_server):
    element = embed(server=guarded_server)
    box(page).fill("astral")
    expect(page.get_by_role("alert")).to_contain_text("must set the search box's token attribute")
    element.evaluate("(element) => element.setAttribute('token', 'wrong')")
    expect(page.get_by_role("alert")).to_contain_text("REFSCOPE_READ_TOKEN")
    element.evaluate("(element) => (element.token = 'to-read')")
    expect(page.locator(".hit")).to_have_count(1)


def test_an_origin_that_is_not_allowed_is_told_what_to_set(page, embed, host, server):
    with host_site(host.folder) as stranger:
        embed(origin=stranger.url)
        box(page).fill("astral")
        expect(page.get_by_role("alert")).to_contain_text(f"{stranger.url} in REFSCOPE_CORS_ORIGINS")


def test_styles_are_isolated_and_themable(page, embed):
    element = embed('theme="dark"')
    box(page).fill("astral")
    expect(element.locator(".summary")).to_have_css("font-family", re.compile("^system-ui"))
    expect(box(page)).to_have_css("border-radius", "2px")
    expect(box(page)).to_have_css("background-color", "rgb(21, 24, 30)")
    expect(page.locator("h1")).to_have_css("box-sizing", "content-box")


def test_the_list_and_its_matches_show_in_a_narrow_box_that_clips(page, embed):
    element = embed()
    element.evaluate("(element) => Object.assign(element.style, {width: '240px', overflow: 'hidden'})")
    box(page).fill("Intrinsic::toy_rcp FastDivide ")
    expect(element.locator("mark").last).to_be_in_viewport(ratio=1)
    field, popup = box(page).bounding_box(), element.locator(".popup").bounding_box()
    assert (popup["x"], popup["width"]) == pytest.approx((field["x"], field["width"]), abs=1)
    assert 0 < popup["y"] - field["y"] - field["height"] < 10


def test_a_slow_search_says_that_it_is_running(page, embed):
    held = hold_searches(page, "addUse")
    element = embed()
    box(page).fill("addUse")
    expect(element.get_by_text("Searching…")).to_be_visible()
    until(page, lambda: held)
    release(page, held[0])
    expect(element.locator(".understood code")).to_have_text("addUse")


@pytest.mark.parametrize("earlier", ["addUse ", "addUse pth:lib "])
def test_down_and_enter_take_no_hit_or_mend_of_the_text_before(page, embed, earlier):
    held = hold_searches(page, "armed ")
    element = embed()
    element.evaluate("(box) => box.addEventListener('refscope-select', () => (window.chosen = true))")
    box(page).fill(earlier)
    expect(page.get_by_role("option").first).to_be_visible()
    box(page).fill("armed ")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert (page.evaluate("window.chosen"), box(page).input_value()) == (None, "armed ")
    until(page, lambda: held)


def test_a_query_with_no_hits_is_offered_one_that_has_some(page, embed):
    embed()
    box(page).fill("addUse path:Taregt ")
    page.get_by_role("option").filter(has_text="Did you mean Target?").click()
    expect(box(page)).to_have_value("addUse path:Target")


def test_a_builder_of_many_opcodes_names_a_few(page, embed, scratch):
    calls = "".join(f"  emit(Toy::OP{number});\n" for number in range(100, 300))
    code = f"void emit(unsigned Opc) {{ B.buildInstr(Opc); }}\nvoid all() {{\n{calls}}}\n"
    scratch.ingest(tar_of({"a.cpp": code}), source="many")
    visit(page, scratch.url, q="buildInstr source:many")
    expect(page.locator(".hit .builds")).to_have_text("buildsOP100OP101OP102+197")
    expect(page.locator(".hit .builds")).to_have_attribute("title", re.compile(r"OP139 and 160 more$"))
    element = embed(server=scratch.url)
    box(page).fill("buildInstr source:many ")
    expect(element.locator(".hit small")).to_have_text("builds OP100, OP101, OP102 and 197 more")
