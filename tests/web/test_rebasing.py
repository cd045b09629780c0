"""Diff, locate and the call tree."""

from playwright.sync_api import expect

from tests.web.driving import LEGALIZER, box, parameters_of, paste, visit

LISTING = """\
144       .addUse(Dividend)  in legalizeFDiv()
145       .addUse(Inverse);  in legalizeFDiv()
155                       .addUse(Square);  in legalizeFSqrt()
167       .addUse(Value).addUse(Value)  in legalizeRotate()
168       .addUse(Amount);  in legalizeRotate()
"""


def test_diff_side_by_side_and_summed(page):
    visit(page, view="diff")
    page.get_by_label("Old").select_option("before")
    page.get_by_label("New").select_option("after")
    page.get_by_label("Query").fill("OP_*|emit")
    page.keyboard.press("Enter")
    expect(page.locator(".summary .tally")).to_have_text(["1 added", "2 removed", "1 moved"])
    expect(page.locator(".side.added .code")).to_contain_text(["case OP_FRESH:"])
    expect(page.locator(".side.removed .code")).to_contain_text(["case OP_DROPPED:", "emit(dropped"])
    expect(page.locator(".origin")).to_have_text(["moved from tidy in pick.cpp", "moved away"])

    page.get_by_role("link", name="By symbol").click()
    expect(page.get_by_role("row", name="OP_FRESH")).to_contain_text("new")
    page.get_by_role("link", name="By function").click()
    expect(page.get_by_role("row", name="pick pick.cpp")).to_contain_text("1 added")


def test_diff_starts_with_the_last_two_releases(page):
    partial = {"llvm-9": 0, "llvm-16": 0, "llvm-19": 0, "pasted": 1}
    sources = [{"name": name, "files": 1, "partial_files": partial[name]} for name in sorted(partial)]
    page.route("**/api/v1/sources", lambda route: route.fulfill(json={"sources": sources}))
    visit(page, view="diff")
    expect(page.get_by_label("Old")).to_have_value("llvm-16")
    expect(page.get_by_label("New")).to_have_value("llvm-19")


def test_diff_shows_a_changed_signature(page):
    visit(page, view="diff", old="before", new="after", q="def:pick")
    expect(page.locator(".signature .code")).to_have_text(["void pick(int op)", "void pick(int op, bool fast)"])


def test_diff_of_an_unknown_source_keeps_the_form(page):
    visit(page, view="diff", old="nowhere", new="after", q="emit")
    expect(page.get_by_role("alert")).to_contain_text("nowhere")
    expect(page.get_by_label("Query")).to_have_value("emit")


def test_a_pasted_listing_is_located(page):
    visit(page, view="locate")
    paste(page, page.get_by_label("Listing"), LISTING)
    expect(page.locator(".candidate summary").first).to_contain_text(
        f"{LEGALIZER}5 of 5 rows match, 0 on the same line"
    )
    page.reload()
    page.get_by_role("link", name="55", exact=True).click()
    expect(page.locator(".line.selected")).to_contain_text(".addUse(Square);")


def test_a_listing_pasted_into_the_search_box_is_located_or_found_incredible(page):
    visit(page)
    paste(page, box(page), "1 never(seen);  in a()\n2 nor(this);  in b()\n3 or(that);  in c()\n")
    expect(page.get_by_role("heading", name="Not located")).to_be_visible()
    expect(page.get_by_text("credible match")).to_have_count(1)


def test_a_second_paste_replaces_the_first_and_each_of_its_files_has_its_own_candidates(page):
    visit(page, view="locate")
    paste(page, page.get_by_label("Listing"), LISTING)
    expect(page.locator(".candidate").first).to_be_visible()
    second = f"xref: /x/first.cpp\n{LISTING}xref: /x/second.cpp\n10   emit(wanderer);  in tidy()\n"
    paste(page, page.get_by_label("Listing"), second)
    expect(page.locator(".locate h3")).to_contain_text(["first.cpp: 5 rows", "second.cpp: 1 row"])
    expect(page.locator(".candidate[open] summary b")).to_have_text(["ToyLegalizerInfo.cpp", "pick.cpp"])
    expect(page.get_by_label("Listing")).to_have_value(second)


def test_a_near_miss_is_said_once(page):
    visit(page, view="locate")
    strangers = "".join(f"{200 + n} never(seen{n});  in a()\n" for n in range(6))
    paste(page, page.get_by_label("Listing"), LISTING + strangers)
    expect(page.locator(".warning")).to_contain_text("the nearest is")
    expect(page.get_by_text("credible match")).to_have_count(1)


def test_the_tree_of_callers_opens_level_by_level_and_stops_at_a_cycle(page):
    visit(page, q="leaf")
    page.get_by_role("link", name="Callers", exact=True).click()
    names = page.locator(".caller b")
    expect(names).to_have_text(["pong"])
    page.get_by_role("button", name="callers of pong").click()
    expect(names).to_have_text(["pong", "ping"])
    page.locator(".site .number").last.focus()
    page.keyboard.press("ArrowRight")
    expect(names).to_have_text(["pong", "ping", "pong"])
    expect(page.locator(".caller").last).to_contain_text("cycle")
    expect(page.locator(".caller").last.get_by_role("button")).to_have_count(0)
    page.get_by_role("button", name="callers of pong").click()
    expect(names.last).to_be_hidden()


def test_callees_to_a_depth(page):
    visit(page, view="calls", name="ping")
    page.get_by_label("Show").select_option("callees")
    page.get_by_label("Depth").select_option("2")
    page.get_by_role("button", name="Walk").click()
    expect(page.locator(".caller b")).to_have_text(["pong", "ping", "leaf"])
    assert parameters_of(page.url) == {"view": "calls", "direction": "callees", "name": "ping", "depth": "2"}
