"""Compares a query's hits between two sources, by function and content.

Both sources' hits come in path order, so they are merged a file at a time. Matches are paired within each function,
and a function in which all of them pair is dropped, so memory grows only with what changed. The rest are then paired
across functions and files, as moves. Each line gets a verdict from its matches, and the verdicts are listed, and summed
up by function and by symbol.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from math import inf

import msgspec

from refscope.cost import keep, need
from refscope.errors import LimitError, Mend, QueryError
from refscope.features.diff.pairing import Mention, mentions, pair_in_place, pair_moved
from refscope.features.diff.prototypes import hits_with_prototypes
from refscope.features.diff.signatures import has_declarations, may_be_declared, may_name_function
from refscope.features.diff.types import Change, Diff, DiffTotal, FunctionDiff, ListName, Signature, SymbolDiff
from refscope.features.diff.verdicts import Verdict, judge, side_by_side
from refscope.features.narrowing import candidates
from refscope.features.remarks import advice_of, on_flags, texts_of
from refscope.features.source_view import SourceView, open_sources
from refscope.features.suggest.explanation import explained
from refscope.index.reader import IndexReader
from refscope.matching.budget import Budget
from refscope.model import Hit
from refscope.query.parser import parse
from refscope.query.printer import unparse
from refscope.query.syntax import Query

_FunctionKey = tuple[str, str | None]
_MENTION_BYTES, _TEXT_COPIES, _LABEL_BYTES = 2500, 6, 50


@dataclass(slots=True)
class _Side:
    """One source's counts, and its matches in the functions that may have changed."""

    source: SourceView
    lines: int = 0
    symbols: Counter[str] = field(default_factory=Counter)
    mentions: list[Mention] = field(default_factory=list)
    names_cpp_function: bool = False

    def count(self, hits: list[Hit]) -> None:
        self.lines += len(hits)
        self.names_cpp_function = self.names_cpp_function or any(
            hit.language == "cpp" and may_name_function(hit, match) for hit in hits for match in hit.matches
        )
        self.symbols.update(symbol for hit in hits for symbol in {match.symbol for match in hit.matches} if symbol)


def diff(
    reader: IndexReader, old: str, new: str, text: str, limit: int | None = None, only: ListName | None = None
) -> Diff:
    """`limit` cuts each list, and makes the comparison subject to a query's time limit."""
    query = parse(text, reader.settings)
    if any(term.field == "source" for term in query.terms):
        hint = "The two sources are given beside the query."
        rest = Query(tuple(term for term in query.terms if term.field != "source"), query.ignore_case)
        advice = [Mend("Without source:.", unparse(rest))]
        raise QueryError("source: cannot be used in a diff", max(text.find("source:"), 0), hint, advice)
    before, after = (_Side(source) for source in open_sources(reader, (old, new)))
    _collect(before, after, query, Budget(inf if limit is None else reader.settings.query_seconds, 0))
    pair_moved(before.mentions, after.mentions)
    old_verdicts, new_verdicts = judge(before.mentions, "removed"), judge(after.mentions, "added")
    old_verdicts = _keep_lost_lines(old_verdicts, new_verdicts)
    changed = [each for each in old_verdicts if each.change == "removed"] + [v for v in new_verdicts if v.change]
    signatures = _changed_signatures(changed)
    changes = _changes(changed, signatures)
    functions = _by_function(old_verdicts, new_verdicts, signatures)
    symbols = _by_symbol(changed, before, after, query)
    counts = Counter(change.change for change in changes)
    total = DiffTotal(before.lines, after.lines, counts["added"], counts["removed"], counts["moved"])
    flags = list(on_flags(query))
    warnings = [*_warnings(before, after), *texts_of(flags)]
    if any(verdict.hit.partial for verdict in changed):
        warnings.append("some files are known only from listings, so a line that they do not list counts as absent")
    sizes = {"changes": len(changes), "functions": len(functions), "symbols": len(symbols)}
    limits = {name: limit if only in (None, name) else 0 for name in sizes}
    cut = [name for name, size in sizes.items() if limit is not None and only in (None, name) and size > limit]
    warnings += [f"only the first {limit:,} of {sizes[name]:,} {name} are given; the totals are whole" for name in cut]
    lists = changes[: limits["changes"]], functions[: limits["functions"]], symbols[: limits["symbols"]]
    found = Diff(unparse(query), old, new, total, *lists, bool(cut), warnings, advice_of(flags))
    return found if before.lines or after.lines else explained(reader, text, found, within=(old, new))


