"""Resolves C++ names: which files see which, which of them need resolving, and the resolver itself in `sema/`."""
