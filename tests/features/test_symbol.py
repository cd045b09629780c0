import pytest

from refscope.errors import NotFoundError, RefscopeError
from refscope.features.search import find
from refscope.features.symbol import SYMBOL
from refscope.features.symbol.describing import symbol_at
from refscope.features.symbol.text import without_marks
from refscope.model import Site

FILES = {
    "include/shape.h": """\
namespace geo {
struct Canvas;
/// Anything with an area.
///   It may be empty.
struct Shape {
  virtual int area() const = 0; ///< In square units.
  /** By a whole factor. */
  void scale(int Factor, // not zero
             bool Round = true);
  void scale(const char *Named);
  int Sides;
};
struct Polygon : Shape { int area() const override; };
struct Square : Polygon { int area() const override { return 1; } };
enum Colour { Red, Green };
}
#define TWICE(x) ((x) + (x))
""",
    "include/canvas.h": "namespace geo {\nstruct Canvas {};\n}\n",
    "lib/shape.cpp": """\
#include "../include/shape.h"
using namespace geo;
void Shape::scale(int Factor, bool Round) {}
// By a name such as "half".
void Shape::scale(const char *Named) {}
int linked() { return 0; }
""",
    "lib/use.cpp": """\
#include "../include/shape.h"
using namespace geo;
int linked();
int use(Square &S, Canvas *C) {
  S.scale(2);
  S.scale("größer"); S.Sides = Green;
  S.scale(mystery);
  int Total = TWICE(S.area());
  { int Total = 0; Total++; }
  return Total + linked(); // Total
}
""",
    "notes.txt": "Shape\n",
}
HEADER = "include/shape.h"


@pytest.fixture(scope="module")
def reader(index):
    return index(code=FILES, listed={"l.txt": "4 listed();  in middle()\n9 middle();  in outer()"})


@pytest.fixture(scope="module")
def at(reader):
    def ask(line, text, path="lib/use.cpp"):
        return symbol_at(reader, "code", path, line, FILES[path].split("\n")[line - 1].rindex(text))

    return ask


def test_a_use_selects_its_overload(at):
    info = at(5, "scale")
    assert (info.symbol, info.qualified_symbol, info.kind) == ("scale", "geo::Shape::scale", "method")
    assert (info.signature, info.comment) == ("void scale(int Factor, bool Round = true)", "By a whole factor.")
    assert (info.declared, info.defined, info.function) == (Site(HEADER, 8), Site("lib/shape.cpp", 3), "use")
    assert info.warnings == ()
    other = at(6, "scale")
    assert (other.declared, other.defined) == (Site(HEADER, 10), Site("lib/shape.cpp", 5))
    assert other.comment == 'By a name such as "half".'
    assert at(5, "ale") == info


def test_an_overload_that_cannot_be_chosen_gives_candidates(at):
    info = at(7, "scale")
    assert (info.qualified_symbol, info.declared, info.signature) == ("geo::Shape::scale", None, None)
    assert [each.declared.line for each in info.candidates] == [8, 10]
    assert "which overload" in info.warnings[0]


@pytest.mark.parametrize(
    ("line", "text", "name", "kind", "declared"),
    [
        (6, "Sides", "geo::Shape::Sides", "field", Site(HEADER, 11)),
        (6, "Green", "geo::Green", "enumerator", Site(HEADER, 15)),
        (8, "TWICE", "TWICE", "macro", Site(HEADER, 17)),
        (4, "Square", "geo::Square", "type", Site(HEADER, 14)),
        (4, "Canvas", "geo::Canvas", "type", Site("include/canvas.h", 2)),
        (2, "geo", "geo", "namespace", None),
        (5, "S.", None, "local", Site("lib/use.cpp", 4)),
        (9, "Total++", None, "local", Site("lib/use.cpp", 9)),
        (10, "Total +", None, "local", Site("lib/use.cpp", 8)),
    ],
)
def test_where_each_kind_is_declared(at, line, text, name, kind, declared):
    info = at(line, text)
    assert (info.qualified_symbol, info.kind, info.declared, info.warnings) == (name, kind, declared, ())


