"""The ways in which a job ends without publishing."""

import logging

from refscope.errors import ConflictError, InputError, RefscopeError
from refscope.ingest.publish import conclude
from refscope.ingest.records import JobRecord, release_claim, update_job
from refscope.ingest.replacing import ReplacementError
from refscope.store.protocol import Store

_log = logging.getLogger(__name__)


def fail(store: Store, job_id: str, error: RefscopeError) -> None:
    """A staged job keeps its claim, and so its input and finished batches, for a retry."""

    def change(job: JobRecord) -> bool:
        if job.live and not conclude(store, job):
            # The same input would fail in the same way.
            job.staged &= not isinstance(error, InputError | ReplacementError)
            job.replaces = error.replaces if isinstance(error, ReplacementError) else None
            job.end("failed", str(error))
        return job.retryable

    _log.warning("job failed", extra={"job_id": job_id, "error": str(error)})
    if not update_job(store, job_id, change):
        release_claim(store, job_id)


def cancel(store: Store, job_id: str, *, by_driver: bool = False) -> None:
    """Cancelling a failed job discards its input. Only the process that is publishing can still stop that."""

    def change(job: JobRecord) -> None:
        if conclude(store, job):
            raise ConflictError(f"job {job_id} is done, and cannot be cancelled")
        if job.live and job.progress.phase == "publishing" and not by_driver:
            raise ConflictError(f"job {job_id} is being published, and cannot be cancelled")
        if job.live:
            job.end("cancelled")
        job.discard_input()

    update_job(store, job_id, change)
    release_claim(store, job_id)


def needs_settling(job: JobRecord) -> bool:
    return job.live and (job.progress.phase == "publishing" or bool(job.driver and job.driver.lapsed()))


def settle(store: Store, job: JobRecord) -> JobRecord:
    """An edit of the record for a process that may have died: after publishing, or with the only copy of the input."""
    is_lost = job.live and not job.staged and job.driver and job.driver.abandoned()
    if not conclude(store, job) and is_lost:
        job.end("failed", "the process that was ingesting it stopped; ingest the input again")
    return job


def stop_for_removal(store: Store, job_id: str) -> None:
    """A job that is already publishing is left alone: it counts as having come after the removal."""

    def change(job: JobRecord) -> None:
        if job.live and job.progress.phase != "publishing":
            job.end("failed", f"the source {job.source!r} was removed while the job was under way")

    update_job(store, job_id, change)
