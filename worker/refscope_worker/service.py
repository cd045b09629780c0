"""Chooses between local processes and Celery workers."""

from refscope.errors import InputError
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import is_search_server
from refscope.store.protocol import Store


def open_ingest(store: Store, settings: Settings) -> IngestService:
    """Does not contact the broker, and loads Celery only if one is set."""
    if not settings.broker:
        return IngestService(store, settings)
    check_settings(settings)
    from refscope_worker.queue import CeleryQueue, make_app

    return IngestService(store, settings, CeleryQueue(make_app(settings), settings))


def check_settings(settings: Settings) -> None:
    if not settings.broker.startswith(("redis://", "rediss://")):
        raise InputError("REFSCOPE_BROKER must be set to a URL that starts with redis:// or rediss://")
    if not is_search_server(settings):
        raise InputError(
            "REFSCOPE_BROKER needs a search server as REFSCOPE_STORE, since workers share no disk; "
            "set that to an Elasticsearch or OpenSearch URL, or unset REFSCOPE_BROKER to ingest with local processes"
        )
