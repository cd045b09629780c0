import gc

import pytest

from refscope.features.breaks import cpp_sides
from refscope.settings import Settings
from refscope.store.opening import open_store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The checks do not depend on the store. `test_tablegen.py` makes every kind of read, and runs on both."""
    return open_store(Settings(store=str(tmp_path_factory.mktemp("store"))))


@pytest.fixture(scope="module", autouse=True)
def no_full_collections():
    """A report makes two, and each would look through all of pytest's memory. The command's tests still make them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cpp_sides, "collect_all", gc.unfreeze)
        yield
