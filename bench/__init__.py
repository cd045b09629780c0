"""Measures refscope beside ripgrep, cscope and GNU Global on real LLVM, as ratios within one run."""
