"""MLIR's `.h.inc` files. `files.py` names them, and each other module writes one kind of declaration."""

from refscope.links.tablegen.backends.mlir.files import headers

__all__ = ["headers"]
