"""The public face of the core, for Python programs."""

import os
from collections.abc import Iterator, Sequence
from typing import Self
from warnings import warn

import msgspec

from refscope.cost import Meter, metered
from refscope.features.search import find
from refscope.features.searching import SEARCH, SearchParameters
from refscope.features.sources import list_sources
from refscope.features.suggest.explanation import explain
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService, ingest_path, require_done
from refscope.inputs.opening import InputOptions
from refscope.model import Hit, Page, Source
from refscope.settings import Settings
from refscope.store.opening import open_store


class Index:
    """A store, opened directly: a folder or a search server's URL, by default that of `REFSCOPE_STORE`."""

    def __init__(self, store: str | os.PathLike[str] | None = None) -> None:
        settings = Settings.from_environment()
        if store is not None:
            settings = msgspec.structs.replace(settings, store=os.fspath(store))
        self._reader = IndexReader(open_store(settings), settings)

    def ingest(
        self,
        location: str | os.PathLike[str],
        source: str | None = None,
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        rev: str | None = None,
        encoding: str | None = None,
        replace: bool = True,
    ) -> dict[str, str]:
        """As `refscope ingest`, in this process. Returns each skipped path with its reason."""
        options = InputOptions(include=_globs(include), exclude=_globs(exclude), rev=rev, encoding=encoding)
        job = ingest_path(self._reader.store, location, source, options, self._reader.settings, replace=replace)
        _warn_of(job.warnings)
        return {skipped.path: skipped.reason for skipped in job.skipped}

    def find(self, query: str) -> Iterator[Hit]:
        """Every hit, in constant memory. The query's warnings are issued as Python warnings after the last one."""
        stream = find(self._reader, query)

        def hits() -> Iterator[Hit]:
            yield from stream
            reasons = [] if stream.count().lines else explain(self._reader, query).warnings
            _warn_of(stream.warnings + reasons)

        return hits()

    def search(self, query: str, *, limit: int = 100, cursor: str | None = None, context: int = 0) -> Page:
        """One page with totals, as the REST API gives it."""
        with metered(Meter(self._reader.settings)):
            return SEARCH.run(self._reader, SearchParameters(query, limit, cursor, context))

    def sources(self) -> list[Source]:
        return list_sources(self._reader)

    def remove(self, source: str) -> None:
        IngestService(self._reader.store, self._reader.settings).remove(source)

    def remove_file(self, source: str, path: str) -> None:
        service = IngestService(self._reader.store, self._reader.settings, processes=0)
        _warn_of(require_done(service.remove_files(source, [path])).warnings)

    def close(self) -> None:
        self._reader.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _globs(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _warn_of(warnings: Sequence[str]) -> None:
    for warning in warnings:
        warn(warning, stacklevel=3)