def test_a_function_is_linked_to_a_definition_that_does_not_see_its_declaration(at):
    info = at(10, "linked")
    assert (info.declared, info.defined) == (Site("lib/use.cpp", 3), Site("lib/shape.cpp", 6))


def test_a_prototypes_parameter_is_not_defined_by_its_namesakes(at):
    info = at(8, "Factor", HEADER)
    assert (info.kind, info.declared, info.defined) == ("local", Site(HEADER, 8), None)


def test_bases_and_overrides_come_nearest_first(at):
    assert at(4, "Square").bases == ("geo::Polygon", "geo::Shape")
    assert at(8, "area").overrides == ("geo::Polygon::area", "geo::Shape::area")
    pure = at(6, "area", HEADER)
    assert (pure.signature, pure.comment, pure.defined) == ("virtual int area() const = 0", "In square units.", None)
    assert at(5, "Shape", HEADER).comment == "Anything with an area.\n  It may be empty."


def test_a_generated_name_gives_its_record(index):
    files = {
        "lib/Target/Toy/Toy.td": """\
class Instruction { string Namespace = ""; }
class InstrInfo;
class Target { InstrInfo InstructionSet; }
multiclass Sized { def 32 : Instruction { let Namespace = "Toy"; } }
defm ADD : Sized;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
""",
        "lib/Target/Toy/Toy.cpp": """\
#define GET_INSTRINFO_ENUM
#include "ToyGenInstrInfo.inc"
int n = llvm::Toy::ADD32;
""",
    }
    info = symbol_at(index(toy=files), "toy", "lib/Target/Toy/Toy.cpp", 3, 20)
    assert (info.qualified_symbol, info.declared) == ("llvm::Toy::ADD32", Site("lib/Target/Toy/Toy.td", 5))


@pytest.mark.parametrize(
    ("line", "text", "reason"),
    [
        (7, "mystery", "could not be resolved"),
        (10, "return", "keyword"),
        (10, "Total", "not in code"),
        (5, ";", "no name"),
    ],
)
def test_what_cannot_be_told_is_null_and_says_why(at, line, text, reason):
    info = at(line, text)
    assert (info.qualified_symbol, info.kind, info.declared, info.function) == (None, None, None, "use")
    assert reason in info.warnings[0]


def test_files_without_symbols(reader, format_1):
    assert "only C and C++" in symbol_at(reader, "code", "notes.txt", 1, 0).warnings[0]
    (row,) = find(reader, "call:listed")
    assert "listings" in symbol_at(reader, "listed", row.path, 4, 0).warnings[0]
    (hit,) = find(format_1, "def:legalizeFork")
    assert "`refscope reindex" in symbol_at(format_1, hit.source, hit.path, 1, 5).warnings[0]


def test_bad_requests(reader):
    with pytest.raises(RefscopeError, match="which source"):
        symbol_at(reader, None, HEADER, 1, 0)
    for source, path, line in (("absent", HEADER, 1), ("code", "absent.h", 1), ("code", HEADER, 99)):
        with pytest.raises(NotFoundError):
            symbol_at(reader, source, path, line, 0)
    assert symbol_at(reader, "code", HEADER, 1, 10**6).symbol is None


def test_the_command_takes_a_grep_rows_position(at):
    parse = SYMBOL.arguments[0].parse
    assert parse("odd:name.cpp:12:1") == ("odd:name.cpp", 12, 0)
    for text in ("a.cpp:12", "a.cpp:12:0", "a.cpp:x:1"):
        with pytest.raises(ValueError):
            parse(text)
    assert list(SYMBOL.renderings["text"](at(6, "Sides"))) == [
        "field geo::Shape::Sides",
        "  signature  int Sides",
        "  function   use",
        "  declared   include/shape.h:11",
        "  defined    include/shape.h:11",
    ]


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("// a // b", "a // b"),
        ("/// One.\n  ///\n  /// * two", "One.\n\n* two"),
        ("/**\n   * One.\n   *   two\n   */", "One.\n  two"),
        ("/* One,\n     two. */", "One,\ntwo."),
        ("//!< Trailing.", "Trailing."),
        ("/**/", None),
    ],
)
def test_comment_marks(comment, text):
    assert without_marks(comment) == text
