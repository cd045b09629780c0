#include "ToyInstrInfo.h"
#include "toy/InstrBuilder.h"

namespace llvm {

bool ToyInstrInfo::isWide(const MachineInstr &MI) const {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  return MRI.getType(MI.getOperand(0).getReg()).getSizeInBits() == 64;
}

void ToyInstrInfo::materialize(MachineInstr &Before, Register Result,
                               int64_t Value) const {
  // TODO: build larger constants in two steps.
  if (!fitsImmediate(Value))
    report_fatal_error("constant does not fit in an immediate");
  BuildMI(*Before.getParent(), Before, Before.getDebugLoc(), get(Toy::MOVi))
      .addDef(Result)
      .addImm(Value);
}

} // namespace llvm
