"""What a serving process keeps between requests."""

import logging
import threading
import time
from functools import cached_property

from refscope.errors import RefscopeError
from refscope.features.search import search
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_api.lanes import Lanes
from refscope_api.ratelimit import RateLimit
from refscope_worker.service import open_ingest

_log = logging.getLogger(__name__)

# Loads the tables that most queries need into the cache.
_WARMING_QUERY = "main in:main"


class Backend:
    """Opens the store on first use, which is after any fork, and tries again for as long as that fails."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rate_limit = RateLimit(settings.max_requests_per_minute)
        self.lanes = Lanes(settings)
        self._reader: IndexReader | None = None
        self._reader_lock = threading.Lock()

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

    def start_upkeep(self) -> None:
        threading.Thread(target=self._upkeep_loop, name="upkeep", daemon=True).start()

    def _upkeep_loop(self) -> None:
        """Warms the cache whenever the sources change, resumes orphaned jobs, and collects garbage."""
        warmed = None
        while True:
            try:
                if (sources := list_sources(self.reader)) and sources != warmed:
                    warmed = sources
                    search(self.reader, _WARMING_QUERY, limit=1)
                self.ingest.upkeep()
            except RefscopeError as error:
                _log.debug("upkeep must wait: %s", error)
            except Exception:
                _log.exception("upkeep failed")
            time.sleep(self.settings.lease_seconds * 2)
