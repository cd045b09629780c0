"""`refscope worker`: a Celery worker, with a sweeper and a beat as threads of its main process."""

import logging
import os
import socket
import threading
from contextlib import closing
from functools import cache

from celery import Celery, signals
from celery.beat import EmbeddedService, Scheduler

from refscope import logs
from refscope.errors import RefscopeError
from refscope.ingest import following, remote
from refscope.ingest.driver import job_reader
from refscope.ingest.leases import beat_seconds
from refscope.ingest.pool import relax_garbage_collector, usable_cores
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store
from refscope_worker.queue import RUN_TASK, CeleryQueue, make_app
from refscope_worker.service import check_settings

_FOLLOW_TASK, _TIDY_TASK = "refscope.follow", "refscope.tidy"
# Both in beats.
_FOLLOW_EVERY, _TIDY_EVERY = 5, 100

_log = logging.getLogger(__name__)


def run_worker(settings: Settings, concurrency: int | None = None) -> int:
    """Returns the exit status. SIGTERM or Ctrl-C lets the tasks at hand finish first."""
    check_settings(settings)
    app = make_app(settings)
    queue = CeleryQueue(app, settings)
    queue.check()
    processes = concurrency or settings.ingest_processes or usable_cores()
    with closing(open_store(settings)) as store:
        logs.configure(settings)
        logging.captureWarnings(True)
        # These log every message, without saying which job it is for.
        for name in ("celery.worker.strategy", "celery.app.trace", "celery.beat"):
            logging.getLogger(name).setLevel(logging.WARNING)
        _define_tasks(app, settings, queue)
        companions = _Companions(app, settings, remote.Sweeper(store, settings, queue, processes))
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_process_init.connect(lambda **_: relax_garbage_collector(), weak=False)
        signals.worker_ready.connect(lambda **_: companions.start(), weak=False)
        worker = app.Worker(
            hostname=f"refscope-{os.getpid()}@{socket.gethostname()}",
            concurrency=processes,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        try:
            worker.start()
        finally:
            companions.stop()
    return int(worker.exitcode or 0)


def _define_tasks(app: Celery, settings: Settings, queue: CeleryQueue) -> None:
    @cache
    def store() -> Store:
        """Only children call this, so none inherits another's connections."""
        return open_store(settings)

    def run_task(job_id: str, task: str) -> None:
        with logs.bound(job_id=job_id, task=task):
            remote.run_task(job_reader(store(), settings), queue, job_id, task)

    def follow() -> None:
        following.check_due(store(), settings, IngestService(store(), settings, queue, processes=0).submit)

    def tidy() -> None:
        remote.tidy(store())

    for name, function in ((RUN_TASK, run_task), (_FOLLOW_TASK, follow), (_TIDY_TASK, tidy)):
        app.task(name=name, throws=(RefscopeError,), shared=False)(function)
    periods = {_FOLLOW_TASK: _FOLLOW_EVERY * beat_seconds(settings), _TIDY_TASK: _TIDY_EVERY * beat_seconds(settings)}
    app.conf.beat_schedule = {name: {"task": name, "schedule": seconds} for name, seconds in periods.items()}


class _Companions:
    """As threads they end with the worker, however it ends."""

    def __init__(self, app: Celery, settings: Settings, sweeper: remote.Sweeper) -> None:
        self._settings, self._sweeper = settings, sweeper
        self._beat = EmbeddedService(app, thread=True, scheduler_cls=Scheduler)
        self._sweeping = threading.Thread(target=self._sweep_until_stopped, daemon=True)
        self._stop = threading.Event()

    def start(self) -> None:
        self._sweeping.start()
        self._beat.start()

    def stop(self) -> None:
        self._stop.set()
        if self._sweeping.is_alive():
            self._sweeping.join(self._settings.lease_seconds)

    def _sweep_until_stopped(self) -> None:
        while not self._stop.is_set():
            try:
                self._sweeper.sweep()
            except Exception:
                # If this thread ended, every lease of this worker would lapse.
                _log.exception("a sweep failed")
            self._stop.wait(beat_seconds(self._settings))
        self._sweeper.leave()
