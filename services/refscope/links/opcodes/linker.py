"""Joins the two sides of each helper's slots, and stores what they build.

A file's analysis lists its supplies, where opcodes go into a slot of some helper, and its demands, where a builder
takes its opcode from such a slot. A call supplies a parameter that the helper's body demands, and the body supplies a
result that a caller demands. Where the two meet, the supply's names become opcodes, and label the builder's statement.
A call that supplies one is labelled too, as its helper is a builder in all but name.

The whole join is done again at every ingest, as few names have both a supply and a demand.
"""

from collections import defaultdict

from refscope.index.analysis import RESULT, Labelled, Opcode
from refscope.index.helper_opcodes import FileOpcodes, blob_of, encode_files
from refscope.index.manifest import manifest_of
from refscope.index.reader import IndexReader
from refscope.links.garbage import collector_paused
from refscope.links.linker import Linked, LinkRequest
from refscope.links.opcodes.sides import Side, helpers

# Far above real code. It keeps the work linear where very many builders meet very many opcodes in one slot.
_MOST_LABELS = 2000


@collector_paused()
def link_opcodes(request: LinkRequest) -> Linked:
    snapshot = IndexReader(request.store).unpublished(manifest_of(request.files, dict(request.derived)))
    found = _Found()
    for sides in helpers(snapshot):
        _join(sides, found)
    derived, blobs = {}, []
    for index, files in found.by_segment().items():
        name, data = encode_files(snapshot.segments[index].info.id, files)
        if name in request.known:
            derived[name] = request.known[name]
        else:
            derived[name] = request.new_owner()
            blobs.append(blob_of(derived[name], data))
    request.store.put_blobs(blobs)
    return Linked(derived, [])


def _join(sides: list[Side], found: "_Found") -> None:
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


class _Found:
    """Both tables are by segment and file."""

    def __init__(self) -> None:
        self._opcodes: defaultdict[tuple[int, int], dict[int, Opcode]] = defaultdict(dict)
        self._labels: defaultdict[tuple[int, int], defaultdict[tuple[int, int], set[str]]]
        self._labels = defaultdict(lambda: defaultdict(set))

    def add(self, supplies: list[Side], demands: list[Side], *, labels_calls: bool) -> None:
        """The demands all have the same needs."""
        labels: set[str] = set()
        for supply in supplies:
            for opcode in supply.crossing.opcodes:
                if demands[0].crossing.accepts(opcode.traits):
                    labels.add(opcode.written)
                    self._opcodes[supply.segment, supply.file][opcode.start] = opcode._replace(traits=0)
                    if labels_calls:
                        self._labels[supply.segment, supply.file][supply.crossing.statement].add(opcode.written)
        if kept := sorted(labels)[:_MOST_LABELS]:
            for demand in demands:
                self._labels[demand.segment, demand.file][demand.crossing.statement].update(kept)

    def by_segment(self) -> dict[int, dict[int, FileOpcodes]]:
        segments: defaultdict[int, dict[int, FileOpcodes]] = defaultdict(dict)
        for segment, file in sorted(self._opcodes.keys() | self._labels.keys()):
            opcodes, labels = self._opcodes[segment, file], self._labels[segment, file]
            segments[segment][file] = FileOpcodes(
                [opcodes[start] for start in sorted(opcodes)],
                [Labelled(*statement, tuple(sorted(labels[statement]))) for statement in sorted(labels)],
            )
        return segments
