"""The opcodes that `builds:` finds, and the strings that register an option or a pass."""

import pytest

from refscope.languages.cpp import analyser as cpp
from tests.languages.cpp.views import analyse, bracketed, names, unbracketed


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("BuildMI(BB, I, DL, TII->get(Toy::ADD), Dst).addReg(Toy::SP);", "Toy::ADD"),
        ("BuildMI(BB, DL, get(Toy::ADD), Toy::SP);", "Toy::ADD"),
        ("BuildMI(*I->getParent(), I, Locs.get(), TII.get(Toy::ADD));", "Toy::ADD"),
        ("B.buildInstr(Toy::ADD, {Dst}, {Toy::SP});", "Toy::ADD"),
        ("B.buildInstr(G_ADD);", "G_ADD"),
        ("B.buildIntrinsic(Intrinsic::toy_rcp, {Ty});", "Intrinsic::toy_rcp"),
        ("B.CreateIntrinsic(Intrinsic::toy_rcp, {I32Ty}, {X});", "Intrinsic::toy_rcp"),
        ("B.CreateIntrinsic(I32Ty, llvm::Intrinsic::toy_rcp, {X});", "llvm::Intrinsic::toy_rcp"),
        ("B.CreateUnaryIntrinsic(Intrinsic::a); B.CreateBinaryIntrinsic(Intrinsic::b);", "Intrinsic::a Intrinsic::b"),
        ("auto ID = W ? Intrinsic::a : Intrinsic::b; Intrinsic::getDeclaration(M, ID);", "Intrinsic::a Intrinsic::b"),
        ("CGM.getIntrinsic(Intrinsic::a, Ty); Scope.getDeclaration(Name, Lookup::Local);", "Intrinsic::a"),
        ("return SDValue(DAG->getMachineNode(Toy::ADD, DL, MVT::i32), 0);", "Toy::ADD"),
        ("DAG.getNode(ISD::ADD, DL, VT, DAG.getNode(ISD::MUL, DL, VT, X));", "ISD::ADD ISD::MUL"),
        ("MI.setDesc(TII->get(llvm::Toy::ADD));", "llvm::Toy::ADD"),
        ("DAG->SelectNodeTo(N, Toy::ADD, VT); Out.setOpcode(Toy::SUB);", "Toy::ADD Toy::SUB"),
        ("V.getNode(); Tree.getNode(Toy::Root); B.buildInstr(MI.getOpcode()); B.buildInstr(Opcode);", ""),
        ("B.buildInstr(K == Toy::MUL ? Toy::ADD : Wide ? Toy::SUB : (Toy::OR));", "Toy::ADD Toy::SUB Toy::OR"),
        ("B.buildInstr(static_cast<unsigned>(Toy::ADD)); B.buildInstr((unsigned)Toy::SUB);", "Toy::ADD Toy::SUB"),
        ("B.buildInstr(pick(Toy::ADD));", ""),
        ("auto Op = bySize(Ty::Wide, Toy::ADD, Toy::SUB); B.buildInstr(*Op);", "Toy::ADD Toy::SUB"),
        ("B.buildInstr(pick(MVT::i8, MVT::i16, std::nullopt, std::nullopt, Toy::SP));", ""),
        ("B.buildInstr(TII->getOpcodeForOffset(Toy::LD, Toy::Far));", "Toy::LD"),
        ('B.buildInstr(StringSwitch<int>(S).Cases("a", "b", Toy::ADD).Default(Toy::OR));', "Toy::ADD Toy::OR"),
        ("B.buildInstr(Table<int>(S).find(Toy::SP));", ""),
        ("int Op = [&] { if (W) { return Toy::ADD; } return Toy::OR; }(); B.buildInstr(Op);", "Toy::ADD Toy::OR"),
        ("B.buildInstr([&]() { auto R = [] { return Toy::SP; }; return Toy::OR; }());", "Toy::OR"),
        ("unsigned Op = Wide ? Toy::ADD : Toy::SUB; BuildMI(BB, I, DL, TII->get(Op));", "Toy::ADD Toy::SUB"),
        ("unsigned Op = Toy::ADD; if (Wide) Op = Toy::SUB; B.buildInstr(Op);", "Toy::ADD Toy::SUB"),
        ("unsigned Op = Toy::ADD; Op = Toy::SUB; B.buildInstr(Op); Op = Toy::OR;", "Toy::SUB"),
        ("int Op; switch (K) { case Toy::X: Op = Toy::ADD; break; } B.buildInstr(Op);", "Toy::ADD"),
        ("int Op = Toy::ADD; { int Op = Toy::SUB; Op = Toy::OR; } B.buildInstr(Op);", "Toy::ADD"),
        ("auto &Desc = TII->get(Toy::ADD); auto R = Toy::SP; BuildMI(BB, DL, Desc, R);", "Toy::ADD"),
        ("int A = Toy::ADD; int C = A; run([&] { B.buildInstr(C); });", "Toy::ADD"),
        ("const int Ops[] = {Toy::ADD, Toy::SUB}; B.buildInstr(Ops[Wide]);", "Toy::ADD Toy::SUB"),
        ("int Op = Toy::ADD; Info.Op = Toy::SUB; B.buildInstr(Op);", "Toy::ADD"),
        ("int Op = Toy::ADD; } void next(int Op) { B.buildInstr(Op);", ""),
        ("int Op = Op; B.buildInstr(Op);", ""),
        ("R.create<toy::AddOp>(L, X); R.template replaceOpWithNewOp<SubOp>(O);", "toy::AddOp SubOp"),
        ("R.createOrFold<::toy::AddOp>(L); toy::SubOp::create(R, L);", "::toy::AddOp toy::SubOp"),
        ("tosa::createOpAndInfer<AddOp>(R); replaceOpWithNewBufferizedOp<toy::LoadOp>(R);", "AddOp toy::LoadOp"),
        ("OpBuilder::create<AddOp>(L); createLowerPass<FuncOp>(); createOp<T>(); generateOp<AddOp>();", "AddOp"),
        ("R.create(State); Module::create(L); Info::create<Info>(A); R.create<3>();", ""),
        ("B.buildInstr(); BuildMI(); MI.setDesc(get());", ""),
    ],
)
def test_opcodes(body, expected):
    analysis = analyse(f"void run() {{ {body} }}")
    assert names(analysis.opcodes) == expected.split()
    assert {label for builder in analysis.builders for label in builder.labels} == set(expected.split())


