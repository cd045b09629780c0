"""Which workers are alive, and how a task reaches one."""

import time
from collections.abc import Sequence
from typing import Protocol

import msgspec

from refscope.ingest import tasks
from refscope.ingest.leases import Lease
from refscope.ingest.records import JobRecord, is_behind, update_job
from refscope.store.protocol import Store

_PREFIX = "workers/"


class Queue(Protocol):
    """Only a hint to workers: the store says what is to be done, so a message may be lost or repeated."""

    def check(self) -> None:
        """Raises UnavailableError, as do the other methods, unless the broker answers."""

    def send(self, job: JobRecord, batches: Sequence[str]) -> None:
        """Has these batches run, and then the job's last step."""

    def is_empty(self) -> bool: ...


class Worker(msgspec.Struct):
    lease: Lease
    processes: int
    name: str = ""  # as Celery knows it


def announce(store: Store, worker: Worker) -> None:
    key = _PREFIX + worker.lease.token
    earlier = store.get_record(key)
    store.put_record(key, msgspec.json.encode(worker), earlier.version if earlier else None)


def withdraw(store: Store, worker: Worker) -> None:
    store.delete_record(_PREFIX + worker.lease.token)


def live_workers(store: Store) -> list[Worker]:
    return [worker for worker in _known_workers(store) if not worker.lease.lapsed()]


def forget_dead_workers(store: Store) -> None:
    for worker in _known_workers(store):
        if worker.lease.lapsed():
            withdraw(store, worker)


def _known_workers(store: Store) -> list[Worker]:
    return [msgspec.json.decode(record.data, type=Worker) for record in store.list_records(_PREFIX).values()]


def dispatch(store: Store, queue: Queue, job_id: str, lost_before: float = 0) -> None:
    """Sends the ready tasks that Celery lacks: all of them, if nothing has happened to the job since `lost_before`."""

    def choose(job: JobRecord) -> tuple[JobRecord, list[str]]:
        due = [name for name in tasks.ready(job) if not job.tasks[name].queued or job.active < lost_before]
        if not due or not job.by_celery or (due == [tasks.FINISH] and is_behind(store, job)):
            return job, []
        for name in (*due, tasks.FINISH):
            job.tasks[name].queued, job.active = True, time.time()
        return job, due

    job, due = update_job(store, job_id, choose)
    if due:
        queue.send(job, [name for name in due if name != tasks.FINISH])
