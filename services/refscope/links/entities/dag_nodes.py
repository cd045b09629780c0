"""Nodes of the selection DAG: `X86ISD::PSHUFB` in C++ is the `SDNode` record `X86pshufb` in patterns."""

from collections import defaultdict
from collections.abc import Iterator

from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.links.entities.reading import CPP, TABLEGEN, EntitySpelling, Reading, any_of
from refscope.links.tablegen.facts import Entity, Kind
from refscope.links.tablegen.lookup import entities


class AsDagNode(Reading):
    """An opcode leads to its records only in TableGen, since many have names such as `add` and `select`."""

    def spellings(self) -> Iterator[EntitySpelling]:
        opcodes = {node.detail for node in self.nodes()}
        if not opcodes:
            return
        by_namespace: defaultdict[str, set[str]] = defaultdict(set)
        for opcode in opcodes:
            namespace, separator, name = opcode.rpartition("::")
            by_namespace[namespace + separator].add(name)
        for qualifier, names in by_namespace.items():
            yield from any_of(names, None if qualifier else CPP, qualifier)
        # Several records may stand for one opcode, each with its own types.
        namesakes = entities(self.snapshot, [Glob.of(name) for names in by_namespace.values() for name in names])
        yield from any_of({each.record for each in namesakes if _is_node(each) and each.detail in opcodes}, TABLEGEN)

    def opcodes(self) -> list[Glob]:
        is_record = self.qualifier is None and self.name.literal is not None
        return [Glob.of(node.detail) for node in self.nodes()] if is_record else []

    def nodes(self) -> list[Entity]:
        """An opcode needs its qualifier: a bare `PSHUFB` or `ADD` is more often something else."""
        if self.qualifier is None:
            return list(filter(_is_node, self.known(self.plain, lambda entity: entity.record)))
        namespace = Pattern(self.qualifier.split_qualifier()[1], self.ignore_case)
        namesakes = filter(_is_node, self.known(self.plain, lambda entity: entity.detail.rpartition("::")[2]))
        return [node for node in namesakes if any(map(namespace.matches, node.detail.split("::")[-2:-1]))]


def _is_node(entity: Entity) -> bool:
    return entity.kind is Kind.DAG_NODE
