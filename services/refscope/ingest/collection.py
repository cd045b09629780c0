"""Deletes what no source, cursor or job needs. Any number of processes may do so at any time."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from refscope.errors import ContentGoneError, NotFoundError, UnavailableError
from refscope.index.catalog import Catalog, read_catalog, update_catalog
from refscope.index.codec import unpack
from refscope.index.manifest import Manifest, manifest_key
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.endings import needs_settling, settle
from refscope.ingest.records import JobRecord, delete_job, job_of, list_jobs, update_job
from refscope.store.protocol import Store

_RETRY_SECONDS = 24 * 3600
# A finished job stays for the first time whatever happens, and for the second while it is among the newest.
_HISTORY_SECONDS = (3600, 30 * 24 * 3600)
_HISTORY_JOBS = 100
# A watcher makes one for each save.
_HISTORY_UPDATES = 5
_ATTEMPTS = stop_after_attempt(5)

_log = logging.getLogger(__name__)


def collect(store: Store) -> None:
    jobs = list_jobs(store)
    _expire_claims_and_pins(store, jobs)
    _forget_old_jobs(store, jobs)
    store.settle()
    try:
        store.drop_owners(_unneeded(store, store.owners(), Catalog.snapshots))
    finally:
        _collect_documents(store)


def _collect_documents(store: Store) -> None:
    """Aliases move first, so that none is left to show a part of what is deleted."""
    if store.documents:
        store.documents.settle()
        try:
            unneeded = _unneeded(store, set(store.documents.counts()), Catalog.snapshots_keeping_documents)
        finally:
            follow_catalog(store)
        store.documents.drop(unneeded)


def _unneeded(store: Store, owners: set[str], snapshots: Callable[[Catalog], set[str]]) -> set[str]:
    """Owners are listed first: whatever wrote one had its claim by then, so the catalog read here accounts for it."""
    # A snapshot may have been replaced and collected since, and its successor may share its segments.
    for attempt in Retrying(retry=retry_if_exception_type(ContentGoneError), stop=_ATTEMPTS, reraise=True):
        with attempt:
            catalog = read_catalog(store)
            needed = _needed(store, snapshots(catalog))
    return {owner for owner in owners - needed if job_of(owner) not in catalog.claims}


def collect_quietly(store: Store) -> None:
    """For the end of something that has succeeded or failed on its own account. The next collection makes up for it."""
    try:
        collect(store)
    except UnavailableError as error:
        _log.info("collection was put off", extra={"error": str(error)})


def _needed(store: Store, snapshots: set[str]) -> set[str]:
    needed = set(snapshots)
    for data in store.get_blobs([manifest_key(snapshot) for snapshot in needed]).values():
        needed |= unpack(data, Manifest).owners()
    return needed


def _expire_claims_and_pins(store: Store, jobs: list[JobRecord]) -> None:
    # A job may have died before it had a claim, or after it had given that up.
    suspects = {job.id for job in jobs if needs_settling(job)}
    suspects |= read_catalog(store).claims.keys() - {job.id for job in jobs if job.live}
    ended = [job_id for job_id in suspects if not _needs_claim(store, job_id)]

    def expire(catalog: Catalog) -> None:
        now = time.time()
        catalog.pins = {snapshot: until for snapshot, until in catalog.pins.items() if until > now}
        catalog.holds = {move: hold for move, hold in catalog.holds.items() if hold.until > now}
        for job_id in ended:
            catalog.claims.pop(job_id, None)

    update_catalog(store, expire)


def _needs_claim(store: Store, job_id: str) -> bool:
    """Once false, false for ever: a job's record is written before its claim, and only a retryable job restarts."""
    try:
        return update_job(store, job_id, partial(_review, store))
    except NotFoundError:
        return False


def _review(store: Store, job: JobRecord) -> bool:
    settle(store, job)
    if job.retryable and (job.finished or 0) < time.time() - _RETRY_SECONDS:
        job.discard_input()
    return job.live or job.retryable


def _forget_old_jobs(store: Store, jobs: list[JobRecord]) -> None:
    now, updates = time.time(), Counter[str]()
    for job in (job for job in jobs if job.kind == "update" and job.finished and not job.retryable):
        updates[job.source] += 1
        if updates[job.source] > _HISTORY_UPDATES:
            delete_job(store, job.id)
    for position, job in enumerate(jobs):
        if job.finished and not job.retryable and now - job.finished > _HISTORY_SECONDS[position < _HISTORY_JOBS]:
            delete_job(store, job.id)
