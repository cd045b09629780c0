"""Everything that changes a store's content: the one entry point of the API and the command line."""

import dataclasses
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from os import PathLike, fspath

from refscope import logs
from refscope.errors import ConflictError, InputError, NotFoundError, RefscopeError, UnavailableError
from refscope.index.catalog import Catalog, read_catalog, update_catalog
from refscope.index.reader import IndexReader, unknown_source
from refscope.ingest import endings, following, records, tasks
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.background import Background, is_unattended
from refscope.ingest.collection import collect_quietly
from refscope.ingest.driver import Driver
from refscope.ingest.job import Job
from refscope.ingest.leases import Lease
from refscope.ingest.order import take_turn
from refscope.ingest.pool import Pool, usable_cores
from refscope.ingest.records import JobRecord, claimed_jobs
from refscope.ingest.replacing import check_request
from refscope.ingest.request import Request, check_source_name, gather, would_be_emptied
from refscope.ingest.steps import job_reader
from refscope.ingest.workers import Queue, dispatch, live_workers
from refscope.inputs.opening import Input, InputOptions, open_input
from refscope.settings import Settings
from refscope.store.protocol import Store

__all__ = ["IngestService", "Job", "Watcher", "ingest_path", "require_done"]

Watcher = Callable[[Job], None]

_POLL_SECONDS = (0.05, 0.2)
_OUTAGE_SECONDS = 300
# Processes start while a job is planned: one for so much input, but few, as most of it may prove unchanged.
_BYTES_PER_EARLY_PROCESS, _MOST_EARLY_PROCESSES = 2 << 20, 8

_log = logging.getLogger(__name__)


def _ignore(job: Job) -> None:
    pass


