"""A line that several sources have is one row, with their names."""

import pytest
from playwright.sync_api import expect

from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.api.harness import serving, write_tree
from tests.web.driving import assert_accessible, parameters_of, visit

CALLS = "void fill() {\n" + "".join(f"  put({n});\n" for n in range(130)) + "}\n"
TRUNK = {"a.cpp": CALLS, "z.cpp": "void last() {\n  put(end);\n}\n"}
SOURCES = {
    **dict.fromkeys(["main", "next", "old", "stable"], TRUNK),
    "patch": TRUNK | {"a.cpp": "// Two lines\n// more.\n" + CALLS.replace("put(7)", "put(seven)")},
}


@pytest.fixture(scope="module")
def branches(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("branches")
    store = open_store(Settings(store=str(folder / "store")))
    for name, files in SOURCES.items():
        ingest_path(store, write_tree(folder / name, files), name)
    store.close()
    with serving(store=folder / "store") as running:
        yield running.url


def test_rows_are_merged_across_pages_and_add_up_to_the_total(page, branches):
    visit(page, branches, q="put")
    expect(page.locator("h1")).to_contain_text("655 lines")
    expect(page.locator(".more")).to_contain_text("499 of 655 lines shown")
    expect(page.locator(".legend")).to_be_visible()
    page.locator(".hit").last.scroll_into_view_if_needed()
    texts = [*(f"put({n});" for n in range(130)), "put(seven);", "put(end);"]
    expect(page.locator(".hit .code")).to_have_text(texts)
    expect(page.locator(".file-head .tag")).to_have_text(["main", "patch", "main"])
    names = page.locator(".hit").nth(7).locator(".tag")
    expect(names).to_have_text(["main", "next", "old", "stable"])
    expect(page.locator(".hit").nth(130).locator(".tag")).to_have_count(0)
    expect(page.get_by_role("button", name="+2 more sources")).to_have_count(130)


def test_each_name_opens_its_own_line(page, branches):
    visit(page, branches, q='"put(120)"')
    assert_accessible(page)
    page.get_by_role("button", name="+2 more sources").click()
    expect(page.locator(".hit .tag")).to_have_text(sorted(SOURCES))
    links = [parameters_of(link.get_attribute("href")) for link in page.locator(".hit .tag").all()]
    assert {link["source"]: link["line"] for link in links} == dict.fromkeys(SOURCES, "122") | {"patch": "124"}
    page.locator(".hit").get_by_role("link", name="patch").click()
    expect(page.locator('[data-line="124"]')).to_contain_text("put(120);")
    assert parameters_of(page.url)["source"] == "patch"


def test_a_sources_count_gives_that_many_rows(page, branches):
    visit(page, branches, q='"put(7"')
    expect(page.locator(".hit")).to_have_count(11)
    value = page.locator('.facet[data-by="source"] a.value', has_text="patch")
    expect(value.locator(".count")).to_have_text("10")
    value.click()
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator(".hit .tag")).to_have_count(0)
    expect(page.locator(".legend")).to_be_hidden()
