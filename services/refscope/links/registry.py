"""The one list of linkers."""

from refscope.links.linker import Linked, Linker, LinkRequest
from refscope.links.tablegen.linker import link_tablegen

LINKERS: tuple[Linker, ...] = (link_tablegen,)


def link(request: LinkRequest) -> Linked:
    linked = Linked({}, [])
    for linker in LINKERS:
        derived, warnings = linker(request)
        linked.derived.update(derived)
        linked.warnings.extend(warnings)
    return linked
