#ifndef TOY_INSTRINFO_H
#define TOY_INSTRINFO_H

#define GET_INSTRINFO_HEADER
#include "ToyGenInstrInfo.inc"

namespace llvm {

class ToyInstrInfo : public ToyGenInstrInfo {
public:
  enum ImmediateRange { MinImmediate = -2048, MaxImmediate = 2047 };

  static bool fitsImmediate(int64_t Value) {
    return Value >= MinImmediate && Value <= MaxImmediate;
  }

  bool isWide(const MachineInstr &MI) const;
  void materialize(MachineInstr &Before, Register Result, int64_t Value) const;
};

} // namespace llvm

#endif // TOY_INSTRINFO_H
