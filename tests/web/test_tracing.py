"""A compiler's output in the box for pasting, and in the search box."""

from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.driving import assert_accessible, box, paste, visit

SOURCE = 'void giveUpTracing() {\n  report_fatal_error("no lane is " + Name + " wide enough");\n}\n'
CRASH = """\
LLVM ERROR: no lane is <b>ever</b> wide enough
0  llc 0x0000000100000010 _Z13giveUpTracingv + 52
1  llc 0x0000000100000020
"""
DIFF = "diff --git a/Lanes.cpp b/Lanes.cpp\nold mode 100644\nnew mode 100755\n"
DROP = """(input, text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "build.log"));
  input.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_crash_in_the_search_box_leads_to_the_code_and_a_query_stays(page, scratch):
    scratch.ingest(tar_of({"Lanes.cpp": SOURCE}), source="zz-traced")
    visit(page, scratch.url)
    paste(page, box(page), "giveUpTracing\npath:Lanes")
    expect(box(page)).to_have_value("giveUpTracing path:Lanes")
    expect(page.locator(".hit")).to_have_count(1)

    paste(page, box(page), DIFF + CRASH)
    expect(page.locator(".locate h2")).to_have_text("2 of 3 recognised lines lead to code in zz-traced")
    expect(page.locator(".printed code").first).to_contain_text("<b>ever</b>")
    expect(page.locator(".nowhere")).to_contain_text("the frame has no symbol")
    assert_accessible(page)
    page.locator(".lead .place a").first.click()
    expect(page.locator(".line.selected")).to_contain_text("report_fatal_error")

    paste(page, box(page), CRASH.partition("\n")[0])
    expect(page.locator(".locate h2")).to_contain_text("1 of 1 recognised line leads")
    box(page).evaluate(DROP, "Dear all,\nnothing went wrong.\n")
    expect(page.locator(".locate h2")).to_have_text("Nothing recognised")
