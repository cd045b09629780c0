import pytest

from refscope.errors import NotFoundError, RefscopeError
from refscope.features.calls.drawing import dot_lines, tree_lines
from refscope.features.calls.graph import call_graph
from refscope.features.search import search

FILES = {
    "shapes.h": """\
static inline int clamp(int x) { return x; }
namespace geo {
struct Shape {
  virtual int area() { return 0; }
  virtual int sides() = 0;
  int describe() { return area() + sides(); }
  static Shape *make() { return nullptr; }
};
struct Square final
    : public Shape {
  Square(int) {}
  ~Square() {}
  int area() override { return 1; }
  int sides() override { return 4; }
  int inherits() { return describe(); }
  int viaThis() { return this->area(); }
  int viaBase() { return Shape::area(); }
  bool operator==(const Square &) const { return true; }
};
template <class T> struct Field { static int area() { return 2; } int own() { return area(); } };
template <class A, class B> struct Pair {};
int area() { return 3; }
int inNamespace() { return area(); }
}
""",
    "a.cpp": """\
#include "shapes.h"
using namespace geo;
static void helper() {}
namespace { void hidden() {} }
void fromA() { helper(); hidden(); clamp(1); }
int viaUsing() { return area(); }
int viaSquare(Square &S) { return S.area(); }
int viaPointer(Shape *S) { return S->area(); }
int viaUnknown() { return lookup().area(); }
int viaTemplate() { return geo::Field<Pair<int, int>>::
    area(); }
int viaLibrary() { return std::area() + Outside::area(); }
int viaLambda() { auto area = [] { return 1; }; return area(); }
void viaDerived() { Square::make(); Square(2).operator==(3); }
Shape *viaNew() { return new Square(3); }
void viaDestructor(Square *S) { S->~Square(); }
""",
    "b.cpp": """\
#define LOG(text)
void leaf();
static void helper() {}
void fromB() { helper(); hidden(); LOG("fromB()"); }
void one() { leaf(); } void two() { leaf(); }
""",
    "library.h": """\
#define LIB_BEGIN_NAMESPACE namespace lib {
#define LIB_END_NAMESPACE }
LIB_BEGIN_NAMESPACE
int swap() { return 0; }
LIB_END_NAMESPACE
#define NS impl
namespace impl { void pour() {} }
void viaMacros() { lib::swap(); NS::pour(); }
""",
    "print.h": "struct Printer {\n  void put(int);\n  void put(const char *);\n};\n",
    "print.cpp": """\
#include "print.h"
void Printer::put(int) {}
void Printer::put(const char *) {}
void putNumber(Printer &P) { P.put(1); }
void putText(Printer &P) { P.put("a"); }
void putUnknown(Printer &P) { P.put(unknown); }
""",
    "one/main.cpp": "struct Tool { void run() {} };\nvoid first(Tool T) { T.run(); }\n",
    "two/main.cpp": "struct Tool { void run() {} };\nvoid second(Tool T) { T.run(); }\n",
    "ops.def": "OP(Add)\nOP(Sub)\n",
    "visit.cpp": """\
struct Visitor {
  void visitAdd() {}
  void visitSub() {}
  void visit() {
#define OP(NAME) visit##NAME();
#include "ops.def"
  }
};
""",
    "wide.cpp": 'void narrow() {}\nvoid wide() { puts("größer"); narrow(); puts("😀"); narrow(); }\n',
    "loop.c": """\
void leaf() {} void pong();
void ping() {
  pong();
}
void pong() {
  ping();
  leaf();
}
void self() { self(); }
void top() {
  ping();
  pong();
}
""",
}


@pytest.fixture(scope="module")
def reader(index):
    return index(code=FILES, listings={"l.txt": "4 listed();  in middle()\n9 middle();  in outer()"})


