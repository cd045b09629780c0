"""Which workers are alive, and how a task reaches one."""

import time
from collections.abc import Sequence
from typing import Protocol

import msgspec

from refscope.ingest import tasks
from refscope.ingest.leases import Lease
from refscope.ingest.records import JobRecord, update_job
from refscope.store.protocol import Store

_PREFIX = "workers/"


class Queue(Protocol):
    """Only a hint to workers: the store says what is to be done, so a message may be lost or repeated."""

    def check(self) -> None:
        """Raises UnavailableError, as do the other methods, unless the broker answers."""

    def send(self, job_id: str, names: Sequence[str], urgent: bool) -> None: ...

    def is_empty(self) -> bool: ...


class Worker(msgspec.Struct):
    lease: Lease
    processes: int


def announce(store: Store, worker: Worker) -> None:
    key = _PREFIX + worker.lease.token
    earlier = store.get_record(key)
    store.put_record(key, msgspec.json.encode(worker), earlier.version if earlier else None)


def withdraw(store: Store, worker: Worker) -> None:
    store.delete_record(_PREFIX + worker.lease.token)


def known_workers(store: Store) -> list[Worker]:
    return [msgspec.json.decode(record.data, type=Worker) for record in store.list_records(_PREFIX).values()]


def live_workers(store: Store) -> list[Worker]:
    return [worker for worker in known_workers(store) if not worker.lease.lapsed()]


def due_tasks(job: JobRecord, again_before: float) -> list[str]:
    """The ready tasks that were never sent, or were last sent before that time."""
    return [name for name in tasks.ready(job) if job.tasks[name].sent <= again_before]


def dispatch(store: Store, queue: Queue, job_id: str, again_before: float = 0) -> None:
    def choose(job: JobRecord) -> tuple[list[str], bool]:
        due = due_tasks(job, again_before)
        for name in due:
            job.tasks[name].sent = time.time()
        return due, sum(not task.finished for task in job.tasks.values()) <= 2

    due, is_small = update_job(store, job_id, choose)
    if due:
        # A pasted listing, or a job that only lacks its last step, should not wait behind a whole tree.
        queue.send(job_id, due, is_small or due == [tasks.FINISH])
