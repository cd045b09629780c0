// Custom legalization of arithmetic. Loads and stores are in ToyLegalizeMemory.cpp.

#include "ToyLegalizerInfo.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

static cl::opt<bool> FastDivide("toy-fast-divide",
                                cl::desc("Divide by an estimated reciprocal"),
                                cl::init(false));

static const LLT S32 = LLT::scalar(32);

static Register buildReciprocal(MachineIRBuilder &B, Register Value) {
  Intrinsic::ID ID = FastDivide ? Intrinsic::toy_rcp : Intrinsic::toy_rcp_exact;
  return B.buildIntrinsic(ID, {S32}).addUse(Value).getReg(0);
}

bool ToyLegalizerInfo::legalizeCustom(MachineInstr &MI,
                                      MachineIRBuilder &B) const {
  switch (MI.getOpcode()) {
  case TargetOpcode::G_FDIV:
    return legalizeFDiv(MI, B);
  case TargetOpcode::G_FSQRT:
    return legalizeFSqrt(MI, B);
  case TargetOpcode::G_ROTL:
    return legalizeRotate(MI, B);
  case TargetOpcode::G_LOAD:
    return legalizeWideLoad(MI, B);
  case TargetOpcode::G_STORE:
    return legalizeWideStore(MI, B);
  default:
    return false;
  }
}

// a / b is a * (1 / b).
bool ToyLegalizerInfo::legalizeFDiv(MachineInstr &MI,
                                    MachineIRBuilder &B) const {
  auto [Quotient, Dividend, Divisor] = MI.getFirst3Regs();
  Register Inverse = buildReciprocal(B, Divisor);
  B.buildInstr(TargetOpcode::G_FMUL)
      .addDef(Quotient)
      .addUse(Dividend)
      .addUse(Inverse);
  MI.eraseFromParent();
  return true;
}

// sqrt(x) is 1 / (1 / sqrt(x)).
bool ToyLegalizerInfo::legalizeFSqrt(MachineInstr &MI,
                                     MachineIRBuilder &B) const {
  auto [Root, Square] = MI.getFirst2Regs();
  auto Estimate = B.buildIntrinsic(Intrinsic::toy_rsq, {S32})
                      .addUse(Square);
  B.buildCopy(Root, buildReciprocal(B, Estimate.getReg(0)));
  MI.eraseFromParent();
  return true;
}

// A rotate is a funnel shift of a value with itself, hence the same addUse twice.
bool ToyLegalizerInfo::legalizeRotate(MachineInstr &MI,
                                      MachineIRBuilder &B) const {
  auto [Rotated, Value, Amount] = MI.getFirst3Regs();
  B.buildInstr(Toy::FUNNEL)
      .addDef(Rotated)
      .addUse(Value).addUse(Value)
      .addUse(Amount);
  MI.eraseFromParent();
  return true;
}
