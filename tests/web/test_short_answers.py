"""The page says why an answer is empty, and never acts on an old one."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.driving import box, hold_searches, parameters_of, release, until, visit


def test_a_query_in_a_warning_is_one_click_away(page):
    visit(page, q="addUse -l")
    page.locator(".results .warning").get_by_role("link").click()
    expect(box(page)).to_have_value("addUse")


def test_an_empty_diff_offers_a_better_query(page):
    visit(page, view="diff", old="before", new="after", q="emit in:pikc")
    expect(page.get_by_text("Nothing changed")).to_have_count(0)
    page.get_by_role("link", name="emit in:pick", exact=True).click()
    expect(page.locator(".file-head h2 b")).to_have_text(["pick"])


def test_a_function_of_a_diff_opens_alone_with_its_figures(page):
    visit(page, view="diff", old="before", new="after", q="emit", by="function", limit=2)
    expect(page.locator(".warning")).to_have_count(0)
    page.get_by_role("link", name="tidy").click()
    expect(page.locator(".file-head")).to_have_text(["tidy pick.cpp1 moved out"])


def test_a_function_of_a_diff_is_told_from_its_namesakes_and_its_list_is_whole(page, scratch):
    def targets(value):
        body = "".join(f"  emit({value}, {number});\n" for number in range(60))
        text = f"void Sel::select() {{\n{body}}}\nvoid Other::select() {{\n{body}}}\n"
        return tar_of({"Arm.cpp": text, "Mips.cpp": text})

    scratch.ingest(targets("was"), source="namesakes-old")
    scratch.ingest(targets("now"), source="namesakes-new")
    visit(page, scratch.url, view="diff", old="namesakes-old", new="namesakes-new", q="emit", by="function")
    links = page.get_by_role("table").get_by_role("link", name="select")
    expect(links).to_have_count(4)
    assert page.locator(".warning").all_inner_texts() == []
    links.first.click()
    expect(page.locator(".file-head")).to_have_count(1)


def test_an_entity_is_built_under_any_qualifier_and_no_check_defines_it(page):
    visit(page, view="entity", name="Toy::SHARED_COPY ")
    expect(page.get_by_role("region", name="Built").locator(".totals")).to_contain_text("1 line")
    visit(page, view="entity", name="SHARED_COPY")
    expect(page.get_by_role("region", name="Definition").locator(".totals")).to_contain_text("1 line")
    expect(page.get_by_role("region", name="Elsewhere")).to_contain_text("CHECK")


def test_a_mistyped_entity_is_offered_its_spelling(page):
    visit(page, view="entity", name="SHARED_CPOY")
    expect(page.locator("section.part")).to_have_count(0)
    page.get_by_role("link", name="entity:SHARED_COPY").click()
    expect(page.locator("main h1")).to_have_text("Entity SHARED_COPY")


def test_down_waits_for_the_hits_of_what_was_typed(page):
    held = hold_searches(page, "armed ")
    visit(page, q="plenty")
    box(page).fill("armed ")
    page.keyboard.press("ArrowDown")
    until(page, lambda: held)
    expect(box(page)).to_be_focused()
    release(page, held[0])
    expect(box(page)).not_to_be_focused()
    page.keyboard.press("Enter")
    until(page, lambda: parameters_of(page.url).get("path") == "arms.cpp")


def test_back_shows_the_content_as_it_is_now(page, scratch):
    scratch.ingest("int shifting = 1;\n", source="shifting", path="a.cpp")
    visit(page, scratch.url, q="shifting source:shifting")
    page.get_by_role("link", name="Settings").click()
    expect(page.locator("main h1")).to_have_text("Settings")
    scratch.ingest("int shifting = 2;\n", source="shifting", path="a.cpp")
    page.go_back()
    expect(page.locator(".hit")).to_contain_text("shifting = 2")


def test_a_located_row_links_to_the_file_that_it_moved_to(page, scratch):
    stays, leaves = "void stay() {\n  stayOne();\n  stayTwo();\n}\n", "void leave() {\n  leaveOne();\n}\n"
    scratch.ingest(tar_of({"Kept.cpp": stays, "Parted.cpp": leaves}), source="parted")
    listing = "2 stayOne();  in stay()\n3 stayTwo();  in stay()\n6 leaveOne();  in leave()\n"
    page.goto(f"{scratch.url}/?view=locate#{urlencode({'listing': listing})}")
    page.get_by_role("row").filter(has_text="in Parted.cpp").get_by_role("link").click()
    expect(page.locator(".line.selected")).to_contain_text("leaveOne")


def test_a_mistyped_function_is_offered_its_spelling(page):
    visit(page, view="calls", name="pingg", direction="callees")
    page.get_by_role("list", name="Names to try").get_by_role("link", name="ping", exact=True).click()
    expect(page.locator(".caller b")).to_have_text(["pong"])
