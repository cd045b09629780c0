import pytest

from refscope.languages import words
from refscope.languages.analysing import analyse
from refscope.model import Excerpt, Row
from tests.languages.lit.reading import read, read_rows


def marked(reading, line):
    """The symbols that have a role, a dot or a dash."""
    return " ".join(each for each in reading.symbols(line).split() if set(each) & set(":.-"))


def test_a_dotted_name_is_a_symbol_beside_its_parts():
    reading = read("a.mlir", '%s = arith.addi %a, %c-1 : i32\n"fir.call"(%s) {x = 1.5} : (!fir.ref<i8>) -> ()\n')
    assert reading.language == "mlir"
    assert reading.symbols(1) == "s:def arith arith.addi addi a c c-1 1 i32"
    assert reading.symbols(2) == "fir fir.call call s x 1 5 fir fir.ref ref i8"


@pytest.mark.parametrize(
    "line",
    [
        "// see toy.add.",
        "// a toy.add-like thing",
        "// 2.toy.add",
        'transform.match ops{["toy.add"]}',
        "// expected-error @+1 {{'toy.add' op is wrong}}",
        "// CHECK: %[[X:.*]] = toy.add",
        "// CHECK: re-toy.add",
        "// UNUSED: toy.add",
        "// RUN: opt --keep=toy.add",
    ],
)
def test_a_dotted_name_is_found_once_wherever_it_stands(line):
    assert read("a.fir", f"// RUN: FileCheck\n{line}\ntoy.add.carry\n").lines_of("toy.add") == [2]


def test_every_word_of_the_plain_text_is_still_there():
    text = b'func.func @a.b(%x.y: i32) { // a-b\n  "t.u"() {k = "s t", f = 1.0e-3} : () -> ()\n}\n'
    found, plain = analyse("a.mlir", text)[1].references, words.analyse(text).references
    assert set(zip(plain.names, plain.starts, strict=True)) < set(zip(found.names, found.starts, strict=True))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%a, %b:2 = t.op %c, %d", "a:def b:def t.op"),
        ("%c-1 = t.op", "c-1:def t.op"),
        ("t.for %i = %lo to %hi iter_args(%a = %x, %b = %y) {", "t.for i:def a:def b:def"),
        ("t.forall (%i, %j) in (%m, %n) {", "t.forall i:def j:def"),
        ("t.parallel (%i, %j) = (%a, %b) to (%c, %d) {", "t.parallel i:def j:def"),
        ("t.execute (%x as %y: f32) private(%p -> %q : f32)", "t.execute y:def q:def"),
        ("t.generic ins(%a : f32) outs(%b : f32)", "t.generic"),
        ("^bb1(%a: (i1) -> i1, %b: i1):", "bb1:def a:def b:def"),
        ("cf.br ^bb1(%a : i1)", "cf.br"),
        ("#map = affine_map<(d0) -> (d0)>", "map:def"),
        ("!t = tensor<4xf32, #enc>", "t:def"),
        ("llvm.func internal @a.b(%x: i1 {llvm.noundef}, %y: i1) {", "llvm.func a.b:def x:def llvm.noundef y:def"),
        ("func.func private @f(i1) attributes { llvm.emit }", "func.func f:decl llvm.emit"),
        ("%r = func.call @f(%x) {t.unit} : (i1) -> i1", "r:def func.call f:call t.unit"),
        ('memref.global "private" constant @g : memref<f32>', "memref.global g:def"),
        ("llvm.mlir.global @g(1 : i32) : i32", "llvm.mlir.global g:def"),
        ("%p = memref.get_global @g : memref<f32>", "p:def memref.get_global"),
        ('"func.func"() <{sym_name = "f"}> ({ }) : () -> ()', "func.func f:decl"),
        ('t.op "%a = @f(" // %b = @g(', "t.op"),
        ("t.op // expected-note {{here}}", "t.op expected:check expected-note:check note:check here:check"),
    ],
)
def test_roles(line, expected):
    assert marked(read("a.mlir", line), 1) == expected


