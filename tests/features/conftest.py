import pytest

from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.inputs.helpers import write_tree


@pytest.fixture(scope="module", params=["embedded", "search-server"])
def store(request, tmp_path_factory):
    embedded = request.param == "embedded"
    location = str(tmp_path_factory.mktemp("store")) if embedded else request.getfixturevalue("new_search_url")()
    return open_store(Settings(store=location))


@pytest.fixture(scope="module")
def index(store, tmp_path_factory):
    """Ingests each keyword's files as the source of that name, and gives a reader."""

    def ingest(**sources):
        for name, files in sources.items():
            ingest_path(store, write_tree(tmp_path_factory.mktemp(name), files), name)
        return IndexReader(store)

    return ingest
