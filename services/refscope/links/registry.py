"""The one list of linkers, in the order in which they run."""

from refscope.links.cpp.batches import resolve_batch
from refscope.links.cpp.linker import join_batches, link_cpp
from refscope.links.linker import Batching, Linker
from refscope.links.opcodes.linker import link_opcodes
from refscope.links.tablegen.linker import link_tablegen

LINKERS: tuple[Linker, ...] = (
    Linker("TableGen", "names that TableGen generates are not indexed", link_tablegen),
    Linker("C++", "C++ is searchable by name only", link_cpp, Batching(resolve_batch, join_batches)),
    Linker("opcodes", "`builds:` does not follow opcodes through helpers", link_opcodes),
)
