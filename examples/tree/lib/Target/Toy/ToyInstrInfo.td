class ToyInst<dag results, dag operands, string assembly, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = results;
  let InOperandList = operands;
  let AsmString = assembly;
  let Pattern = pattern;
}

// The second operand is a register or an immediate.
multiclass BinaryForms<string mnemonic> {
  def rr : ToyInst<(outs GPR:$dst), (ins GPR:$a, GPR:$b), mnemonic # " $dst, $a, $b">;
  def ri : ToyInst<(outs GPR:$dst), (ins GPR:$a, i32imm:$b), mnemonic # "i $dst, $a, $b">;
}

multiclass BinaryWidths<string mnemonic> {
  defm "32" : BinaryForms<mnemonic # ".w">;
  defm "64" : BinaryForms<mnemonic # ".d">;
}

defm ADD : BinaryWidths<"add">;
defm SUB : BinaryWidths<"sub">;
defm MUL : BinaryWidths<"mul">;
defm FADD : BinaryForms<"fadd">;
defm FMUL : BinaryForms<"fmul">;

def MOVi : ToyInst<(outs GPR:$dst), (ins i32imm:$value), "mov $dst, $value">;
def FUNNEL : ToyInst<(outs GPR:$dst), (ins GPR:$hi, GPR:$lo, GPR:$by), "funnel $dst, $hi, $lo, $by">;
def LOAD_PAIR : ToyInst<(outs GPR:$lo, GPR:$hi), (ins GPR:$address), "ldp $lo, $hi, [$address]">;
def STORE_PAIR : ToyInst<(outs), (ins GPR:$lo, GPR:$hi, GPR:$address), "stp $lo, $hi, [$address]">;

def RCP : ToyInst<(outs GPR:$dst), (ins GPR:$x), "rcp $dst, $x",
                  [(set GPR:$dst, (int_toy_rcp GPR:$x))]>;
def RSQ : ToyInst<(outs GPR:$dst), (ins GPR:$x), "rsq $dst, $x",
                  [(set GPR:$dst, (int_toy_rsq GPR:$x))]>;
