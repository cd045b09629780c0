from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from deploy.local.servers import Redis
from tests.chaos.rig import OLD, Rig
from tests.support.servers import private_redis


@pytest.fixture
def redis() -> Iterator[Redis]:
    with private_redis() as server:
        yield server


@pytest.fixture
def make_rig(tmp_path) -> Iterator[Callable[..., Rig]]:
    """Ask for it after the servers that its processes use, so that they end first."""
    with ExitStack() as stack:
        yield lambda store, /, **settings: stack.enter_context(closing(Rig(tmp_path, store, settings)))


@pytest.fixture
def cluster(search_url, redis, make_rig) -> Rig:
    """The API and two workers, with OLD published."""
    return make_rig(search_url, broker=redis.url).launch(workers=2, content=OLD)


@pytest.fixture
def embedded(tmp_path, make_rig) -> Rig:
    """The API over an embedded store, with OLD published."""
    return make_rig(str(tmp_path / "store")).launch(workers=0, content=OLD)
