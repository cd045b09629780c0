"""Adding and removing sources from the page."""

import re

from playwright.sync_api import expect

from tests.api.harness import serving, tar_of
from tests.web.corpus import LISTING, MARKUP
from tests.web.driving import assert_accessible, box, choose_files, hold_uploads, until, visit

MAKE_DROP = """([name, bytes]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([new Uint8Array(bytes)], name));
  return transfer;
}"""


def test_paste_a_listing_search_it_and_remove_it(page, writable):
    visit(page, writable, view="sources")
    page.get_by_label("Paste a listing").fill(LISTING)
    page.get_by_label("Source (optional)").fill("pasted")
    page.get_by_label("Path of the file").fill("lib/Rows.cpp")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("row", name="pasted")).to_contain_text("1 from listings")

    box(page).fill("row source:pasted")
    expect(page.locator(".file-head")).to_contain_text("lib/Rows.cpplisting")
    page.get_by_role("link", name="Sources").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove pasted").click()
    expect(page.get_by_role("row", name="pasted")).to_have_count(0)
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("pasted")


def test_drop_an_archive_and_see_what_was_skipped(page, writable):
    visit(page, writable, view="sources")
    archive = tar_of({"a.cpp": "int dropped;\n", f"{MARKUP}.bin": bytes(4096)})
    page.get_by_label("Source (optional)").fill("dropped")
    page.dispatch_event(
        "body", "drop", {"dataTransfer": page.evaluate_handle(MAKE_DROP, ["tree.tar.gz", list(archive)])}
    )
    job = page.locator(".job").first
    expect(job.get_by_role("progressbar")).to_be_visible()
    expect(job).to_contain_text("1 analysed, 1 skipped")
    expect(job.locator(".report pre")).to_contain_text(f"{MARKUP}.bin: binary")
    expect(page.get_by_role("row", name="dropped")).to_be_visible()
    assert_accessible(page)


def test_a_file_is_read_in_the_named_encoding(page, writable):
    visit(page, writable, view="sources")
    page.get_by_label("Encoding of files").fill("gbk")
    choose_files(page, {"a.c": "int encoded; // 初始化\n".encode("gbk")}, "chinese")
    expect(page.get_by_role("row", name="chinese")).to_be_visible()
    expect(page.get_by_label("Encoding of files")).to_have_value("")
    box(page).fill("encoded source:chinese")
    expect(page.get_by_role("main")).to_contain_text("// 初始化")


def test_an_earlier_job_lists_every_skipped_file(page, writable):
    archive = tar_of({"a.cpp": "int kept;\n", **{f"{n}.bin": bytes(4096) for n in range(10, 60)}})
    visit(page, writable, view="sources")
    page.get_by_label("Source (optional)").fill("skips")
    page.locator("input[type=file]").set_input_files(
        {"name": "skips.tar.gz", "mimeType": "application/gzip", "buffer": archive}
    )
    expect(page.get_by_role("row", name="skips")).to_be_visible()
    page.reload()
    page.get_by_text("50 files skipped").click()
    expect(page.locator(".job").first.locator("pre")).to_have_text(" ".join(f"{n}.bin: binary" for n in range(10, 60)))


def test_a_broken_archive_is_explained(page, writable):
    visit(page, writable, view="sources")
    broken = tar_of({"a.cpp": bytes(range(256)) * 99})[:200]
    page.locator("input[type=file]").set_input_files(
        {"name": "cut.tar.gz", "mimeType": "application/gzip", "buffer": broken}
    )
    expect(page.get_by_role("alert")).to_contain_text("cut.tar.gz")


def test_a_store_with_nothing_in_it_says_what_to_do(page, tmp_path):
    with serving(store=tmp_path) as server:
        visit(page, server.url)
        page.get_by_role("link", name="add a listing").click()
        expect(page.get_by_label("Paste a listing")).to_be_visible()


def test_writing_asks_for_the_write_token(page, guarded_server):
    visit(page, guarded_server, view="sources")
    page.get_by_label("Token").fill("to-read")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="toy")).to_be_visible()
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)
    page.get_by_label("Token").fill("to-write")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove toy")).to_be_visible()


def test_a_read_only_server_says_why(page):
    page.set_extra_http_headers({"Via": "1.1 proxy"})
    visit(page, view="sources")
    expect(page.locator(".warning").first).to_contain_text("read-only")
    expect(page.get_by_label("Paste a listing")).to_have_count(0)


def test_a_refusal_that_comes_after_the_view_was_left_is_shown_and_the_text_is_kept(page, writable):
    held = hold_uploads(page)
    visit(page, writable, view="sources")
    page.get_by_label("Paste a listing").fill(LISTING)
    page.get_by_label("Path of the file").fill("../outside.cpp")
    page.get_by_role("button", name="Add").click()
    until(page, lambda: held)
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_label("Theme")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("outside.cpp")
    page.get_by_role("button", name="Dismiss").click()
    page.go_back()
    expect(page.get_by_label("Paste a listing")).to_have_value(LISTING)


def test_a_double_click_starts_one_job(page, writable):
    held = hold_uploads(page)
    visit(page, writable, view="sources")
    page.get_by_label("Paste a listing").fill(LISTING)
    page.get_by_label("Source (optional)").fill("once")
    page.get_by_role("button", name="Add").dblclick()
    until(page, lambda: held)
    held[0].continue_()
    expect(page.get_by_role("row", name="once")).to_be_visible()
    assert len(held) == 1


def test_a_job_is_followed_through_a_restart_of_the_server(page, tmp_path):
    page.route("**/api/v1/jobs/*", lambda route: route.abort())
    with serving(store=tmp_path) as server:
        visit(page, server.url, view="sources")
        page.get_by_label("Paste a listing").fill(LISTING)
        page.get_by_role("button", name="Add").click()
        expect(page.locator(".job .state")).to_have_text("unknown")
    page.unroute_all()
    with serving("--port", str(server.port), store=tmp_path):
        expect(page.locator(".job .state")).to_have_text(re.compile("done|failed"))


def test_a_long_name_leaves_remove_in_view(page, tmp_path):
    with serving(store=tmp_path) as server:
        server.ingest(LISTING, source="W" * 64)
        visit(page, server.url, view="sources")
        expect(page.get_by_role("button", name="Remove")).to_be_in_viewport(ratio=1)
