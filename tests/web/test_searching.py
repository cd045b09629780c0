"""The box, the totals and the facets."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.web.corpus import MANY_HITS
from tests.web.driving import (
    MISSION,
    assert_accessible,
    box,
    hold_searches,
    make_inexact,
    parameters_of,
    release,
    until,
    visit,
)


def test_typing_english_gives_grouped_hits(page):
    visit(page)
    page.keyboard.type(MISSION)
    expect(page.locator(".understood code")).to_have_text("addUse in:legalize*")
    expect(page.locator(".totals")).to_have_text("8 lines in 5 functions, 2 files")
    expect(page.locator(".file h2 b")).to_have_text(["ToyLegalizeMemory.cpp", "ToyLegalizerInfo.cpp"])
    expect(page.locator(".function").filter(has_text="legalizeRotate").locator("mark")).to_have_text(["addUse"] * 3)
    assert parameters_of(page.url) == {"q": MISSION}

    page.go_back()
    expect(box(page)).to_have_value("")
    expect(page.locator(".home")).to_be_visible()


def test_a_slow_old_answer_never_replaces_a_newer_one(page):
    held = hold_searches(page, "addUse")
    visit(page)
    box(page).fill("addUse")
    until(page, lambda: held)
    box(page).fill("addDef")
    expect(page.locator(".understood code")).to_have_text("addDef")
    release(page, held[0])
    assert page.locator(".understood code").inner_text() == "addDef"
    assert set(page.locator("mark").all_inner_texts()) == {"addDef"}


@pytest.mark.parametrize(
    ("typed", "offered", "completed"),
    [
        ("buildReci", "buildReciprocal", "buildReciprocal"),
        ("addUse in:legalizeRo", "legalizeRotate", "addUse in:legalizeRotate"),
        ("addUse path:ToyLegalizeMe", "ToyLegalizeMemory.cpp", re.compile(r"addUse path:\S*ToyLegalizeMemory.cpp")),
        ("addUse enti", "entity:", "addUse entity:"),
        ("build", "builds:", "builds:"),
    ],
)
def test_completion(page, typed, offered, completed):
    visit(page)
    box(page).fill(typed)
    option = page.get_by_role("option").first
    expect(option).to_contain_text(offered)
    page.keyboard.press("ArrowDown")
    expect(box(page)).to_have_attribute("aria-activedescendant", option.get_attribute("id"))
    page.keyboard.press("Enter")
    expect(box(page)).to_have_value(completed)
    until(page, lambda: parameters_of(page.url).get("q") == box(page).input_value())


def test_completions_are_asked_for_one_at_a_time(page):
    held = []
    page.route("**/api/v1/suggest?*", lambda route: held.append(route))
    visit(page)
    for typed in ("buil", "buildR", "buildReci"):
        box(page).fill(typed)
        expect(page.locator(".understood code")).to_have_text(typed)
    assert len(held) == 1
    held[0].continue_()
    until(page, lambda: len(held) > 1)
    held[1].continue_()
    expect(page.get_by_role("option")).to_contain_text(["buildReciprocal"])
    assert [parameters_of(route.request.url)["q"] for route in held] == ["buil", "buildReci"]


def test_the_last_word_of_a_phrase_is_not_completed_as_a_symbol(page):
    asked = []
    page.on("request", lambda request: "/suggest" in request.url and asked.append(parameters_of(request.url)["q"]))
    visit(page)
    box(page).fill(MISSION)
    expect(page.locator(".facet li").first).to_be_visible()
    box(page).fill("addUse functions")
    until(page, lambda: asked)
    assert asked == ["addUse functions"]


def test_underscores_show_in_the_box(page):
    visit(page)
    pictures = set()
    for text in ("G_ADD", "G ADD"):
        box(page).evaluate("(input, text) => (input.value = text)", text)
        pictures.add(box(page).screenshot())
    assert len(pictures) == 2


def test_a_slow_search_says_that_it_is_running(page):
    held = hold_searches(page, "addUse")
    page.goto("/?q=addUse")
    expect(page.get_by_text("Searching…")).to_be_visible()
    until(page, lambda: held)
    release(page, held[0])
    expect(page.get_by_text("Searching…")).to_be_hidden()


def test_a_bad_query_is_underlined_where_it_went_wrong(page):
    visit(page, q='"😀😀" bogus:x addUse')
    expect(page.get_by_role("alert")).to_contain_text("bogus")
    expect(page.locator(".underlay u")).to_have_text("bogus:x")
    expect(box(page)).to_have_attribute("aria-invalid", "true")
    box(page).fill("addUse")
    expect(page.locator(".hit").first).to_be_visible()
    expect(page.locator(".underlay u")).to_have_count(0)


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("addUse pth:Toy", "addUse path:Toy"),
        ("addUse role:cal", "addUse role:call"),
        ("addUse in: legalize*", "addUse in:legalize*"),
        ("addUse(Amount)", '"addUse(Amount)"'),
        ("addUse source:tyo", "addUse source:toy"),
    ],
)
def test_a_bad_query_is_mended_by_one_click(page, typed, mended):
    visit(page, q=typed, context=2)
    page.get_by_role("list", name="Queries to try").get_by_role("link").first.click()
    expect(page.locator(".hit").first).to_be_visible()
    expect(box(page)).to_have_value(mended)
    assert parameters_of(page.url) == {"q": mended, "context": "2"}


def test_a_mended_diff_stays_a_diff(page):
    visit(page, view="diff", old="before", new="after", q="emit source:after")
    assert_accessible(page, ["light"])
    page.get_by_role("link", name="emit", exact=True).click()
    expect(page.locator(".diff .understood code")).to_have_text("emit")


@pytest.mark.parametrize(("query", "reason"), [("addUze", "addUse"), ("addUse lang:mir", "lang:mir")])
def test_no_hits_leads_to_a_query_with_some(page, query, reason):
    visit(page, q=query)
    advice = page.locator(".no-hits li").first
    expect(advice).to_contain_text(reason)
    advice.get_by_role("link").click()
    expect(page.locator("mark").first).to_have_text("addUse")


def test_every_example_on_the_empty_page_has_hits(page):
    visit(page)
    expect(page.locator(".examples a").nth(4)).to_be_visible()
    for query in page.locator(".examples code").all_inner_texts():
        assert page.request.get("/api/v1/search", params={"q": query}).json()["hits"], query
    page.locator(".examples a").first.click()
    expect(box(page)).to_have_value(MISSION)


@pytest.mark.parametrize(
    ("query", "by", "value"),
    [
        ("plenty", "directory", "many"),
        ("void source:odd", "directory", "(top level)"),
        ("markup", "directory", 'odd "dir" & #1'),
        ("addUse", "function", "legalizeFDiv"),
        ("addUse", "builds", "FUNNEL"),
        ("call:* in:select", "under", "G_FADD"),
        ("add* source:toy", "symbol", "addDef"),
        ("addUse", "role", "def"),
        ("ADD32rr", "language", "mir"),
        ("emit", "source", "after"),
    ],
)
def test_a_facet_narrows_to_the_count_that_it_shows(page, query, by, value):
    visit(page, q=query)
    link = page.locator(f".facet[data-by={by}] .value").filter(has=page.get_by_text(value, exact=True))
    count = link.locator(".count").inner_text()
    link.click()
    expect(page.locator(".understood code")).not_to_have_text(query)
    expect(page.locator(".totals strong")).to_have_text(re.compile(f"^{count} lines?$"))


def test_facets_that_can_narrow_come_first_and_source_leads_them(page):
    visit(page, q="emit source:before|after")
    titles = ["Source", "Function", "Case label", "Directory", "Symbol", "Role", "Language"]
    expect(page.locator(".facet h2")).to_have_text(titles)


def test_a_facet_excludes(page):
    visit(page, q=MISSION)
    page.get_by_role("link", name="Exclude legalizeRotate").click()
    expect(page.locator(".totals")).to_have_text("6 lines in 4 functions, 2 files")
    page.go_back()
    expect(box(page)).to_have_value(MISSION)


def test_inexact_totals_and_warnings_are_visible(page):
    make_inexact(page, "search")
    make_inexact(page, "facets")
    visit(page, q="row -has:other")
    expect(page.locator(".totals")).to_contain_text("At least 3 lines")
    expect(page.locator(".results .warning")).to_contain_text("listing")
    expect(page.locator(".facet[data-by=source]")).to_contain_text("lower bounds")
    expect(page.locator(".facet[data-by=source] .count")).to_have_text("3+")

    page.unroute_all()
    with page.expect_request(re.compile("/api/v1/search.*exact=true")):
        page.get_by_role("link", name="Count all").click()
    expect(page.locator(".totals strong")).to_have_text("3 lines")
    expect(page.locator(".facet[data-by=source] .count")).to_have_text("3")


def test_an_unreachable_server_is_an_error_and_can_be_tried_again(page):
    visit(page, q="addDef")
    expect(page.locator(".facet[data-by=source] li")).to_be_visible()
    page.context.set_offline(True)
    box(page).fill("addUse")
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach")
    expect(page.locator(".hit")).to_have_count(0)
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("mark").first).to_have_text("addUse")


def test_copying_a_listing_takes_every_page(page):
    visit(page, q="plenty path:many.cpp")
    page.get_by_role("button", name="Copy listing").click()
    expect(page.locator(".outcome")).to_have_text(f"Copied {MANY_HITS:,} lines")
    rows = [f"{n + 2}   plenty({n});  in many()" for n in range(MANY_HITS)]
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == ["xref: /odd/many/many.cpp", *rows]


def test_copying_curl_quotes_the_query_even_with_no_clipboard_api(page, server):
    page.add_init_script("window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard")
    query = '"it\'s $(here)"|"addUse"'
    visit(page, q=query)
    page.get_by_role("button", name="Copy curl").click()
    expect(page.locator(".outcome")).to_have_text("Copied")
    command = shlex.split(page.evaluate("clipboard.readText()"))
    assert command == ["curl", "-sG", f"{server}/api/v1/search", "--data-urlencode", f"q={query}"]


def test_a_read_token_is_asked_for_and_never_copied(page, guarded_server):
    visit(page, guarded_server, q=MISSION)
    for token, outcome in (("wrong", "does not allow"), ("to-read", "8 lines")):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)
    page.reload()
    page.get_by_role("button", name="Copy curl").click()
    expect(page.locator(".outcome")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert "$REFSCOPE_TOKEN" in command and "to-read" not in command


def test_a_listing_that_outlasts_the_click_is_copied_by_another_with_no_clipboard_api(page):
    page.add_init_script("window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard")
    visit(page, q="value path:big.cpp")
    # The browser's own refusal, which comes five seconds after a click.
    page.evaluate("() => { document.execCommand = () => !delete document.execCommand }")
    page.get_by_role("button", name="Copy listing").click()
    page.get_by_role("button", name="Copy now").click()
    expect(page.locator(".outcome")).to_have_text("Copied 24,000 lines")
    assert len(page.evaluate("clipboard.readText()").splitlines()) == 24_001
