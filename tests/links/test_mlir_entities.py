from math import inf

import pytest

from refscope.features.facets import facet
from refscope.features.search import search
from refscope.features.suggest.completion import suggest
from refscope.languages.version import ANALYSER_VERSION

BASE = """\
class Dialect { string name; string cppNamespace; }
class Op<Dialect d, string m> { Dialect opDialect = d; string opName = m; string cppNamespace = d.cppNamespace; }
class AttrOrTypeDef<Dialect d, string c> { Dialect dialect = d; string cppClassName = c; string mnemonic = ?; }
class PassBase<string a> { string argument = a; string constructor = ""; }
class Pass<string a> : PassBase<a>;
"""
FILES = {
    "Base.td": BASE,
    "Num.td": """\
include "Base.td"
def Num : Dialect { let name = "num"; let cppNamespace = "::mlir::num"; }
def Num_AddIOp : Op<Num, "addi">;
def ConstantOp : Op<Num, "constant">;
def Num_WideType : AttrOrTypeDef<Num, "BigType"> { let mnemonic = "wide"; }
multiclass Both<string m> { def SOp : Op<Num, m # "s">; }
defm Num_Min : Both<"min">;
def : Pat<(Num_AddIOp $a), [{ num::ConstantOp c; AddIOp a; }]>;
""",
    "Low.td": """\
include "Base.td"
def Low : Dialect { let name = "low"; let cppNamespace = "::mlir::Low"; }
def ConstantOp : Op<Low, "mlir.constant">;
def UnusedOp : Op<Low, "mlir.unused">;
""",
    "Passes.td": """\
include "Base.td"
def NumToLow
    : Pass<"convert-num-to-low"> { let constructor = "mlir::createLowering()"; }
def Fold : Pass<"fold">;
""",
    "Named.yaml": "--- !LinalgOpConfig\nmetadata: !LinalgOpMetadata\n  name: conv_2d\n  cpp_class_name: Conv2DOp\n",
    "ops.h": """\
namespace mlir { namespace num { class AddIOp {}; class ConstantOp {}; }
namespace Low { class ConstantOp {}; }
namespace num { class IndexOp : public ConstantOp {}; }
namespace impl { template <class T> class NumToLowBase {}; } }
""",
    "num.cpp": """\
#include "ops.h"
using namespace mlir; using namespace mlir::num;
void f(Builder &b) { b.create<AddIOp>(one);
  b.create<ConstantOp>(two);
  b.create<Low::ConstantOp>(three);
  b.replaceOpWithNewOp<mlir::num::ConstantOp>(four);
  b.createOrFold<IndexOp>(five);
  b.create<linalg::Conv2DOp>(six); }
struct Lowering : impl::NumToLowBase<Lowering> {};
Pass *mlir::createLowering() { return new Lowering; }
const char *name = "num.addi";
""",
    "lost.cpp": "void g(Builder &b) { b.create<ConstantOp>(seven);\n  b.create<AddIOp>(eight); }\n",
    "a.mlir": """\
// RUN: opt -convert-num-to-low %s
// RUN: opt --convert-num-to-low=bits=8 --fold %s
// RUN: opt --pass-pipeline='builtin.module(func.func(convert-num-to-low{bits=8},fold))'
func.func @f(%a: !num.wide) { // fold
  num.addi %a
  "num.constant"() : () -> ()
  low.mlir.constant
  num.mins
  linalg.conv_2d
}
""",
    "a.ll": "; RUN: opt -passes=fold\n",
    "notes.md": "Use num.addi.\nBut not num.addi.wide\nOr convert-num-to-low\n",
}

# The spellings of one thing, where it is defined, and where else it stands.
THINGS = [
    ("num.addi Num_AddIOp", "Num.td:3", "Num.td:8 a.mlir:5 lost.cpp:2 notes.md:1 num.cpp:3 ops.h:1"),
    ("num.constant", "Num.td:4", "Num.td:8 a.mlir:6 num.cpp:4 num.cpp:6 num.cpp:7 ops.h:1 ops.h:3"),
    ("low.mlir.constant", "Low.td:3", "a.mlir:7 num.cpp:5 ops.h:2"),
    ("num.wide num::BigType BigType", "Num.td:5", "a.mlir:4"),
    ("num.mins num::MinSOp Num_MinSOp", "Num.td:6 Num.td:7", "a.mlir:8"),
    ("linalg.conv_2d linalg::Conv2DOp", "Named.yaml:3", "a.mlir:9 num.cpp:8"),
    ("convert-num-to-low", "Passes.td:2 Passes.td:3 num.cpp:9", "a.mlir:1 a.mlir:2 a.mlir:3 num.cpp:10 ops.h:4"),
    ("NumToLow", "Passes.td:2 num.cpp:9", "a.mlir:1 a.mlir:2 a.mlir:3 num.cpp:10 ops.h:4"),
    ("Fold", "Passes.td:4", "a.mlir:2 a.mlir:3"),
]


@pytest.fixture(scope="module")
def indexed(module_project):
    module_project.ingest(FILES)
    return module_project


@pytest.fixture(autouse=True)
def whole_counts(monkeypatch):
    monkeypatch.setattr("refscope.features.remarks.joined_names._TEXT_SECONDS", inf)


