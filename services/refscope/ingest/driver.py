"""The process in charge of a job: it plans the job and, unless Celery does, runs it on a pool of local processes."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

from refscope.errors import RefscopeError, UnavailableError
from refscope.index.reader import IndexReader
from refscope.ingest import endings, tasks
from refscope.ingest.batch import read_input, run_batch
from refscope.ingest.job import Progress
from refscope.ingest.leases import Lease, beat_seconds
from refscope.ingest.linking import run_link_batch
from refscope.ingest.plan import Entry, Plan, Rebuilt, Staged, cut_batches, load_batch, load_plan, save_plan
from refscope.ingest.planner import claim_sources, make_plan
from refscope.ingest.pool import CrashError, Outcome, Pool, crash_of
from refscope.ingest.publish import finish
from refscope.ingest.records import JobRecord, Task, new_owner, read_job, update_job
from refscope.ingest.request import Request
from refscope.ingest.staging import staging
from refscope.ingest.stamps import stamp_of
from refscope.model import Skipped
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store

_REPORT_SECONDS = 0.5

_log = logging.getLogger(__name__)


class _EndedError(Exception):
    """Another process has ended the job, or taken it over."""


def job_reader(store: Store, settings: Settings) -> IndexReader:
    """Every process of an ingest has one, so its cache is small."""
    return IndexReader(store, settings).with_small_cache()


class Driver:
    def __init__(
        self,
        reader: IndexReader,
        pool: Pool,
        job_id: str,
        lease: Lease,
        report: Callable[[JobRecord], None] = lambda job: None,
    ) -> None:
        self._reader, self._store, self._settings = reader, reader.store, reader.settings
        self._pool, self._job_id, self._lease, self._report = pool, job_id, lease, report
        self._plan: Plan | None = None
        self._batches: list[list[Entry]] = []

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Keeps the lease alive, and ends the job if the block raises."""
        stop = threading.Event()
        heart = threading.Thread(target=self._renew_until, args=(stop,), daemon=True)
        heart.start()
        try:
            yield
        except _EndedError:
            pass
        except BaseException as error:
            self._pool.close()
            if self._end_with(error):
                raise
        finally:
            stop.set()

    def prepare(self, request: Request, processes: int, *, stage: bool) -> None:
        """Plans the job. A staged job then waits in the store for any process; another can only be run by this one."""
        plan, entries = make_plan(self._reader, request, claim_sources(self._store, self._job_id), self._pool.map)
        owner = new_owner(self._job_id)
        if stage:
            entries = self._stage(owner, entries, plan)
        self._plan, self._batches = plan, cut_batches(entries, self._settings.batch_bytes, processes)
        if stage:
            save_plan(self._store, owner, plan, self._batches)
        planned = {
            str(number): Task(number, 0, len(batch), sum(entry.size for entry in batch))
            for number, batch in enumerate(self._batches)
        }
        progress = Progress(phase="analysing", files=len(entries), bytes=sum(entry.size for entry in entries))

        def record(job: JobRecord) -> None:
            job.plan, job.tasks, job.progress, job.staged = owner, {**planned, tasks.FINISH: Task()}, progress, stage

        self._update(record)

    def hand_over(self, *, to_celery: bool) -> None:
        def leave(job: JobRecord) -> None:
            if job.driver and job.driver.token == self._lease.token:
                job.driver, job.by_celery = None, to_celery

        update_job(self._store, self._job_id, leave)

    def run(self) -> None:
        """Returns when the job is over."""
        while (job := self._update(lambda job: None)).live:
            for name in tasks.ready(job):
                if self._pool.has_room:
                    self._start(name)
            for outcome in self._pool.finished():
                self._record(outcome)

    def _stage(self, owner: str, entries: list[Entry], plan: Plan) -> list[Entry]:
        staged: list[Entry] = []
        progress = Progress(files=len(entries), bytes=sum(entry.size for entry in entries))
        reported = time.monotonic()
        with staging(self._store, owner) as stage:
            for entry in sorted(entries, key=lambda entry: entry.path):
                if isinstance(entry, Rebuilt | Staged):
                    staged.append(entry)
                elif isinstance(raw := read_input(entry), Skipped):
                    plan.skipped.append(raw)
                else:
                    staged.append(Staged(entry.path, len(raw), stage.add(raw), stamp_of(entry), entry.encoding))
                progress.files_done += 1
                progress.bytes_done += entry.size
                if time.monotonic() > reported + _REPORT_SECONDS:
                    self._update(lambda job: setattr(job, "progress", progress))
                    reported = time.monotonic()
        return staged

    def _start(self, name: str) -> None:
        job = self._update(lambda job: tasks.take(job, name, self._lease))
        task = job.tasks[name]
        if name == tasks.FINISH:
            self._finish(job)
        elif task.work:
            self._start_with_reader(name, run_link_batch, job.id, task)
        else:
            entries = self._batch(job, task.batch)[task.first : task.end]
            self._start_with_reader(name, run_batch, job.id, job.plan, entries)

    def _start_with_reader(self, name: str, function: Callable[..., object], *arguments: object) -> None:
        if self._pool.size:
            self._pool.start(name, _call_in_child, self._settings, function, *arguments)
        else:
            self._pool.start(name, function, self._reader, *arguments)

    def _finish(self, job: JobRecord) -> None:
        try:
            plan = self._plan or load_plan(self._store, job.plan)
            finish(self._reader, job, plan, partial(self._batch, job), self._map_units)
        except (RefscopeError, _EndedError):
            raise
        except Exception as error:
            _log.info("the last step crashed", exc_info=True)
            self._record(Outcome(tasks.FINISH, None, crash_of(error)))

    def _map_units(self, function: Callable[[object], object], units: Iterable[object]) -> Iterator[object]:
        for result in self._pool.map(function, units):
            self._update(lambda job: None)
            yield result

    def _batch(self, job: JobRecord, number: int) -> Sequence[Entry]:
        return self._batches[number] if self._batches else load_batch(self._store, job.plan, number)

    def _record(self, outcome: Outcome) -> None:
        name, value, error = outcome
        if error is None:
            self._update(lambda job: tasks.complete(job, name, *value))
        elif isinstance(error, CrashError):
            _log.info("an attempt was lost", extra={"task": name, "error": str(error)})
            self._update(lambda job: tasks.died(job, name, self._lease, str(error)))
        else:
            raise error

    def _update(self, change: Callable[[JobRecord], object]) -> JobRecord:
        def change_if_ours(job: JobRecord) -> JobRecord:
            if not self._drives(job):
                raise _EndedError
            change(job)
            return job

        job = update_job(self._store, self._job_id, change_if_ours)
        self._report(job)
        return job

    def _drives(self, job: JobRecord) -> bool:
        return job.driver is not None and job.driver.token == self._lease.token

    def _end_with(self, error: BaseException) -> bool:
        """False if the error is only the result of another process having ended the job."""
        # If the store cannot take this either, the lease will lapse.
        with suppress(RefscopeError):
            if not isinstance(error, Exception):
                endings.cancel(self._store, self._job_id, by_driver=True)
            elif not self._drives(read_job(self._store, self._job_id)):
                return False
            else:
                cause = error if isinstance(error, RefscopeError) else UnavailableError(str(crash_of(error)))
                endings.fail(self._store, self._job_id, cause)
        return True

    def _renew_until(self, stop: threading.Event) -> None:
        def renew(job: JobRecord) -> None:
            if job.driver and self._drives(job):
                job.driver.until = time.time() + self._settings.lease_seconds

        while not stop.wait(beat_seconds(self._settings)):
            with suppress(RefscopeError):
                update_job(self._store, self._job_id, renew)


def _call_in_child(settings: Settings, function: Callable[..., object], *arguments: Any) -> object:
    return function(job_reader(_store_of_child(settings), settings), *arguments)


_store_of_child = lru_cache(maxsize=1)(open_store)
