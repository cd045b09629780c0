"""The token that the browser keeps."""

from playwright.sync_api import expect

from tests.web.driving import box, visit


def give(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def stored(page):
    return page.evaluate("localStorage.getItem('refscope.token')")


def test_clearing_a_token_reaches_other_tabs(page, guarded_server):
    visit(page, guarded_server, view="settings")
    give(page, "to-read")
    expect(page.get_by_text("Saved")).to_be_visible()
    other = page.context.new_page()
    visit(other, guarded_server, view="settings")
    give(page, "")
    expect(other.get_by_label("Token")).to_have_value("")
    other.get_by_role("button", name="Save").click()
    box(other).fill("addUse")
    expect(other.get_by_role("alert")).to_have_text("This needs a token, from whoever runs the server.")
    assert stored(other) is None


def test_a_wrong_token_is_refused_and_the_working_one_stays(page, guarded_server):
    visit(page, guarded_server, view="sources")
    give(page, "to-read")
    expect(page.get_by_role("row", name="toy")).to_be_visible()
    for view in ("sources", "settings"):
        visit(page, guarded_server, view=view)
        give(page, "to-wirte")
        expect(page.get_by_role("alert")).to_contain_text("was not saved")
        expect(page.get_by_label("Token")).to_have_value("to-wirte")
        assert stored(page) == "to-read"
