"""Each kind of break in C++."""

import pytest

from refscope.features.breaks.report import find_breaks
from tests.features.breaks.marked import cause, expected, reported

MEMORY = """
#include <memory>
namespace kit { struct Arena { int size(); int used(); int spare(); }; }
"""
OLD = {
    "include/kit/Support/Arena.h": MEMORY,
    "include/kit/Retired.h": "namespace kit { void retire(int Years); }\n",
    "include/kit/Unit.h": "namespace kit { class Unit { public: int id() const; }; void dump(const Unit &U); }\n",
    "include/kit/Core.h": """
#include "kit/Unit.h"
#define KIT_FALLTHROUGH
#define KIT_DEPRECATED(why, fix) __attribute__((deprecated(why, fix)))
namespace kit {
struct Text {
  bool startswith(const char *Prefix) const;
  KIT_DEPRECATED("a clearer name", "length") unsigned bytes() const;
  unsigned length() const;
  bool equals(Text Other) const;
  void shrink();
  int Cached;
};
namespace Opt { enum Level { None, Fast }; }
enum Order { little, big };
struct Bytes { explicit Bytes(unsigned N); unsigned value() const; };
struct Frame {
  Frame(int Id, Text Name);
  unsigned getNextStackOffset() const;
  unsigned alignment() const;
  Text *label();
  Text owner();
  void copy(int To, int From);
  void mark(int Slot);
  void fill(int Value);
  void reset();
  void clear() const;
};
void reserve(unsigned Size);
using Maker = Frame *(*)(int Id, bool Relax);
void enlist(Maker Make);
template <class T, int N> struct Small { T front(); };
struct Pass { virtual ~Pass(); };
void schedule(Pass *P);
struct Selector : Pass {};
struct Info {
  virtual unsigned load(int Slot) const;
  virtual void emit(int Op, Text &Out) = 0;
  virtual void relax();
  virtual void tune(int Level);
  virtual Pass *pass();
  virtual void same(int Op);
};
struct Hook { virtual void before() = 0; };
}
""",
}
NEW = {
    "include/kit/Memory/Arena.h": MEMORY,
    "include/kit/Unit.h": OLD["include/kit/Unit.h"],
    "include/kit/Core.h": """
#define KIT_DEPRECATED(why, fix) __attribute__((deprecated(why, fix)))
namespace kit {
class Unit;
struct Text {
  bool starts_with(const char *Prefix) const;
  unsigned length() const;
  KIT_DEPRECATED("it is an operator now", "==")
  bool equals(Text Other) const;
private:
  int Cached;
};
enum class OptLevel { None, Fast };
enum class Endian { little, big };
struct Bytes { explicit Bytes(unsigned N); unsigned value() const; };
struct Frame {
  explicit Frame(Text Name);
  unsigned long getStackSize() const;
  Bytes alignment() const;
  Text &label();
  Bytes owner();
  void copy(int To, int From, bool Volatile);
  void mark(Bytes Slot);
  void fill(long Value, bool Twice = false);
  void reset() = delete;
  void clear();
};
void reserve(unsigned Size);
using Maker = Frame *(*)(int Id);
void enlist(Maker Make);
template <class T> struct Small { T front(); };
struct Pass { virtual ~Pass(); };
void schedule(Pass *P);
struct Selector {};
struct Info {
  virtual Bytes load(int Slot) const;
  virtual void emit(int Op, Bytes &Out) = 0;
  virtual void tune(OptLevel Level);
  virtual Pass *pass();
  virtual void same(int Renamed);
};
struct Hook { virtual void before() = 0; virtual void after() = 0; };
}
""",
}
FORK = {
    "lib/Toy/Names.cpp": """
#include "kit/Core.h"
#include "kit/Support/Arena.h" // !include
#include "kit/Retired.h" // !include
#include "Generated.inc"
using namespace kit;
int names(Text T, Frame &F, Unit &U, Arena &A) {
  /* é */ T.startswith("a") || T.startswith("b"); // !renamed
  T.startswith("c"); // !renamed
  T.bytes(); // !renamed
  T.shrink(); // !gone
  T.equals(T); // ?deprecated
  T.Cached; // !access
  Opt::Level Level; // !gone
  int Which = big; // !moved
  F.getNextStackOffset(); // !renamed
  U.id(); // !not-included
  dump(U); // !not-included
  retire(3); // !gone
  KIT_FALLTHROUGH; // !gone
  Small<int, 4> Few; // !arguments
  neverDeclared(T).startswith("unknown");
#ifdef KIT_FALLTHROUGH
#endif
#if 0
  T.shrink();
#endif
#if KIT_VERSION < 2
  T.shrink(); // ?gone
#endif
  return A.size();
}
""",
    "lib/Toy/Calls.cpp": """
#include "kit/Core.h"
using namespace kit;
struct ToyFrame : Frame {
  ToyFrame(Text Name) : Frame(1, Name) {} // !call
};
struct ToySelector : Selector {};
static Frame *make(int Id, bool Relax);
unsigned calls(Frame &F, const Frame &Fixed, Text Name) {
  F.copy(1, 2); // !call
  F.mark(1); // !call
  F.fill(1);
  F.reset(); // !call
  Fixed.clear(); // !call
  Frame Local(1, Name); // !call
  new Frame(1, Name); // !call
  std::make_unique<Frame>(1, Name); // !call
  enlist(make); // !type
  schedule(new ToySelector); // !type
  reserve(F.alignment()); // !type
  unsigned Size = F.alignment(); // !type
  Size = F.alignment(); // !type
  auto Kept = F.alignment();
  Size = Kept * 8; // !type
  F.label()->length(); // !type
  F.owner().length(); // !type
  F.copy("wrong on both");
  return F.alignment(); // !type
}
""",
    "lib/Toy/Classes.cpp": """
#include "kit/Core.h"
#include "Leaning.h"
using namespace kit;
struct ToyPass : Pass {};
struct ToyInfo : Info {
  unsigned load(int Slot) const override; // !override
  void emit(int Op, Text &Out) override; // !override
  void relax() override; // !override
  void tune(int Level); // ?override
  ToyPass *pass() override;
  void same(int Op) override;
};
struct ToyHook : Hook { // !pure-virtual
  void before() override;
};
struct Generated : Hook { // ?pure-virtual
  void before() override;
#include "Generated.inc"
};
struct StillAbstract : Hook {};
Info *info() { return new ToyInfo; } // !pure-virtual
""",
    # It relies on what its includer has included.
    "lib/Toy/Leaning.h": 'inline bool lean(kit::Text T) { return T.startswith("x"); } // !renamed\n',
}


