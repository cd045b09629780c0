"""Finds the files that a listing may have come from, and ranks them.

A few rows, spread over the listing, are searched for as text. Each of these probes votes for the files that hold it.
The files with most votes have all the rows placed in them, and are ranked by rows matched, then by rows on the same
line, by whether the listing names the file, and by how little the rows have shifted.

The best file is the origin. Its path is reported in every source, however few rows match there. A function's rows that
such a file has lost are searched for again, in case the function went to another file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from refscope.features.locate.placing import Placer, named_function, visible_part, without_spaces
from refscope.features.locate.types import Candidate, Located, RowPlace, Status
from refscope.features.source_view import SourceView, literal_term, open_sources
from refscope.index.reader import IndexReader
from refscope.inputs.listings.reading import excerpts_of, parse_listing
from refscope.matching.budget import Budget
from refscope.model import Row
from refscope.query.syntax import Query

# A credible file has half of the rows, so it is very unlikely to miss every one of this many, spread over the listing.
_PROBES = 16
_PIECES_PER_PROBE = 3
_HITS_PER_PROBE = 2000
_FILES_SCORED = 12
_NEW_HOMES_SCORED = 3
# Fewer characters than this, in rows that name no function and have shifted, could be anywhere.
_DISTINCTIVE_CHARACTERS = 20
_SEARCHABLE = re.compile(r"\w{3}")


class _ScoredFile(NamedTuple):
    source: SourceView
    path: str
    placer: Placer
    same_line: int
    rank: tuple[int, ...]


def locate(reader: IndexReader, raw: bytes, name: str = "", sources: Sequence[str] = (), limit: int = 10) -> Located:
    """`limit` is the most candidates for each file of the paste."""
    excerpts = excerpts_of(parse_listing(raw, name), name)
    views = open_sources(reader, dict.fromkeys(sources))
    budget = Budget(reader.settings.query_seconds, 0)
    candidates, warnings = [], excerpts.warnings
    for listing, excerpt in excerpts.by_path:
        rows = excerpt.rows
        probes = _probes(rows)
        scored = _ranked(
            _score(source, path, listing, rows, budget)
            for source in views
            for path in _likely_files(source, probes, budget)
        )
        credible = [each for each in scored if _is_credible(each, rows)]
        if not credible:
            warnings.append(_no_match(listing if name or len(excerpts.by_path) > 1 else "the listing", scored, rows))
            continue
        origin = credible[0]
        if len(tied := {each.path for each in credible if each.rank == origin.rank}) > 1:
            warnings.append(f"{listing} fits {len(tied)} or more files equally well")
        known = {each.source: each for each in scored if each.path == origin.path}
        versions = _ranked(
            known.get(source) or _score(source, origin.path, listing, rows, budget)
            for source in views
            if _has_whole(source, origin.path)
        )
        others = [each for each in credible if each.path != origin.path]
        if len(versions) > limit:
            warnings.append(f"{origin.path} is in {len(versions)} sources, and the limit leaves only the best {limit}")
        if lacking := [view.name for view in views if all(each.source is not view for each in versions + others)]:
            warnings.append(f"{origin.path} is not in {', '.join(lacking)}, and no other file there is a match")
        for each in _ranked([*versions, *others][:limit]):
            places = each.placer.places()
            if each.path == origin.path:
                places = _with_new_homes(places, each, origin, rows, budget)
            matched = len(each.placer.lines)
            candidates.append(
                Candidate(each.source.name, each.path, len(rows), matched, each.same_line, listing, places)
            )
    warnings += [warning for source in views for warning in source.warnings]
    return Located(sum(len(excerpt.rows) for _, excerpt in excerpts.by_path), candidates, warnings)


def _ranked(files: Iterable[_ScoredFile]) -> list[_ScoredFile]:
    return sorted(files, key=lambda each: each.rank, reverse=True)


def _has_whole(source: SourceView, path: str) -> bool:
    return source.snapshot.place(path) is not None and not source.file(path).stored.partial


def _score(source: SourceView, path: str, listing: str, rows: Sequence[Row], budget: Budget) -> _ScoredFile:
    placer = Placer(source.file(path), rows, budget)
    shifts = [abs(line - rows[index].line) for index, line in placer.lines.items()]
    is_named = f"/{listing}".endswith(f"/{path}") or f"/{path}".endswith(f"/{listing}")
    same_line = shifts.count(0)
    return _ScoredFile(source, path, placer, same_line, (len(shifts), same_line, is_named, -sum(shifts)))


def _with_new_homes(
    places: list[RowPlace], file: _ScoredFile, origin: _ScoredFile, rows: Sequence[Row], budget: Budget
) -> list[RowPlace]:
    """Follows each function that has lost most of its rows. Rows that name no function are followed together."""
    functions: defaultdict[str | None, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        functions[named_function(row)].append(index)
    followed = list(places)
    for function, indexes in functions.items():
        lost = [index for index in indexes if places[index].status in ("missing", "elsewhere")]
        if not lost or (function and 2 * len(lost) <= len(indexes)):
            continue
        if home := _new_home([rows[index] for index in lost], file, origin, budget):
            for index, place in zip(lost, home.placer.places(), strict=True):
                if place.status != "missing":
                    status: Status = "changed" if place.status == "changed" else "elsewhere"
                    followed[index] = replace(place, status=status, now_path=home.path)
    return followed


def _new_home(rows: list[Row], file: _ScoredFile, origin: _ScoredFile, budget: Budget) -> _ScoredFile | None:
    """A file that had as many of the rows beside the origin is a lookalike, as another target's often is."""
    paths = [path for path in _likely_files(file.source, _probes(rows), budget) if path != file.path]
    for home in _ranked(_score(file.source, path, "", rows, budget) for path in paths[:_NEW_HOMES_SCORED]):
        was_there = origin.source is not file.source and _has_whole(origin.source, home.path)
        had = len(Placer(origin.source.file(home.path), rows, budget).lines) if was_there else 0
        if _is_credible(home, rows) and len(home.placer.lines) > had:
            return home
    return None


