"""MLIR in the source view and the entity view."""

from playwright.sync_api import expect

from tests.api.harness import tar_of
from tests.web.driving import visit

FILES = {
    "Ops.td": """\
class Dialect { string name = "num"; string cppNamespace = "num"; }
class Op<Dialect d, string m> { Dialect opDialect = d; string opName = m; }
def Num : Dialect;
def Num_AddOp : Op<Num, "add">;
""",
    "build.cpp": "void f(Builder &b) { b.create<num::AddOp>(x); }\n// Makes a num.add.\n",
    "test/add.mlir": """\
func.func @twice(%a: i32) {
  // expected-error @+1 {{wrong}}
  %0 = "num.add"(%a) {note = "a.b"} : (i32) -> i32
  return
}
""",
}


def test_a_dotted_name_leads_to_its_record_and_its_entity(page, scratch):
    scratch.ingest(tar_of(FILES), source="dialect")
    visit(page, scratch.url, view="file", source="dialect", path="test/add.mlir")
    expect(page.locator(".outline .entries a")).to_have_text(["twice"])
    expect(page.locator(".line .t-directive")).to_have_text("// expected-error @+1")
    expect(page.locator(".line .t-string")).to_have_text('"a.b"')
    page.locator(".line").get_by_text("num.add", exact=True).click()
    menu = page.get_by_role("dialog", name="num.add")
    expect(menu.locator("a.definition")).to_contain_text("def Num_AddOp")

    menu.get_by_role("link", name="Entity").click()
    for title, text in {"Definition": "Num_AddOp", "Built": "create<num::AddOp>", "Tests": '"num.add"(%a)'}.items():
        expect(page.get_by_role("region", name=title).locator(".hit")).to_contain_text(text)
    expect(page.locator(".entity .notice")).to_contain_text("where it is no symbol")
    page.locator(".entity .notice a").click()
    expect(page.locator(".results .hit")).to_contain_text("Makes a num.add.")
