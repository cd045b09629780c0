from playwright.sync_api import expect

from tests.support.patches import unified
from tests.web.corpus import MARKUP, ROOT
from tests.web.driving import assert_accessible, box, visit
from tests.web.test_rebasing import paste

PATH = "lib/Target/Toy/ToyFoldImmediates.cpp"
TEXT = (ROOT / "examples/tree" / PATH).read_text()
PATCH = unified(PATH, TEXT, TEXT.replace("Toy::MOVi", "Toy::MOVr"))
DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_pasted_patch_and_then_a_dropped_series(page):
    visit(page)
    paste(page, box(page), PATCH)
    expect(page.locator(".touched .root > b")).to_have_text(["ToyFoldImmediates::fold"])
    expect(page.locator(".caller b")).to_have_text(["ToyFoldImmediates::runOnMachineFunction"])
    expect(page.get_by_role("region", name="Tests").locator("tbody tr").first).to_contain_text(
        "runs toy-fold-immediates"
    )
    assert_accessible(page, ["light"])
    page.get_by_role("button", name="Copy paths").click()
    expect(page.get_by_text("Copied 3 paths")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("test/CodeGen/Toy/fold-immediates.mir test/")

    moved = TEXT.replace("Toy::MOVi", "Toy::MOVr")
    second = unified(PATH, moved, f"#include {MARKUP}\n" + moved.replace("Toy::MOVr", "Toy::MOVi"))
    page.evaluate(DROP, [["10.patch", second], ["9.patch", PATCH]])
    expect(page.locator(".touched .root > b")).to_have_text([f"#include {MARKUP}"])
    page.reload()
    expect(page.locator(".warning")).to_contain_text("Give it again")
