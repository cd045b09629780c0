"""The one list of linkers, in the order in which they run."""

from refscope.links.linker import Linker
from refscope.links.tablegen.linker import link_tablegen

LINKERS: tuple[Linker, ...] = (Linker("TableGen", "names that TableGen generates are not indexed", link_tablegen),)
