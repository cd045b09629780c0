"""Sends a watched folder's changes, says how that went, and starts afresh after a failure."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

from refscope.errors import InputError, RefscopeError
from refscope.inputs.types import Input
from refscope.inputs.watching import WatchedFolder
from refscope.settings import Settings
from refscope.store.database import FILE_NAME
from refscope.store.opening import is_search_server, store_folder
from refscope_cli.client import IndexClient
from refscope_cli.progress import LogProgress, report, watching
from refscope_cli.terminal import counted, some_of, tell, warn

_RETRY_SECONDS = (0.25, 30.0)


class Keeper:
    def __init__(self, client: IndexClient, source: str) -> None:
        self._client, self._source = client, source
        self._said: set[str] = set()

    def warn(self, *warnings: str) -> None:
        """Every job repeats the source's standing warnings, so each is said once."""
        warn(each for each in warnings if each not in self._said)
        self._said.update(warnings)

    def run(self, watch: Callable[[], WatchedFolder], *, replace: bool) -> bool:
        """Returns only if the first ingest fails."""
        with closing(watch()) as folder:
            with watching() as progress:
                job = self._client.ingest_watched(folder.whole(), self._source, progress, replace=replace)
            self._said.update(job.warnings)
            if not report(job):
                return False
            tell("watching for changes; Ctrl-C stops")
            failure = self._follow(folder)
        pause, said = _RETRY_SECONDS[0], ""
        while True:
            if failure != said:
                warn([f"{failure}; {self._source} is out of date until the whole folder can be ingested again"])
            time.sleep(pause)
            pause, said = min(pause * 2, _RETRY_SECONDS[1]), failure
            try:
                with closing(watch()) as folder:
                    self._send(folder.whole())
                    pause, said = _RETRY_SECONDS[0], ""
                    failure = self._follow(folder)
            except RefscopeError as error:
                failure = str(error)

    def _follow(self, folder: WatchedFolder) -> str:
        """Returns what went wrong."""
        try:
            while True:
                if changes := folder.changes():
                    self._send(changes)
        except RefscopeError as error:
            return str(error)

    def _send(self, given: Input) -> None:
        started = time.monotonic()
        job = self._client.ingest_watched(given, self._source, LogProgress(), replace=True)
        if job.state != "done":
            # Its input would be kept for a retry that will never come.
            if job.retryable:
                self._client.cancel(job.id)
            raise InputError(job.error or f"job {job.id} was {job.state}")
        self.warn(*job.warnings)
        counts, took = job.counts, f"{time.monotonic() - started:.1f} s"
        if given.kind == "tree":
            tell(f"{self._source}: up to date, with {counted(counts.total, 'file')}, in {took}")
            return
        self.warn(*(f"skipped {file.path}: {file.reason}" for file in job.skipped))
        skipped = {file.path for file in job.skipped}
        if paths := {*(file.path for file in given.files), *given.removed} - skipped:
            tell(f"{self._source}: {some_of(paths)}, in {took}")


def own_locations(settings: Settings) -> Callable[[str], bool]:
    """Whether a location is in the store, or is the file that this command's messages go to."""
    is_embedded = not settings.server and not is_search_server(settings)
    database = (str(store_folder(settings).resolve() / FILE_NAME),) if is_embedded else ()
    log = os.fstat(sys.stderr.fileno())

    def is_own(location: str) -> bool:
        with suppress(OSError):
            if os.path.samestat(os.lstat(location), log):
                return True
        return location.startswith(database)

    return is_own
