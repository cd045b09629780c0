"""Cuts the text into statements. The head of an `if` or a loop, a label and a directive each count as one."""

import numpy as np

from refscope.index.analysis import Ints, Statements
from refscope.languages.cpp.kinds import KindSet
from refscope.languages.cpp.tree import Tree

_is_boundary = KindSet(b"B;WZLlr")
_is_mute = KindSet(b"#([{<BH;Z")


def split_statements(tree: Tree, embedded: list[int]) -> Statements:
    """`embedded` gives the closers of the blocks that interrupt a statement."""
    kinds = tree.kinds
    firsts = (_is_boundary(tree.shape)[:-1] > _is_mute(tree.shape)[1:]).nonzero()[0] + 1
    firsts = firsts[firsts < tree.size]
    around = kinds[tree.groups[firsts]]
    firsts = firsts[(around == ord("B")) | (around == ord("#"))]
    # A closer stands for its group, which begins at the opener.
    partners = tree.partners[firsts]
    starts = tree.starts[np.where(partners, partners, firsts)]

    # Where a statement resumes, with an offset inside its part before the interruption.
    resumed = {tree.offset[closer]: tree.offset[tree.partner[closer]] for closer in embedded}
    fresh = [0, tree.offset[tree.partner[1] or 1]] if tree.stop[0] > 1 else [0]
    if tree.directives:
        following = tree.token_starts.searchsorted([directive.end for directive in tree.directives]).tolist()
        offsets, run_start, previous = tree.token_starts.data, 0, -1
        for directive, token in zip(tree.directives, following, strict=True):
            fresh.append(directive.start)
            if directive.start != previous:
                run_start = directive.start
            if token < len(offsets):
                previous = offsets[token]
                resumed[previous] = resumed.get(previous, max(run_start - 1, 0))
    return _merge(np.concatenate((starts, fresh)), resumed)


def _merge(starts: Ints, resumed: dict[int, int]) -> Statements:
    # An odd key is a resumption, which gives way to a new statement at the same offset.
    keys = np.concatenate((starts * 2, np.fromiter(resumed, np.intp, len(resumed)) * 2 + 1))
    keys.sort()
    offsets = keys >> 1
    distinct = np.concatenate(((True,), offsets[1:] != offsets[:-1]))
    keys, offsets = keys[distinct], offsets[distinct]
    heads = np.arange(len(offsets))
    pieces = (keys & 1).nonzero()[0]
    if len(pieces):
        earlier = offsets.searchsorted([resumed[offset] for offset in offsets[pieces].tolist()], "right") - 1
        head = heads.data
        for piece, interrupted in zip(pieces.tolist(), earlier.tolist(), strict=True):
            head[piece] = head[interrupted]
    return Statements(offsets, heads)
