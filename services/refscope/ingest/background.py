"""Runs staged jobs when there is no broker, in a process of its own that outlives the server which started it."""

import atexit
import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import msgspec

from refscope import logs
from refscope.errors import RefscopeError
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest import tasks
from refscope.ingest.collection import collect_quietly
from refscope.ingest.driver import Driver
from refscope.ingest.leases import Lease
from refscope.ingest.pool import Pool, collect_after_job, python_command, relax_garbage_collector, usable_cores
from refscope.ingest.publish import conclude
from refscope.ingest.records import JobRecord, claimed_jobs, update_job
from refscope.ingest.steps import job_reader
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store

_LINGER_SECONDS = 1800
_POLL_SECONDS = 0.1

_log = logging.getLogger("refscope.ingest.background")


def is_unattended(job: JobRecord) -> bool:
    return job.live and job.staged and not job.by_celery and (job.driver is None or job.driver.lapsed())


def _next_job(store: Store) -> JobRecord | None:
    jobs = claimed_jobs(store)
    return next((job for job in jobs if is_unattended(job) and not any(map(job.must_wait_for, jobs))), None)


class Background:
    """Keeps at most one runner alive, which takes unattended jobs one by one until none is left."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._lock = threading.Lock()
        self._wanted = self._supervising = False

    def wake(self) -> None:
        with self._lock:
            self._wanted = True
            if not self._supervising:
                self._supervising = True
                atexit.register(self._hand_over)
                threading.Thread(target=self._supervise, daemon=True).start()

    def _supervise(self) -> None:
        while True:
            with self._lock:
                self._supervising, self._wanted = self._wanted, False
                if not self._supervising:
                    atexit.unregister(self._hand_over)
                    return
            try:
                if (job := _next_job(self._store)) and job.kind == "update":
                    # The runner of another of the server's processes may be waiting for it.
                    time.sleep(3 * _POLL_SECONDS)
                    job = _next_job(self._store)
                if job and self._start_runner().wait() < 0:
                    self.wake()
            except (OSError, RefscopeError) as error:
                _log.warning("cannot start a process for jobs", extra={"error": str(error)})

    def _hand_over(self) -> None:
        """The supervising thread ends with this process, perhaps before it has seen the latest job."""
        with suppress(OSError, RefscopeError):
            if _next_job(self._store):
                self._start_runner()

    def _start_runner(self) -> "subprocess.Popen[bytes]":
        command = python_command("refscope.ingest.background")
        runner = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
        assert runner.stdin
        with suppress(BrokenPipeError), runner.stdin:
            runner.stdin.write(msgspec.json.encode(self._settings))
        return runner


def run_unattended(store: Store, settings: Settings, processes: int) -> None:
    """After a watcher's job it waits for the next, while its server lives: starting again would take seconds."""
    server, until, reader = os.getppid(), 0.0, IndexReader(store, settings)
    with closing(Pool(processes, settings)) as pool:
        while (job := _next_job(store)) or (time.monotonic() < until and os.getppid() == server):
            lease = Lease.take(settings.lease_seconds)
            if job is None:
                time.sleep(_POLL_SECONDS)
            elif _adopt(store, job.id, lease):
                driver = Driver(reader if job.kind == "update" else job_reader(store, settings), pool, job.id, lease)
                with logs.bound(job_id=job.id), suppress(RefscopeError), driver.in_charge():
                    _log.info("job started", extra={"source": job.source})
                    driver.run()
                collect_quietly(store)
                if (published := read_catalog(store).sources.get(job.source)) and published.origin.watcher:
                    until = time.monotonic() + _LINGER_SECONDS
                    pool.keep_one()
                    collect_after_job()


def _adopt(store: Store, job_id: str, lease: Lease) -> bool:
    def adopt(job: JobRecord) -> bool:
        if is_unattended(job) and not conclude(store, job):
            if job.tasks[tasks.FINISH].attempt:
                tasks.died(job, tasks.FINISH, "its process stopped")
            # Batches ran in other processes, so they are not what ended the driver.
            for task in job.tasks.values():
                task.attempt = None
            job.driver = lease if job.live else None
        return job.driver is not None and job.driver.token == lease.token

    return update_job(store, job_id, adopt)


def main() -> None:
    settings = msgspec.json.decode(sys.stdin.buffer.read(), type=Settings)
    logs.configure(settings)
    relax_garbage_collector()
    try:
        with closing(open_store(settings)) as store:
            run_unattended(store, settings, settings.ingest_processes or usable_cores())
    except RefscopeError as error:
        _log.warning("jobs must wait", extra={"error": str(error)})
        sys.exit(2)


if __name__ == "__main__":
    main()
