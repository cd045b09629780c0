"""The view of what a rebase breaks."""

from playwright.sync_api import expect

from tests.api.harness import refscope, write_tree
from tests.web.driving import visit

SOURCES = {
    "kit-1": {"include/kit.h": "bool startswith(int A);\n"},
    "kit-2": {"include/kit.h": "\nbool starts_with(int A);\n"},
    "kit-fork": {"toy/toy.cpp": '#include "kit.h"\nbool is = startswith(1); // <img src=x>\n'},
}


def test_a_cause_leads_to_the_fork_s_line_and_to_the_new_declaration(page, writable, tmp_path):
    done = refscope("ingest", *(write_tree(tmp_path / name, files) for name, files in SOURCES.items()), server=writable)
    assert done.returncode == 0, done.stderr
    visit(page, writable, view="breaks")
    for label, source in {"Fork": "kit-fork", "Old base": "kit-1", "New base": "kit-2"}.items():
        page.get_by_label(label).first.select_option(source)
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".totals")).to_have_text("1 line with errors, 0 with warnings, from 1 cause")
    expect(page.locator(".coverage")).to_contain_text("1 C++ file: 0 of 2 names")
    expect(page.locator(".cause dd code")).to_have_text(
        ["bool startswith(int A)", "bool starts_with(int A)", "starts_with"]
    )
    expect(page.locator(".cause .hit .code")).to_have_text("bool is = startswith(1); // <img src=x>")
    page.get_by_role("link", name="kit.h:2").click()
    expect(page.locator("main")).to_contain_text("bool starts_with(int A);")
    assert "source=kit-2" in page.url