def _warnings(before: _Side, after: _Side) -> Iterator[str]:
    yield from before.source.warnings | after.source.warnings
    if not before.lines and not after.lines:
        yield "the query has no hits in either source, so nothing was compared"
    if before.names_cpp_function or after.names_cpp_function:
        for name in dict.fromkeys(side.source.name for side in (before, after) if not has_declarations(side.source)):
            yield (
                f"{name} has no stored declarations, so C++ functions are compared by the line of their name, and not "
                f"by their whole signature; `refscope reindex {name}` will bring them"
            )


def _collect(before: _Side, after: _Side, query: Query, budget: Budget) -> None:
    """Goes through both sources a file at a time, and keeps only the functions in which something is left unpaired."""
    limit = before.source.reader.settings.max_diff_matches
    # A signature on one side would never equal a line on the other.
    use_declarations = has_declarations(before.source) and has_declarations(after.source)
    streams = (hits_with_prototypes(side.source, query) for side in (before, after))
    for path, old_hits, new_hits in _by_file(*streams):
        budget.check_time()
        before.count(old_hits)
        after.count(new_hits)
        suspects = _possibly_changed_functions(old_hits, new_hits)
        old, new = (
            list(mentions(side.source.file(path), chosen, use_declarations)) if chosen else []
            for side, hits in ((before, old_hits), (after, new_hits))
            for chosen in [[hit for hit in hits if hit.function in suspects]]
        )
        pair_in_place(old, new)
        changed = {mention.hit.function for mention in old + new if not mention.partner}
        for side, every in ((before, old), (after, new)):
            kept = [mention for mention in every if mention.hit.function in changed]
            keep(sum(map(_weight, {id(mention.hit): mention.hit for mention in kept}.values())))
            side.mentions += kept
        if len(before.mentions) + len(after.mentions) > limit:
            raise LimitError(
                f"the changed functions hold more than {limit:,} matches (REFSCOPE_MAX_DIFF_MATCHES)",
                "narrow the query with path: or in:",
            )


def _by_file(old: Iterable[Hit], new: Iterable[Hit]) -> Iterator[tuple[str, list[Hit], list[Hit]]]:
    sided = merge(((0, hit) for hit in old), ((1, hit) for hit in new), key=lambda item: item[1].path)
    for path, items in groupby(sided, key=lambda item: item[1].path):
        sides: tuple[list[Hit], list[Hit]] = ([], [])
        size = 0
        for side, hit in items:
            sides[side].append(hit)
            need(size := size + _weight(hit))
        yield path, *sides


def _weight(hit: Hit) -> int:
    """The memory that comparing a hit takes, up to its places in the answer."""
    return len(hit.matches) * _MENTION_BYTES + len(hit.text) * _TEXT_COPIES + len(hit.under) * _LABEL_BYTES


def _possibly_changed_functions(old: list[Hit], new: list[Hit]) -> set[str | None]:
    """The functions whose matching lines differ, so that the others need no file to be read.

    A match on a declared name always counts, since the signature may have changed on another line.
    """
    lines: dict[str | None, tuple[list[object], list[object]]] = defaultdict(lambda: ([], []))
    suspects = set()
    for side, hits in enumerate((old, new)):
        for hit in hits:
            lines[hit.function][side].append((hit.qualified_function, hit.text.strip(), len(hit.matches)))
            if any(may_be_declared(hit, match) for match in hit.matches):
                suspects.add(hit.function)
    return suspects | {function for function, (was, now) in lines.items() if was != now}


def _keep_lost_lines(old: list[Verdict], new: list[Verdict]) -> list[Verdict]:
    """Reports a moved line as removed when its new line is not reported as moved.

    A move is listed only on the new side. If that line gained another match, it is `added`, and the old one is lost.
    """
    moved = {id(verdict.hit) for verdict in new if verdict.change == "moved"}
    return [
        v._replace(change="removed", other=None) if v.change == "moved" and id(v.other) not in moved else v for v in old
    ]


