import pytest

from tests.api.harness import TREE, serving, tar_of
from tests.support.fixtures import access


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server with default settings and the source `demo`, which no test changes."""
    with serving(store=tmp_path_factory.mktemp("store")) as running:
        running.ingest(tar_of(TREE), source="demo")
        yield running


@pytest.fixture(scope="session")
def server_on_search_server(new_search_url):
    with serving(**access(new_search_url())) as running:
        running.ingest(tar_of(TREE), source="demo")
        yield running


@pytest.fixture(scope="session", params=["embedded", "search-server"])
def each_server(request):
    """The same on each store. The servers are fixtures of their own, which last when pytest changes the parameter."""
    return request.getfixturevalue("server" if request.param == "embedded" else "server_on_search_server")
