"""A small tree laid out as LLVM's is."""

FOLD, HEADER, INSTRS = "llvm/lib/Transforms/Fold/Fold.cpp", "llvm/include/llvm/Shape.h", "llvm/lib/Target/Toy/Toy.td"
HELPER, EMIT, SEMA = "llvm/lib/Support/Helper.cpp", "llvm/lib/Target/Toy/ToyEmit.cpp", "clang/lib/Sema/SemaDecl.cpp"
DRIVER, PATTERN = "clang/lib/Driver/Driver.cpp", "mlir/lib/Dialect/Toy/Patterns.cpp"
OPS = "mlir/lib/Dialect/Toy/IR/ToyOps.cpp"

TREE = {
    HEADER: """\
#define SIDES 4
namespace llvm {
struct Shape {
  virtual int area(int scale) const;
  int corners = SIDES;
};
struct Square : Shape {
  int area(int scale) const override { return corners * scale; }
};
int halve(int value);
}
""",
    HELPER: """\
#include "llvm/Shape.h"
int llvm::halve(int value) {
  return value / 2;
}
int llvm::Shape::area(int scale) const {
  return scale;
}
static int twice(int value) { return 2 * value; }
int (*chosen)(int) = twice;
""",
    FOLD: """\
#include "llvm/Shape.h"
#define DEBUG_TYPE "fold"
using namespace llvm;
static cl::opt<bool> Eager("fold-eagerly", cl::init(false));

static int foldShift(int bits) {
  if (Eager)
    return 0;
  return halve(bits);
}

static int foldShift(char bits) {
  return 1;
}

static int foldCall(int id) {
  return id == Intrinsic::toy_rotate;
}

int FoldPass::run(Shape &shape) {
  int bits = shape.area(2);
  return foldShift(bits) + foldCall(bits);
}
""",
    "llvm/lib/Passes/PassRegistry.def": 'FUNCTION_PASS("fold", FoldPass())\nFUNCTION_PASS("tidy",\n  TidyPass())\n',
    "llvm/lib/Transforms/Other/Sweep.cpp": "int TidyPass::run() {\n  return 1;\n}\n",
    "llvm/include/llvm/Intrinsics.td": 'class Intrinsic { string LLVMName = ""; }\ndef int_toy_rotate : Intrinsic;\n',
    INSTRS: """\
class Instruction { string Namespace = "Toy"; }
class Alu<int code> : Instruction;
class Wide<int code> : Alu<code>;
multiclass Both<int code> {
  def rr : Alu<code>;
  def ri : Instruction;
}
defm ADD : Both<1>;
let isCommutable = 1 in {
def MULW : Wide<2>;
def NOP : Instruction;
}
def HALT : Instruction;
def : Pat<(mul a), (MULW a)>;
class Target;
def List { list<Alu> all = []; code doc = [{ an Alu }]; }
def Toy : Target;
""",
    "llvm/lib/Transforms/Other/Unused.cpp": "int unused() {\n  return 1;\n}\n",
    "mlir/include/mlir/Passes.td": 'def Shrink : Pass<"toy-shrink"> {\n  let options = [Option<"all", "every">];\n}\n',
    "mlir/lib/Dialect/Toy/Pass.cpp": "void fill();\nstruct P : impl::ShrinkBase<P> {\n  void run() { fill(); }\n};\n",
    PATTERN: "struct Narrow {\n  int matchAndRewrite() { return 1; }\n};\nvoid fill() {\n  add<Narrow>();\n}\n",
    OPS: "int AddOp::fold() {\n  return 1;\n}\n",
    "mlir/test/Other/simplify.mlir": "// RUN: mlir-opt %s -canonicalize\n",
    "mlir/test/Other/small.mlir": "// RUN: mlir-opt %s --toy-shrink\n",
    "llvm/lib/Target/Odd/Odd.td": "class Alu<int code>;\ndef ODD : Alu<1>;\n",
    EMIT: '#define GET_INSTRINFO_ENUM\n#include "ToyGenInstrInfo.inc"\nint emit() {\n  return llvm::Toy::MULW;\n}\n',
    "clang/include/Kinds.td": 'def warn_twice : Warning<\n  "%select{a|the}0 %1 is declared "\n  "twice here">;\n',
    SEMA: "void check() {\n  Diag(diag::warn_twice);\n}\nvoid drive() {\n  has(1);\n}\n",
    DRIVER: "void drive() {\n  wants(options::OPT_fquick);\n}\n",
    "clang/test/Driver/bare.c": "// RUN: %clang %s\n",
    "clang/include/clang/Options.td": 'def fquick : Flag<["-"], "fquick-start">;\n',
    "clang/test/Sema/another.c": "// RUN: %clang_cc1 -verify %s\n",
    "clang/test/Sema/repeat.c": "// RUN: %clang_cc1 -verify %s\n// expected-warning {{'a' is declared twice here}}\n",
    "clang/test/Driver/flags.c": "// RUN: %clang -fquick-start %s %S/Inputs/list.txt\n",
    "clang/test/Driver/Inputs/list.txt": "one\n",
    "llvm/test/Transforms/Fold/basic.ll": "; RUN: opt -passes=fold %s\n",
    "llvm/test/Transforms/Fold/eager.ll": "; RUN: opt -passes=fold -fold-eagerly %s\n",
    "llvm/test/Transforms/Fold/turn.ll": "; RUN: opt -passes=fold %s\ndeclare i32 @llvm.toy.rotate.i32(i32)\n",
    "llvm/test/Transforms/Fold/lit.local.cfg": "config.fold = True\n",
    "llvm/test/Pipelines/both.ll": "; RUN: opt -passes='function(tidy,fold)' %s\n",
    "llvm/test/Pipelines/mention.ll": "; RUN: opt %s\ndefine void @fold() {\n  ret void\n}\n",
    "llvm/test/CodeGen/Toy/add.ll": "; RUN: llc -mtriple=toy %s\n",
    "llvm/test/CodeGen/Toy/product.ll": "; RUN: llc -mtriple=toy %s | FileCheck %s\n; CHECK: mulw r1\n",
    "llvm/test/CodeGen/Odd/product.ll": "; RUN: llc -mtriple=odd %s | FileCheck %s\n; CHECK: mulw r1\n",
    "llvm/test/DebugInfo/lines.ll": "; RUN: llc -mtriple=toy-none %s\n",
    "llvm/unittests/ADT/MathTest.cpp": '#include "llvm/Shape.h"\nTEST(Math, Half) {\n  llvm::halve(4);\n}\n',
}