def _changed_signatures(changed: list[Verdict]) -> dict[int, Signature]:
    """Keyed by the `id` of the old hit and of the new. Definitions of one name pair in order, within a file first."""
    found: dict[int, Signature] = {}
    for same_file in (True, False):
        waiting: dict[object, list[Verdict]] = defaultdict(list)
        for verdict in changed:
            hit = verdict.hit
            if verdict.signature and id(hit) not in found:
                key = (same_file and hit.path, _declared_name(hit), verdict.symbols)
                if verdict.change == "removed":
                    waiting[key].append(verdict)
                elif verdict.change == "added" and waiting[key]:
                    was = waiting[key].pop(0)
                    found[id(hit)] = found[id(was.hit)] = Signature(was.signature or "", verdict.signature)
    return found


def _declared_name(hit: Hit) -> str | None:
    """A prototype is in no function, and may become a definition."""
    declared = (match.qualified_symbol for match in hit.matches if may_be_declared(hit, match))
    return next(declared, None) or hit.qualified_function


def _changes(changed: list[Verdict], signatures: dict[int, Signature]) -> list[Change]:
    """By file, then by function in the order of their first changes, with removed lines first."""
    first_lines: dict[_FunctionKey, int] = {}
    for verdict in reversed(changed):
        key = _key(verdict.hit)
        first_lines[key] = min(first_lines.get(key, verdict.hit.line), verdict.hit.line)

    def order(verdict: Verdict) -> tuple[str, int, str, bool, int]:
        hit = verdict.hit
        return hit.path, first_lines[_key(hit)], hit.qualified_function or "", verdict.change != "removed", hit.line

    return [
        Change(
            *msgspec.structs.astuple(verdict.hit),
            change=verdict.change,
            moved_from=verdict.other if verdict.change == "moved" else None,
            signature=signatures.get(id(verdict.hit)),
        )
        for verdict in sorted(changed, key=order)
        if verdict.change
    ]


def _key(hit: Hit) -> _FunctionKey:
    return hit.path, hit.qualified_function


def _by_function(old: list[Verdict], new: list[Verdict], signatures: dict[int, Signature]) -> list[FunctionDiff]:
    groups: dict[_FunctionKey, tuple[list[Verdict], list[Verdict]]] = defaultdict(lambda: ([], []))
    requalified = {_key(each.hit): _key(each.other) for each in old if each.other and not each.change}
    for verdict in new:
        groups[_key(verdict.hit)][1].append(verdict)
    for verdict in old:
        groups[requalified.get(_key(verdict.hit), _key(verdict.hit))][0].append(verdict)
    functions = []
    for (path, qualified), (was, now) in sorted(groups.items(), key=lambda group: group[0][0]):
        counts = Counter(verdict.change for verdict in now)
        removed = sum(verdict.change == "removed" for verdict in was)
        # A function that moved whole is shown once, where it is now.
        if removed or counts["added"] or counts["moved"] or (now and any(verdict.change for verdict in was)):
            functions.append(
                FunctionDiff(
                    path=path,
                    function=(now or was)[0].hit.function,
                    qualified_function=qualified,
                    old_lines=len(was),
                    new_lines=len(now),
                    added=counts["added"],
                    removed=removed,
                    moved=counts["moved"],
                    signatures=[signatures[id(verdict.hit)] for verdict in now if id(verdict.hit) in signatures],
                    rows=side_by_side(was, now),
                    moved_out=sum(verdict.change == "moved" for verdict in was),
                )
            )
    return functions


def _by_symbol(changed: list[Verdict], before: _Side, after: _Side, query: Query) -> list[SymbolDiff]:
    """New symbols first, then those that are gone, then the rest."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for verdict in changed:
        for symbol in verdict.symbols:
            counts[symbol][verdict.change] += 1
    symbols = [
        SymbolDiff(
            name,
            before.symbols[name],
            after.symbols[name],
            count["added"],
            count["removed"],
            count["moved"],
            next((unparse(each.query) for each in candidates(query, "symbol", name)), None),
        )
        for name, count in counts.items()
    ]
    return sorted(symbols, key=lambda each: (each.old_lines > 0, each.new_lines > 0, each.symbol))
