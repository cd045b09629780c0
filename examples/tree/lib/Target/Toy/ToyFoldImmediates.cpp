// Folds a small constant into the instruction that uses it.

#include "ToyInstrInfo.h"

#define DEBUG_TYPE "toy-fold-immediates"

using namespace llvm;

namespace {

struct ToyFoldImmediates : MachineFunctionPass {
  static char ID;
  const ToyInstrInfo *TII = nullptr;

  ToyFoldImmediates() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override;
  bool fold(MachineInstr &MI, const MachineRegisterInfo &MRI) const;
};

} // namespace

char ToyFoldImmediates::ID = 0;

INITIALIZE_PASS(ToyFoldImmediates, DEBUG_TYPE, "Fold immediates", false, false)

bool ToyFoldImmediates::fold(MachineInstr &MI,
                             const MachineRegisterInfo &MRI) const {
  unsigned Folded;
  switch (MI.getOpcode()) {
  case Toy::ADD32rr:
    Folded = Toy::ADD32ri;
    break;
  case Toy::SUB32rr:
    Folded = Toy::SUB32ri;
    break;
  default:
    return false;
  }

  const MachineInstr *Source = MRI.getVRegDef(MI.getOperand(2).getReg());
  if (Source->getOpcode() != Toy::MOVi)
    return false;
  LLVM_DEBUG(dbgs() << "Folding into " << MI);
  MI.setDesc(TII->get(Folded));
  MI.getOperand(2).ChangeToImmediate(Source->getOperand(1).getImm());
  return true;
}

bool ToyFoldImmediates::runOnMachineFunction(MachineFunction &MF) {
  TII = MF.getSubtarget<ToySubtarget>().getInstrInfo();
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      Changed |= fold(MI, MF.getRegInfo());
  return Changed;
}
