"""A toy compiler's source, which prints what the tests paste."""

SELECTOR = """\
#define PASS_NAME "Toy Instruction Selection"
namespace toy {
class Selector {
  void select(Node *N);
  void select(Node *N, unsigned Depth);
  void giveUp(Node *N);
};
void Selector::select(Node *N) { select(N, 0); }
void Selector::select(Node *N, unsigned Depth) {
  assert(N->isVector() == Wide && // why not
         "a wide node should be a vector iff its operand "
         "is a vector!");
  assert(Depth < 8);
  if (!match(N))
    giveUp(N);
  llvm_unreachable("Unknown node kind");
}
void Selector::giveUp(Node *N) {
  Msg << "Cannot choose: ";
  if (N->isCall())
    Msg << "call to %" << N->name();
  report_fatal_error(Msg.str());
}
namespace {
struct Legacy {
  bool runOnMachineFunction(Function &F) {
    // Says "Cannot choose: " if it must.
    report_fatal_error(Twine("register ") + Name + " is reserved for " +
                       Owner);
    fatal(format("slot %u overlaps slot %u", A, B));
    fatal(formatv("frame of {0} bytes is too "
                  "large", Size));
  }
};
}
Result FoldPass::run(Function &F) { return all(); }
bool operator<<(Stream &S, Node &N) { return true; }
void lower() { reportFailure(MF, "toy-instruction-lowering", "cannot lower", MI); }
}
"""
OTHER = """\
namespace toy {
struct FoldPass { Result run(Function &F); };
void first() { report_fatal_error("out of registers"); }
void second() { report_fatal_error("out of registers"); }
template <class Unit, class... More> struct Runner { void run(Unit &U, More... M) {} };
template <>
void Runner<Loop>::run(Loop &L) {}
}
"""
DIAGNOSTICS = """\
class DiagClass; def CLASS_NOTE : DiagClass; def CLASS_WARNING : DiagClass; def CLASS_ERROR : DiagClass;
class TextSubstitution<string Text> { string Substitution = Text; }
class DiagGroup<string Name> { string GroupName = Name; }
class InGroup<DiagGroup G> { DiagGroup Group = G; }
class Diagnostic<string summary, DiagClass DC> { string Summary = summary; DiagClass Class = DC; DiagGroup Group; }
class Error<string str> : Diagnostic<str, CLASS_ERROR>;
class Warning<string str> : Diagnostic<str, CLASS_WARNING>;
class Note<string str> : Diagnostic<str, CLASS_NOTE>;
def Hiding : DiagGroup<"hiding">;
def warn_hides : Warning<"name hides a %select{local|field of %1}0">, InGroup<Hiding>;
def err_hides : Error<warn_hides.Summary>;
def member_kind : TextSubstitution<"%select{constructor|destructor}0">;
def err_deleted : Error<"the %ordinal0 %sub{member_kind}1 of %q2 "
                        "is deleted">;
def note_count : Note<"it takes %0 argument%s0, and %plural{1:one is|[2,4]:few are|:%1 are}1 given">;
def err_convert : Error<"cannot convert %diff{$ to $|the types}0,1 at 100%% strength">;
def warn_user : Warning<"%0">, InGroup<DiagGroup<"user-text">>;
"""
OPERATIONS = """\
class Dialect { string name; string cppNamespace = "::toy"; }
class Trait; class PredTrait<string text> : Trait { string summary = text; }
class Constraint<string text> { string summary = text; }
class TypeConstraint<string text> : Constraint<text>;
class Variadic<TypeConstraint type> : TypeConstraint<"variadic of " # type.summary> { TypeConstraint baseType = type; }
class Op<Dialect dialect, string mnemonic, list<Trait> given = []> {
  Dialect opDialect = dialect; string opName = mnemonic; list<Trait> traits = given; dag arguments; dag results;
}
def ins; def outs;
def Toy_Dialect : Dialect { let name = "toy"; }
def Whole : TypeConstraint<"whole " # "number">;
def SameWidth : PredTrait<"all widths agree">;
def Toy_SumOp : Op<Toy_Dialect, "sum", [SameWidth]> { let arguments = (ins Variadic<Whole>:$terms); }
"""
VERIFIERS = """\
LogicalResult MaxOp::verify() { return emitOpError("expects ") << Wanted << " terms, but has " << Count; }
LogicalResult SumOp::verify() { return emitOpError("expects ") << Wanted << " terms, but has " << Count; }
"""
TEST = (
    "; RUN: llc < %s | FileCheck %s\ndefine void @f() {\n; CHECK: first\n; CHECK-NEXT:   add r0,  r1\n  ret void\n}\n"
)

TOY = {
    "lib/Selector.cpp": SELECTOR,
    "lib/Other.cpp": OTHER,
    "lib/PassRegistry.def": 'FUNCTION_PASS("toy-fold", FoldPass())\n',
    "lib/Sema.cpp": "void check() {\n  Diag(Loc, diag::warn_hides);\n}\n",
    "lib/ToyOps.cpp": VERIFIERS,
    "include/Diagnostic.td": DIAGNOSTICS,
    "ops/ToyOps.td": OPERATIONS,
    "lib/Unix/Signals.cpp": "void dumpStack() {}\n",
    "lib/Windows/Signals.cpp": "\nvoid dumpStack() {}\n",
    "tools/llc/llc.cpp": "int main() {}\n",
    "tools/opt/opt.cpp": "int main() {}\n",
    "test/Toy/add.ll": TEST,
    "unittests/Quoting.cpp": 'void expect() { dies("register sp is reserved for the stack"); }\n',
}
