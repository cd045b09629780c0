"""For `builds:`, the statements that create one of MLIR's operations: `create<arith::AddIOp>` or `create<AddIOp>`."""

from collections.abc import Iterable

import numpy as np

from refscope.index import tables
from refscope.index.arrays import NOTHING
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.links.entities import readings
from refscope.matching.conditions import Finder, PositionTest, Target
from refscope.matching.finders import CommonFinder, Lookup, look_up
from refscope.query.terms.entity_finders import CppNames


class BuiltClasses:
    """A class that is written with its namespace is one more opcode. Without it, only its resolved symbol can tell."""

    def __init__(self, target: Target, values: Iterable[Glob], ignore_case: bool) -> None:
        self._target = target
        meant = readings(target.snapshot, values, ignore_case)
        classes = CppNames(each for reading in meant for each in reading.built_classes())
        classes = classes.with_subclasses(target.snapshot)
        self._plain = list(classes.by_name)
        self.qualified = [Glob.of(name.usual) for name in classes if name.usual != name.plain]
        bare = [Lookup(tables.OPCODES, Pattern(Glob.of(f"{plain}\t"))) for plain in self._plain]
        self.bare: list[Finder] = [CommonFinder(look_up(target, bare), each) for each in classes.finders(target)]

    def bare_statements(self, index: int) -> PositionTest:
        builders = self._target.snapshot.segments[index].labels.builders
        named = np.sort(np.concatenate([NOTHING, *(finder.find(index).positions for finder in self.bare)]))
        plain = self._plain if len(named) else []
        labels = np.sort(np.concatenate([NOTHING, *(builders.labels.matching(Pattern(Glob.of(p))) for p in plain)]))
        labels = builders.around_any(labels, named)
        return lambda positions: builders.cover(labels, positions)
