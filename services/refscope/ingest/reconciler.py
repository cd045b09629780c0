"""Makes up for what Celery loses, from the jobs' records. Each worker's main process runs it at every heartbeat.

Celery drops the task of a process that dies, never hears of a worker that dies, and forgets all that Redis does. A
chord with such a part never fires. So the reconciler counts the lost attempt, and sends a new chord for what is undone.
"""

import logging
import time
from collections.abc import Mapping
from functools import partial

from refscope.errors import RefscopeError
from refscope.ingest import endings, tasks
from refscope.ingest.leases import heartbeat_seconds
from refscope.ingest.records import Attempt, JobRecord, claimed_jobs, update_job
from refscope.ingest.workers import Queue, Worker, announce, dispatch, live_workers
from refscope.settings import Settings
from refscope.store.protocol import Store

# Both in heartbeats. The first is longer than any retry's back-off.
_RESEND_AFTER = 5
_GRACE_AFTER_OUTAGE = 3

_log = logging.getLogger(__name__)


class Reconciler:
    def __init__(self, store: Store, settings: Settings, queue: Queue, worker: Worker) -> None:
        self._store, self._settings, self._queue, self._worker = store, settings, queue, worker
        self._heartbeat = heartbeat_seconds(settings)
        self._grace_until = 0.0

    def reconcile(self, failures: Mapping[Attempt, str]) -> bool:
        """`failures` says how this worker's attempts crashed, or has "" if the store failed them. True if recorded."""
        try:
            self._worker.lease.until = time.time() + self._settings.lease_seconds
            announce(self._store, self._worker)
            jobs = [self._review(job, failures) for job in claimed_jobs(self._store) if job.live]
        except RefscopeError as error:
            # The other workers' heartbeats did not arrive either.
            self._grace_until = time.time() + _GRACE_AFTER_OUTAGE * self._heartbeat
            _log.warning("cannot look after jobs", extra={"error": str(error)})
            return False
        try:
            # Repeating messages only into an empty queue keeps it no longer than the list of tasks.
            lost_before = time.time() - _RESEND_AFTER * self._heartbeat if jobs and self._queue.is_empty() else 0
            for job in jobs:
                dispatch(self._store, self._queue, job.id, lost_before)
        except RefscopeError as error:
            _log.warning("cannot send tasks", extra={"error": str(error)})
        return True

    def _review(self, job: JobRecord, failures: Mapping[Attempt, str]) -> JobRecord:
        attempts = {task.attempt for task in job.tasks.values() if task.attempt and job.by_celery}
        lost = {attempt: failures[attempt] for attempt in attempts & failures.keys()}
        may_judge = time.time() >= self._grace_until
        if may_judge and (others := {attempt for attempt in attempts if attempt.worker != self._worker.name}):
            alive = {worker.name for worker in live_workers(self._store)}
            lost |= {attempt: "its worker stopped" for attempt in others if attempt.worker not in alive}
        if lost or (may_judge and endings.needs_settling(job)):
            return update_job(self._store, job.id, partial(self._repair, lost, may_judge))
        return job

    def _repair(self, lost: Mapping[Attempt, str], may_judge: bool, job: JobRecord) -> JobRecord:
        if may_judge and endings.settle(self._store, job).staged and job.driver and job.driver.lapsed():
            # Its submitter died between staging it and handing it over.
            job.driver, job.by_celery = None, True
        for name, task in list(job.tasks.items()):
            if task.attempt and (reason := lost.get(task.attempt)):
                _log.warning("an attempt was lost", extra={"job_id": job.id, "task": name, "error": reason})
                tasks.died(job, name, reason)
            elif task.attempt in lost:
                # Celery is to retry it.
                task.attempt, task.queued, job.active = None, True, time.time()
        return job
