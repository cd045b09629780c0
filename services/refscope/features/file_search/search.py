"""Counts every file that matches, puts them in order, and shows the lines of one page of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from refscope.cost import keep, too_large
from refscope.errors import LimitError, NotFoundError
from refscope.features.file_search.query import FileQuery, token_queries
from refscope.features.file_search.scoring import Scorer
from refscope.index.arrays import where
from refscope.index.catalog import Catalog, read_catalog
from refscope.index.reader import IndexReader, again_if_gone, unknown_source
from refscope.index.union import Union, Unions
from refscope.languages.version import OLDEST_SOUND_VERSION
from refscope.matching.budget import Budget
from refscope.matching.conditions import Target
from refscope.matching.coverage import warn_of_unparsed
from refscope.matching.matcher import files_in_scope
from refscope.matching.render import render
from refscope.model import Hit

# Files of equal relevance are in the order of paths.
Order = Literal["relevance", "path"]

# The memory that a matching file and a hit take, and the least that a hit adds to an answer.
_FILE_BYTES, _HIT_BYTES, _LEAST_ANSWER_BYTES = 300, 600, 50
_FEWER_LINES = "ask for fewer files, or for fewer lines of each"


class TooManyLinesError(LimitError):
    """The files were found within the limits, but the lines of this page of them are past one."""


class FileSearch(Struct, frozen=True):
    """With no `sources`, all are searched. With a `path`, only the file of that path in each."""

    query: FileQuery
    sources: Sequence[str] = ()
    order: Order = "relevance"
    start: int = 0
    limit: int = 25
    most_lines: int | None = None
    path: str | None = None


class FileHits(Struct, frozen=True):
    """A file that matches by its path alone has no hits. `has_more` says that `most_lines` left some out."""

    source: str
    path: str
    hits: list[Hit]
    has_more: bool


class FilePage(Struct, frozen=True):
    """`total` is exact: a search that cannot count every file within the limits fails."""

    total: int
    files: list[FileHits]
    sources: list[str]
    warnings: list[str]
    took_ms: int


class _Matching(NamedTuple):
    rank: float
    source: str
    path: str
    scorer: Scorer
    segment: int
    number: int


def search_files(reader: IndexReader, asked: FileSearch) -> FilePage:
    budget = Budget(reader.settings.query_seconds, reader.settings.max_expansion)
    return again_if_gone(lambda: _search(reader, asked, budget))


def _search(reader: IndexReader, asked: FileSearch, budget: Budget) -> FilePage:
    catalog, notes = read_catalog(reader.store), dict[str, None]()
    names = sorted(set(asked.sources) or catalog.sources)
    for name in names:
        if name not in catalog.sources:
            raise NotFoundError(unknown_source(name, catalog))
    fields = {each.field for each in token_queries(asked.query, excluded_too=True)}

    def open_scorer(union: Union, group: list[int]) -> Scorer:
        sources = [names[each] for each in group]
        target = Target(sources, union, budget, [notes] * len(group), partial(files_in_scope, union, ()))
        if fields & {"definitions", "references"}:
            warn_of_unparsed(target)
        return Scorer(asked.query, target)

    unions, scorers = Unions(reader, [catalog.sources[name].snapshot for name in names]), dict[str, Scorer]()
    for number, name in enumerate(names):
        if name not in scorers:
            scorer = unions.open(number, open_scorer)
            scorers |= dict.fromkeys(scorer.target.sources, scorer)
    matching = sorted(each for name in names for each in _matching(scorers[name], name, asked))
    try:
        files = _with_hits(reader, matching[asked.start : asked.start + asked.limit], asked.most_lines)
    except LimitError as error:
        raise TooManyLinesError(error.cause, _FEWER_LINES) from None
    warnings = [*_source_warnings(catalog, names, reads_content=bool(fields - {"path"})), *notes]
    return FilePage(len(matching), files, names, warnings, round(budget.elapsed * 1000))


def _matching(scorer: Scorer, source: str, asked: FileSearch) -> Iterator[_Matching]:
    union, member = scorer.target.snapshot, scorer.target.sources.index(source)
    places = None if asked.path is None else dict(union.places(asked.path))
    for index, part in enumerate(union.parts):
        if member not in part.members or (places is not None and index not in places):
            continue
        files = part.holds[part.members.index(member)]
        if places is not None:
            files = files & (np.arange(len(files)) == places[index])
        scores = scorer.scores(source, index, files)
        if not len(numbers := where(scores > 0)):
            continue
        keep(len(numbers) * _FILE_BYTES)
        for number, path in zip(numbers.tolist(), union.segments[index].paths.pick(numbers), strict=True):
            weight = scores.item(number) if asked.order == "relevance" else 0
            yield _Matching(-weight, source, path, scorer, index, number)


def _with_hits(reader: IndexReader, page: list[_Matching], most: int | None) -> list[FileHits]:
    numbers: defaultdict[tuple[Scorer, str, int], list[int]] = defaultdict(list)
    for each in page:
        numbers[each.scorer, each.source, each.segment].append(each.number)
    room, batch = reader.settings.max_answer_bytes, []
    for (scorer, source, index), some in numbers.items():
        files = np.isin(np.arange(scorer.target.snapshot.parts[index].info.files), some)
        # One line more tells whether any is left out.
        found = scorer.shown(source, index, files, None if most is None else most + 1)
        if found.occurrences.size:
            batch.append(found)
            if (room := room - len(found.occurrences.line_heads()) * _LEAST_ANSWER_BYTES) < 0:
                raise too_large("the answer", reader.settings, _FEWER_LINES)
    hits: defaultdict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in render(reader.store, batch, {}):
        keep(len(hit.text) + _HIT_BYTES)
        if (room := room - len(hit.text)) < 0:
            raise too_large("the answer", reader.settings, _FEWER_LINES)
        hits[hit.source, hit.path].append(hit)
    shown = ((each, hits[each.source, each.path]) for each in page)
    return [FileHits(each.source, each.path, own[:most], len(own) > len(own[:most])) for each, own in shown]


def _source_warnings(catalog: Catalog, names: list[str], reads_content: bool) -> Iterator[str]:
    if not catalog.sources:
        yield "nothing is ingested yet; start with `refscope ingest FOLDER`"
    for name in names * reads_content:
        if catalog.sources[name].summary.analyser_version < OLDEST_SOUND_VERSION:
            yield f"{name} was analysed by an older refscope; `refscope reindex {name}` renews it"
        if catalog.sources[name].summary.partial_files:
            yield f"{name} has files known only from listings; there, only the listed rows were searched"
