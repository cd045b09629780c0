// Memory is 32 bits wide, so a 64-bit access moves a pair of registers.

#include "ToyLegalizerInfo.h"

using namespace llvm;

static Register createHalf(MachineIRBuilder &B) {
  return B.getMRI()->createVirtualRegister(&Toy::GPRRegClass);
}

bool ToyLegalizerInfo::legalizeWideLoad(MachineInstr &MI,
                                        MachineIRBuilder &B) const {
  auto [Value, Address] = MI.getFirst2Regs();
  Register Lo = createHalf(B), Hi = createHalf(B);
  B.buildInstr(Toy::LOAD_PAIR)
      .addDef(Lo)
      .addDef(Hi)
      .addUse(Address);
  B.buildMergeValues(Value, {Lo, Hi});
  MI.eraseFromParent();
  return true;
}

bool ToyLegalizerInfo::legalizeWideStore(MachineInstr &MI,
                                         MachineIRBuilder &B) const {
  auto Halves = B.buildUnmerge(LLT::scalar(32), MI.getOperand(0).getReg());
  auto Store = B.buildInstr(Toy::STORE_PAIR);
  auto AppendHalf = [&](unsigned Index) {
    Store.addUse(Halves.getReg(Index));
  };
  AppendHalf(0);
  AppendHalf(1);
  Store.addUse(MI.getOperand(1).getReg());
  MI.eraseFromParent();
  return true;
}
