"""Finds the files that a listing may have come from, and ranks them.

A few rows, spread over the listing, are searched for as text. Each of these probes votes for the files that hold it.
The files with most votes have all the rows placed in them, and are ranked by rows matched, then by rows on the same
line, by whether the listing names the file, and by how little the rows have shifted.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from refscope.features.locate.placing import Placer, named_function, visible_part, without_spaces
from refscope.features.locate.types import Candidate, Located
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
# Fewer characters than this, in rows that name no function and have shifted, could be anywhere.
_DISTINCTIVE_CHARACTERS = 20
_SEARCHABLE = re.compile(r"\w{3}")


class _ScoredFile(NamedTuple):
    source: str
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
        scored = sorted(_score_files(views, listing, rows, budget), key=lambda each: each.rank, reverse=True)
        credible = [each for each in scored if _is_credible(each, rows)]
        for each in credible[:limit]:
            matched, places = len(each.placer.lines), each.placer.places()
            candidates.append(Candidate(each.source, each.path, len(rows), matched, each.same_line, listing, places))
        if not credible:
            warnings.append(_no_match(listing if name or len(excerpts.by_path) > 1 else "the listing", scored, rows))
        elif len(tied := {each.path for each in credible if each.rank == credible[0].rank}) > 1:
            warnings.append(f"{listing} fits {len(tied)} or more files equally well")
    warnings += [warning for source in views for warning in source.warnings]
    return Located(sum(len(excerpt.rows) for _, excerpt in excerpts.by_path), candidates, warnings)


def _score_files(sources: list[SourceView], listing: str, rows: Sequence[Row], budget: Budget) -> Iterator[_ScoredFile]:
    probes = _probes(rows)
    for source in sources:
        for path in _likely_files(source, probes, budget):
            placer = Placer(source.file(path), rows, budget)
            shifts = [abs(line - rows[index].line) for index, line in placer.lines.items()]
            is_named = f"/{listing}".endswith(f"/{path}") or f"/{path}".endswith(f"/{listing}")
            same_line = shifts.count(0)
            yield _ScoredFile(source.name, path, placer, same_line, (len(shifts), same_line, is_named, -sum(shifts)))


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
        message += f"; the nearest is {best.path} in {best.source}, with {len(best.placer.lines)} of {len(rows)} rows"
    return message
