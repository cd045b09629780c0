"""Fixtures for the whole suite: fresh stores, real servers, and the material that stays outside the project."""

import os
import signal
import subprocess
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from deploy.local import services
from deploy.local.packages import locked
from refscope.ingest.pool import relax_garbage_collector, usable_cores
from refscope.settings import Settings
from refscope.store.elastic.address import parse_address
from refscope.store.elastic.client import Client
from refscope.store.elastic.indices import Indices
from tests.support.security import without_login
from tests.support.selection import ADMINISTRATOR_VARIABLE, API_KEY_VARIABLE, SERVER_VARIABLE, VERSION_VARIABLE
from tests.support.servers import private_redis


def pytest_configure() -> None:
    # A developer's own settings must not aim a test at their store.
    for field in Settings.__struct_fields__:
        os.environ.pop(f"REFSCOPE_{field.upper()}", None)
    # A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish() -> None:
    """As in refscope's own processes. Otherwise a large parse looks through all of pytest's memory many times."""
    relax_garbage_collector()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers() -> int:
    """One more than the cores, since many tests mostly wait for a server or a lease."""
    return usable_cores() + 1


@pytest.fixture(scope="session")
def search_server() -> str:
    """The search server's URL, with no index prefix."""
    url = os.environ.get(SERVER_VARIABLE) or services.running().get("REFSCOPE_STORE")
    if not url:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"no search server: run `make services`, or set {SERVER_VARIABLE}")
    if version := os.environ.get(VERSION_VARIABLE):
        with closing(_client(url)) as client:
            assert client.product == ("Elasticsearch", version)
    return url.rstrip("/")


@pytest.fixture(scope="session")
def administrator() -> str:
    """A secured Elasticsearch's URL, as its superuser. A test that asks for it runs only where there is one."""
    return os.environ[ADMINISTRATOR_VARIABLE]


@pytest.fixture(scope="session")
def new_search_url(search_server: str) -> Iterator[Callable[[], str]]:
    """Makes URLs of empty stores that last until the run ends, for fixtures that outlive one test."""
    urls: list[str] = []

    def make() -> str:
        urls.append(_unused_url(search_server))
        return urls[-1]

    yield make
    for url in urls:
        delete_indices(url)


@pytest.fixture
def search_url(search_server: str) -> Iterator[str]:
    """The URL of an empty store on the search server."""
    url = _unused_url(search_server)
    yield url
    delete_indices(url)


@pytest.fixture(params=["embedded", "search-server"])
def store_location(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> str:
    """A value for REFSCOPE_STORE: an empty store of each kind."""
    if request.param == "embedded":
        return str(tmp_path_factory.mktemp("store"))
    return request.getfixturevalue("search_url")


@pytest.fixture
def redis_url() -> Iterator[str]:
    """An empty Redis that no other test uses."""
    with private_redis() as server:
        yield server.url


@pytest.fixture(scope="session")
def shared() -> Path:
    folder = services.CHECKOUT.parent / "shared"
    if not (folder / "listings").is_dir():
        pytest.skip("the reference material in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def llvm(shared: Path, tmp_path_factory: pytest.TempPathFactory) -> Callable[[int | str], Path]:
    """Gives the folder of an LLVM release's source."""

    @cache
    def fetch(release: str) -> subprocess.CompletedProcess[str]:
        # The run's processes share this folder. Two of them would each download and unpack the release.
        with locked(tmp_path_factory.getbasetemp().parent / f"llvm-{release}.lock"):
            return subprocess.run([shared / "bin/llvm-source", release], capture_output=True, text=True)

    def folder(release: int | str) -> Path:
        result = fetch(str(release))
        if result.returncode:
            pytest.skip(f"LLVM {release} cannot be fetched: {result.stderr.strip()[-200:]}")
        return Path(result.stdout.strip())

    return folder


def access(location: str) -> dict[str, str]:
    """The settings for a store. On a secured server they hold the API key, in place of the URL's password."""
    key = os.environ.get(API_KEY_VARIABLE)
    return (
        {"store": without_login(location), "store_api_key": key} if key and "://" in location else {"store": location}
    )


def delete_indices(url: str) -> None:
    with closing(_client(url)) as client:
        Indices(client, Settings()).delete()


def _client(url: str) -> Client:
    return Client(parse_address(Settings(store=url)), seconds=60)


def _unused_url(server: str) -> str:
    return f"{server}/test-{uuid.uuid4().hex[:12]}"
