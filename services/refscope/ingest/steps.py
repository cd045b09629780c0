"""A job's steps, as a Celery task or the local runner calls them."""

from collections.abc import Sequence
from functools import cache, partial

from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader
from refscope.ingest import tasks
from refscope.ingest.batch import run_batch
from refscope.ingest.linking import run_link_batch
from refscope.ingest.plan import Entry, load_batch, load_plan
from refscope.ingest.publish import finish
from refscope.ingest.records import Attempt, JobRecord, Task, is_behind, update_job
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store

BatchResult = tuple[str, SegmentInfo | None]

# For the processes of a pool, which keep their connections from one task to the next.
process_store = cache(open_store)


def job_reader(store: Store, settings: Settings) -> IndexReader:
    """Every process of an ingest has one, so its cache is small."""
    return IndexReader(store, settings).with_small_cache()


def run_batch_task(
    reader: IndexReader, job_id: str, plan: str, task: Task, unstaged: Sequence[Entry] = ()
) -> BatchResult:
    """Analyses or resolves. `unstaged` is the task's batch, if the store does not have it."""
    if task.work:
        return run_link_batch(reader, job_id, task)
    entries = unstaged or load_batch(reader.store, plan, task.batch)
    return run_batch(reader, job_id, plan, entries[task.first : task.end])


def run_queued_task(reader: IndexReader, job_id: str, name: str, attempt: Attempt) -> bool:
    """False if there was nothing to do, as for a message that comes twice or too early."""
    store = reader.store

    def take(job: JobRecord) -> JobRecord | None:
        if name == tasks.FINISH and name in job.tasks:
            # If it cannot start yet, it must be sent again.
            job.tasks[name].queued = False
            if is_behind(store, job):
                return None
        return job if job.by_celery and tasks.take(job, name, attempt) else None

    if not (job := update_job(store, job_id, take)):
        return False
    if name == tasks.FINISH:
        finish(reader, job, load_plan(store, job.plan), partial(load_batch, store, job.plan))
    else:
        result = run_batch_task(reader, job_id, job.plan, job.tasks[name])
        update_job(store, job_id, lambda job: tasks.complete(job, name, *result))
    return True
