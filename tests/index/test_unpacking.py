import subprocess
import sys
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


def test_a_key_may_come_twice_and_reading_ahead_is_bounded(store):
    needed = list(TEXTS)[-2:]
    found = read_unpacked(store, needed * 2, [*TEXTS, *TEXTS])
    assert found.items() <= TEXTS.items() and set(needed) < found.keys() and len(found) < len(TEXTS) / 2


def test_it_works_in_a_forked_child_and_after_the_main_thread_has_ended(store, store_location):
    program = f"""
import os, threading
from refscope.index.unpacking import read_unpacked
from refscope.settings import Settings
from refscope.store.opening import open_store

def read():
    count = len(read_unpacked(open_store(Settings(store={store_location!r})), {list(TEXTS)!r}))
    print(count, any(each.name.startswith("unpacking") for each in threading.enumerate()), flush=True)

read()
if not os.fork():
    read()
    os._exit(0)
os.wait()
threading.Thread(target=lambda: (threading.main_thread().join(), read())).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "40 True\n40 True\n40 False\n"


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
