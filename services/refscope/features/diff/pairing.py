"""Pairs the matches of two sources one to one.

Two matches are equivalent if each one's line is found around the other, white space aside. That holds however a
statement is wrapped.

A function may hold many equal lines, so pairing goes in passes, from the strictest to the loosest. Each pass puts the
unpaired old matches in buckets by place, symbol and a window of the text around them, and each unpaired new match takes
the first equivalent one from its bucket. The windows shrink from pass to pass, down to the line alone and then to
nothing, so lines with the same surroundings pair first.

`pair_in_place` does this with the function as the place. `pair_moved` takes what is left in all files, with looser
places: a function of the same name, then the same file, then anywhere. What stays unpaired was added or removed.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from refscope.features.diff.normalising import EDGES, Surroundings, join_strings, mask, normalise
from refscope.features.diff.signatures import signature_around
from refscope.features.source_view import SourceFile
from refscope.model import Hit

# A longer line is compared whole, so that many matches on one enormous line cost no more than the line.
_LONGEST_LINE = 400
# How many characters before and after a match must agree in each pass, white space aside.
_WINDOWS = ((_LONGEST_LINE, _LONGEST_LINE), (100, 100), (30, 30), (80, 0), (0, 80))
_CANDIDATES_TRIED = 50


@dataclass(slots=True, eq=False)
class Mention:
    """One match. `left` and `right` are its line's halves, less spaces; `before` and `after` go on into other lines."""

    hit: Hit
    symbol: str | None
    left: str
    right: str
    before: str
    after: str
    signature: str | None = None
    partner: "Mention | None" = None
    moved: bool = False


def mentions(file: SourceFile, hits: Sequence[Hit], use_declarations: bool) -> Iterator[Mention]:
    around = Surroundings(file)
    for hit in hits:
        code = mask(hit.text, hit.language)
        is_long = len(hit.text) > _LONGEST_LINE
        neighbours: dict[bool, tuple[str, str]] = {}
        for match in hit.matches[:1] if is_long else hit.matches:
            prose = bool(hit.text[match.start : match.end].strip()) and not code[match.start : match.end].strip()
            masked = mask(hit.text, hit.language, prose=True) if prose or (is_long and not match.symbol) else code
            left, right = normalise(masked[: match.start]), normalise(masked[match.start :])
            if not prose and not is_long and (halves := signature_around(file, hit, match, use_declarations)):
                left, right = normalise(halves.left), normalise(halves.right)
                yield Mention(hit, match.symbol, left, right, left, right, halves.readable())
            else:
                if prose not in neighbours:
                    reach = (hit.line, _LONGEST_LINE, prose)
                    neighbours[prose] = around.above(*reach), around.below(*reach)
                above, below = neighbours[prose]
                before, after = join_strings(above + left), join_strings(right + below)
                yield Mention(hit, match.symbol, left.lstrip(EDGES), right.rstrip(EDGES), before, after)


def pair_in_place(old: Sequence[Mention], new: Sequence[Mention]) -> None:
    """Within one file."""
    _pair(old, new, lambda hit: hit.qualified_function)
    # `using namespace llvm;` became `namespace llvm {`, or one side is a listing, whose names have no qualifiers.
    _pair(old, new, lambda hit: hit.function, accepts=_is_same_function)


def pair_moved(old: Sequence[Mention], new: Sequence[Mention]) -> None:
    """Across functions and files, the likeliest moves first."""
    places: tuple[Callable[[Hit], Hashable], ...] = (lambda hit: hit.function, lambda hit: hit.path, lambda _: None)
    for windows in (_WINDOWS[:2], _WINDOWS[2:]):
        for place in places:
            _pair(old, new, place, windows, exhaustive=windows[-1] == _WINDOWS[-1], moved=True)


def _is_same_function(one: Hit, other: Hit) -> bool:
    shorter, longer = sorted((one.qualified_function or "", other.qualified_function or ""), key=len)
    return longer.endswith("::" + shorter)


def _pair(
    old: Sequence[Mention],
    new: Sequence[Mention],
    place: Callable[[Hit], Hashable],
    windows: Sequence[tuple[int, int]] = _WINDOWS,
    *,
    accepts: Callable[[Hit, Hit], bool] = lambda *_: True,
    exhaustive: bool = True,
    moved: bool = False,
) -> None:
    keys = [_window(*window) for window in windows]
    if exhaustive:
        keys += [lambda mention: (mention.left, mention.right), lambda _: None]
    for key in keys:
        old, new = ([mention for mention in side if not mention.partner] for side in (old, new))
        if not old or not new:
            return
        buckets: dict[Hashable, deque[Mention]] = defaultdict(deque)
        for mention in old:
            buckets[place(mention.hit), mention.symbol, key(mention)].append(mention)
        for mention in new:
            candidates = buckets.get((place(mention.hit), mention.symbol, key(mention)), deque())
            for index, candidate in enumerate(islice(candidates, _CANDIDATES_TRIED)):
                if _is_equivalent(candidate, mention) and accepts(candidate.hit, mention.hit):
                    del candidates[index]
                    candidate.partner, mention.partner = mention, candidate
                    candidate.moved = mention.moved = moved
                    break


def _window(before: int, after: int) -> Callable[[Mention], Hashable]:
    return lambda mention: (mention.before[-before:] if before else "", mention.after[:after])


def _is_equivalent(one: Mention, other: Mention) -> bool:
    return (
        one.after.startswith(other.right)
        and other.after.startswith(one.right)
        and one.before.endswith(other.left)
        and other.before.endswith(one.left)
    )
