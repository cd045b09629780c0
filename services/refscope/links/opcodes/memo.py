"""Tells which names of a watched source need no new join.

A name's join depends on the files that have a side of it, on those files' symbols, and on what the methods of that name
override. A segment and a layer never change. So the join holds if each of those files is still there with the same
layer, no file with a side has come, and the overrides are the same.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import where
from refscope.index.codec import Array
from refscope.index.reader import Snapshot
from refscope.links.opcodes.joining import Found
from refscope.links.opcodes.sides import Crossings, Overrides, read_overrides

_ABSENT, _UNRESOLVED = "absent", "unresolved"


class Joined(NamedTuple):
    """What one name gave. `files` have a side of it, each given by its segment's id and its number."""

    found: Found
    files: set[tuple[str, int]]
    overrides: Overrides | None


class Memo:
    def __init__(self, snapshot: Snapshot, joined: Mapping[str, Joined]) -> None:
        self._layers, self._joined = _layers_of_files(snapshot), joined

    def still_true(self, snapshot: Snapshot, crossings: Crossings) -> dict[str, Joined]:
        now, arrived = _layers_of_files(snapshot), set[str]()
        for index in snapshot.resolution.tables:
            segment = snapshot.segments[index].info.id
            if np.any((self._layers.get(segment, _ABSENT) == _ABSENT) & (now[segment] != _ABSENT)):
                arrived |= crossings.names_in(index)
        changed = {
            (segment, file)
            for segment, layers in self._layers.items()
            for file in where(layers != now.get(segment, _ABSENT)).tolist()
        }
        kept = {
            name: each for name, each in self._joined.items() if name not in arrived and changed.isdisjoint(each.files)
        }
        overrides = read_overrides(snapshot, [name for name in kept if kept[name].overrides is not None])
        return {name: each for name, each in kept.items() if each.overrides == overrides.get(name)}


def _layers_of_files(snapshot: Snapshot) -> dict[str, Array]:
    """By segment id, the owner of each file's layer."""
    found = {}
    for index, table in snapshot.resolution.tables.items():
        owners, live = np.array([*table.layers, _UNRESOLVED], object)[table.file_layers], snapshot.live_files(index)
        found[snapshot.segments[index].info.id] = owners if live is None else np.where(live, owners, _ABSENT)
    return found
