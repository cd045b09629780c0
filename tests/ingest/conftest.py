from collections.abc import Iterator
from contextlib import closing

import pytest

from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store
from tests.ingest.harness import Traps
from tests.support.fixtures import access


@pytest.fixture
def settings(store_location: str) -> Settings:
    """A tree of a dozen files makes several batches."""
    return Settings(**access(store_location), batch_bytes=2000)


@pytest.fixture
def store(settings: Settings) -> Iterator[Store]:
    with closing(open_store(settings)) as store:
        yield store


@pytest.fixture
def service(store: Store, settings: Settings) -> IngestService:
    return IngestService(store, settings, processes=0)


@pytest.fixture
def traps(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Iterator[Traps]:
    traps = Traps(tmp_path_factory.mktemp("traps"))
    for name, value in traps.environment.items():
        monkeypatch.setenv(name, value)
    yield traps
    traps.open_gate()
