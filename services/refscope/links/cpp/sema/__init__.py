"""Resolves the names in a C++ file as a compiler would, with no build. `resolver.py` is the way in."""

from refscope.compiled import search_path

__path__ = search_path(__name__, __path__)
