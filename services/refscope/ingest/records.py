"""A job as the store keeps it: one record, changed only by compare-and-swap.

The record decides how a job ends. The job's claim in the catalog decides how long its blobs live: every owner
that a job writes starts with the job's id, and publishing needs the claim.
"""

import os
import random
import re
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec

from refscope.errors import NotFoundError, UnavailableError
from refscope.index.catalog import Catalog, read_catalog, update_catalog
from refscope.index.codec import pack, unpack
from refscope.index.manifest import SegmentInfo
from refscope.ingest.job import Counts, Job, Kind, Progress, Replacement, State
from refscope.ingest.leases import Lease
from refscope.model import Skipped
from refscope.store.protocol import Store

T = TypeVar("T")

SKIPPED_IN_RECORD = 20
_JOBS = "jobs/"
_SKIPPED = "skipped/"
_ATTEMPTS = 200
_READ_ONE_BY_ONE = 8
# Even an empty file takes as long as so many bytes.
_FILE_WEIGHT = 4096


class Attempt(msgspec.Struct, frozen=True):
    """One run of a task: Celery's id for it, the retries before it, and the worker. A local run has only an id."""

    id: str
    retries: int = 0
    worker: str = ""


class Task(msgspec.Struct, omit_defaults=True):
    """Entries first..end of a batch, or the last step of a job. A finished batch has a `report` or a `poison`.

    A batch with a `work` is a linker's, and any other is one to analyse.
    """

    batch: int = 0
    first: int = 0
    end: int = 0
    bytes: int = 0
    attempt: Attempt | None = None  # the one that is running
    deaths: int = 0
    queued: bool = False  # Celery has been given it
    report: str = ""  # the key of a blob
    segment: SegmentInfo | None = None
    poison: str = ""  # how its one file ended every attempt
    linker: str = ""  # whose batch it is; for the last step, the linker at work
    work: str = ""  # the owner of the blobs that describe the linker's batches

    @property
    def finished(self) -> bool:
        return bool(self.report or self.poison)

    @property
    def weight(self) -> int:
        """Roughly in proportion to its time."""
        return self.bytes + _FILE_WEIGHT * (self.end - self.first)


class JobRecord(msgspec.Struct, kw_only=True):
    id: str
    source: str
    kind: Kind
    created: float
    submitted: float  # its turn, which a retry renews
    may_replace: bool = True
    state: State = "queued"
    progress: Progress = msgspec.field(default_factory=Progress)
    counts: Counts = msgspec.field(default_factory=Counts)
    skipped: list[Skipped] = []  # the first few
    warnings: list[str] = []
    interpreted: str | None = None
    error: str | None = None
    replaces: Replacement | None = None
    finished: float | None = None
    # The process that is reading the input or running the job locally.
    driver: Lease | None = None
    by_celery: bool = False
    staged: bool = False  # all its input is in the store, so any process can go on with it
    plan: str = ""  # the owner of the plan's blobs
    tasks: dict[str, Task] = {}
    deaths: int = 0
    active: float = 0  # when a task was last sent, finished or put off
    checkpoint: str = ""  # the key of a blob that says how far the link step came
    failed_linkers: dict[str, str] = {}  # those given up, and why

    @property
    def live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def retryable(self) -> bool:
        return self.state == "failed" and self.staged

    def must_wait_for(self, other: "JobRecord") -> bool:
        """Queued jobs publish in turn, which spares them work. A tree need not wait to replace a tree."""
        is_earlier = other.source == self.source and other.submitted < self.submitted
        in_same_queue = other.live and other.staged and other.by_celery == self.by_celery
        return is_earlier and in_same_queue and not (self.may_replace and self.kind == other.kind == "replace")

    def end(self, state: State, error: str | None = None) -> None:
        self.state, self.error, self.finished, self.driver = state, error, time.time(), None
        if not self.retryable:
            self.discard_input()

    def discard_input(self) -> None:
        self.staged, self.plan, self.tasks, self.checkpoint = False, "", {}, ""


def new_owner(job_id: str) -> str:
    return f"{job_id}-{os.urandom(4).hex()}"


