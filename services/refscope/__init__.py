"""Cross-references for LLVM. The names in `__all__` are the public Python interface; every submodule is private."""

from typing import TYPE_CHECKING

from refscope.errors import QueryError, RefscopeError
from refscope.model import Hit, Match, Page, Source, Total

if TYPE_CHECKING:
    from refscope.library import Index

__all__ = ["Hit", "Index", "Match", "Page", "QueryError", "RefscopeError", "Source", "Total"]


def __getattr__(name: str) -> object:
    # Every submodule imports this package first, and most must not pay for NumPy or the stores.
    if name == "Index":
        from refscope.library import Index

        return Index
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
