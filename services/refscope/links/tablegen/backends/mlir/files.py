"""Offers each kind of declaration under the names that MLIR's builds usually give it.

CMake picks the names, and is not read. Most are the `.td` file's stem, or the stem less its last word, and then a
word for the kind: `ArithOps.td` gives `ArithOpsEnums.h.inc`, and `MeshBase.td` gives `MeshEnums.h.inc`. The bare stem
goes to the operations; failing those, to the kind that it is named for; failing that, to its passes or interfaces.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input
from refscope.links.tablegen.backends.mlir import dialects, enums, interfaces, operations, passes, types
from refscope.links.tablegen.backends.text import Header

_LAST_WORD = re.compile(r"(?:OpBase|Base|Ops|Dialect|Types|Attr(?:s|ibutes|Defs)?|Enums|EnumDefs|Interfaces?)$")


class _Kind(NamedTuple):
    """Unless `only_own`, a kind takes in the records of the included files in the same folder."""

    class_name: str
    write: Callable[[Input, list[LazyRecord]], list[str]]
    suffixes: tuple[str, ...] = ()
    only_own: bool = False


_KINDS = (
    _Kind("Op", operations.declarations),
    _Kind("PassBase", passes.declarations, only_own=True),
    _Kind("OpInterface", interfaces.declarations, ("OpInterfaces", "OpInterface"), only_own=True),
    _Kind("TypeInterface", interfaces.declarations, ("TypeInterfaces", "TypeInterface"), only_own=True),
    _Kind("AttrInterface", interfaces.declarations, ("AttrInterfaces", "AttrInterface"), only_own=True),
    _Kind("TypeDef", types.declarations, ("Types", "TypesGen", "AttrTypes")),
    _Kind("AttrDef", types.declarations, ("Attributes", "AttrDefs", "Attrs", "Attr")),
    _Kind("EnumAttrInfo", enums.declarations, ("Enums", "OpsEnums", "AttrEnums", "DialectEnums", "EnumAttr")),
    _Kind("Dialect", dialects.declarations, ("Dialect",)),
)


def headers(given: Input) -> Iterator[Header]:
    if not any(map(given.knows, ("Trait", "PassBase", "Dialect"))):
        return
    texts = {}
    for kind in _KINDS:
        records = given.own(kind.class_name) if kind.only_own else given.all(kind.class_name, nearby=True)
        if lines := kind.write(given, records):
            texts[kind] = lines
    candidates = [
        *(kind for kind in texts if kind.class_name == "Op"),
        *(kind for kind in texts if given.stem.endswith(kind.suffixes)),
        *(kind for kind in texts if kind.only_own),
    ]
    names = {given.stem: candidates[0]} if candidates else {}
    for kind in texts:
        for suffix in kind.suffixes:
            for start in given.stem, _LAST_WORD.sub("", given.stem):
                names.setdefault(start + suffix, kind)
    for name, kind in names.items():
        yield f"{name}.h.inc", texts[kind]
