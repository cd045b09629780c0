"""What a worker does: it runs the tasks that reach it, and looks after all jobs, whoever ran them before."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from refscope.errors import FormatError, NotFoundError, RefscopeError, StoreFullError, UnavailableError
from refscope.index.reader import IndexReader
from refscope.ingest import endings, tasks
from refscope.ingest.batch import run_batch
from refscope.ingest.collection import collect_quietly
from refscope.ingest.leases import Lease, beat_seconds
from refscope.ingest.linking import run_link_batch
from refscope.ingest.plan import load_batch, load_plan
from refscope.ingest.pool import crash_of
from refscope.ingest.publish import finish
from refscope.ingest.records import JobRecord, claimed_jobs, read_job, update_job
from refscope.ingest.workers import Queue, Worker, announce, dispatch, due_tasks, known_workers, withdraw
from refscope.settings import Settings
from refscope.store.protocol import Store

# Both in beats.
_RESEND_AFTER = 3
_GRACE_AFTER_OUTAGE = 3

_log = logging.getLogger(__name__)


def run_task(reader: IndexReader, queue: Queue, job_id: str, name: str) -> None:
    """Does nothing for a task that is finished, held or unknown."""
    store = reader.store
    lease = Lease.take(reader.settings.lease_seconds)
    with suppress(NotFoundError):
        if record := _attempt(reader, job_id, name, lease):
            _insist(record, beat_seconds(reader.settings))
        # Whatever fails here, some worker's next sweep makes up for.
        with suppress(UnavailableError):
            if (job := read_job(store, job_id)).live:
                dispatch(store, queue, job_id)
                return
            waiting = (other for other in claimed_jobs(store) if other.live and other.source == job.source)
            if (successor := next(waiting, None)) and tasks.ready(successor) == [tasks.FINISH]:
                dispatch(store, queue, successor.id, time.time())
            collect_quietly(store)


def _attempt(reader: IndexReader, job_id: str, name: str, lease: Lease) -> Callable[[], object] | None:
    """Returns the write that records how it went."""
    store = reader.store

    def edit(change: Callable[[JobRecord], None]) -> Callable[[], None]:
        return partial(update_job, store, job_id, change)

    try:
        if name == tasks.FINISH and any(map(read_job(store, job_id).must_wait_for, claimed_jobs(store))):
            return None
        job = update_job(store, job_id, lambda job: job if job.by_celery and tasks.take(job, name, lease) else None)
        if job is None:
            return None
        _log.info("task started", extra={"source": job.source})
        batch = partial(load_batch, store, job.plan)
        if name == tasks.FINISH:
            finish(reader, job, load_plan(store, job.plan), batch)
            return None
        task = job.tasks[name]
        report, segment = (
            run_link_batch(reader, job_id, task)
            if task.work
            else run_batch(reader, job_id, job.plan, batch(task.batch)[task.first : task.end])
        )
        return edit(lambda job: tasks.complete(job, name, report, segment))
    except RefscopeError as error:
        if not isinstance(error, UnavailableError) or isinstance(error, StoreFullError | FormatError):
            return partial(endings.fail, store, job_id, error)
        _log.warning("the store failed a task", extra={"error": str(error)})
        return edit(partial(tasks.set_back, name=name, lease=lease, reason=str(error)))
    except Exception as error:
        _log.exception("a task crashed")
        return edit(partial(tasks.died, name=name, lease=lease, reason=str(crash_of(error))))


def _insist(write: Callable[[], object], pause: float) -> None:
    """The lease is renewed while this process lives, so it must not give up. The task's time limit ends the wait."""
    while True:
        try:
            write()
            return
        except UnavailableError as error:
            _log.warning("waiting for the store", extra={"error": str(error)})
            time.sleep(pause)


class Sweeper:
    """Runs in a worker's main process, where a long analysis cannot delay it, and renews its children's leases."""

    def __init__(self, store: Store, settings: Settings, queue: Queue, processes: int) -> None:
        self._store, self._settings, self._queue = store, settings, queue
        self._worker = Worker(Lease.take(settings.lease_seconds), processes)
        self._beat = beat_seconds(settings)
        self._judge_from = 0.0

    def sweep(self) -> None:
        try:
            self._worker.lease.until = time.time() + self._settings.lease_seconds
            announce(self._store, self._worker)
            jobs = [
                update_job(self._store, job.id, self._review) if _is_held(job) else job
                for job in claimed_jobs(self._store)
                if job.live
            ]
        except RefscopeError as error:
            # The others could not renew their leases either.
            self._judge_from = time.time() + _GRACE_AFTER_OUTAGE * self._beat
            _log.warning("cannot look after jobs", extra={"error": str(error)})
            return
        try:
            # Repeating messages only into an empty queue keeps it no longer than the list of tasks.
            lost_before = time.time() - _RESEND_AFTER * self._beat if jobs and self._queue.is_empty() else 0
            for job in jobs:
                due = due_tasks(job, lost_before) if job.by_celery else []
                if due and not (due == [tasks.FINISH] and any(map(job.must_wait_for, jobs))):
                    dispatch(self._store, self._queue, job.id, lost_before)
        except RefscopeError as error:
            _log.warning("cannot send tasks", extra={"error": str(error)})

    def leave(self) -> None:
        with suppress(RefscopeError):
            withdraw(self._store, self._worker)

    def _review(self, job: JobRecord) -> JobRecord:
        now = time.time()
        may_judge = now >= self._judge_from
        if may_judge and endings.settle(self._store, job).staged and job.driver and job.driver.lapsed():
            # Its submitter died between staging it and handing it over.
            job.driver, job.by_celery = None, True
        for name, task in list(job.tasks.items()) if job.by_celery else ():
            if task.lease and task.lease.held_by_child():
                task.lease.until = now + self._settings.lease_seconds
            elif task.lease and may_judge and task.lease.lapsed():
                _log.warning("a task lost its process", extra={"job_id": job.id, "task": name})
                tasks.died(job, name, task.lease, "its process died or ran out of time")
        return job


def _is_held(job: JobRecord) -> bool:
    return bool(job.driver) or job.progress.phase == "publishing" or any(task.lease for task in job.tasks.values())


def tidy(store: Store) -> None:
    """Collects, and forgets the workers that did not say goodbye."""
    for worker in known_workers(store):
        if worker.lease.lapsed():
            withdraw(store, worker)
    collect_quietly(store)
