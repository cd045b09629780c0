"""Warns when a query looks at files that lack what it reads: symbols, or any parse at all."""

from collections.abc import Callable, Iterator

import numpy as np

from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.matching.conditions import Target
from refscope.matching.meanings import CPP
from refscope.matching.plan import QueryPlan

FilesInScope = Callable[[list[int]], dict[int, Bools | None]]


def unparsed_files(target: Target, plan: QueryPlan, files_in_scope: FilesInScope) -> Iterator[str]:
    if not (plan.symbols or plan.functions or plan.places):
        return
    segments = target.snapshot.segments
    indexes = [index for index, segment in enumerate(segments) if segment.info.unparsed]
    paths = [
        segments[index].paths[number]
        for index, mask in files_in_scope(indexes).items()
        for number in segments[index].info.unparsed
        if mask is None or mask[number]
    ]
    if paths:
        others = f" and {len(paths) - 1:,} more" * (len(paths) > 1)
        yield f"in {target.source}, {min(paths)}{others} could not be parsed: there, words have no role and no function"


def missing_symbols(target: Target, plan: QueryPlan, files_in_scope: FilesInScope) -> Iterator[str]:
    if not (terms := " and ".join(plan.needs_symbols or plan.uses_symbols)):
        return
    source, snapshot = target.source, target.snapshot
    layouts = snapshot.reader.cache.get_many([each.key(tables.LAYOUT) for each in snapshot.segments], views.Layout)
    unlinked = [
        (layout.languages == CPP) & (np.diff(layout.file_lines) > 0) & ~snapshot.resolution.linked_files(index)
        for index, layout in enumerate(layouts)
    ]
    whole = listed = 0
    for index, mask in files_in_scope([index for index, files in enumerate(unlinked) if files.any()]).items():
        files = unlinked[index] if mask is None else unlinked[index] & mask
        listed += int(np.count_nonzero(files & layouts[index].partial))
        whole += int(np.count_nonzero(files & ~layouts[index].partial))
    if whole:
        effect = "can see no symbol there" if plan.needs_symbols else "can match only qualifiers as they are written"
        yield (
            f"{source} has {whole:,} C++ file{'s' * (whole != 1)} with no symbols, so {terms} {effect}; "
            f"`refscope reindex {source}` will bring them"
        )
    if listed and plan.needs_symbols:
        yield (
            f"{source} has files known only from listings, which have no symbols; there, every name is unresolved "
            f"for {terms}, and can be searched for only as it is written"
        )
