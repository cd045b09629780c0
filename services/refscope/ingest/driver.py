"""The process in charge of a job: it plans the job and, unless Celery does, runs it on a pool of local processes."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from refscope.errors import RefscopeError, UnavailableError
from refscope.index.reader import IndexReader
from refscope.ingest import endings, tasks
from refscope.ingest.batch import read_input
from refscope.ingest.job import Progress
from refscope.ingest.leases import Lease, heartbeat_seconds
from refscope.ingest.plan import Entry, Plan, Rebuilt, Staged, cut_batches, load_batch, load_plan, save_plan
from refscope.ingest.planner import claim_sources, make_plan
from refscope.ingest.pool import CrashError, Pool, crash_of
from refscope.ingest.publish import finish
from refscope.ingest.records import Attempt, JobRecord, Task, new_owner, read_job, update_job
from refscope.ingest.request import Request
from refscope.ingest.staging import staging
from refscope.ingest.stamps import stamp_of
from refscope.ingest.steps import BatchResult, job_reader, process_store, run_batch_task
from refscope.model import Skipped
from refscope.settings import Settings

_REPORT_SECONDS = 0.5
_SMALL_BYTES = 4 << 20
_LARGE_BYTES = 256 << 20

_log = logging.getLogger(__name__)


class _EndedError(Exception):
    """Another process has ended the job, or taken it over."""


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
            # This is also how a job that went well ends, and its processes may serve the next.
            if self._pool.is_busy:
                self._pool.close()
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
        """Runs all batches, then the last step, and so on until the job is over."""
        while (job := self._update(self._take_ready)).live:
            if job.tasks[tasks.FINISH].attempt:
                self._finish(job)
                continue
            taken = sorted((name for name in job.tasks if job.tasks[name].attempt), key=lambda n: -job.tasks[n].weight)
            calls = {name: self._call(job, job.tasks[name]) for name in taken}
            if job.progress.bytes > _LARGE_BYTES and any(job.tasks[name].work for name in taken):
                self._free_memory()
            # The process that served the last save has the headers parsed, and new ones would not.
            is_small = job.kind == "update" and sum(job.tasks[name].bytes for name in taken) < _SMALL_BYTES
            for name, result in self._pool.as_completed(calls, self._update, is_small=is_small):
                self._record(name, result)

    def _free_memory(self) -> None:
        """Resolving sets the peak, and cannot use what the earlier steps have left in a process, or in this one."""
        self._pool.close()
        self._reader.cache.clear()
        gc.collect()

    def _take_ready(self, job: JobRecord) -> None:
        for name in tasks.ready(job):
            tasks.take(job, name, Attempt(self._lease.token))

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

    def _call(self, job: JobRecord, task: Task) -> Callable[[], BatchResult]:
        arguments = job.id, job.plan, task, self._batches[task.batch] if self._batches and not task.work else ()
        if self._pool.size:
            return partial(_run_in_child, self._settings, *arguments)
        return partial(run_batch_task, self._reader, *arguments)

    def _finish(self, job: JobRecord) -> None:
        try:
            plan = self._plan or load_plan(self._store, job.plan)
            finish(self._reader, job, plan, partial(self._batch, job), partial(self._pool.map, on_wait=self._update))
        except (RefscopeError, _EndedError):
            raise
        except Exception as error:
            _log.info("the last step crashed", exc_info=True)
            self._record(tasks.FINISH, crash_of(error))

    def _batch(self, job: JobRecord, number: int) -> Sequence[Entry]:
        return self._batches[number] if self._batches else load_batch(self._store, job.plan, number)

    def _record(self, name: str, result: BatchResult | CrashError) -> None:
        if isinstance(result, CrashError):
            _log.info("an attempt was lost", extra={"task": name, "error": str(result)})
            self._update(lambda job: tasks.died(job, name, str(result)))
        else:
            self._update(lambda job: tasks.complete(job, name, *result))

    def _update(self, change: Callable[[JobRecord], object] = lambda job: None) -> JobRecord:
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

        while not stop.wait(heartbeat_seconds(self._settings)):
            with suppress(RefscopeError):
                update_job(self._store, self._job_id, renew)


def _run_in_child(settings: Settings, job_id: str, plan: str, task: Task, unstaged: Sequence[Entry]) -> BatchResult:
    return run_batch_task(job_reader(process_store(settings), settings), job_id, plan, task, unstaged)
