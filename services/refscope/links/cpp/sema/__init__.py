"""Resolves the names in a C++ file as a compiler would, with no build. `resolver.py` is the way in."""
