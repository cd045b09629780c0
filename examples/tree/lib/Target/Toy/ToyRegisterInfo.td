class ToyReg<string name> : Register<name> {
  let Namespace = "Toy";
}

foreach Index = 0-15 in
  def R#Index : ToyReg<"r"#Index>;

def GPR : RegisterClass<"Toy", [i32, i64, f32], 32, (sequence "R%u", 0, 15)>;
