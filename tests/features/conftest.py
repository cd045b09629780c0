import lzma
from contextlib import closing
from pathlib import Path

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


@pytest.fixture
def format_1(tmp_path):
    """A store as the first release wrote it, and so with no symbols and no declarations."""
    packed = Path(__file__).parents[1] / "format/1/refscope.sqlite3.xz"
    (tmp_path / "refscope.sqlite3").write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(open_store(Settings(store=str(tmp_path)))) as opened:
        yield IndexReader(opened)
