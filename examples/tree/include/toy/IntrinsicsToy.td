// Operations of the Toy processor that IR cannot express.

let TargetPrefix = "toy" in {
  // An estimate of 1 / x, good to 12 bits.
  def int_toy_rcp : Intrinsic<[f32], [f32]>;
  // The same to full precision, and slower.
  def int_toy_rcp_exact : Intrinsic<[f32], [f32]>;
  // An estimate of 1 / sqrt(x).
  def int_toy_rsq : Intrinsic<[f32], [f32]>;
}
