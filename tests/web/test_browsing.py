"""The folder view, the tree and Go to file."""

import pytest
from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.corpus import ROOT
from tests.web.driving import LEGALIZER, assert_accessible, box, parameters_of, release, until, visit

ODD_FOLDER, ODD_NAME = 'a b#?%41 <b>é "*', "<i>&%23 ü😀.cpp"
CROWD = 1500


@pytest.fixture(scope="module")
def crowded(scratch):
    files = {f"many/f{number:04}.txt": "word\n" for number in range(CROWD)}
    files |= {f"{ODD_FOLDER}/{ODD_NAME}": "int sought;\n", f"other/{ODD_FOLDER}/x.cpp": "int sought;\n"}
    scratch.ingest(tar_of(files), source="crowded")
    return scratch.url


def row(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def expect_active(page, name):
    expect(page.locator("[role=treeitem].active")).to_have_text(name)
    expect(page.get_by_role("tree")).to_have_attribute("aria-activedescendant", row(page, name).get_attribute("id"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_tree_reveals_the_file_follows_the_keys_and_keeps_its_state(page):
    visit(page, view="file", source="toy", path=LEGALIZER)
    expect(row(page, "ToyLegalizerInfo.cpp")).to_have_attribute("aria-selected", "true")
    press(page, "f", "ArrowLeft")
    expect_active(page, "Toy")
    press(page, "Home", "ArrowRight")
    expect(row(page, "toy")).to_have_attribute("aria-level", "2")
    press(page, "ArrowRight", "Enter")
    expect(row(page, "Target.td")).to_be_visible()
    page.keyboard.type("targ")
    expect_active(page, "Target.td")
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("include/toy/Target.td")
    page.go_back()
    expect(row(page, "ToyLegalizerInfo.cpp")).to_have_attribute("aria-selected", "true")
    page.reload()
    expect(row(page, "Target.td")).to_be_visible()
    page.get_by_role("button", name="Folders").click()
    page.locator("h1").get_by_role("link", name="Target").click()
    files = len(list((ROOT / "examples/tree/lib/Target/Toy").iterdir()))
    expect(page.locator(".entry-table tbody td")).to_contain_text(["Toy", f"{files} files"])
    expect(page.get_by_role("tree")).to_have_count(0)


def test_odd_names_stay_text_all_the_way(page, crowded):
    visit(page, crowded, view="sources")
    page.get_by_role("link", name="crowded").click()
    page.get_by_role("table").get_by_role("link", name=ODD_FOLDER).click()
    expect(row(page, ODD_NAME)).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Find a file here").click()
    page.keyboard.type("cpp")
    expect(page.get_by_role("option")).to_have_text([f"{ODD_NAME} {ODD_FOLDER}"])
    expect(page.locator(".found mark")).to_have_text(["cpp"])
    assert_accessible(page, ["dark"])
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text(f"{ODD_FOLDER}/{ODD_NAME}")
    page.locator("h1 a").click()
    page.get_by_role("button", name="Search in this folder").click()
    page.keyboard.type("sought")
    expect(page.locator(".file .path")).to_have_text([f"{ODD_FOLDER}/{ODD_NAME}"])


def test_a_long_folder_is_never_cut_silently_and_a_change_reaches_the_tree(page, scratch, crowded):
    visit(page, crowded, view="folder", source="crowded", path="many")
    expect(page.get_by_text("300 of 1,500 entries shown").first).to_be_in_viewport()
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".entry-table a")).to_have_count(CROWD)
    page.locator(".entry-table a").last.click()
    last = page.locator("[role=treeitem][aria-selected=true]")
    expect(last).to_have_attribute("aria-posinset", str(CROWD))
    expect(last).to_be_in_viewport()
    assert page.locator("[role=treeitem]").count() < 100

    scratch.ingest(b"word\n", source="crowded", path="many/fresh.txt")
    row(page, "f1498.txt").click()
    expect(row(page, "fresh.txt")).to_be_visible()


def test_several_sources_are_listed_and_told_apart(page):
    visit(page, view="folder")
    expect(page.locator(".entry-table a")).to_have_text(["after", "before", "listings", "odd", "toy"])
    page.keyboard.type("tpick.cpp")
    dialog = page.get_by_role("dialog")
    # As a list, it waits out the answer to a part of the name, which may be shown first.
    expect(dialog.locator(".found mark")).to_have_text(["pick.cpp"])
    expect(dialog.locator(".found small")).to_have_attribute("title", "after, before")
    dialog.get_by_label("In").select_option("before")
    expect(dialog.locator(".found small")).to_have_count(0)
    dialog.get_by_label("File name").press("Enter")
    expect(page.locator(".crumbs .tag")).to_have_text("before")


def test_enter_opens_the_file_though_the_sources_are_listed_meanwhile(page):
    visit(page, view="settings")
    sources, paths = [], []
    page.route("**/api/v1/sources", lambda route: sources.append(route))
    page.route("**/api/v1/paths?*", lambda route: paths.append(route), times=1)
    press(page, "t")
    page.get_by_label("File name").fill("pick.cpp")
    press(page, "Enter")
    until(page, lambda: sources and paths)
    release(page, sources[0])
    release(page, paths[0])
    expect(page.locator("h1")).to_have_text("pick.cpp")


def test_the_chosen_path_stays_chosen_when_the_sources_are_listed(page):
    visit(page, view="settings")
    sources = []
    page.route("**/api/v1/sources", lambda route: sources.append(route))
    press(page, "t")
    page.get_by_label("File name").fill("ToyLegalize")
    expect(page.locator(".found").nth(1)).to_be_visible()
    press(page, "ArrowDown")
    second = page.locator(".found b").nth(1).inner_text()
    until(page, lambda: sources)
    release(page, sources[0])
    expect(page.locator(".found small").first).to_have_text("toy")
    assert page.locator(".found[aria-selected=true] b").inner_text() == second


def test_enter_waits_for_a_lookup_that_is_tried_again(page):
    visit(page, view="folder", source="toy")
    held = []
    page.route("**/api/v1/paths?*", lambda route: route.abort(), times=1)
    press(page, "t")
    page.get_by_label("File name").fill("Target.td")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    page.route("**/api/v1/paths?*", lambda route: held.append(route))
    page.get_by_role("button", name="Try again").click()
    page.get_by_label("File name").press("Enter")
    until(page, lambda: held)
    release(page, held[0])
    expect(page.locator("h1")).to_have_text("include/toy/Target.td")


def test_the_top_bar_shows_every_link_and_leaves_room_for_a_query(page):
    visit(page, view="folder", source="toy")
    for width in (860, 1279, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 600})
        expect(page.get_by_role("link", name="Settings")).to_be_in_viewport(ratio=1)
        assert page.locator("#search").bounding_box()["width"] > 400
        # What sticks below the bar relies on `--top` for its height.
        bar = page.locator(".top")
        expect(bar).to_have_css("min-height", f"{bar.bounding_box()['height']:g}px")


def test_a_bookmark_of_a_moved_file_leads_on(page):
    visit(page, view="file", source="toy", path="lib/Old/ToyLegalizerInfo.cpp", line=14)
    expect(page.get_by_role("alert")).to_have_text("toy has no file 'lib/Old/ToyLegalizerInfo.cpp'")
    page.get_by_role("link", name=LEGALIZER).click()
    expect(page.locator(".line.selected")).to_have_attribute("data-line", "14")


def test_go_to_file_asks_for_the_token_and_opens_a_line(page, guarded_server):
    visit(page, guarded_server)
    box(page).press("ControlOrMeta+p")
    page.keyboard.type("toy legalizerinfo.c:14")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Token").fill("to-read")
    press(page, "Enter")
    dialog.get_by_role("option", name="ToyLegalizerInfo.cpp:14").click()
    expect(page.locator(".line.selected")).to_have_attribute("data-line", "14")
    assert parameters_of(page.url) == {"view": "file", "source": "toy", "path": LEGALIZER, "line": "14"}

    press(page, "t", "Escape")
    expect(dialog).to_have_count(0)
    # Enter does not wait for the list.
    press(page, "t", ":", "3", "Enter")
    expect(page.locator(".line.selected")).to_have_attribute("data-line", "3")