@pytest.fixture(scope="module")
def reader(index):
    return index(old=OLD, new=NEW, fork=OLD | FORK)


@pytest.fixture(scope="module")
def found(reader):
    return find_breaks(reader, "fork", "old", "new")


def test_each_line_that_breaks_is_reported_and_no_other(found):
    assert reported(found) == expected(FORK)
    assert found.warnings == []


@pytest.mark.parametrize(
    ("symbol", "replacement"),
    [
        ("kit::Text::startswith", "kit::Text::starts_with"),
        ("kit::Text::bytes", "kit::Text::length"),
        ("kit::Text::equals", "=="),
        ("kit::Frame::getNextStackOffset", "kit::Frame::getStackSize"),
        ("kit::big", "kit::Endian::big"),
        ("kit::Unit", '#include "kit/Unit.h"'),
        ("kit::dump", '#include "kit/Unit.h"'),
        ("kit/Support/Arena.h", '#include "kit/Memory/Arena.h"'),
        ("kit/Retired.h", None),
        ("kit::retire", None),
    ],
)
def test_the_likely_replacement(found, symbol, replacement):
    assert cause(found, symbol).replacement == replacement


def test_a_cause_shows_both_declarations_and_their_places(found):
    copy = cause(found, "kit::Frame::copy")
    assert (copy.was, copy.now) == ("void copy(int To, int From)", "void copy(int To, int From, bool Volatile)")
    for place, files, name in ((copy.was_at, OLD, "old"), (copy.now_at, NEW, "new")):
        assert place.source == name
        assert "void copy(" in files[place.path].split("\n")[place.line - 1]
    alignment = cause(found, "kit::Frame::alignment")
    assert (alignment.was, alignment.now, alignment.lines) == (
        "unsigned alignment() const",
        "Bytes alignment() const",
        5,
    )
    assert cause(found, "kit::Maker").now == "using Maker = Frame *(*)(int Id)"
    assert cause(found, "kit::Selector").was == "struct Selector : Pass"


def test_errors_come_first_and_then_the_most_lines(found):
    order = [(each.severity, -each.lines) for each in found.causes]
    assert order == sorted(order)
    assert [row.cause for row in found.rows] == [at for at, each in enumerate(found.causes) for _ in range(each.lines)]
    assert found.error_lines == len({mark[:2] for mark in expected(FORK) if mark[2] == "error"})


def test_a_row_is_a_hit_with_a_match_for_each_use(found):
    row = next(row for row in found.rows if "é" in row.text)
    assert (row.source, row.language, row.function) == ("fork", "cpp", "names")
    assert [row.text[match.start : match.end] for match in row.matches] == ["startswith", "startswith"]


def test_it_says_what_it_could_not_resolve(found):
    (coverage,) = found.coverage
    assert (coverage.files, coverage.missing_includes) == (4, ["Generated.inc"])
    assert 2 <= coverage.unresolved < 8 < coverage.names


@pytest.mark.parametrize("new", ["old", "fork"])
def test_a_fork_has_no_break_on_its_own_base(reader, new):
    assert find_breaks(reader, "fork", "old", new, ["lib/Toy"]).rows == []


def test_the_new_base_s_own_copy_of_the_folder_is_hidden(index, reader):
    theirs = {"lib/Toy/Leaning.h": "#error theirs\n", "lib/Toy/Generated.inc": "void retire(int);\n"}
    index(release=NEW | theirs)
    assert reported(find_breaks(reader, "fork", "fork", "release", ["lib/Toy/"])) == expected(FORK)


def test_a_fork_may_be_ingested_without_its_base(index, reader):
    index(alone=FORK)
    assert reported(find_breaks(reader, "alone", "old", "new")) == expected(FORK)
