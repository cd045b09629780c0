// Turns legal generic instructions into Toy's own.

#include "ToyInstrInfo.h"
#include "toy/InstrBuilder.h"

using namespace llvm;

namespace {

class ToyInstructionSelector : public InstructionSelector {
  const ToyInstrInfo &TII;
  unsigned NumSelected = 0;

public:
  explicit ToyInstructionSelector(const ToyInstrInfo &TII) : TII(TII) {}

  bool select(MachineInstr &I) override;

private:
  bool selectAddSub(MachineInstr &I) const;
  bool selectConstant(MachineInstr &I) const;
  bool selectIntrinsic(MachineInstr &I) const;
};

} // namespace

bool ToyInstructionSelector::select(MachineInstr &I) {
  ++NumSelected;
  switch (I.getOpcode()) {
  case TargetOpcode::G_ADD:
  case TargetOpcode::G_SUB:
    return selectAddSub(I);
  case TargetOpcode::G_CONSTANT:
    return selectConstant(I);
  case TargetOpcode::G_FADD:
    I.setDesc(TII.get(Toy::FADDrr));
    [[fallthrough]];
  case TargetOpcode::COPY:
    return constrainOperands(I);
  case TargetOpcode::G_FMUL:
    I.setDesc(TII.get(Toy::FMULrr));
    return constrainOperands(I);
  case TargetOpcode::G_INTRINSIC:
    return selectIntrinsic(I);
  default:
    return false;
  }
}

bool ToyInstructionSelector::selectAddSub(MachineInstr &I) const {
  const bool IsWide = TII.isWide(I);
  unsigned Opcode = IsWide ? Toy::ADD64rr : Toy::ADD32rr;
  if (I.getOpcode() == TargetOpcode::G_SUB)
    Opcode = IsWide ? Toy::SUB64rr : Toy::SUB32rr;

  auto Sum = BuildMI(*I.getParent(), I, I.getDebugLoc(), TII.get(Opcode))
                 .addDef(I.getOperand(0).getReg())
                 .addUse(I.getOperand(1).getReg())
                 .addUse(I.getOperand(2).getReg());
  I.eraseFromParent();
  return constrainOperands(*Sum);
}

bool ToyInstructionSelector::selectConstant(MachineInstr &I) const {
  TII.materialize(I, I.getOperand(0).getReg(), I.getOperand(1).getImm());
  I.eraseFromParent();
  return true;
}

bool ToyInstructionSelector::selectIntrinsic(MachineInstr &I) const {
  const bool IsReciprocal = I.getIntrinsicID() == Intrinsic::toy_rcp;
  BuildMI(*I.getParent(), I, I.getDebugLoc(),
          TII.get(IsReciprocal ? Toy::RCP : Toy::RSQ))
      .addDef(I.getOperand(0).getReg())
      .addUse(I.getOperand(2).getReg());
  I.eraseFromParent();
  return true;
}
