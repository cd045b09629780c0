"""Puts a report together."""

import gc
from collections.abc import Sequence

from refscope.cost import allow_longer, need
from refscope.errors import LimitError
from refscope.features.breaks.conflicts import both_changed, hidden_by_conflicts
from refscope.features.breaks.cpp import cpp_breaks
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.issues import grouped
from refscope.features.breaks.relation import relation_warnings
from refscope.features.breaks.stand_ins import add_stand_ins
from refscope.features.breaks.tablegen import tablegen_breaks
from refscope.features.breaks.tablegen_trees import TableGenTree
from refscope.features.breaks.types import Breaks
from refscope.garbage import collector_paused
from refscope.index.reader import IndexReader, again_if_gone

# The headers that any file of a target includes take about this much. On a server, that is the last lane at once.
_LEAST_BYTES = 80 << 20
# The largest targets take about as long as a query may. A client of the server waits for four times that.
_QUERIES_OF_TIME = 3


def find_breaks(reader: IndexReader, fork: str, old: str, new: str, paths: Sequence[str] = ()) -> Breaks:
    allow_longer(_QUERIES_OF_TIME)
    try:
        return again_if_gone(lambda: _report(Fork(reader, (fork, old, new), paths)))
    except LimitError as error:
        remedy = "ask for one folder at a time with --path, or run it on the store itself, which has no such limit"
        raise LimitError(error.cause, remedy) from None


def _report(fork: Fork) -> Breaks:
    need(min(_LEAST_BYTES, sum(file.size for file in fork.new_tree.files.values())))
    with collector_paused():
        before = TableGenTree(fork, fork.old_tree)
        after = TableGenTree(fork, fork.new_tree, before)
        tablegen = tablegen_breaks(fork, before, after)
        add_stand_ins(fork, before, fork.old)
        add_stand_ins(fork, after, fork.new)
        del before, after
        # The records lie in cycles, and would otherwise be kept for as long as the first resolver.
        gc.collect(0)
        cpp = cpp_breaks(fork)
    causes, rows = grouped(fork, [*cpp.issues, *tablegen.issues, *both_changed(fork)])
    errors, others = ({(row.path, row.line) for row in rows if row.severity == each} for each in ("error", "warning"))
    mended, read = cpp.mended + tablegen.mended, cpp.read | tablegen.read
    warnings = [*relation_warnings(fork, mended, len(errors), read), *hidden_by_conflicts(fork, read)]
    if not fork.own:
        warnings.append(_nothing_own(fork))
    coverage = [each for each in (cpp.coverage, tablegen.coverage) if each.files]
    names = fork.source.name, fork.old.name, fork.new.name
    return Breaks(*names, len(errors), len(others), causes, rows, coverage, warnings + cpp.warnings)


def _nothing_own(fork: Fork) -> str:
    if fork.whole:
        return f"nothing was checked: none of {fork.source.name}'s own files is C++ or TableGen"
    return f"nothing was checked: {fork.source.name} has no C++ or TableGen of its own; name its folder with --path"
