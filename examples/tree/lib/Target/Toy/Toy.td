// The Toy target: sixteen registers, and arithmetic in two widths.

include "toy/Target.td"
include "toy/IntrinsicsToy.td"

include "ToyRegisterInfo.td"
include "ToyInstrInfo.td"
