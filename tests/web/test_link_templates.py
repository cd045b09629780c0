"""The server and the page take the same link templates."""

import pytest
from playwright.sync_api import expect

from refscope.errors import InputError
from refscope.settings import Settings
from refscope_api.app import create_app
from refscope_api.link_templates import check_link_templates
from tests.api.harness import refscope, write_tree
from tests.support.checkouts import commit_all
from tests.web.driving import visit

GOOD = [
    "Forge@llvm-19=https://forge.invalid/{source}/{path}?a=b#L{line}",
    "VS Code = vscode://file/{path}:{line}:{column}",
    "Edit=edit:{path}",
    "Commit=https://forge.invalid/{revision}/{path}",
    "Local=http://localhost:8080",
]
BAD = {
    "https://forge.invalid/{path}": "is not Label=URL",
    "A=https://forge.invalid/a b": "%20",
    "A@=https://forge.invalid": "is not Label=URL",
    "A=forge.invalid/{path}": "no scheme",
    "A=localhost:8080/{path}": "no scheme",
    "A=https:": "no scheme",
    "A=JavaScript:void(0)": "JavaScript:",
    "A=https://forge.invalid/{file}": "{file}",
    "A=https://forge.invalid/{path": "has {,",
    "A=https://forge.invalid/{path}}": "has },",
    "A=https://forge.invalid/{Revision}": "has {Revision},",
}


@pytest.mark.parametrize("entry", BAD)
def test_an_app_is_not_made_with_a_bad_template(entry, tmp_path):
    with pytest.raises(InputError, match="REFSCOPE_LINKS") as refusal:
        create_app(Settings(store=str(tmp_path), links=(*GOOD, entry)))
    assert BAD[entry] in str(refusal.value)


def test_serve_refuses_to_start(tmp_path):
    done = refscope("serve", "--port", 0, store=tmp_path, links="A=https://forge.invalid/{file}")
    assert done.returncode == 2 and "REFSCOPE_LINKS is not valid" in done.stderr


def test_the_page_agrees(page):
    check_link_templates(GOOD)
    visit(page)
    taken = page.evaluate(
        """async (entries) => {
          const { parseTemplate } = await import(new URL("links.js", document.querySelector("script[src]").src));
          return entries.filter(parseTemplate);
        }""",
        [*GOOD, *BAD],
    )
    assert taken == GOOD


def test_a_link_opens_the_sources_commit_and_needs_one(page, scratch, tmp_path):
    commit = commit_all(tree := write_tree(tmp_path / "committed", {"a.cpp": "int revised;\n"}))
    plain = write_tree(tmp_path / "uncommitted", {"b.cpp": "int revised;\n"})
    write_tree(tree, {"new.txt": "new\n"})
    assert refscope("ingest", tree, plain, server=scratch.url).returncode == 0
    page.goto(f"{scratch.url}/?view=settings")
    page.get_by_label("Link templates").fill("Commit=https://forge.invalid/{revision}/{path}")
    page.get_by_role("button", name="Save").click()
    page.goto(f"{scratch.url}/?q=revised")
    expect(page.locator(".hit")).to_have_count(2)
    expect(page.locator(".outside")).to_have_attribute("href", f"https://forge.invalid/{commit}/a.cpp")
    page.get_by_role("link", name="Sources").click()
    expect(page.get_by_role("row").filter(has_text=commit[:12])).to_contain_text("modified")
