"""Reads the crossings of a source that may meet, and finds which helper each call means."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Raw

from refscope.index.analysis import RESULT, Crossing
from refscope.index.crossings import decode_group, read_crossings
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.reader import Snapshot
from refscope.index.symbols import ON_OBJECT, VIRTUAL, Symbol

# What each method overrides.
Overrides = dict[Symbol, set[Symbol]]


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


class Crossings:
    """`names` are those of the helpers that have both a supply and a demand."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        tables = read_crossings(snapshot, list(snapshot.resolution.tables))
        self._supplies = {index: table.supplies for index, table in tables.items()}
        self._demands = {index: table.demands for index, table in tables.items()}
        demanded = {name for groups in self._demands.values() for name in groups}
        self.names = {name for groups in self._supplies.values() for name in groups.keys() & demanded}

    def names_in(self, index: int) -> set[str]:
        return {*self._supplies[index], *self._demands[index]}

    def sides(self, name: str) -> list[Side]:
        supplies = _decode(self._snapshot, self._supplies, name, True)
        return supplies + _decode(self._snapshot, self._demands, name, False)


def helpers(sides: list[Side], meanings: "Meanings") -> Iterator[list[Side]]:
    """For each definition among the sides of one name, its own sides and those of the calls that may reach it."""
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


def that_may_meet(sides: list[Side]) -> list[Side]:
    """Leaves out most sides before any symbol is read, such as the locations that are passed to a `BuildMI`."""
    supplies, demands = [side for side in sides if side.is_supply], [side for side in sides if not side.is_supply]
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


def read_meanings(snapshot: Snapshot, by_name: Mapping[str, list[Side]]) -> dict[str, "Meanings"]:
    """A name's meanings do not depend on which others are read with it."""
    names: defaultdict[int, set[str]] = defaultdict(set)
    starts: defaultdict[int, list[int]] = defaultdict(list)
    for name, sides in by_name.items():
        for side in sides:
            if side.crossing.lambda_start is None:
                names[side.segment].add(name)
                starts[side.segment].append(side.crossing.start)
    found: dict[tuple[str, int, int], tuple[Symbol, int]] = {}
    for index, rows in snapshot.resolution.named(names, {at: np.sort(starts[at]) for at in names}).items():
        for number, position, marks in np.column_stack((rows.numbers, rows.positions, rows.marks)).tolist():
            found[rows.symbols[number].name, index, position] = rows.symbols[number], marks
    at = {
        name: {side.place: meant for side in sides if (meant := found.get((name, *side.place)))}
        for name, sides in by_name.items()
    }
    virtual = [name for name in at if any(marks & VIRTUAL for _, marks in at[name].values())]
    overrides = read_overrides(snapshot, virtual)
    return {name: Meanings(at[name], overrides.get(name)) for name in at}


def read_overrides(snapshot: Snapshot, names: Collection[str]) -> dict[str, Overrides]:
    found: dict[str, Overrides] = {name: {} for name in names}
    for relation in snapshot.resolution.ancestors([name_pattern(Glob.of(name)) for name in sorted(names)]):
        found[relation.symbol.name].setdefault(relation.symbol, set()).add(relation.ancestor)
    return found


class Meanings:
    """Those of one name, which has `overrides` only if it is virtual somewhere.

    A call reaches a definition if one of its targets is among those that the definition answers to.
    """

    def __init__(self, at: Mapping[tuple[int, int], tuple[Symbol, int]], overrides: Overrides | None) -> None:
        self._at, self.overrides = at, overrides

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
            targets += [("override", ancestor) for ancestor in (self.overrides or {}).get(symbol, ())]
        return targets