def job_of(owner: str) -> str:
    return owner.partition("-")[0]


def create_job(store: Store, source: str, kind: Kind, turn: float, driver: Lease, *, may_replace: bool) -> JobRecord:
    job = JobRecord(
        id=os.urandom(8).hex(),
        source=source,
        kind=kind,
        created=time.time(),
        submitted=turn,
        may_replace=may_replace,
        driver=driver,
    )
    # The id is new, so a refusal can only mean that the store's client repeated a write that had arrived.
    store.put_record(_JOBS + job.id, msgspec.json.encode(job), None)
    return job


def find_job(store: Store, job_id: str) -> JobRecord | None:
    record = store.get_record(_JOBS + job_id) if _is_id(job_id) else None
    return msgspec.json.decode(record.data, type=JobRecord) if record else None


def read_job(store: Store, job_id: str) -> JobRecord:
    if job := find_job(store, job_id):
        return job
    raise _unknown(job_id)


def list_jobs(store: Store) -> list[JobRecord]:
    """Newest first."""
    jobs = [msgspec.json.decode(record.data, type=JobRecord) for record in store.list_records(_JOBS).values()]
    return sorted(jobs, key=lambda job: job.created, reverse=True)


def claimed_jobs(store: Store) -> list[JobRecord]:
    """The jobs that are live or can be retried, oldest first."""
    claims = read_catalog(store).claims
    jobs = list_jobs(store) if len(claims) > _READ_ONE_BY_ONE else [find_job(store, job_id) for job_id in claims]
    return sorted((job for job in jobs if job and job.id in claims), key=lambda job: job.submitted)


def is_behind(store: Store, job: JobRecord) -> bool:
    return any(map(job.must_wait_for, claimed_jobs(store)))


def update_job(store: Store, job_id: str, change: Callable[[JobRecord], T]) -> T:
    """Applies `change` atomically. It edits its argument, may run several times, and may raise to change nothing."""
    for attempt in range(_ATTEMPTS):
        record = store.get_record(_JOBS + job_id) if _is_id(job_id) else None
        if record is None:
            raise _unknown(job_id)
        job = msgspec.json.decode(record.data, type=JobRecord)
        result = change(job)
        data = msgspec.json.encode(job)
        if data == record.data or store.put_record(_JOBS + job_id, data, record.version):
            return result
        time.sleep(random.uniform(0, min(0.2, 0.005 * attempt)))
    raise UnavailableError(f"too many processes are changing job {job_id} at once; try again")


def delete_job(store: Store, job_id: str) -> None:
    store.delete_record(_SKIPPED + job_id)
    store.delete_record(_JOBS + job_id)


def save_skipped(store: Store, job_id: str, skipped: list[Skipped]) -> None:
    """A long list has a record of its own, so that listing jobs stays cheap."""
    if len(skipped) > SKIPPED_IN_RECORD:
        earlier = store.get_record(_SKIPPED + job_id)
        store.put_record(_SKIPPED + job_id, pack(skipped), earlier.version if earlier else None)


def load_skipped(store: Store, job: JobRecord) -> list[Skipped]:
    record = store.get_record(_SKIPPED + job.id) if job.counts.skipped > len(job.skipped) else None
    return unpack(record.data, list[Skipped]) if record else job.skipped


def release_claim(store: Store, job_id: str) -> None:
    def release(catalog: Catalog) -> None:
        catalog.claims.pop(job_id, None)

    update_catalog(store, release)


def describe(job: JobRecord, skipped: list[Skipped], waiting: str | None) -> Job:
    return Job(
        id=job.id,
        source=job.source,
        kind=job.kind,
        state=job.state,
        progress=job.progress,
        counts=job.counts,
        skipped=skipped,
        warnings=job.warnings,
        interpreted=job.interpreted,
        waiting=waiting,
        error=job.error,
        replaces=job.replaces,
        retryable=job.retryable,
        created=rfc3339(job.created),
        finished=rfc3339(job.finished) if job.finished else None,
    )


def rfc3339(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{16}", text))


def _unknown(job_id: str) -> NotFoundError:
    return NotFoundError(f"there is no job {job_id[:40]!r}")
