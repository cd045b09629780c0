"""The client of the store that `REFSCOPE_STORE` names."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from refscope.features import search
from refscope.features.feature import A, Feature, P
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.model import Source
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_cli.client import HitResults, Watcher

if TYPE_CHECKING:
    from refscope.ingest.service import IngestService, Job
    from refscope.inputs.types import Input, InputOptions


class LocalClient:
    def __init__(self, settings: Settings) -> None:
        self._reader = IndexReader(open_store(settings), settings)
        self._closing, self._is_warm = ExitStack(), False

    @cached_property
    def _service(self) -> "IngestService":
        from refscope_worker.service import open_ingest

        return open_ingest(self._reader.store, self._reader.settings)

    def find(self, query: str, limit: int | None, context: int = 0) -> HitResults:
        # A stream reads each table once, so a large cache would only use memory.
        return search.find(self._reader.with_small_cache(), query, context)

    def run(self, feature: Feature[P, A], params: P) -> A:
        return feature.run(self._reader, params)

    def sources(self) -> list[Source]:
        return list_sources(self._reader)

    def remove(self, source: str) -> None:
        self._service.remove(source)

    def remove_files(self, source: str, paths: Sequence[str], watcher: Watcher) -> "Job":
        return self._service.remove_files(source, paths, watcher.job)

    def ingest(
        self, locations: Sequence[str], source: str | None, options: "InputOptions", watcher: Watcher, *, replace: bool
    ) -> "list[Job]":
        return self._service.ingest(locations, source, options, watcher.job, replace=replace)

    def ingest_watched(self, given: "Input", source: str, watcher: Watcher, *, replace: bool) -> "Job":
        from refscope.ingest.pool import collect_after_job

        if not self._is_warm:
            self._is_warm = True
            self._closing.enter_context(self._service.kept_warm())
        turn = self._service.begin(source)
        (job,) = self._service.ingest_opened([given], source, watcher.job, replace=replace, turn=turn)
        collect_after_job()
        return job

    def reindex(self, source: str, watcher: Watcher) -> "Job":
        return self._service.reindex(source, watcher.job)

    def jobs(self) -> "list[Job]":
        return self._service.jobs()

    def job(self, job_id: str) -> "Job":
        return self._service.job(job_id)

    def cancel(self, job_id: str) -> "Job":
        return self._service.cancel(job_id)

    def retry(self, job_id: str, watcher: Watcher) -> "Job":
        return self._service.wait(self._service.retry(job_id).id, watcher.job)

    def close(self) -> None:
        self._closing.close()
        self._reader.store.close()
