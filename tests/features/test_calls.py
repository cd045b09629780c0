import pytest

from refscope.errors import NotFoundError, RefscopeError
from refscope.features.calls.drawing import dot_lines, tree_lines
from refscope.features.calls.graph import call_graph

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
  int area() override { return 1; }
  int sides() override { return 4; }
  int inherits() { return describe(); }
  int viaThis() { return this->area(); }
  int viaBase() { return Shape::area(); }
  bool operator==(const Square &) const { return true; }
};
template <class T> struct Field { static int area() { return 2; } int own() { return area(); } };
int area() { return 3; }
int inNamespace() { return area(); }
}
""",
    "a.cpp": """\
using namespace geo;
static void helper() {}
namespace { void hidden() {} }
void fromA() { helper(); hidden(); clamp(1); }
int viaUsing() { return area(); }
int viaSquare(const Square &S) { return S.area(); }
int viaPointer(Shape *S) { return S->area(); }
int viaUnknown() { return lookup().area(); }
int viaTemplate() { return geo::Field<Pair<int, int>>::
    area(); }
int viaLibrary() { return std::area() + Outside::area(); }
int viaLambda() { auto area = [] { return 1; }; return area(); }
void viaDerived() { Square::make(); Square(2).operator==(3); }
""",
    "b.cpp": """\
static void helper() {}
void fromB() { helper(); hidden(); LOG("fromB()"); }
void one() { leaf(); } void two() { leaf(); }
""",
    "library.h": "LIB_BEGIN_NAMESPACE\nint swap() { return 0; }\nLIB_END_NAMESPACE\n#define NS impl\n"
    "namespace impl { void pour() {} }\nvoid viaMacros() { lib::swap(); NS::pour(); }\n",
    "loop.c": """\
void leaf() {}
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
    """Each caller's name, with `?` where the edge rests on the name alone."""
    sites = call_graph(reader, "callers", name, source="code", **options).sites
    return " ".join(sorted(site.function + "?" * site.name_only for site in sites))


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
        ("geo::Square::area", None, "describe? viaPointer? viaSquare viaThis viaUnknown?"),
        ("Field::area", None, "own viaTemplate viaUnknown?"),
        ("Square::sides", None, "describe?"),
        ("Shape::sides", None, "describe?"),
        ("describe", None, "inherits"),
        ("Shape::make", None, "viaDerived"),
        ("Square", None, "viaDerived"),
        ("operator==", None, "viaDerived?"),
        ("LOG", None, "fromB?"),
        ("std::area", None, "viaLibrary viaUnknown?"),
        ("leaf()", None, "one pong two"),
        ("swap", None, "viaMacros?"),
        ("pour", None, "viaMacros?"),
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


def test_a_virtual_call_reaches_a_target_through_its_generated_base(index):
    text = """\
struct TargetInstrInfo { virtual void spill() {} void common() { spill(); } };
struct ToyInstrInfo : ToyGenInstrInfo { void spill() override {} };
struct Unrelated { void spill() {} void own() { spill(); } };
void viaBase(const TargetInstrInfo *Info) { Info->spill(); }
"""
    sites = call_graph(index(target={"toy.cpp": text}), "callers", "ToyInstrInfo::spill", source="target").sites
    assert [(site.function, site.name_only) for site in sites] == [("common", True), ("viaBase", True)]


def test_calls_in_tablegen_are_left_out_with_a_warning(index):
    files = {"toy.cpp": "bool fits(int) { return true; }\n", "toy.td": "def small : Leaf<[{ return fits(N); }]>;\n"}
    graph = call_graph(index(blocks=files), "callers", "fits", source="blocks")
    assert not graph.sites
    assert graph.warnings == ["calls in TableGen are left out; the query call:fits lang:tablegen lists 1 line"]
