"""Warns when a query looks at files that lack what it reads: symbols, or any parse at all."""

from collections import defaultdict

import numpy as np

from refscope.index.cpp_files import cpp_files
from refscope.matching.conditions import Target
from refscope.matching.plan import QueryPlan


def warn_of_unparsed_files(target: Target, plan: QueryPlan) -> None:
    if plan.symbols or plan.functions or plan.places:
        warn_of_unparsed(target)


def warn_of_unparsed(target: Target) -> None:
    parts, paths_of = target.snapshot.parts, defaultdict[int, list[str]](list)
    with_unparsed = [index for index, part in enumerate(parts) if part.info.unparsed]
    for index, mask in target.files_in_scope(with_unparsed).items():
        for number in parts[index].info.unparsed:
            if mask is None or mask[number]:
                path = target.snapshot.segments[index].paths[number]
                for member in parts[index].holders(number):
                    paths_of[member].append(path)
    for member, paths in paths_of.items():
        files = min(paths) + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
        effect = "there, words have no role and no function"
        target.warn(member, f"in {target.sources[member]}, {files} could not be parsed: {effect}")


def warn_of_missing_symbols(target: Target, plan: QueryPlan) -> None:
    losses = {"can see no symbol there": plan.needs_symbols} if plan.needs_symbols else plan.uses_symbols
    if not (effect := ", and ".join(f"{' and '.join(terms)} {loss}" for loss, terms in losses.items())):
        return
    snapshot = target.snapshot
    unlinked = cpp_files(snapshot).unlinked
    whole, listed = np.zeros((2, len(target.sources)), np.int64)
    for index, mask in target.files_in_scope(list(unlinked)).items():
        part, files = snapshot.parts[index], unlinked[index] if mask is None else unlinked[index] & mask
        partial = snapshot.segments[index].layout.partial
        listed[part.members] += part.holds[:, files & partial].sum(axis=1)
        whole[part.members] += part.holds[:, files & ~partial].sum(axis=1)
    for member, (source, count) in enumerate(zip(target.sources, whole.tolist(), strict=True)):
        if count:
            target.warn(
                member,
                f"{source} has {count:,} C++ file{'s' * (count != 1)} with no symbols, so {effect}; "
                f"`refscope reindex {source}` will bring them",
            )
        if listed[member] and plan.needs_symbols:
            target.warn(
                member,
                f"{source} has files known only from listings, which have no symbols; there, every name is unresolved "
                f"for {' and '.join(plan.needs_symbols)}, and can be searched for only as it is written",
            )
