"""The sources that the browser tests search: the example tree, and small ones made for a purpose."""

from pathlib import Path

from refscope.ingest.service import ingest_path
from refscope.inputs.opening import InputOptions
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.api.harness import write_tree

ROOT = Path(__file__).parents[2]
MARKUP = "<img src=x onerror=alert(1)>"
MARKUP_PATH = f'odd "dir" & #1/{MARKUP}.cpp'
BIG_FUNCTIONS = 12_000
MANY_HITS = 1_250

SHAPE_HEADER = """\
namespace geo {
namespace CornerISD {
enum Style { SHARP, BLUNT };
inline Style usual = SHARP; }
class Shape {
public:
  /// How much it covers, in <b>units</b>.
  virtual int area(int scale) const;
  bool operator==(const Shape &other) const;
};
class Polygon : public Shape {};
class Square : public Polygon {
public:
  int area(int scale) const override;
};
struct Plot {
  int area;
};
}
struct Plot {
  int area;
};
"""
SHAPE_SOURCE = """\
#include "Shape.h"
using geo::Shape;
int Shape::area(int scale) const { return scale; }
int geo::Square::area(int scale) const { return 4; }
int survey(Shape &shape, geo::Plot &inner, ::Plot &outer, Unknown &stranger) {
  int total = geo::CornerISD::SHARP;
  total += /* 😀😀😀😀😀😀😀😀 */ shape.area(total);
  total += inner.area;
  total += outer.area;
  total += stranger.area();
  return shape.area(inner.area) + (shape == shape) + shape.operator==(shape);
}
"""

ODD = {
    MARKUP_PATH: f'void operator<(Tag b) {{\n  markup("</code>{MARKUP}<script>alert(2)</script>");\n}}\n',
    "names.ll": f'define void @"{MARKUP}"() {{\n  call void @markup()\n  ret void\n}}\n',
    "wide.cpp": 'void wide() {\n  show("😀😀", astral, "𝒳", astral);\n}\n',  # noqa: RUF001
    "long.cpp": f"int table[] = {{{'0, ' * 20_000}needle, {'1, ' * 20_000}}};\n",
    "comment.cpp": "/* first\n   return inside */\nint outside() { return 0; }\n",
    "empty.cpp": "",
    "many/many.cpp": "void many() {\n" + "".join(f"  plenty({n});\n" for n in range(MANY_HITS)) + "}\n",
    "many/below/more.cpp": "void more() { plenty(); }\n",
    "big.cpp": "".join(
        f"static int step{n}(int value) {{\n  // {'filler ' * 20}\n  return value + {n};\n}}\n\n"
        for n in range(BIG_FUNCTIONS)
    ),
    **{f"aaa/{n}/crowd.td": "class Fetch;\n" for n in range(10)},
    "own/lib/Another/Sibling.td": "class Fetch;\n",
    "own/lib/Mine/Helper.td": "class Fetch;\n",
    "own/lib/Mine/User.td": "def User : Fetch;\n",
    "own/lib/Mine/test/Trial.td": "class Fetch;\n",
    "shapes/Shape.h": SHAPE_HEADER,
    "shapes/Shape.cpp": SHAPE_SOURCE,
    "opcodes/Ops.td": 'def SHARED_COPY { string Namespace = "TargetOpcode"; }\n',
    "opcodes/make.cpp": "void make() {\n  B.buildInstr(TargetOpcode::SHARED_COPY);\n}\n",
    "opcodes/copy.mir": "# RUN: llc %s | FileCheck %s\n# CHECK: [[SHARED_COPY:%[0-9]+]] = SHARED_COPY\n",
    "arms.cpp": "void arms() {\n  switch (op) {\n  case ARM_A:\n  case ARM_B:\n    armed();\n    armed();\n  }\n}\n",
    "test/brief.ll": "declare void @covered()\n",
    "test/thorough.ll": "define void @f() {\n" + "  call void @covered()\n" * 30 + "}\n",
    "calls.cpp": "void ping();\nvoid leaf() {}\nvoid pong() {\n  ping();\n  leaf();\n}\nvoid ping() {\n  pong();\n}\n",
}

BEFORE = """\
void pick(int op) {
  switch (op) {
  case OP_KEPT:
    emit(kept);
  case OP_DROPPED:
    emit(dropped, with, several, operands);
  }
}
void tidy() {
  emit(wanderer);
  emit(stayer);
}
"""
AFTER = """\
// A new first line shifts all the others.
void pick(int op, bool fast) {
  switch (op) {
  case OP_KEPT:
    emit(kept);
  case OP_FRESH:
    emit(wanderer);
  }
}
void tidy() {
  emit(stayer);
}
"""
LISTING = f"10   row(1);  in listed()\n11   row(2);  in listed()\n400   row({MARKUP});  in other()\n"


def build_store(folder: Path) -> Path:
    store = open_store(Settings(store=str(folder / "store")))
    ingest_path(store, ROOT / "examples/tree", "toy")
    for name, files in {"odd": ODD, "before": {"pick.cpp": BEFORE}, "after": {"pick.cpp": AFTER}}.items():
        ingest_path(store, write_tree(folder / name, files), name)
    ingest_path(
        store, write_tree(folder, {"rows.txt": LISTING}) / "rows.txt", "listings", InputOptions(path="Rows.cpp")
    )
    store.close()
    return folder / "store"
