"""Turns `REFSCOPE_STORE` into a store."""

import os
import re
from pathlib import Path

from refscope.errors import InputError
from refscope.settings import Settings
from refscope.store.protocol import Store

# A URL of any scheme, or `host:9200`. This is a mistyped address, so no folder of that name is created.
_LIKE_AN_ADDRESS = r"[\w+.-]{2,}:/|[^/\\]+:\d+(/|$)"


def is_search_server(settings: Settings) -> bool:
    return settings.store.lower().startswith(("http://", "https://"))


def store_folder(settings: Settings) -> Path:
    """Where the embedded store is, whether or not it exists yet."""
    if not settings.store:
        import platformdirs

        return platformdirs.user_data_path("refscope", appauthor=False)
    if ":" in settings.store and re.match(_LIKE_AN_ADDRESS, settings.store):
        raise InputError("REFSCOPE_STORE must be a folder, or a URL that starts with http:// or https://")
    return Path(os.path.expanduser(settings.store))


def store_exists(settings: Settings) -> bool:
    """Unlike opening it, this creates nothing."""
    if is_search_server(settings):
        from refscope.store.elastic.store import has_indices

        return has_indices(settings)
    from refscope.store.database import FILE_NAME

    return (store_folder(settings) / FILE_NAME).is_file()


def open_store(settings: Settings) -> Store:
    """Creates the store if it is new. Each kind is imported late, as the search clients are slow to load."""
    if is_search_server(settings):
        from refscope.store.elastic.store import SearchServerStore

        return SearchServerStore(settings)
    from refscope.store.embedded import EmbeddedStore

    return EmbeddedStore(store_folder(settings))
