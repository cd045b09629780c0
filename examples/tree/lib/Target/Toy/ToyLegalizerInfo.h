// Rewrites the generic instructions that Toy has no direct form for.

#ifndef TOY_LEGALIZERINFO_H
#define TOY_LEGALIZERINFO_H

#include "toy/InstrBuilder.h"

namespace llvm {

class ToyLegalizerInfo final : public LegalizerInfo {
public:
  bool legalizeCustom(MachineInstr &MI, MachineIRBuilder &B) const override;

private:
  bool legalizeFDiv(MachineInstr &MI, MachineIRBuilder &B) const;
  bool legalizeFSqrt(MachineInstr &MI, MachineIRBuilder &B) const;
  bool legalizeRotate(MachineInstr &MI, MachineIRBuilder &B) const;
  bool legalizeWideLoad(MachineInstr &MI, MachineIRBuilder &B) const;
  bool legalizeWideStore(MachineInstr &MI, MachineIRBuilder &B) const;
};

} // namespace llvm

#endif // TOY_LEGALIZERINFO_H
