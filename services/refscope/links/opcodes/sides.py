"""Reads the crossings of a source that may meet, and finds which helper each call means."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Raw

from refscope.index.analysis import RESULT, Crossing
from refscope.index.arrays import where
from refscope.index.crossings import decode_group, read_crossings
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.reader import Snapshot
from refscope.index.symbols import ON_OBJECT, VIRTUAL, Symbol


class Side(NamedTuple):
    """A crossing in a file, with the index of its segment."""

    segment: int
    file: int
    crossing: Crossing
    is_supply: bool

    @property
    def is_call(self) -> bool:
        return self.is_supply == (self.crossing.slot >= 0)

    @property
    def place(self) -> tuple[int, int]:
        """Of the helper's name, which all sides of one call or one definition share."""
        return self.segment, self.crossing.start


def helpers(snapshot: Snapshot) -> Iterator[list[Side]]:
    """For each definition of a helper, its own sides and those of the calls that may reach it."""
    by_name = _sides_by_name(snapshot)
    meanings = _Meanings(snapshot, by_name)
    for sides in by_name.values():
        bodies: defaultdict[tuple[int, int], list[Side]] = defaultdict(list)
        calls: defaultdict[Hashable, list[Side]] = defaultdict(list)
        for side in sides:
            if side.is_call:
                for target in meanings.targets_of_call(side):
                    calls[target].append(side)
            else:
                bodies[side.place].append(side)
        for own in bodies.values():
            if reaching := [call for target in meanings.answered_by(own[0]) for call in calls.get(target, ())]:
                yield own + reaching


def _sides_by_name(snapshot: Snapshot) -> dict[str, list[Side]]:
    tables = read_crossings(snapshot, list(snapshot.resolution.tables))
    supplies, demands = ({index: table[part] for index, table in tables.items()} for part in range(2))
    demanded = {name for groups in demands.values() for name in groups}
    names = {name for groups in supplies.values() for name in groups.keys() & demanded}
    found = {
        name: _that_may_meet(_decode(snapshot, supplies, name, True), _decode(snapshot, demands, name, False))
        for name in sorted(names)
    }
    return {name: sides for name, sides in found.items() if sides}


def _decode(snapshot: Snapshot, groups: Mapping[int, Mapping[str, Raw]], name: str, is_supply: bool) -> list[Side]:
    sides = []
    for index, by_name in groups.items():
        if name in by_name:
            crossings, live = decode_group(by_name[name]), snapshot.live_files(index)
            files = snapshot.segments[index].layout.files_at(np.array([each.start for each in crossings]))
            sides += [
                Side(index, file, crossing, is_supply)
                for file, crossing in zip(files.tolist(), crossings, strict=True)
                if live is None or live[file]
            ]
    return sides


def _that_may_meet(supplies: list[Side], demands: list[Side]) -> list[Side]:
    """Leaves out most sides before any symbol is read, such as the locations that are passed to a `BuildMI`."""
    echoed = {slot for side in supplies for slot in side.crossing.echoes}
    offered = {(side.crossing.slot, opcode.traits) for side in supplies for opcode in side.crossing.opcodes}
    offered |= {(RESULT, traits) for slot, traits in offered if slot in echoed}
    met = [
        side
        for side in demands
        if any(slot == side.crossing.slot and side.crossing.accepts(traits) for slot, traits in offered)
    ]
    slots = {side.crossing.slot for side in met}
    slots |= echoed if RESULT in slots else set()
    return met + [side for side in supplies if side.crossing.slot in slots]


class _Meanings:
    """A call reaches a definition if one of its targets is among those that the definition answers to."""

    def __init__(self, snapshot: Snapshot, by_name: Mapping[str, list[Side]]) -> None:
        names: defaultdict[int, set[str]] = defaultdict(set)
        starts: defaultdict[int, list[int]] = defaultdict(list)
        for name, sides in by_name.items():
            for side in sides:
                if side.crossing.lambda_start is None:
                    names[side.segment].add(name)
                    starts[side.segment].append(side.crossing.start)
        self._at: dict[tuple[int, int], tuple[Symbol, int]] = {}
        virtual = set()
        for index, rows in snapshot.resolution.named(names).items():
            rows = rows.take(where(np.isin(rows.positions, starts[index])))
            for number, position, marks in np.column_stack((rows.numbers, rows.positions, rows.marks)).tolist():
                self._at[index, position] = rows.symbols[number], marks
                if marks & VIRTUAL:
                    virtual.add(rows.symbols[number].name)
        self._overridden: defaultdict[Symbol, set[Symbol]] = defaultdict(set)
        for relation in snapshot.resolution.ancestors([name_pattern(Glob.of(name)) for name in sorted(virtual)]):
            self._overridden[relation.symbol].add(relation.ancestor)

    def targets_of_call(self, call: Side) -> list[Hashable]:
        if call.crossing.lambda_start is not None:
            return [("lambda", call.segment, call.crossing.lambda_start)]
        if call.place not in self._at:
            return []
        symbol, marks = self._at[call.place]
        if not symbol.kind:
            # The header that declares it may be missing. On an object, it is as likely to be another class's.
            return [] if marks & ON_OBJECT else [("file", call.segment, call.file)]
        own = symbol if symbol.overload >= 0 else ("any overload", symbol.qualified_name, symbol.path)
        return [own, ("override", symbol)] if marks & VIRTUAL else [own]

    def answered_by(self, body: Side) -> list[Hashable]:
        if body.crossing.lambda_start is not None:
            return [("lambda", body.segment, body.crossing.lambda_start)]
        targets: list[Hashable] = [("file", body.segment, body.file)]
        if body.place in self._at:
            symbol = self._at[body.place][0]
            targets += [symbol, ("any overload", symbol.qualified_name, symbol.path)]
            targets += [("override", ancestor) for ancestor in self._overridden[symbol]]
        return targets
