"""Turns paired matches into a verdict on each line, and sets a function's lines side by side."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from refscope.features.diff.pairing import Mention
from refscope.features.diff.types import Kind, Pair
from refscope.model import Hit


class Verdict(NamedTuple):
    """`change` is None for an unchanged line. `other` is the equivalent line on the other side."""

    hit: Hit
    change: Kind | None
    other: Hit | None = None
    signature: str | None = None
    symbols: frozenset[str] = frozenset()  # those of its matches that changed


def judge(mentions: Iterable[Mention], unpaired: Kind) -> list[Verdict]:
    verdicts = []
    for _, group in groupby(mentions, key=lambda mention: id(mention.hit)):
        line = list(group)
        signature = next((mention.signature for mention in line if mention.signature), None)
        changed = [mention for mention in line if not mention.partner] or [each for each in line if each.moved]
        first = (changed or line)[0]
        change: Kind | None = unpaired if not first.partner else "moved" if first.moved else None
        symbols = frozenset(mention.symbol for mention in changed if mention.symbol)
        verdicts.append(Verdict(first.hit, change, first.partner.hit if first.partner else None, signature, symbols))
    return verdicts


def side_by_side(old: Sequence[Verdict], new: Sequence[Verdict]) -> list[Pair]:
    """The rows of one function, in the new side's order.

    Unchanged lines are the anchors. A line that left the old side goes after the anchor that it followed. Between two
    anchors, a removed line and an added one whose changed symbols are the same share a row, as `replaced`.
    """
    anchors = sorted({verdict.other.line for verdict in new if verdict.other and not verdict.change})
    gone: dict[int, list[Verdict]] = defaultdict(list)
    anchored = set(anchors)
    for verdict in old:
        if verdict.change or verdict.hit.line not in anchored:
            index = bisect_left(anchors, verdict.hit.line + 1)
            gone[anchors[index - 1] if index else 0].append(verdict)
    rows: list[Pair] = []
    anchor, arrived = 0, list[Verdict]()
    for verdict in new:
        if verdict.change or not verdict.other:
            arrived.append(verdict)
            continue
        rows += _between_anchors(gone.pop(anchor, []), arrived)
        # A line that was split stands beside its first part only.
        rows.append(Pair("same", verdict.other if verdict.other.line != anchor else None, verdict.hit))
        anchor, arrived = verdict.other.line, []
    return rows + _between_anchors(gone.pop(anchor, []), arrived)


def _between_anchors(gone: list[Verdict], arrived: list[Verdict]) -> list[Pair]:
    rows = [Pair(verdict.change or "same", verdict.hit, None) for verdict in gone if verdict.change != "removed"]
    removed = {verdict.hit.line: verdict for verdict in gone if verdict.change == "removed"}
    alike: dict[frozenset[str], list[int]] = defaultdict(list)
    for line, verdict in reversed(removed.items()):
        alike[verdict.symbols].append(line)
    following = []
    for verdict in arrived:
        if verdict.change == "moved":
            following.append(Pair("moved", verdict.other, verdict.hit))
        elif lines := alike[verdict.symbols]:
            following.append(Pair("replaced", removed.pop(lines.pop()).hit, verdict.hit))
        else:
            following.append(Pair("added", None, verdict.hit))
    return rows + [Pair("removed", verdict.hit, None) for verdict in removed.values()] + following
