"""Processes are killed while they write documents and move aliases."""

import threading
from contextlib import contextmanager

import pytest

from tests.chaos.rig import OLD
from tests.documents.asking import Server
from tests.ingest.harness import cpp_files, eventually
from tests.support import faults
from tests.support.relay import Relay

NEW = OLD | cpp_files("new", 20)

pytestmark = pytest.mark.chaos


@pytest.fixture
def relay(search_url):
    with Relay(search_url) as relay:
        yield relay


@contextmanager
def stalled(relay, on, *, takes_effect):
    """Leaves such requests unanswered until the block ends. Gives a function that waits for the first."""
    reached, released = threading.Event(), threading.Event()

    def stall(request, forward):
        if takes_effect:
            forward(request)
        reached.set()
        released.wait()

    relay.inject(stall, on)
    try:
        yield lambda: eventually(reached.is_set)
    finally:
        relay.heal()
        released.set()


def assert_only(rig, server, files):
    """The alias shows these files, and every stored document is of a segment that the source uses."""
    assert server.files("main") == files
    segments = {document["segment"] for document in server.documents("main")}
    eventually(lambda: rig.store.documents.settle() or rig.store.documents.counts().keys() == segments)


@pytest.mark.parametrize(
    ("on", "takes_effect"),
    [(faults.DOCUMENT_WRITES, True), (faults.ALIAS_MOVES, False), (faults.ALIAS_MOVES, True)],
    ids=["writing documents", "before the alias moves", "after the alias moves"],
)
def test_every_worker_is_killed(search_url, relay, redis, make_rig, on, takes_effect):
    rig, server = make_rig(search_url, store=relay.url, broker=redis.url).launch(2, OLD), Server(search_url)
    with rig.reading(OLD, NEW):
        with stalled(relay, on, takes_effect=takes_effect) as wait:
            job = rig.post(NEW)
            wait()
            for worker in rig.workers:
                rig.kill(worker)
            assert server.files("main") == (NEW if on == faults.ALIAS_MOVES and takes_effect else OLD)
        rig.start_worker()
        rig.expect_done(job, NEW)
    assert_only(rig, server, NEW)


def test_a_removal_is_killed_between_the_catalog_and_the_alias(search_url, relay, make_rig):
    rig, server = make_rig(search_url, store=relay.url), Server(search_url)
    assert rig.start("ingest", rig.tree(OLD)).wait() == 0
    with stalled(relay, faults.ALIAS_MOVES, takes_effect=False) as wait:
        removal = rig.start("remove", "main")
        wait()
        rig.kill(removal)
    assert server.files("main") == OLD
    assert rig.start("ingest", rig.tree({"a.cpp": "int a;\n"}), "--source", "other").wait() == 0
    assert server.aliases() == {"other"} and len(server.search(server.index)) == 1


def test_publishers_race(search_url, make_rig):
    rig, server = make_rig(search_url, ingest_processes=1), Server(search_url)
    versions = [OLD | cpp_files(f"v{number}", 3) for number in range(3)]
    processes = [rig.start("ingest", rig.tree(files, f"tree{number}")) for number, files in enumerate(versions)]
    assert [process.wait() for process in processes] == [0] * 3
    rig.launch(workers=0)
    shown = server.files("main")
    assert shown in versions
    rig.expect(shown)
    assert_only(rig, server, shown)
