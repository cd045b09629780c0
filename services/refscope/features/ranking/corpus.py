"""The sources that a ranked search looks in. A file that several of them share is ranked once."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from refscope.errors import ConflictError, ContentGoneError, NotFoundError
from refscope.features.ranking.types import RankedFunction
from refscope.index import bm25
from refscope.index.arrays import Bools, holding
from refscope.index.catalog import read_catalog
from refscope.index.file_sets import file_set, lacks_documents, live_files, undocumented
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader, again_if_gone, unknown_source
from refscope.matching.render import LineNumbering
from refscope.query.terms.files import path_glob, path_masks
from refscope.store.ranking import Question, Ranked

T = TypeVar("T")


class Corpus:
    def __init__(self, reader: IndexReader, source: str | None) -> None:
        catalog = read_catalog(reader.store)
        if source and source not in catalog.sources:
            raise NotFoundError(unknown_source(source, catalog))
        names = [source] if source else sorted(catalog.sources)
        self._reader = reader
        self._snapshots = {name: reader.snapshot(catalog.sources[name].snapshot) for name in names}
        self._live = {name: live_files(snapshot) for name, snapshot in self._snapshots.items()}
        self.segments = {info.id: reader.segment(info) for live in self._live.values() for info in live}

    def files(self, path: str | None) -> dict[SegmentInfo, Bools]:
        """Those that any of the sources has, and whose path matches."""
        files = {segment.info: np.zeros(segment.info.files, np.bool_) for segment in self.segments.values()}
        for live in self._live.values():
            for info, marks in live.items():
                files[info] |= True if marks is None else marks
        if path and files:
            masks = path_masks([path_glob(path)], next(iter(self._snapshots.values())), list(self.segments.values()))
            files = {info: marks & mask for (info, marks), mask in zip(files.items(), masks, strict=True)}
        return {info: marks for info, marks in files.items() if marks.any()}

    def rank(self, question: Question, files: dict[SegmentInfo, Bools], limit: int) -> list[Ranked]:
        if documents := self._reader.store.documents:
            return documents.rank(question, file_set(files), limit)
        return bm25.rank(self._reader, question, files, limit)

    def warnings(self) -> list[str]:
        """Ask after ranking, so that it also tells of documents that were deleted meanwhile."""
        lacking = undocumented(self._reader.store, (segment.info for segment in self.segments.values()))
        names = [name for name, live in self._live.items() if not lacking.isdisjoint(live)]
        snapshots = {self._snapshots[name].id for name in names}
        if snapshots and not snapshots <= read_catalog(self._reader.store).snapshots_keeping_documents():
            raise ContentGoneError("a source was replaced while it was being read; try again")
        if lacking and len(lacking) == len(self.segments):
            raise ConflictError(lacks_documents(names[0]))
        return list(map(lacks_documents, names)) if self._live else ["nothing is ingested yet"]

    def describe(self, ranked: Ranked) -> RankedFunction:
        segment, number = self.segments[ranked.segment], ranked.function
        file = holding(segment.layout.file_functions, np.array([number])).item()
        line = segment.functions.lines(np.array([number]))[1].item()
        source, *others = (
            name
            for name, live in self._live.items()
            if segment.info in live and ((marks := live[segment.info]) is None or marks[file])
        )
        return RankedFunction(
            source=source,
            path=segment.paths[file],
            function=segment.function_names()[number],
            qualified_function=segment.function_names(qualified=True)[number],
            line=LineNumbering(segment, file).number(line),
            score=round(ranked.score, 3),
            also_in=others,
        )


def on_corpus(reader: IndexReader, source: str | None, work: Callable[[Corpus], T]) -> T:
    """Starts again if a source is replaced and collected under `work`."""
    return again_if_gone(lambda: work(Corpus(reader, source)))
