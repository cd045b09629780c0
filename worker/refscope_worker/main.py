"""`refscope worker`: a Celery node for ingest, with beat and the reconciler as threads, and a node for branches."""

import logging
import os
import socket
import threading
from contextlib import closing, suppress
from subprocess import DEVNULL, PIPE, Popen

from celery import signals
from celery.beat import EmbeddedService, Scheduler

from refscope.errors import RefscopeError
from refscope.ingest.leases import Lease, heartbeat_seconds
from refscope.ingest.pool import CHILD_ENVIRONMENT, leave_lost_folder, python_command, usable_cores
from refscope.ingest.reconciler import Reconciler
from refscope.ingest.workers import Worker, withdraw
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_worker.failures import failures
from refscope_worker.follower import NODE_OPTIONS
from refscope_worker.queue import CeleryQueue, make_app
from refscope_worker.service import check_settings
from refscope_worker.tasks import configure_logs

_log = logging.getLogger(__name__)


def run_worker(concurrency: int | None = None) -> int:
    """Returns the exit status. SIGTERM or Ctrl-C lets the ingest tasks at hand finish first."""
    settings = Settings.from_environment()
    check_settings(settings)
    app = make_app(settings)
    queue = CeleryQueue(app, settings)
    queue.check()
    os.environ.update(CHILD_ENVIRONMENT | os.environ)
    leave_lost_folder()
    lease = Lease.take(settings.lease_seconds)
    suffix = f"{lease.token[:8]}@{socket.gethostname()}"
    worker = Worker(lease, concurrency or settings.ingest_processes or usable_cores(), f"ingest-{suffix}")
    with closing(open_store(settings)) as store:
        configure_logs()
        stop, reconciler = threading.Event(), Reconciler(store, settings, queue, worker)
        arguments = reconciler, f"follow-{suffix}", heartbeat_seconds(settings), stop
        supervisor = threading.Thread(target=_supervise, args=arguments, daemon=True)

        def start_threads(**_: object) -> None:
            # Others must know that this worker is alive before it takes a task.
            reconciler.reconcile({})
            supervisor.start()
            EmbeddedService(app, thread=True, scheduler_cls=Scheduler).start()

        signals.worker_ready.connect(start_threads)
        node = app.Worker(hostname=worker.name, concurrency=worker.processes, **NODE_OPTIONS)
        try:
            node.start()
        finally:
            stop.set()
            if supervisor.is_alive():
                supervisor.join(settings.lease_seconds)
            with suppress(RefscopeError):
                withdraw(store, worker)
    return int(node.exitcode or 0)


def _supervise(reconciler: Reconciler, follower_name: str, seconds: float, stop: threading.Event) -> None:
    """Reconciles at each heartbeat and once more at the end, and keeps the node for branches running."""
    follower, is_last = None, False
    while not is_last:
        try:
            if follower is None or follower.poll() is not None:
                command = [*python_command("refscope_worker.follower"), follower_name]
                follower = Popen(command, stdin=PIPE, stdout=DEVNULL, start_new_session=True)
        except OSError:
            _log.exception("cannot start the node for branches")
        is_last = stop.wait(seconds)
        try:
            if reconciler.reconcile(reported := failures.copy()):
                for attempt in reported:
                    del failures[attempt]
        except Exception:
            # If this thread ended, the worker would be taken for dead.
            _log.exception("reconciling failed")
    if follower:
        follower.communicate()
