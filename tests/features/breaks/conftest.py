import pytest

from refscope.settings import Settings
from refscope.store.opening import open_store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The checks do not depend on the store. `test_tablegen.py` makes every kind of read, and runs on both."""
    return open_store(Settings(store=str(tmp_path_factory.mktemp("store"))))