def test_an_operation_without_its_dialect_gets_its_whole_name():
    reading = read(
        "a.mlir",
        """
        module {
          func.func @f() {
            %0 = call @g() {
              return = 1,
              call
            } : () -> i1
            t.loop {
              return
            }
            "t.generic"() ({ call @g() : () -> () }) : () -> ()
            return
          }
          transform.sequence failures(propagate) {
          ^bb0(%a: !t.any):
            print %a
                into %a
            yield
          }
        }
        """,
    )
    assert reading.lines_of("builtin.module") == [1]
    assert reading.lines_of("func.call") == [3, 10]
    assert reading.lines_of("func.return") == [11]
    assert [reading.lines_of(f"transform.{name}") for name in ("print", "into", "yield")] == [[15], [], [17]]


FUNCTIONS = """
module @outer attributes {t.unit} {
  gpu.module @kernels {
    gpu.func @kernel(%a: !fir.type<point{x:i32}> {t.noalias})
        attributes {t.sizes = [1], t.note = "}"} {
      t.if %a {
        t.op // }
      }
    }
  }
  func.func private @declared() attributes {t.unit}
  spirv.func @short() "None" { spirv.Return }
  func.func private @empty() {}
  omp.declare_reduction @sum : f32 init {
    t.yield %a
  } combiner {
    t.yield %b
  }
}
"func.func"() <{function_type = () -> (), sym_name = "with_properties"}> ({
  t.op
}) : () -> ()
"llvm.func"() ({
  "t.op"() {sym_name = "inner"} : () -> ()
}) {sym_name = "named_last"} : () -> ()
func.func @"in quotes"() {
  t.op {
// -----
t.op
func.func @broken(%a: i1 {t.x = 1) {
func.func @next() {
}
}}
"""


def test_functions():
    reading = read("a.mlir", FUNCTIONS)
    at = reading.line_at
    assert [(f.qualified_name, at(f.start), at(f.end - 1), f.file_local) for f in reading.analysis.functions] == [
        ("outer::kernels::kernel", 3, 8, False),
        ("outer::short", 11, 11, False),
        ("outer::empty", 12, 12, True),
        ("outer::sum", 13, 17, False),
        ("with_properties", 19, 21, False),
        ("named_last", 22, 24, False),
        ("in quotes", 25, 27, False),
        ("next", 30, 31, False),
    ]


def test_checks_and_expectations_belong_to_the_function_that_they_are_about():
    reading = read(
        "a.mlir",
        """
        // RUN: mlir-opt %s -split-input-file | FileCheck %s

        // CHECK: func.func @second(

        // CHECK-LABEL: func @first
        // CHECK: %[[V:.*]] = t.op

        func.func @first() { return }
        func.func @second() { return }
        // CHECK: t.use %[[V]]
        // -----
        // CHECK: t.alone
        t.alone
        // -----
        // expected-error @below {{one}}
        // expected-note @+1 {{two}}
        func.func @third() { return }
        """,
    )
    owners = [reading.function_on(line) for line in (3, 5, 6, 10, 12, 15, 16)]
    assert owners == ["second", "first", "first", "second", None, "third", "third"]
    assert "V>6" in reading.symbols(10)
    assert reading.lines_of("split-input-file", "run") == [1]


def test_an_operation_of_several_lines_is_one_statement():
    reading = read("a.mlir", "t.first\nt.generic {\n  kind = 1\n  // why\n} ins(%a) {\n  t.inner\n}\n#m = 1\n")
    assert [reading.statement_on(line) for line in range(1, 9)] == [0, 1, 1, 3, 1, 5, 6, 7]


def test_rows_of_a_listing_are_recognised_and_read_apart():
    rows = ("func.func @f(%a: i1 {", "%0 = arith.addi %a, %b,", "%1 = arith.muli %0, %0")
    reading = read_rows("paste.txt", Excerpt(tuple(Row(10 * n + 1, text) for n, text in enumerate(rows))))
    assert reading.language == "mlir"
    assert [marked(reading, line) for line in (2, 3)] == ["0:def arith.addi", "1:def arith.muli"]


def test_deep_nesting_keeps_names_short():
    reading = read("a.mlir", b"builtin.module @m {\n" * 3000 + b"func.func @f() {}\n")
    assert [len(function.qualified_name) < 100 for function in reading.analysis.functions] == [True]