@pytest.mark.parametrize(("names", "definition", "uses"), THINGS)
def test_any_spelling_finds_the_same(indexed, names, definition, uses):
    for name in names.split():
        assert indexed.lines(f"def:{name}") == definition, name
        assert set(indexed.lines(f"entity:{name}").split()) - set(definition.split()) == set(uses.split()), name


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("def:num::ConstantOp lang:td", "Num.td:4"),
        ("def:::mlir::Low::ConstantOp lang:td", "Low.td:3"),
        ("def:num.*i", "Num.td:3"),
        ("def:NUM.ADDI case:no", "Num.td:3"),
        ("entity:Low::ConstantOp", "Low.td:3 a.mlir:7 num.cpp:5 ops.h:2"),
        ("entity:ConstantOp lang:mlir", "a.mlir:6 a.mlir:7"),
        ("builds:num.addi", "lost.cpp:2 num.cpp:3"),
        ("builds:Num_AddIOp", "lost.cpp:2 num.cpp:3"),
        ("builds:num.constant", "num.cpp:4 num.cpp:6 num.cpp:7"),
        ("builds:num::ConstantOp", "num.cpp:4 num.cpp:6 num.cpp:7"),
        ("builds:low.mlir.constant", "num.cpp:5"),
        ("builds:linalg.conv_2d", "num.cpp:8"),
        ("builds:linalg.conv*", "num.cpp:8"),
        ("builds:LINALG.CONV_2D case:no", "num.cpp:8"),
        ("entity:linalg.*_2d -path:yaml", "a.mlir:9 num.cpp:8"),
        ("entity:linalg::Conv*Op lang:mlir", "a.mlir:9"),
        ("entity:Conv2DOp lang:mlir|cpp", "a.mlir:9 num.cpp:8"),
        ("builds:num::Conv*Op", ""),
        ("two|three|four|seven builds:num.constant", "num.cpp:4 num.cpp:6"),
        ("two|three|four|seven -builds:num.constant", "lost.cpp:1 num.cpp:5"),
        ("addi lang:text", "a.mlir:5 notes.md:1 notes.md:2"),
        ("addi lang:fir in:f", "a.mlir:5"),
        ("addi -lang:mlir", "notes.md:1 notes.md:2"),
    ],
)
def test_queries(indexed, query, expected):
    assert indexed.lines(query) == expected


@pytest.mark.parametrize(
    ("query", "said", "listed"),
    [
        ("num.addi", "num.addi is also on 1 line where it is no symbol", "num.cpp:11"),
        ("convert-num-to-low", "convert-num-to-low is also on 2 lines", "Passes.td:3 notes.md:3"),
        ("entity:num.addi lang:cpp", "num.addi is also on 1 line where it is no symbol", "num.cpp:11"),
        ("entity:num.constant lang:cpp", "a bare ConstantOp stayed unresolved on 1 line", "lost.cpp:1"),
        ("builds:low.mlir.constant", "a bare ConstantOp stayed unresolved on 1 line", "lost.cpp:1"),
    ],
)
def test_an_answer_says_what_it_cannot_see(indexed, query, said, listed):
    (advice,) = search(indexed.reader, query).advice
    assert advice.message.startswith(said)
    assert indexed.lines(advice.query) == listed


@pytest.mark.parametrize("query", ["num.constant", "num.addi lang:mlir", "num.addi role:use", "builds:num.addi"])
def test_a_whole_answer_has_no_warning(indexed, query):
    assert search(indexed.reader, query).warnings == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("num.add", ["num.addi", "num.addi.wide"]),
        ("def:low.", ["low.mlir.constant", "low.mlir.unused"]),
        ("builds:num.c", ["num.constant"]),
        ("builds:num.w", []),
    ],
)
def test_completion(indexed, typed, offered):
    assert [each.value for each in suggest(indexed.reader, typed).suggestions] == offered


def test_the_facet_of_text_narrows_to_its_own_lines(indexed):
    values = facet(indexed.reader, "addi", "language", narrow=True).values
    narrowed = {each.value: indexed.lines(each.narrowing.query) for each in values}
    assert narrowed == {"text": "notes.md:1 notes.md:2", "mlir": "a.mlir:5"}
    (text,) = [each for each in values if each.value == "text"]
    assert indexed.lines(text.narrowing.without) == "a.mlir:5"


def test_a_hit_in_prose_does_not_hide_the_text_of_cpp(project):
    project.ingest({"a.md": "Ask MI.getOpcode\n", "a.cpp": "int f() { return MI.getOpcode(); }\n"})
    (advice,) = search(project.reader, "MI.getOpcode").advice
    assert (project.lines("MI.getOpcode"), project.lines(advice.query)) == ("a.md:1", "a.cpp:1")


def test_a_source_from_before_mlir_says_so(project, monkeypatch):
    project.ingest({"a.mlir": "num.addi\n", "b.cpp": "int f;\n"}, "tests")
    project.ingest({"a.ll": "@num.addi\n"}, "ir")
    monkeypatch.setattr("refscope.features.remarks.beside.FIRST_MLIR_VERSION", ANALYSER_VERSION + 1)
    missing = ["num.addi", "to-low", "addi lang:mlir", "addi -lang:mlir", "def:f", "addi in:f", "addi role:use path:a."]
    whole = ["addi", "def:f lang:cpp", "def:f -lang:text", "def:f path:b.cpp", "num.addi -path:a.mlir"]
    for query in missing + whole:
        said = [text.partition(",")[0] for text in search(project.reader, query).warnings if "MLIR files" in text]
        assert said == ["tests has its MLIR files as plain text"] * (query in missing), query
