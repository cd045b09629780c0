"""Lists of hits: expanding, paging, the keyboard, links, and text that must stay text."""

import re

from playwright.sync_api import expect

from tests.web.corpus import MARKUP, MARKUP_PATH
from tests.web.driving import LEGALIZER, MISSION, box, parameters_of, visit


def test_a_hit_expands_to_its_statement_and_then_its_function(page):
    visit(page, q="addUse Inverse")
    rows = page.locator(".row .code")
    expect(rows).to_have_text([".addUse(Inverse);"])
    page.get_by_role("button", name="Show the statement").click()
    expect(rows).to_have_text(
        ["B.buildInstr(TargetOpcode::G_FMUL)", ".addDef(Quotient)", ".addUse(Dividend)", ".addUse(Inverse);"]
    )
    page.get_by_role("button", name="Show the function").click()
    expect(rows.first).to_contain_text("bool ToyLegalizerInfo::legalizeFDiv(")
    expect(rows.last).to_have_text("}")
    page.get_by_role("button", name="Show only the line").click()
    expect(rows).to_have_count(1)


def test_context_is_merged_between_neighbouring_hits(page):
    visit(page, q="addUse in:legalizeFDiv")
    page.get_by_role("link", name="Context").click()
    expect(page.locator(".row .number")).to_have_text([str(line) for line in range(42, 48)])
    expect(page.locator(".hit")).to_have_count(2)


def test_scrolling_brings_more_and_back_returns_to_the_same_place(page):
    visit(page, q="plenty path:many.cpp")
    expect(page.locator(".more")).to_contain_text("100 of 1,250 lines shown")
    page.locator(".hit").last.scroll_into_view_if_needed()
    expect(page.locator(".hit .number")).to_have_text([str(line) for line in range(2, 202)])
    expect(page.locator(".function")).to_have_count(1)

    far = page.locator('.hit[data-line="110"]')
    far.locator(".t-number").click()
    expect(page.locator(".line.selected")).to_contain_text("plenty(108)")
    page.go_back()
    expect(far).to_be_in_viewport()


def test_the_keyboard_alone_reaches_and_opens_a_hit(page):
    visit(page, q="addDef")
    page.keyboard.press("/")
    page.keyboard.type("addUse in:legalizeFDiv")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(2)
    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".context")).to_have_count(2)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".context")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".line.selected")).to_contain_text(".addUse(Inverse);")
    page.go_back()
    expect(page.locator(".hit .number").last).to_be_focused()
    page.keyboard.press("Escape")
    expect(box(page)).to_be_focused()


def test_hits_say_what_they_build_and_under_which_labels(page):
    visit(page, q="setDesc|constrainOperands in:select")
    expect(page.locator(".hit").first.locator(".builds a")).to_have_text(["FADDrr"])
    assert sorted(page.locator(".hit").nth(1).locator(".under a").all_inner_texts()) == ["COPY", "G_FADD"]
    page.get_by_role("link", name="FADDrr", exact=True).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Entity FADDrr")


def test_a_generated_name_shows_its_chain_outermost_first(page):
    visit(page, q="def:ADD32rr")
    expect(page.locator(".chain .code")).to_contain_text(["defm ADD", 'defm "32"', "def rr"])
    page.locator(".chain a").last.click()
    expect(page.locator(".line.selected")).to_contain_text("def rr")


def test_a_check_variable_links_to_its_own_definition(page):
    visit(page, q="VALUE in:add_registers")
    page.get_by_role("link", name="VALUE from line 22").click()
    expect(page.locator(".line.selected")).to_contain_text("[[VALUE:")


def test_matches_are_placed_by_code_points(page):
    visit(page, q="astral")
    expect(page.locator("mark")).to_have_text(["astral", "astral"])
    expect(page.locator(".code")).to_have_text('show("😀😀", astral, "𝒳", astral);')  # noqa: RUF001


def test_a_long_line_is_cut_around_its_match(page):
    visit(page, q="needle")
    expect(page.locator("mark")).to_be_in_viewport()
    assert len(page.locator(".code").inner_text()) < 500
    page.locator(".cut").first.click()
    expect(page.locator(".code")).to_contain_text("int table[]")


