"""MIR is read as IR is, with its machine functions and subregisters besides."""

from functools import partial

from refscope.languages.llvm import analyser as ir

analyse_files = partial(ir.analyse_files, machine=True)
analyse_listing = partial(ir.analyse_listing, machine=True)
