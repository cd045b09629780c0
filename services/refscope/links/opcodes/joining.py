"""Joins the two sides of each helper's slots.

A file's analysis lists its supplies, where opcodes go into a slot of some helper, and its demands, where a builder
takes its opcode from such a slot. A call supplies a parameter that the helper's body demands, and the body supplies a
result that a caller demands. Where the two meet, the supply's names become opcodes, and label the builder's statement.
A call that supplies one is labelled too, as its helper is a builder in all but name.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from refscope.index.analysis import RESULT, Labelled, Opcode
from refscope.index.helper_opcodes import FileOpcodes
from refscope.links.opcodes.sides import Side

# Far above real code. It keeps the work linear where very many builders meet very many opcodes in one slot.
_MOST_LABELS = 2000


def join(sides: list[Side], found: "Found") -> None:
    """The sides are those of one helper."""
    supplies: defaultdict[int, list[Side]] = defaultdict(list)
    arguments: defaultdict[tuple[int, int], list[Side]] = defaultdict(list)
    demands: defaultdict[tuple[int, int], list[Side]] = defaultdict(list)
    echoes = {slot for side in sides for slot in side.crossing.echoes}
    for side in sides:
        if not side.is_supply:
            demands[side.crossing.slot, side.crossing.needs].append(side)
            continue
        supplies[side.crossing.slot].append(side)
        if side.crossing.slot in echoes:
            arguments[side.place].append(side)
    for (slot, _), alike in demands.items():
        found.add(supplies[slot], alike, labels_calls=slot >= 0)
        if slot == RESULT:
            for demand in alike:
                found.add(arguments[demand.place], [demand], labels_calls=False)


class Found:
    """Both tables are by segment id and file."""

    def __init__(self, segment_ids: Sequence[str]) -> None:
        self._ids = segment_ids
        self.opcodes: defaultdict[tuple[str, int], dict[int, Opcode]] = defaultdict(dict)
        self.labels: defaultdict[tuple[str, int], defaultdict[tuple[int, int], set[str]]]
        self.labels = defaultdict(lambda: defaultdict(set))

    def add(self, supplies: list[Side], demands: list[Side], *, labels_calls: bool) -> None:
        """The demands all have the same needs."""
        labels: set[str] = set()
        for supply in supplies:
            file = self._ids[supply.segment], supply.file
            for opcode in supply.crossing.opcodes:
                if demands[0].crossing.accepts(opcode.traits):
                    labels.add(opcode.written)
                    self.opcodes[file][opcode.start] = opcode._replace(traits=0)
                    if labels_calls:
                        self.labels[file][supply.crossing.statement].add(opcode.written)
        if kept := sorted(labels)[:_MOST_LABELS]:
            for demand in demands:
                self.labels[self._ids[demand.segment], demand.file][demand.crossing.statement].update(kept)


def by_segment(parts: Iterable[Found]) -> dict[str, dict[int, FileOpcodes]]:
    whole = Found(())
    for part in parts:
        for file, opcodes in part.opcodes.items():
            whole.opcodes[file].update(opcodes)
        for file, labels in part.labels.items():
            for statement, written in labels.items():
                whole.labels[file][statement].update(written)
    segments: defaultdict[str, dict[int, FileOpcodes]] = defaultdict(dict)
    for segment, number in sorted(whole.opcodes.keys() | whole.labels.keys()):
        opcodes, labels = whole.opcodes[segment, number], whole.labels[segment, number]
        segments[segment][number] = FileOpcodes(
            [opcodes[start] for start in sorted(opcodes)],
            [Labelled(*statement, tuple(sorted(labels[statement]))) for statement in sorted(labels)],
        )
    return segments
