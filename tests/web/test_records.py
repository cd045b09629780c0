"""A record's view, and the ways into it."""

from playwright.sync_api import expect

from tests.web.corpus import MARKUP
from tests.web.driving import assert_accessible, visit


def test_from_a_chain_to_its_record_a_field_and_the_line_that_set_it(page):
    visit(page, q="def:ADD32rr source:toy")
    page.locator(".chain figcaption").get_by_role("link", name="ADD32rr").click()
    rows = page.locator(".record tbody tr:visible")
    expect(rows).to_have_count(5)
    assert_accessible(page, ("light",))

    page.get_by_label("Filter the fields").fill("asm")
    expect(rows).to_have_count(1)
    expect(rows.locator(".value")).to_have_text('"add.w $dst, $a, $b"')
    rows.get_by_role("link", name="ToyInstrInfo.td:5").click()
    page.wait_for_url("**view=file**line=5**")
    page.go_back()
    page.reload()
    expect(rows).to_have_count(1)

    page.get_by_label("Filter the fields").fill("outs")
    rows.get_by_role("link", name="GPR").click()
    expect(page.locator(".record .classes")).to_contain_text("RegisterClass")


def test_the_entity_view_and_a_names_menu_lead_to_records_and_patterns(page):
    visit(page, view="entity", name="Toy::RCP", source="toy")
    page.locator("main").get_by_role("link", name="Record").click()
    expect(page.locator(".record h2")).to_have_text("RCP")
    page.locator(".chain a").click()
    page.get_by_role("region", name="Source text").get_by_text("RSQ", exact=True).click()
    menu = page.get_by_role("dialog")
    expect(menu.get_by_role("link", name="Record")).to_be_visible()
    menu.get_by_role("link", name="Patterns").click()
    expect(page.locator(".hits")).to_contain_text("def RSQ")

    visit(page, view="record", name=MARKUP)
    expect(page.locator(".notice")).to_contain_text(f"no TableGen record is named {MARKUP}")
