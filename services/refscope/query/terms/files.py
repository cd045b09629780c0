"""Which files of a segment a query looks at."""

import numpy as np

from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.globs import Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.matching.plan import Plan
from refscope.model import LANGUAGES


def files_in_scope(snapshot: Snapshot, plan: Plan, indexes: list[int]) -> dict[int, Bools | None]:
    """For each of these segments that has any: its live files that pass `path:` and `lang:`, or None if all do."""
    cache, masks = snapshot.reader.cache, {index: snapshot.live_files(index) for index in indexes}
    for term in plan.terms("path", "lang"):
        segments = [snapshot.segments[index] for index in masks]
        if term.field == "path":
            patterns = [Pattern(v if v.literal is None else join_globs(Wild.ANY, v, Wild.ANY)) for v in term.values]
            by_name = [Pattern(value) for value in term.values if value.literal is None]
            all_paths = cache.get_many([segment.key(tables.PATHS) for segment in segments], views.Paths)
            passing = [_paths_matching(paths, patterns, by_name) for paths in all_paths]
        else:
            named = np.array([any(Pattern(value).matches(name) for value in term.values) for name in LANGUAGES])
            layouts = cache.get_many([segment.key(tables.LAYOUT) for segment in segments], views.Layout)
            passing = [named[layout.languages] for layout in layouts]
        masks = {
            index: passes if mask is None else passes & mask
            for (index, mask), matches in zip(masks.items(), passing, strict=True)
            if np.count_nonzero(passes := ~matches if term.negated else matches)
        }
    counts = ((index, mask, 1 if mask is None else np.count_nonzero(mask)) for index, mask in masks.items())
    return {index: None if mask is None or count == len(mask) else mask for index, mask, count in counts if count}


def _paths_matching(paths: views.Paths, patterns: list[Pattern], by_name: list[Pattern]) -> Bools:
    passes = np.zeros(len(paths), np.bool_)
    for pattern in patterns:
        passes[paths.matching(pattern)] = True
    for pattern in by_name:
        passes[paths.file_names.matching(pattern)] = True
    return passes