def callers(reader, name, **options):
    """Each caller's name, with `!` if it gets there by virtual dispatch, or else `?` if by the name alone."""
    sites = call_graph(reader, "callers", name, source="code", **options).sites
    return " ".join(sorted(site.function + ("!" if site.virtual else "?") * site.name_only for site in sites))


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("helper", None, "fromA fromB"),
        ("helper", "a.cpp", "fromA"),
        ("helper", "b.*", "fromB"),
        ("hidden", None, "fromA"),
        ("clamp", None, "fromA"),
        ("geo::area", None, "inNamespace viaUsing"),
        ("Shape::area", None, "describe viaBase viaPointer viaUnknown?"),
        ("geo::Square::area", None, "describe! viaPointer! viaSquare viaThis viaUnknown?"),
        ("Field::area", None, "own viaTemplate viaUnknown?"),
        ("Square::sides", None, "describe!"),
        ("Shape::sides", None, "describe"),
        ("describe", None, "inherits"),
        ("Square::describe", None, "inherits"),
        ("Shape::make", None, "viaDerived"),
        ("Square", None, "viaDerived viaNew"),
        ("geo::Square", None, "viaDerived viaNew"),
        ("Square::Square", None, "viaDerived viaNew"),
        ("~Square", None, "viaDestructor"),
        ("operator==", None, "viaDerived"),
        ("LOG", None, "fromB"),
        ("std::area", None, "viaLibrary? viaUnknown?"),
        ("leaf()", None, "one pong two"),
        ("::leaf", None, "one pong two"),
        ("::area", None, "viaUnknown?"),
        ("swap", None, "viaMacros"),
        ("pour", None, "viaMacros"),
        ("Tool::run", None, "first second"),
        ("Tool::run", "two/", "second"),
        ("put", None, "putNumber putText putUnknown"),
        ("fromB", None, ""),
    ],
)
def test_who_calls(reader, name, path, expected):
    assert callers(reader, name, path=path) == expected


def test_callees_name_their_definitions(reader):
    (site,) = call_graph(reader, "callees", "fromB", source="code").sites
    assert [(call.name, [target.path for target in call.targets]) for call in site.calls] == [
        ("helper", ["b.cpp"]),
        ("hidden", []),
        ("LOG", []),
    ]


def test_a_line_chooses_an_overload_by_its_definition_or_its_declaration(reader):
    assert callers(reader, "put", path="print.cpp", line=2) == "putNumber putUnknown?"
    assert callers(reader, "put", path="print.h", line=3) == "putText putUnknown?"
    assert callers(reader, "sides", path="shapes.h", line=5) == "describe"


def test_callees_of_a_virtual_call_offer_the_overrides(reader):
    (site,) = call_graph(reader, "callees", "describe", source="code").sites
    assert [
        (call.qualified_symbol, call.virtual, [t.qualified_symbol for t in call.targets]) for call in site.calls
    ] == [
        ("geo::Shape::area", True, ["geo::Shape::area", "geo::Square::area"]),
        ("geo::Shape::sides", True, ["geo::Square::sides"]),
    ]
    (site,) = call_graph(reader, "callees", "viaBase", source="code").sites
    assert (site.virtual, [target.qualified_symbol for target in site.leads_to]) == (False, ["geo::Shape::area"])
    assert call_graph(reader, "callees", "viaLambda", source="code").sites == []


def test_a_pasted_name_is_called_where_its_parts_stand(reader):
    sites = call_graph(reader, "callers", "Visitor::visitSub", source="code").sites
    assert [(site.path, site.line, site.function, site.name_only) for site in sites] == [
        ("ops.def", 2, None, False),
        ("visit.cpp", 5, "visit", False),
    ]


def test_matches_count_code_points(reader):
    (site,) = call_graph(reader, "callers", "narrow", source="code").sites
    assert [site.text[match.start : match.end] for match in site.matches] == ["narrow", "narrow"]


def test_unresolved_calls_are_counted(reader):
    assert call_graph(reader, "callers", "Field::area", source="code").warnings == [
        "9 lines call something else of this name; the query call:area lists every call",
        "1 site has a call that could not be resolved, and so matched by name only",
    ]


def test_a_call_hangs_under_each_of_its_targets(index):
    text = """\
void spill() {}
struct Base { virtual void jump() = 0; };
struct Arm : Base { void jump() override { spill(); } };
struct Mips : Base { void jump() override { spill(); } };
void relax(Base &B) { B.jump(); }
void run(Base &B) { relax(B); }
"""
    reader = index(several={"a.cpp": text})
    assert list(tree_lines(call_graph(reader, "callers", "spill", 4, "several"))) == [
        "spill  a.cpp:1",
        "├─ Arm::jump  a.cpp:3",
        "│  └─ relax  a.cpp:5  [virtual]",
        "│     └─ run  a.cpp:6",
        "└─ Mips::jump  a.cpp:4",
        "   └─ relax  a.cpp:5  [virtual]  [expanded elsewhere]",
    ]
    assert list(tree_lines(call_graph(reader, "callers", "jump", 4, "several"))) == [
        "Arm::jump  a.cpp:3",
        "└─ relax  a.cpp:5  [virtual]",
        "   └─ run  a.cpp:6",
        "Mips::jump  a.cpp:4",
        "└─ relax  a.cpp:5  [virtual]  [expanded elsewhere]",
    ]