class IngestService:
    """Safe to share between threads. With a queue, Celery workers do the work; without, local processes do.

    `refscope_worker.service.open_ingest` makes the one that the settings ask for. `processes=0` makes the blocking
    methods analyse in the calling process, which starts sooner and has no guard against a file that crashes it.
    """

    def __init__(
        self, store: Store, settings: Settings, queue: Queue | None = None, processes: int | None = None
    ) -> None:
        self.store, self.settings, self._queue = store, settings, queue
        self._processes = (settings.ingest_processes or usable_cores()) if processes is None else processes
        self._background = Background(store, settings)
        self._warm: tuple[Pool, IndexReader] | None = None

    @contextmanager
    def kept_warm(self) -> Iterator[None]:
        """Within it, a job finds the process and the tables of the one before. Only one thread may start jobs."""
        with closing(Pool(self._processes, self.settings)) as pool:
            self._warm = pool, IndexReader(self.store, self.settings)
            try:
                yield
            finally:
                self._warm = None

    def ingest(
        self,
        locations: Sequence[str],
        source: str | None = None,
        options: InputOptions | None = None,
        watch: Watcher = _ignore,
        *,
        replace: bool = True,
    ) -> list[Job]:
        """Runs one job for each source that the inputs go to, and returns them when they are over.

        A job that is not `done` has its reason in `error`. A KeyboardInterrupt cancels the job at hand.
        Without `replace`, a write that would replace anything raises ReplacementError, or fails its job.
        """
        turn = self.begin(source)
        with ExitStack() as stack:
            opened = (open_input(location, options or InputOptions(), self.settings) for location in locations)
            inputs = [stack.enter_context(given) for given in opened]
            return self.ingest_opened(inputs, source, watch, replace=replace, turn=turn)

    def begin(self, source: str | None) -> float:
        """Returns a turn for a write whose input is yet to be opened, which may take long."""
        if source is not None:
            check_source_name(source)
        self.check_broker()
        return take_turn(self.store)

    def ingest_opened(
        self,
        inputs: Sequence[Input],
        source: str | None = None,
        watch: Watcher = _ignore,
        *,
        replace: bool = True,
        verify: bool = False,
        turn: float | None = None,
    ) -> list[Job]:
        """With `verify`, no stored content is used again unread."""
        turn = turn or take_turn(self.store)
        requests = [dataclasses.replace(request, verify=verify) for request in self._requests(inputs, source, replace)]
        return [self._run(request, watch, turn) for request in requests]

    def submit(self, location: str, source: str | None = None, options: InputOptions | None = None) -> Job:
        """Returns as soon as the input is safe in the store. The job goes on without the caller."""
        turn = self.begin(source)
        with open_input(location, options or InputOptions(), self.settings) as given:
            return self.submit_opened([given], source, turn=turn)

    def submit_opened(
        self, inputs: Sequence[Input], source: str | None = None, *, replace: bool = True, turn: float | None = None
    ) -> Job:
        request, *others = self._requests(inputs, source, replace)
        if others:
            raise InputError(f"one job fills one source, and these inputs go to {len(others) + 1}; name the source")
        return self._submit(request, turn)

    def reindex(self, source: str, watch: Watcher = _ignore) -> Job:
        """Analyses the source's stored text again, and returns when the job is over."""
        return self._run(self._reindexing(source), watch)

    def submit_reindex(self, source: str) -> Job:
        return self._submit(self._reindexing(source))

    def remove_files(self, source: str, paths: Sequence[str], watch: Watcher = _ignore) -> Job:
        """It is a job, as other files' symbols may depend on these. Returns when that is over."""
        return self._run(self._removing(source, paths), watch)

    def submit_remove_files(self, source: str, paths: Sequence[str]) -> Job:
        return self._submit(self._removing(source, paths))

    def wait(self, job_id: str, watch: Watcher = _ignore) -> Job:
        """Returns the job when it is over. It outlasts a restart of the search server."""
        pause, answered = _POLL_SECONDS[0], time.monotonic()
        while True:
            try:
                job = self.job(job_id)
            except UnavailableError:
                if time.monotonic() > answered + _OUTAGE_SECONDS:
                    raise
            else:
                watch(job)
                if job.over:
                    return job
                answered = time.monotonic()
            time.sleep(pause)
            pause = min(pause * 1.2, _POLL_SECONDS[1])

    def job(self, job_id: str) -> Job:
        job = self._attend(records.read_job(self.store, job_id))
        obstacle = self._obstacle() if self._is_idle(job) else None
        return records.describe(job, records.load_skipped(self.store, job), obstacle)

    def jobs(self, limit: int = 100) -> list[Job]:
        """Newest first, each with no more than its first 20 skipped files."""
        jobs = [self._attend(job) for job in records.list_jobs(self.store)[:limit]]
        obstacle = self._obstacle() if any(map(self._is_idle, jobs)) else None
        return [records.describe(job, job.skipped, obstacle if self._is_idle(job) else None) for job in jobs]

    def cancel(self, job_id: str) -> Job:
        """Raises ConflictError for a job that has published. For a failed job, it discards the staged input."""
        endings.cancel(self.store, job_id)
        collect_quietly(self.store)
        return self.job(job_id)

    def retry(self, job_id: str) -> Job:
        """Queues a failed job again, under the same id."""

        def restart(job: JobRecord) -> None:
            if not job.retryable:
                cause = "its input is not kept; ingest it again" if job.state == "failed" else f"it is {job.state}"
                raise ConflictError(f"job {job_id} cannot be retried: {cause}")
            tasks.restart(job, take_turn(self.store))
            job.by_celery = self._queue is not None

        self.check_broker()
        records.update_job(self.store, job_id, restart)
        self._set_off(job_id)
        return self.job(job_id)

    def remove(self, source: str) -> None:
        """Jobs that are under way for the source fail, and it follows no branch any more, so that it stays away.

        Raises UnavailableError if the source is gone but its alias could not be removed.
        """

        def drop(catalog: Catalog) -> bool:
            return catalog.sources.pop(source, None) is not None

        followed = following.forget(self.store, source)
        jobs = [job for job in claimed_jobs(self.store) if job.live and job.source == source]
        for job in jobs:
            endings.stop_for_removal(self.store, job.id)
        if not update_catalog(self.store, drop) and not jobs and not followed:
            raise NotFoundError(unknown_source(source, read_catalog(self.store)))
        try:
            follow_catalog(self.store, source)
        except UnavailableError as error:
            raise UnavailableError(
                f"the source {source!r} was removed, but its alias may still show it until `refscope doctor` "
                f"or a later collection removes that: {error}"
            ) from error
        finally:
            collect_quietly(self.store)

    def upkeep(self) -> None:
        """For a server to call now and then: resumes jobs whose process died, and collects."""
        for job in claimed_jobs(self.store):
            self._attend(job)
        collect_quietly(self.store)

    def check_broker(self) -> None:
        """Raises UnavailableError if there is a broker and it does not answer."""
        if self._queue:
            self._queue.check()

    def _requests(self, inputs: Sequence[Input], source: str | None, replace: bool) -> list[Request]:
        requests = gather(inputs, source, replace=replace)
        for request in () if replace else requests:
            try:
                job_reader(self.store, self.settings).on_source(request.source, partial(check_request, request))
            except NotFoundError:
                check_request(request, None)
        return requests

    def _removing(self, source: str, paths: Sequence[str]) -> Request:
        if not paths:
            raise InputError("name the path of a file to remove")
        reader = job_reader(self.store, self.settings)
        stored = reader.on_source(source, lambda snapshot: {file.path for file in snapshot.files()})
        for path in paths:
            if path not in stored:
                raise NotFoundError(f"the source {source!r} has no file {path[:200]!r}")
        if stored.issubset(paths):
            raise ConflictError(would_be_emptied(source))
        self.check_broker()
        return Request(source, "add", removed=sorted(set(paths)))

    def _reindexing(self, source: str) -> Request:
        if source not in (catalog := read_catalog(self.store)).sources:
            raise NotFoundError(unknown_source(source, catalog))
        self.check_broker()
        return Request(source, "reindex")

    def _submit(self, request: Request, turn: float | None = None) -> Job:
        return self.job(self._start(request, _ignore, turn, here=False))

    def _run(self, request: Request, watch: Watcher, turn: float | None = None) -> Job:
        job_id = self._start(request, watch, turn, here=self._queue is None)
        try:
            return self.wait(job_id, watch)
        except KeyboardInterrupt:
            with suppress(RefscopeError):
                self.cancel(job_id)
            raise

    def _start(self, request: Request, watch: Watcher, turn: float | None, *, here: bool) -> str:
        """Runs the job to its end here, or else stages it and sets it off."""
        turn, lease = turn or take_turn(self.store), Lease.take(self.settings.lease_seconds)
        job_id = records.create_job(
            self.store, request.source, request.kind, turn, lease, may_replace=request.may_replace
        ).id
        # A job lists its source several times, and a small cache would not hold the list of a large one.
        pool, reader = self._warm or (Pool(self._processes, self.settings), IndexReader(self.store, self.settings))
        driver = Driver(reader, pool, job_id, lease, lambda job: watch(records.describe(job, job.skipped, None)))
        try:
            with logs.bound(job_id=job_id), ExitStack() as stack, driver.in_charge():
                stack.callback(pool.keep_one if self._warm and here else pool.close)
                _log.info("job submitted", extra={"source": request.source, "files": len(request.files)})
                if here and request.files and request.kind != "update":
                    size = sum(file.size for file in request.files.values())
                    pool.reserve(min(1 + size // _BYTES_PER_EARLY_PROCESS, _MOST_EARLY_PROCESSES))
                driver.prepare(request, self._parallelism(), stage=not here)
                if here:
                    driver.run()
                else:
                    driver.hand_over(to_celery=self._queue is not None)
        except BaseException:
            collect_quietly(self.store)
            raise
        if here:
            collect_quietly(self.store)
        else:
            self._set_off(job_id)
        return job_id

    def _parallelism(self) -> int:
        return max(1, sum(worker.processes for worker in live_workers(self.store)) if self._queue else self._processes)

    def _set_off(self, job_id: str) -> None:
        if self._queue is None:
            self._background.wake()
            return
        try:
            dispatch(self.store, self._queue, job_id)
        except UnavailableError as error:
            _log.info("workers will find the job in the store", extra={"job_id": job_id, "error": str(error)})

    def _attend(self, job: JobRecord) -> JobRecord:
        """Whoever looks at a job whose process has died settles it, or sees that it goes on."""
        if endings.needs_settling(job):
            job = records.update_job(self.store, job.id, lambda job: endings.settle(self.store, job))
        if self._queue is None and is_unattended(job):
            self._background.wake()
        return job

    def _is_idle(self, job: JobRecord) -> bool:
        is_quiet = job.active < time.time() - self.settings.lease_seconds
        return job.live and job.by_celery and (is_quiet or not any(task.attempt for task in job.tasks.values()))

    def _obstacle(self) -> str | None:
        """What keeps workers from starting on jobs, if anything does."""
        try:
            if not live_workers(self.store):
                # On a full disk, live workers cannot say that they are.
                self.store.put_record("probe", b"", None)
                return "waiting for a worker: none is alive (start one with `refscope worker`)"
            self.check_broker()
        except UnavailableError as error:
            return f"waiting: {error}"
        return None


def ingest_path(
    store: Store,
    location: str | PathLike[str],
    source: str | None = None,
    options: InputOptions | None = None,
    settings: Settings | None = None,
    *,
    replace: bool = True,
) -> Job:
    """Ingests one input in the calling process. Raises unless the result is published."""
    service = IngestService(store, settings or Settings(), processes=0)
    (job,) = service.ingest([fspath(location)], source, options, replace=replace)
    return require_done(job)


def require_done(job: Job) -> Job:
    if job.state != "done":
        raise InputError(job.error or f"job {job.id} was {job.state}")
    return job
