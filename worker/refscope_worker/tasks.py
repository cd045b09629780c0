"""The Celery tasks. Each process of a pool is a new interpreter, which imports this and reads the settings anew."""

import logging
from contextlib import suppress
from functools import cache

from celery import Task, current_app, shared_task, signals
from celery.exceptions import SoftTimeLimitExceeded

from refscope import logs
from refscope.errors import FormatError, NotFoundError, RefscopeError, StoreFullError, UnavailableError
from refscope.ingest import endings, following, steps
from refscope.ingest.collection import collect_quietly
from refscope.ingest.pool import CrashError, crash_of, relax_garbage_collector
from refscope.ingest.records import Attempt, claimed_jobs
from refscope.ingest.service import IngestService
from refscope.ingest.tasks import FINISH
from refscope.ingest.workers import dispatch, forget_dead_workers
from refscope.settings import Settings
from refscope.store.protocol import Store
from refscope_worker.queue import CeleryQueue

_log = logging.getLogger(__name__)
_settings = cache(Settings.from_environment)


def _store() -> Store:
    return steps.process_store(_settings())


def _queue() -> CeleryQueue:
    return CeleryQueue(current_app, _settings())


@signals.setup_logging.connect
def configure_logs(**_: object) -> None:
    logs.configure(_settings())
    logging.captureWarnings(True)
    # These log every message, without saying which job it is for.
    for name in ("celery.worker.strategy", "celery.app.trace", "celery.beat"):
        logging.getLogger(name).setLevel(logging.WARNING)


signals.worker_process_init.connect(lambda **_: relax_garbage_collector(), weak=False)


class Step(Task):  # type: ignore[misc]
    """A step of a job. It is retried if the store or the broker fails it, and any other known error ends the job."""

    Request = "refscope_worker.failures:ReportingRequest"
    autoretry_for = (UnavailableError,)
    dont_autoretry_for = (StoreFullError, FormatError)
    max_retries = 40
    retry_backoff = True
    throws = (RefscopeError, CrashError)

    def attempt(self, job_id: str, name: str) -> None:
        attempt = Attempt(self.request.id, self.request.retries, self.request.hostname)
        with logs.bound(job_id=job_id, task=name):
            try:
                if steps.run_queued_task(steps.job_reader(_store(), _settings()), job_id, name, attempt):
                    _log.info("task done", extra={"step": self.name})
            except RefscopeError as error:
                is_transient = isinstance(error, self.autoretry_for) and not isinstance(error, self.dont_autoretry_for)
                if is_transient and self.request.retries < self.max_retries:
                    _log.warning("the store failed a task", extra={"error": str(error)})
                else:
                    # Not in `on_failure`, which gets only as much of the error as can be pickled.
                    endings.fail(_store(), job_id, error)
                raise
            except Exception as error:
                _log.exception("a task crashed")
                # Celery would end the whole worker for a MemoryError.
                raise crash_of(error) from None

    def finish(self, job_id: str) -> None:
        self.attempt(job_id, FINISH)
        # The reconciler makes up for what fails here.
        with suppress(UnavailableError, NotFoundError):
            # Either this job has new batches, or it is over and another may have its turn.
            live = [job.id for job in claimed_jobs(_store()) if job.live]
            for each in [job_id] if job_id in live else live:
                dispatch(_store(), _queue(), each)
            if job_id not in live:
                collect_quietly(_store())


@shared_task(name="refscope.analyse", base=Step, bind=True)
def analyse(self: Step, job_id: str, batch: str) -> None:
    self.attempt(job_id, batch)


@shared_task(name="refscope.link", base=Step, bind=True)
def link(self: Step, job_id: str) -> None:
    """If no C++ needs resolving, it goes straight on to publish."""
    self.finish(job_id)


@shared_task(name="refscope.resolve", base=Step, bind=True)
def resolve(self: Step, job_id: str, batch: str) -> None:
    self.attempt(job_id, batch)


@shared_task(name="refscope.publish", base=Step, bind=True)
def publish(self: Step, job_id: str) -> None:
    """If another job has changed the source meanwhile, it links again first."""
    self.finish(job_id)


@shared_task(name="refscope.find_due_branches", throws=(RefscopeError,))
def find_due_branches() -> None:
    for source in following.take_due(_store(), _settings()):
        check_branch.delay(source)


@shared_task(name="refscope.check_branch", throws=(RefscopeError, SoftTimeLimitExceeded))
def check_branch(source: str) -> None:
    service = IngestService(_store(), _settings(), _queue(), processes=0)
    following.check(_store(), _settings(), source, service.submit)


@shared_task(name="refscope.collect", throws=(RefscopeError,))
def collect() -> None:
    forget_dead_workers(_store())
    collect_quietly(_store())