def test_a_site_counts_its_targets_when_they_are_many(index):
    classes = "".join(f"struct C{n} : Base {{ int size() override {{ return 0; }} }};\n" for n in range(60))
    text = f"struct Base {{ virtual int size() {{ return 0; }} }};\n{classes}"
    text += "int use(Base &B) {\n  unknown.size();\n  return B.size();\n}\n"
    reader = index(common={"a.cpp": text})
    for direction, name in (("callers", "size"), ("callees", "use")):
        graph = call_graph(reader, direction, name, source="common")
        assert [(len(call.targets), call.unlisted) for site in graph.sites for call in site.calls] == [(0, 61), (1, 60)]
    assert "more than 5 functions fit the name: size" in graph.warnings[-2]
    assert "search for overrides:Base::size" in graph.warnings[-1]


def test_an_unresolved_call_is_not_repeated_under_many_functions(index):
    classes = "".join(f"struct M{n} {{ void match() {{ leaf(); }} }};\n" for n in range(6))
    reader = index(matchers={"a.cpp": f"void leaf() {{}}\n{classes}void use() {{ unknown.match(); }}\n"})
    graph = call_graph(reader, "callers", "leaf", 3, "matchers")
    assert [site.more for site in graph.sites[:6]] == [False] + [True] * 5
    assert [(site.parent, site.function, site.calls[0].unlisted) for site in graph.sites[6:]] == [(0, "use", 5)]
    assert "shown only once" in graph.warnings[-1]


def test_without_symbols_calls_are_matched_by_name(index, monkeypatch):
    monkeypatch.setattr("refscope.ingest.linking.LINKERS", ())
    reader = index(unlinked=FILES)

    def found(direction, name, path=None):
        graph = call_graph(reader, direction, name, source="unlinked", path=path)
        assert all(site.name_only for site in graph.sites)
        assert "`refscope reindex unlinked` will bring them" in graph.warnings[-1]
        return graph.sites

    assert [site.function for site in found("callers", "helper", "a.cpp")] == ["fromA"]
    assert [site.function for site in found("callers", "hidden")] == ["fromA"]
    assert [site.function for site in found("callers", "operator==")] == ["viaDerived"]
    functions = {site.function for site in found("callers", "Shape::area")}
    assert functions >= {"describe", "viaBase", "viaPointer"}
    assert functions.isdisjoint({"viaTemplate", "viaLibrary"})
    assert [[target.path for target in call.targets] for call in found("callees", "fromB")[0].calls] == [
        ["b.cpp"],
        [],
        [],
    ]


def test_each_file_sees_its_own_namesakes_of_an_unresolved_call(index, monkeypatch):
    monkeypatch.setattr("refscope.ingest.linking.LINKERS", ())
    bodies = {"b.cpp": "static void step() {}\n", "d.cpp": "void step() {}\n", "e.cpp": "static void step() {}\n"}
    paths = "a.cpp", "b.cpp", "c.inc", "d.cpp", "e.cpp"
    reader = index(namesakes={path: f"{bodies.get(path, '')}void {path[0]}() {{ step(); }}\n" for path in paths})
    sites = call_graph(reader, "callers", "step", source="namesakes").sites
    targets = {site.function: "".join(each.path[0] for each in site.calls[0].targets) for site in sites}
    assert targets == {"a": "d", "b": "b", "c": "bde", "d": "d", "e": "e"}


def test_a_store_of_the_first_format_is_walked_with_a_warning(format_1):
    graph = call_graph(format_1, "callees", "legalizeFork")
    assert [site.callees for site in graph.sites] == [("addUse",)]
    assert any("`refscope reindex" in warning for warning in graph.warnings)
    assert "legalizeFork" in {site.function for site in call_graph(format_1, "callers", "addUse").sites}


def test_cycles_end_and_a_function_is_expanded_once(reader):
    assert list(tree_lines(call_graph(reader, "callees", "top", 50, "code"))) == [
        "top  loop.c:10",
        "├─ ping  loop.c:11",
        "│  └─ pong  loop.c:3  [expanded elsewhere]",
        "└─ pong  loop.c:12",
        "   ├─ ping  loop.c:6  [expanded elsewhere]",
        "   └─ leaf  loop.c:7",
    ]
    sites = call_graph(reader, "callers", "ping", 50, "code").sites
    assert [(site.depth, site.line, site.cycle) for site in sites] == [
        (1, 6, False),
        (1, 11, False),
        (2, 3, True),
        (2, 12, False),
    ]
    assert [site.cycle for site in call_graph(reader, "callers", "self", 9, "code").sites] == [True]


def test_a_walk_says_where_it_stopped(reader):
    shallow = call_graph(reader, "callers", "ping", 1, "code")
    assert ([site.more for site in shallow.sites], shallow.truncated) == ([True, True], False)
    cut = call_graph(reader, "callers", "ping", 9, "code", limit=3)
    assert (len(cut.sites), cut.truncated) == (3, True)
    assert "cut short" in cut.warnings[-1]
    assert not call_graph(reader, "callers", "ping", 9, "code", limit=4).truncated


