"""What a serving process keeps between requests."""

import logging
import threading
import time
from functools import cached_property

from refscope.errors import RefscopeError
from refscope.features.preloading import preload
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_api.lanes import Lanes
from refscope_api.ratelimit import RateLimit
from refscope_worker.service import open_ingest

_log = logging.getLogger(__name__)

# Readiness waits no longer for the first tables. Requests are answered meanwhile, only more slowly.
_PRELOAD_SECONDS = 5


class Backend:
    """Opens the store on first use, which is after any fork, and tries again for as long as that fails."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rate_limit = RateLimit(settings.max_requests_per_minute)
        self.lanes = Lanes(settings)
        self._reader: IndexReader | None = None
        self._reader_lock = threading.Lock()
        self._is_preloaded = threading.Event()
        self._is_preloaded.set()

    @property
    def reader(self) -> IndexReader:
        if self._reader is None:
            # Opened outside the lock, or requests would queue to wait in turn for a store that is down.
            store = open_store(self.settings)
            with self._reader_lock:
                self._reader = self._reader or IndexReader(store, self.settings)
            if self._reader.store is not store:
                store.close()
        return self._reader

    @cached_property
    def ingest(self) -> IngestService:
        return open_ingest(self.reader.store, self.settings)

    def wait_for_tables(self) -> None:
        """Only those that a new process loads."""
        self._is_preloaded.wait(_PRELOAD_SECONDS)

    def start_upkeep(self) -> None:
        self._is_preloaded.clear()
        threading.Thread(target=self._upkeep_loop, name="upkeep", daemon=True).start()

    def _upkeep_loop(self) -> None:
        """Warms the cache whenever the sources change, resumes orphaned jobs, and collects garbage."""
        warmed = None
        while True:
            try:
                try:
                    if (sources := list_sources(self.reader)) and sources != warmed:
                        warmed = sources
                        preload(self.reader)
                finally:
                    self._is_preloaded.set()
                self.ingest.upkeep()
            except RefscopeError as error:
                _log.debug("upkeep must wait: %s", error)
            except Exception:
                _log.exception("upkeep failed")
            time.sleep(self.settings.lease_seconds * 2)
