"""The server and the page take the same link templates."""

import pytest

from refscope.errors import InputError
from refscope.settings import Settings
from refscope_api.app import create_app
from refscope_api.link_templates import check_link_templates
from tests.api.harness import refscope
from tests.web.driving import visit

GOOD = [
    "Forge@llvm-19=https://forge.invalid/{source}/{path}?a=b#L{line}",
    "VS Code = vscode://file/{path}:{line}:{column}",
    "Edit=edit:{path}",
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
