import threading
from contextlib import closing

import pytest

from refscope.cost import Meter, metered
from refscope.errors import ContentGoneError, FormatError, LimitError
from refscope.index.codec import compress
from refscope.index.unpacking import read_unpacked
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Blob

TEXTS = {f"owner/{number}": b"%d" % number * 200_000 for number in range(10, 50)}


@pytest.fixture
def store(store_location):
    with closing(open_store(Settings(store=store_location))) as opened:
        blobs = [Blob(key, compress(text)) for key, text in TEXTS.items()]
        opened.put_blobs([*blobs, Blob("owner/cut", blobs[0].data[:-3])])
        yield opened


def test_every_blob_comes_whatever_share_the_helper_takes(store):
    for count in 0, 1, 16, 40:
        keys = list(TEXTS)[:count]
        assert read_unpacked(store, keys) == {key: TEXTS[key] for key in keys}


@pytest.mark.parametrize(("key", "error"), [("owner/cut", FormatError), ("owner/gone", ContentGoneError)])
def test_a_failure_in_either_half_is_raised(store, key, error):
    some = list(TEXTS)[:16]
    for keys in [key, *some], [*some, key]:
        with pytest.raises(error):
            read_unpacked(store, keys)


def test_what_the_helper_makes_counts_against_the_request(store):
    with metered(Meter(Settings(max_query_bytes=5_000_000))), pytest.raises(LimitError):
        read_unpacked(store, list(TEXTS)[:16])


def test_a_request_does_not_wait_for_a_helper_that_another_has(store, monkeypatch):
    keys, get_blobs, taken, over = list(TEXTS)[:16], store.get_blobs, threading.Event(), threading.Event()

    def stall_the_first_helper(wanted):
        if threading.current_thread().name.startswith("unpacking"):
            taken.set()
            over.wait(30)
        taken.wait(30)
        return get_blobs(wanted)

    monkeypatch.setattr(store, "get_blobs", stall_the_first_helper)
    other = threading.Thread(target=read_unpacked, args=(store, keys))
    other.start()
    assert taken.wait(30)
    assert list(read_unpacked(store, keys)) == keys and other.is_alive()
    over.set()
    other.join()
