// Appends operands to an instruction, one chained call at a time.

#ifndef TOY_INSTRBUILDER_H
#define TOY_INSTRBUILDER_H

#include "llvm/CodeGen/MachineInstr.h"

namespace llvm {

namespace TargetOpcode {
enum : unsigned {
#define HANDLE_TARGET_OPCODE(Name) Name,
#include "toy/GenericOpcodes.def"
  FirstTargetOpcode
};
} // namespace TargetOpcode

class InstrBuilder {
  MachineInstr *Instr = nullptr;

public:
  explicit InstrBuilder(MachineInstr *Instr) : Instr(Instr) {}

  operator MachineInstr *() const { return Instr; }
  MachineInstr *operator->() const { return Instr; }

  Register getReg(unsigned Index) const {
    return Instr->getOperand(Index).getReg();
  }

  const InstrBuilder &addDef(Register Reg) const { return append(Reg, true); }
  const InstrBuilder &addUse(Register Reg) const { return append(Reg, false); }

  const InstrBuilder &addImm(int64_t Value) const {
    Instr->addOperand(MachineOperand::CreateImm(Value));
    return *this;
  }

private:
  const InstrBuilder &append(Register Reg, bool IsDef) const {
    Instr->addOperand(MachineOperand::CreateReg(Reg, IsDef));
    return *this;
  }
};

InstrBuilder BuildMI(MachineBasicBlock &Block, MachineInstr &Before,
                     const DebugLoc &Loc, const MCInstrDesc &Desc);

} // namespace llvm

#endif // TOY_INSTRBUILDER_H
