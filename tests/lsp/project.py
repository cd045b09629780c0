"""The tree that the editor's tests open, and a way to name places in it by their text."""

FILES = {
    "include/Instr.h": """\
#define TWICE(x) ((x) + (x))
namespace ir {
/// One *instruction*.
struct Instr {
  /// Says what it does.
  unsigned getOpcode() const;
  void set(int Value);
  void set(int Value, int Flags);
  int Size;
};
struct Node {
  unsigned getOpcode() const { return 0; }
};
struct Pass {
  virtual bool run(Instr &I) = 0;
};
struct Folder : Pass {
  bool run(Instr &I) override;
};
struct FastFolder : Folder {
  bool run(Instr &I) override { return false; }
};
}
""",
    "lib/Instr.cpp": """\
#include "Instr.h"
using namespace ir;
unsigned Instr::getOpcode() const { return Size; }
void Instr::set(int Value) { Size = TWICE(Value); }
void Instr::set(int Value, int Flags) { set(Value | Flags); }
""",
    "lib/Fold.cpp": """\
#include "Instr.h"
using namespace ir;
static bool isAdd(Instr &MI, Node &N) {
  unsigned Kind = N.getOpcode();
  return /* é😀 */ MI.getOpcode() == Toy::ADD_rr && Kind;
}
bool Folder::run(Instr &I) {
  Node Root;
  I.set(Intrinsic::toy_rcp);
  Unknown.getOpcode();
  create<num::AddOp>();
  return isAdd(I, Root) || I.getOpcode();
}
""",
    "lib/é saved.cpp": '\ufeffint first; /* 😀 */ int second = first;\r\n#include "Instr.h"\r\n\f\r\n'
    "int third(ir::Instr &Saved) { return second + Saved.getOpcode(); }\r\n",
    "lib/marked.cpp": "\ufeffint one; int two = one;\n",
    "mini/Ahead.cpp": """\
#define GET_INSTRINFO_OPERAND_ENUM
#include "MiniGenInstrInfo.inc"
namespace ir { struct Folder; }
ir::Folder *Ahead;
int Index = llvm::Toy::OpName::wide;
""",
    "mini/Mini.td": """\
include "../lib/Base.td"
def ins;
class Target;
def Mini : Target;
def LOAD : Instruction<"load"> {
  bit UseNamedOperandTable = 1; dag OutOperandList = (ins); dag InOperandList = (ins ins:$wide);
}
""",
    "lib/Toy.td": """\
include "Base.td"
multiclass Forms<string mnemonic> {
  def _rr : Instruction<mnemonic>;
  def _ri : Instruction<mnemonic # "i">;
}
defm ADD : Forms<"add">;
def int_toy_rcp : Intrinsic;
def Num : Dialect;
def Num_AddOp : Op<Num, "add">;
def wide;
multiclass Widths { def wide : Typed<wide>; }
class Typed<Dialect d> { int Num = 1; int Twice = !add(Num, Num); int wide = 0; }
def Last : Typed<Num> { let wide = 1; }
""",
    "lib/Base.td": """\
class Instruction<string text> { string Namespace = "Toy"; string AsmString = text; }
class Intrinsic { string TargetPrefix = "toy"; }
class Dialect { string name = "num"; string cppNamespace = "num"; }
class Op<Dialect d, string m> { Dialect opDialect = d; string opName = m; }
""",
    "test/add.mir": """\
---
name: add
body: |
  bb.0:
    ; CHECK: [[SUM:%[0-9]+]]:gpr = ADD_ri
    ; CHECK: COPY [[SUM]]
    %2:gpr = ADD_rr %0, %1
    $r0 = COPY %2
...
""",
    "test/rcp.ll": """\
define float @one(float %x) {
  %y = call float @llvm.toy.rcp(float %x)
  ret float %y
}
define float @two(float %x) {
  %z = call float @one(float %x)
  ret float %z
}
declare float @llvm.toy.rcp(float)
""",
    "test/add.mlir": """\
func.func @twice(%a: i32) -> i32 {
  %0 = num.add %a, %a : i32
  return %0 : i32
}
""",
}


def shown(path: str) -> str:
    """As an editor holds it."""
    return FILES[path].removeprefix("\ufeff")


def position(text: str, marked: str, codec: str = "utf-16-le") -> tuple[int, int]:
    """Of the `|` in `marked`, which is found in the text without it."""
    assert text.count(marked.replace("|", "", 1)) == 1, marked
    before = text[: text.index(marked.replace("|", "", 1)) + marked.index("|")]
    return before.count("\n"), len(before.rpartition("\n")[2].encode(codec)) // len("a".encode(codec))


def covered(text: str, where, codec: str = "utf-16-le") -> str:
    """The text in a range of one line."""
    row, width = text.split("\n")[where.start.line].encode(codec), len("a".encode(codec))
    return row[where.start.character * width : where.end.character * width].decode(codec)
