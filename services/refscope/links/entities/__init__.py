"""The spellings of one thing across TableGen, C++, IR, MIR and MLIR, for `entity:`, `def:` and `builds:`.

What the link step learnt from TableGen decides. For a name that it does not know, LLVM's conventions stand in.
A new kind of entity is a file with a `Reading`, and a line in `_READINGS`.
"""

from collections.abc import Iterable

from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.links.entities.conventions import conventional_spellings
from refscope.links.entities.dag_nodes import AsDagNode
from refscope.links.entities.enumerated import AsEnumerated
from refscope.links.entities.intrinsics import AsIntrinsic
from refscope.links.entities.linalg import AsNamedLinalgOperation
from refscope.links.entities.operations import AsOperation
from refscope.links.entities.passes import AsPass
from refscope.links.entities.reading import CppName, EntitySpelling, Reading
from refscope.links.entities.target_records import AsTargetRecord

__all__ = ["CppName", "EntitySpelling", "Reading", "as_opcode", "defined_as", "readings", "spellings"]

_READINGS: tuple[type[Reading], ...] = (
    AsIntrinsic,
    AsTargetRecord,
    AsEnumerated,
    AsOperation,
    AsNamedLinalgOperation,
    AsPass,
    AsDagNode,
)


def readings(snapshot: Searchable, names: Iterable[Glob], ignore_case: bool = False) -> list[Reading]:
    return [reading(snapshot, name, ignore_case) for name in names for reading in _READINGS]


def spellings(snapshot: Searchable, name: Glob, ignore_case: bool = False) -> list[EntitySpelling]:
    """A bare word stands for itself too unless it is an intrinsic's or a target's: `add` is more than a DAG node."""
    by_kind = {reading: list(reading(snapshot, name, ignore_case).spellings()) for reading in _READINGS}
    found = [each for some in by_kind.values() for each in some]
    is_qualified = name.split_qualifier()[0] is not None
    is_settled = found if is_qualified else by_kind[AsIntrinsic] or by_kind[AsTargetRecord]
    if name.literal is None or not is_settled:
        found += conventional_spellings(snapshot, name, ignore_case)
    return list(dict.fromkeys(found))


def defined_as(snapshot: Searchable, name: Glob, ignore_case: bool = False) -> list[Glob]:
    """The other names under which TableGen would define what is written so. Some may be qualified."""
    records = dict.fromkeys(each for reading in _READINGS for each in reading(snapshot, name, ignore_case).defined_as())
    own = Pattern(name, ignore_case)
    return [each for each in records if each != name and not (each.literal and own.matches(each.literal))]


def as_opcode(snapshot: Searchable, name: Glob, ignore_case: bool) -> list[Glob]:
    """The name, and the others by which C++ builds the same thing."""
    return [name, *(each for reading in _READINGS for each in reading(snapshot, name, ignore_case).opcodes())]
