"""The views of `about` and `similar`."""

from playwright.sync_api import expect

from tests.web.corpus import MARKUP
from tests.web.driving import visit


def test_from_words_to_a_function_its_likes_and_its_source(page):
    visit(page)
    page.get_by_role("link", name="About", exact=True).click()
    page.get_by_label("Words").fill("legalizing")
    page.get_by_role("button", name="Rank").click()
    best = page.locator(".ranking tbody tr").first
    expect(best.locator("code")).to_contain_text("legalize", ignore_case=True)
    place = best.locator("a.stop").text_content()

    best.get_by_role("link", name="Similar").click()
    expect(page.locator(".like a")).to_have_text(place)
    expect(best).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Words")).to_have_value("legalizing")
    best.locator("a.stop").click()
    page.wait_for_url("**view=file**")


def test_no_fit_and_bad_input(page):
    visit(page, view="about", words="trombones")
    expect(page.get_by_text("No function has any of these words.")).to_be_visible()
    visit(page, view="similar", function=MARKUP)
    expect(page.get_by_role("alert")).to_contain_text(f"no function {MARKUP}")
