"""Cross-references for LLVM."""
