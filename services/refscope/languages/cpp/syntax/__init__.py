"""The C++ front end: a lexer, a tolerant parser, and the facts that one file yields alone."""

from refscope.compiled import search_path

__path__ = search_path(__name__, __path__)