def _probes(rows: Sequence[Row]) -> list[tuple[Row, Query]]:
    """One row from each section of the listing, with a query that finds that row whatever its spacing."""
    distinct = {(without_spaces(row.text), named_function(row)): row for row in rows if _SEARCHABLE.search(row.text)}
    usable = list(distinct.values())
    count = min(_PROBES, len(usable))
    probes = []
    for number in range(count):
        section = usable[number * len(usable) // count : (number + 1) * len(usable) // count]
        # Long rows are the most distinctive, but also the likeliest to have been edited, so only every other probe is.
        row = max(section, key=lambda row: len(without_spaces(row.text))) if number % 2 else section[0]
        pieces = sorted(set(visible_part(row.text)[0].split()), key=lambda piece: (-len(piece), piece))
        terms = [literal_term("text", [piece[:200]]) for piece in pieces[:_PIECES_PER_PROBE]]
        # A name in capitals may be the macro that defines the function.
        if (function := named_function(row)) and not function.isupper():
            terms.append(literal_term("in", [function]))
        probes.append((row, Query(tuple(terms))))
    return probes


def _likely_files(source: SourceView, probes: list[tuple[Row, Query]], budget: Budget) -> list[str]:
    """A row found in few files says more than one found in many, and one on its own line more again."""
    votes: Counter[str] = Counter()
    cut_short = 0
    for row, query in probes:
        budget.check_time()
        visible, is_cut = visible_part(row.text)
        wanted = without_spaces(visible)
        weights: dict[str, int] = {}
        hits = list(islice(source.hits(query), _HITS_PER_PROBE))
        cut_short += len(hits) == _HITS_PER_PROBE
        for hit in hits:
            if not hit.partial and (
                wanted in without_spaces(hit.text) if is_cut else wanted == without_spaces(hit.text)
            ):
                weights[hit.path] = max(weights.get(hit.path, 0), 2 if hit.line == row.line else 1)
        votes.update({path: weight * (100 + 1000 // len(weights)) for path, weight in weights.items()})
    if 2 * cut_short > len(probes):
        source.warnings[f"these rows are so common in {source.name} that a better match may have been missed"] = None
    return [path for path, _ in votes.most_common(_FILES_SCORED)]


def _is_credible(scored: _ScoredFile, rows: Sequence[Row]) -> bool:
    matched = [rows[index] for index in scored.placer.lines]
    if 2 * len(matched) < len(rows):
        return False
    characters = sum(map(len, {without_spaces(row.text) for row in matched}))
    return scored.same_line == len(rows) or any(map(named_function, matched)) or characters >= _DISTINCTIVE_CHARACTERS


def _no_match(label: str, scored: list[_ScoredFile], rows: Sequence[Row]) -> str:
    message = f"no file is a credible match for {label}"
    if scored and (best := scored[0]).placer.lines:
        share = f"{len(best.placer.lines)} of {len(rows)} rows"
        message += f"; the nearest is {best.path} in {best.source.name}, with {share}"
    return message
