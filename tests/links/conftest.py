import shutil
from contextlib import closing

import pytest

from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store


class Project:
    """Ingests trees given as {path: text}, and answers queries as `file:line` strings."""

    def __init__(self, store, folder):
        self.store, self.reader, self._folder = store, IndexReader(store), folder

    def ingest(self, files, source="main"):
        shutil.rmtree(self._folder, ignore_errors=True)
        for path, text in files.items():
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_text(text, encoding="utf-8")
        return ingest_path(self.store, self._folder, source)

    def hits(self, query):
        return list(find(self.reader, query))

    def lines(self, query):
        return " ".join(f"{hit.path.rpartition('/')[2]}:{hit.line}" for hit in self.hits(query))


@pytest.fixture(scope="module", params=["embedded", "search server"])
def module_project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("link")
    is_embedded = request.param == "embedded"
    location = str(folder / "store") if is_embedded else request.getfixturevalue("new_search_url")()
    with closing(open_store(Settings(store=location))) as store:
        yield Project(store, folder / "tree")


@pytest.fixture
def project(tmp_path):
    with closing(open_store(Settings(store=str(tmp_path / "store")))) as store:
        yield Project(store, tmp_path / "tree")