@pytest.mark.parametrize(
    "marked",
    [
        "a(); «auto M = B.buildInstr(Toy::ADD)\n  .addUse(X);» // note\n b();",
        "if (Wide) «B.buildInstr(Toy::ADD);» else { «B.buildInstr(Toy::SUB);» }",
        "int Op = Toy::ADD; «B.buildInstr(Op).addImm([] { return 1; }()).addUse(X);» b();",
        "«B.buildInstr(Toy::ADD)\n#if A\n.addUse(X)\n#endif\n.addUse(Y);»",
    ],
)
def test_a_builder_spans_its_statement(marked):
    marked = f"void run() {{ {marked} }}"
    source = unbracketed(marked)
    assert bracketed(source, analyse(source).builders) == marked


def test_a_listings_row_is_a_builder_statement_of_its_own():
    rows = [b"B.buildInstr(Toy::ADD)", b".addUse(X);"]
    assert cpp.analyse_rows(rows).builders == [(0, len(rows[0]), ("Toy::ADD",))]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('static cl::opt<bool> Fold("toy-fold", cl::desc("folds"), cl::init(true));', "toy-fold"),
        ('llvm::cl::list<Box<int>> In{cl::Hidden, "toy-in"}; cl::alias A("i", cl::aliasopt(In));', "toy-in i"),
        ('cl::opt<int> toy::Limit("toy-limit");', "toy-limit"),
        ('cl::opt<Name> In(cl::Positional, cl::desc("input")); extern cl::opt<bool> Fold;', ""),
        ('cl::opt<Level> L(cl::values(clEnumValN(Fast, "fast", "quick")));', "fast"),
        ('cl::opt<Level> L("level", cl::values(clEnumValN(Fast, "fast", "quick")));', "level"),
        ('#define DEBUG_TYPE "toy"\ncl::opt<int> N(DEBUG_TYPE "-limit");', "toy-limit"),
        ('cl::opt<int> N("toy-"\n "limit");', "toy-limit"),
        ('other::opt<int> N("no"); list<Name> L("no");', ""),
        ('INITIALIZE_PASS(Toy, "toy-pass", "Toy", false, false)', "toy-pass"),
        ('#define DEBUG_TYPE "toy"\nINITIALIZE_PASS_BEGIN(T, DEBUG_TYPE, "T", 0, 0)\n', "toy"),
        ('static const char Arg[] = "toy";\nINITIALIZE_PASS(T, Arg, "T", 0, 0)', "toy"),
        ('INITIALIZE_PASS_DEPENDENCY(Other)\nINITIALIZE_PASS(T, UNKNOWN, "T", 0, 0)', ""),
        ('static RegisterPass<Toy> X("toy", "A toy");', "toy"),
        ('FUNCTION_PASS("toy", ToyPass())\nMODULE_ANALYSIS("toy-info", Info())', "toy toy-info"),
        ('LOOP_PASS_WITH_PARAMS("toy", "ToyPass", [](int n) { return n; }, parse, "a;b")', "toy"),
        ('FUNCTION_PASS("print<toy>", Printer())', "print<toy> toy"),
        ('LOOP_ANALYSIS("toy", Toy())\nLOOP_PASS("print<toy>", Printer())', "toy print<toy>"),
        ('#define FUNCTION_PASS(NAME, CREATE) add(NAME);\n// FUNCTION_PASS("no", X)', ""),
        ('struct P { StringRef getArgument() const final { return "toy"; } };', "toy"),
        ('struct P { Option<int> n{*this, "depth", desc("how deep")}; };', "depth"),
    ],
)
def test_registered_names(source, expected):
    assert names(analyse(source).registered) == expected.split()
