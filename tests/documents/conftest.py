from contextlib import closing

import pytest

from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.documents.asking import Server
from tests.ingest.harness import write_tree
from tests.support.fixtures import access


@pytest.fixture
def server(search_url):
    return Server(search_url)


@pytest.fixture
def store(search_url):
    with closing(open_store(Settings(**access(search_url)))) as store:
        yield store


@pytest.fixture
def ingest(store, tmp_path):
    def ingest(source, files, into=store, **settings):
        return ingest_path(into, write_tree(tmp_path / "tree", files), source, settings=Settings(**settings))

    return ingest