def test_text_paths_and_function_names_that_look_like_html_stay_text(page):
    visit(page, q="markup")
    expect(page.locator(".file h2").last).to_have_text(MARKUP_PATH)
    expect(page.locator(".function h3").first).to_contain_text(MARKUP)
    expect(page.locator(".facet[data-by=function]")).to_contain_text(MARKUP)
    expect(page.locator("main :is(img, script)")).to_have_count(0)
    page.locator(".hit .number").last.click()
    expect(page.locator(".line.selected")).to_contain_text(f"</code>{MARKUP}<script>")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP_PATH)
    expect(page.locator("main :is(img, script)")).to_have_count(0)


def test_link_templates_come_from_the_server_and_from_settings(page):
    visit(page, view="settings")
    page.get_by_label("Link templates").fill("Bad=javascript:alert(1)")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not a link template")
    page.get_by_label("Link templates").fill("Editor=vscode://file/{source}/{path}:{line}:{column}")
    page.get_by_role("button", name="Save").click()

    visit(page, q=MISSION)
    links = page.locator(".hit").filter(has_text="Inverse").locator(".outside")
    assert [link.get_attribute("href") for link in links.all()] == [
        f"https://forge.invalid/toy/{LEGALIZER}#L45",
        f"vscode://file/toy/{LEGALIZER}:45:8",
    ]
    visit(page, view="file", source="odd", path=MARKUP_PATH, line=2)
    expect(page.locator(".outside")).to_have_attribute("href", re.compile(r"/odd/odd%20%22dir%22%20%26%20%231/%3Cimg"))


def test_a_link_template_needs_a_scheme_and_known_placeholders_and_reaches_the_diff(page):
    visit(page, view="settings")
    for wrong in ("A=https://forge.invalid/{file}", "B=localhost:8080/{path}"):
        page.get_by_label("Link templates").fill(wrong)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text(f"Not a link template: {wrong}")
    page.get_by_label("Link templates").fill("Editor=edit:{source}/{path}:{line}")
    page.get_by_role("button", name="Save").click()
    visit(page, view="diff", old="before", new="after", q="OP_FRESH")
    page.locator(".hit").hover()
    expect(page.get_by_role("link", name="Editor")).to_have_attribute("href", "edit:after/pick.cpp:6")


def test_the_entity_view_is_in_the_navigation(page):
    visit(page, view="settings")
    page.get_by_role("navigation").get_by_role("link", name="Entity").click()
    expect(page.get_by_label("Name, in any spelling")).to_be_visible()


def test_an_entity_shows_its_definition_builders_matchers_and_tests(page):
    visit(page, q="toy_rcp source:toy")
    page.locator("main").get_by_role("link", name="Entity").click()
    for title, text in {
        "Definition": "def int_toy_rcp :",
        "Built": "FastDivide ? Intrinsic::toy_rcp",
        "Matched and used in C++": "== Intrinsic::toy_rcp",
        "Matched and used in TableGen": "(int_toy_rcp GPR:$x)",
        "Tests": "@llvm.toy.rcp(float %x)",
    }.items():
        expect(page.get_by_role("region", name=title, exact=True)).to_contain_text(text)
    assert parameters_of(page.url) == {"view": "entity", "name": "toy_rcp", "source": "toy"}


def test_the_labels_of_an_arm_are_not_repeated_on_its_cases_or_down_its_lines(page):
    visit(page, q="ARM_*|armed")
    expect(page.locator(".hit .notes")).to_have_text(["", "", "caseARM_AARM_B", ""])


def test_a_much_tested_entity_lists_its_test_files(page):
    visit(page, q="covered path:test source:odd")
    page.locator("main").get_by_role("link", name="Entity").click()
    expect(page.locator(".busiest li")).to_have_text(["30 linestest/thorough.ll", "1 linetest/brief.ll"])
    page.locator(".busiest a").last.click()
    # As a list, it waits for the entity's many totals to go.
    expect(page.locator(".totals")).to_have_text(["1 line in 1 file"])