def test_graphviz(reader):
    lines = list(dot_lines(call_graph(reader, "callers", "Field::area", source="code")))
    assert '  "code/a.cpp:viaTemplate" -> "code/shapes.h:geo::Field::area";' in lines
    assert '  "code/a.cpp:viaUnknown" -> "code/shapes.h:geo::Field::area" [style=dashed];' in lines
    lines = list(dot_lines(call_graph(reader, "callees", "viaPointer", source="code")))
    assert '  "code/a.cpp:viaPointer" -> "code/shapes.h:geo::Shape::area";' in lines
    assert '  "code/a.cpp:viaPointer" -> "code/shapes.h:geo::Square::area" [style=dotted, arrowhead=empty];' in lines


def test_listings_are_walked_with_a_warning(reader):
    graph = call_graph(reader, "callers", "listed", 3)
    assert [(site.depth, site.function) for site in graph.sites] == [(1, "middle"), (2, "outer")]
    assert any("listings" in warning for warning in graph.warnings)


def test_bad_requests(reader):
    with pytest.raises(NotFoundError, match=r"it is defined in a\.cpp, b\.cpp"):
        callers(reader, "helper", path="loop.c")
    with pytest.raises(NotFoundError, match="absent"):
        call_graph(reader, "callers", "helper", source="absent")
    for name, depth in (("", 1), ("help*", 1), ("helper", 0)):
        with pytest.raises(RefscopeError):
            callers(reader, name, depth=depth)
    assert "no C or C++ function absent" in call_graph(reader, "callees", "absent").warnings[0]


@pytest.mark.parametrize(
    ("direction", "typed", "meant"),
    [
        ("callers", "descirbe", ("describe",)),
        ("callees", "Describe", ("describe",)),
        ("callers", "Shape::descirbe", ("Shape::describe",)),
        ("callers", "Shpae::describe", ("Shape::describe",)),
        ("callers", "Elsewhere::viaPointer", ("viaPointer",)),
        ("callers", "declaredOnyl", ("declaredOnly",)),
        ("callers", "testedOnyl", ()),
        ("callers", "describe", ()),
    ],
)
def test_a_mistyped_name_is_offered_a_function_that_is_there(spelt, direction, typed, meant):
    graph = call_graph(spelt, direction, typed, source="spelt")
    assert graph.spellings == meant
    assert [each for each in graph.warnings if "did you" in each] == [f"did you mean {name}?" for name in meant]


@pytest.fixture(scope="module")
def spelt(index):
    return index(spelt=FILES | {"only.h": "void declaredOnly();\n", "t.ll": "define void @testedOnly() {\n}\n"})


def test_a_virtual_call_reaches_a_target_through_its_generated_base(index):
    text = """\
namespace llvm {
struct TargetInstrInfo { virtual void spill() {} void common() { spill(); } };
}
#define GET_INSTRINFO_HEADER
#include "ToyGenInstrInfo.inc"
using namespace llvm;
struct ToyInstrInfo : ToyGenInstrInfo { void spill() override {} };
struct Unrelated { void spill() {} void own() { spill(); } };
void viaBase(TargetInstrInfo *Info) { Info->spill(); }
"""
    records = "class Instruction;\nclass Target;\ndef ADD : Instruction;\ndef Toy : Target;\n"
    reader = index(target={"lib/Target/Toy/Toy.cpp": text, "lib/Target/Toy/Toy.td": records})
    sites = call_graph(reader, "callers", "ToyInstrInfo::spill", source="target").sites
    assert [(site.function, site.name_only) for site in sites] == [("common", True), ("viaBase", True)]


def test_calls_in_tablegen_are_left_out_with_a_warning(index):
    files = {"toy.cpp": "bool fits(int) { return true; }\n", "toy.td": "def small : Leaf<[{ return fits(N); }]>;\n"}
    graph = call_graph(index(blocks=files), "callers", "fits", source="blocks")
    assert not graph.sites
    assert graph.warnings == ["calls in TableGen are left out; the query call:fits lang:tablegen lists 1 line"]


def test_only_the_lines_of_tablegen_that_call_a_name_count(index):
    records = "def fits;\ndef a : Leaf<[{ return fits(N) || fits(M);\n  fits(K); }]>;\ndef b : Uses<fits>;\n"
    reader = index(blocks={"a.cpp": "bool fits(int n) { return fits(n); }\n", "b.td": records, "c.txt": "fits(1)\n"})
    assert search(reader, "call:fits lang:tablegen source:blocks").total.lines == 2
    assert call_graph(reader, "callers", "fits", source="blocks").warnings[-1].endswith("lists 2 lines")
