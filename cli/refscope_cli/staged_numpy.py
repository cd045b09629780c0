"""Loads NumPy in two stages. Most queries need only its core, and the rest would slow `refscope find` by a third."""

import importlib.util
import os
import sys
from importlib import import_module

# This leans on NumPy's private layout, so any other release is loaded whole.
_RELEASES_TRIED = ("2.0.", "2.1.", "2.2.", "2.3.", "2.4.")


def load_core_first() -> None:
    """`import numpy` then has the core's names, and loads the rest when another is wanted. For one thread only."""
    # On Windows, the package's own start-up finds the libraries that the core needs.
    spec = importlib.util.find_spec("numpy") if os.name == "posix" and "numpy" not in sys.modules else None
    if spec is None or (loader := spec.loader) is None:
        return
    numpy = sys.modules["numpy"] = importlib.util.module_from_spec(spec)
    if not import_module("numpy.version").version.startswith(_RELEASES_TRIED):
        loader.exec_module(numpy)
        return
    names, constants = vars(numpy), import_module("numpy._globals")
    names.update(_NoValue=constants._NoValue, _CopyMode=constants._CopyMode)
    core = import_module("numpy._core")
    # Importing any other submodule asks for this, and so loads the rest first.
    search_path = names.pop("__path__")

    def load_the_rest(name: str) -> object:
        del names["__getattr__"]
        numpy.__path__ = search_path
        loader.exec_module(numpy)
        return getattr(numpy, name)

    names.update({name: getattr(core, name) for name in core.__all__}, __getattr__=load_the_rest)
