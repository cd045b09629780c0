"""The ways in which a search server fails, none of which may turn into a short answer or a lost write."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from deploy.local.daemon import free_port
from refscope.errors import ContentGoneError, FormatError, StoreFullError, UnavailableError
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import FORMAT_VERSION, Blob
from tests.support import faults
from tests.support.relay import Relay, Request, Response

BLOBS = [Blob(f"s/{number}", b"%d" % number) for number in range(6)]
CONTENT = {blob.key: blob.data for blob in BLOBS}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("refscope.store.elastic.client._WRITE_PAUSES", (0.01,) * 5)


@pytest.fixture(scope="module")
def filled_url(new_search_url):
    url = new_search_url()
    with closing(open_store(Settings(store=url))) as store:
        store.put_blobs(BLOBS)
        store.settle()
        store.put_record("job/1", b"one", None)
    return url


@pytest.fixture
def relay(filled_url, monkeypatch):
    monkeypatch.setattr("refscope.store.elastic.client._READ_PAUSES", (0.01,) * 3)
    with Relay(filled_url) as relay:
        yield relay


@pytest.fixture
def store(relay):
    with closing(open_store(Settings(store=relay.url))) as store:
        yield store


@pytest.fixture
def key(request):
    """A name that no other test uses in the shared store."""
    return "k-" + request.node.name


def administer(url, method, path, body=None):
    """`path` follows the store's prefix."""
    with Relay(url) as relay:
        target = f"/{url.rpartition('/')[2]}{path}"
        encoded = b"" if body is None else json.dumps(body).encode()
        response = relay.forward(Request(method, target, {"content-type": "application/json"}, encoded))
    assert response.status == 200, response.body
    return response.json()


def test_the_server_answers_a_read_in_one_request(store, relay):
    relay.requests.clear()
    assert store.get_blobs(CONTENT) == CONTENT
    assert len(relay.requests) == 1


@pytest.mark.parametrize(
    ("fault", "on"),
    [
        (faults.partial_shards, faults.READS),
        (faults.unassigned_shard, "_search"),
        (faults.timed_out, "_search"),
        (faults.overloaded, faults.READS),
        (faults.bad_gateway, faults.READS),
        (faults.cut_short, faults.READS),
        (faults.lost_reply, faults.READS),
    ],
)
def test_a_read_is_whole_or_an_error(store, relay, fault, on):
    reads = [
        (lambda: "s" in store.owners(), True),
        (lambda: list(store.list_records("job/")), ["job/1"]),
    ]
    if on == faults.READS:
        reads += [(lambda: store.get_blobs(CONTENT), CONTENT), (lambda: store.get_record("job/1").data, b"one")]
    for read, expected in reads:
        passing = relay.inject(fault, on, times=1)
        assert read() == expected
        assert passing.fired == 1
        relay.inject(fault, on)
        with pytest.raises(UnavailableError, match="search server") as raised:
            read()
        assert not isinstance(raised.value, ContentGoneError | StoreFullError)
        relay.heal()


@pytest.mark.parametrize("fault", [faults.rejected_items, faults.overloaded, faults.lost_request, faults.lost_reply])
def test_a_write_outlasts_a_passing_fault(store, relay, key, fault):
    blobs = {f"{key}/{number}": b"%d" % number for number in range(7)}
    relay.inject(fault, faults.WRITES, times=2)
    store.put_blobs(Blob(*item) for item in blobs.items())
    assert store.get_blobs(blobs) == blobs
    relay.inject(fault, faults.WRITES, times=2)
    assert store.put_record(key, b"first", None)
    relay.inject(fault, faults.WRITES, times=2)
    assert store.put_record(key, b"second", store.get_record(key).version)
    assert store.get_record(key).data == b"second"


def test_lasting_overload_is_not_called_a_full_disk(store, relay, key):
    relay.inject(faults.rejected_items, faults.WRITES)
    with pytest.raises(UnavailableError, match="overloaded"):
        store.put_blobs([Blob(f"{key}/1", b"")])


def test_a_full_disk_is_not_retried(store, relay, key):
    injection = relay.inject(faults.full_disk, faults.WRITES)
    with pytest.raises(StoreFullError, match="disk"):
        store.put_blobs([Blob(f"{key}/1", b"")])
    assert injection.fired == 1


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(("applied", "later_writes", "outcome"), [(True, 2, True), (False, 2, False), (True, 16, None)])
def test_a_lost_reply_while_others_write(store, relay, filled_url, key, exists, applied, later_writes, outcome):
    def overtaken(request, forward):
        if applied:
            forward(request)
        with closing(open_store(Settings(store=filled_url))) as other:
            for _ in range(later_writes):
                record = other.get_record(key)
                other.put_record(key, b"theirs", record and record.version)

    if exists:
        store.put_record(key, b"before", None)
    version = store.get_record(key).version if exists else None
    relay.inject(overtaken, faults.WRITES, times=1)
    if outcome is None:
        with pytest.raises(UnavailableError, match="whether a write took effect"):
            store.put_record(key, b"ours", version)
    else:
        assert store.put_record(key, b"ours", version) is outcome
    assert store.get_record(key).data == b"theirs"


def test_a_silent_server_times_out(relay):
    released = threading.Event()
    with closing(open_store(Settings(store=relay.url, store_timeout_seconds=1))) as store:
        relay.inject(lambda request, forward: released.wait() and None)
        with pytest.raises(UnavailableError, match="did not answer in time"):
            store.get_record("job/1")
    released.set()


def test_a_server_that_goes_away(filled_url):
    with Relay(filled_url) as relay:
        store = open_store(Settings(store=relay.url))
    with pytest.raises(UnavailableError, match=f"cannot reach the search server at {relay.origin}: Connection refused"):
        store.get_blobs(["s/1"])


def test_a_server_that_was_never_there():
    with pytest.raises(UnavailableError, match=r"cannot reach the search server .*: Connection refused"):
        open_store(Settings(store=f"http://127.0.0.1:{free_port()}"))


@pytest.mark.parametrize(
    ("greeting", "message"),
    [
        (Response(200, b"<html>Welcome</html>", "text/html"), "is not an Elasticsearch or OpenSearch server"),
        (Response.of({"name": "something else"}, 404), "is not an Elasticsearch or OpenSearch server"),
        (Response.of({"nodes": {"any": {"version": "1.3.0"}}}), "needs 2 or later"),
    ],
)
def test_another_kind_of_server_is_named(filled_url, greeting, message):
    with Relay(filled_url) as relay, pytest.raises(UnavailableError, match=message):
        relay.inject(lambda request, forward: greeting)
        open_store(Settings(store=relay.url))


def test_the_servers_own_write_block_is_a_full_disk(search_url):
    def block_then_write(request, forward):
        # The server lifts this block whenever it finds room on its disk, so it is set at the last moment.
        administer(search_url, "PUT", ".blobs/_settings", {"index.blocks.read_only_allow_delete": True})
        return forward(request)

    with Relay(search_url) as relay, closing(open_store(Settings(store=relay.url))) as store:
        store.put_blobs(BLOBS)
        relay.inject(block_then_write, faults.WRITES)
        with pytest.raises(StoreFullError):
            store.put_blobs(BLOBS)
            store.put_blobs(BLOBS)
        assert store.get_blobs(CONTENT) == CONTENT


def test_racing_creators_make_one_store_with_the_shards_and_replicas_asked_for(search_url):
    def create(number):
        with closing(open_store(Settings(store=search_url, store_shards=3, store_replicas=0))) as store:
            store.put_blobs([BLOBS[number]])
            return store.put_record("winner", b"", None)

    with ThreadPoolExecutor(6) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr("refscope.store.elastic.client._WRITE_PAUSES", (0.2,) * 50)
        assert sum(pool.map(create, range(6))) == 1
    (index,) = administer(search_url, "GET", ".blobs/_settings?flat_settings=true").values()
    assert (index["settings"]["index.number_of_shards"], index["settings"]["index.number_of_replicas"]) == ("3", "0")


@pytest.mark.parametrize(("lost", "kept"), [("blobs", "records"), ("records", "blobs")])
def test_a_store_that_lost_an_index_is_an_error_until_it_is_wholly_empty(search_url, lost, kept):
    settings = Settings(store=search_url)
    with closing(open_store(settings)) as store:
        store.put_blobs(BLOBS)
        store.put_record("catalog", b"", None)
        administer(search_url, "DELETE", f".{lost}-1")
        with pytest.raises(UnavailableError, match=f"lost its index .*{lost}-1"):
            open_store(settings)
        administer(search_url, "DELETE", f".{kept}-1")
        for use in (
            lambda: store.put_blobs(BLOBS),
            lambda: store.put_record("catalog", b"", None),
            lambda: store.get_record("catalog"),
            lambda: store.get_blobs(CONTENT),
            lambda: store.list_records(""),
            store.owners,
            store.describe,
        ):
            with pytest.raises(UnavailableError, match="have been deleted"):
                use()
    assert administer(search_url, "GET", "*") == {}
    with closing(open_store(settings)) as store:
        assert (store.owners(), store.get_record("catalog")) == (set(), None)


def test_nothing_needs_an_expensive_query(search_url):
    with Relay(search_url) as relay:
        relay.inject(faults.no_expensive_queries)
        with closing(open_store(Settings(store=relay.url))) as store:
            store.put_blobs(BLOBS)
            store.settle()
            for key in ("follows/a", "jobs/1", "jobs/2", "workers/1"):
                store.put_record(key, b"", None)
            assert list(store.list_records("jobs/")) == ["jobs/1", "jobs/2"]
            assert store.get_blobs(CONTENT) == CONTENT
            assert store.owners() == {"s"}
            store.drop_owners(["s"])
            assert store.owners() == set()


def test_an_interrupted_creation_is_finished(search_url):
    with Relay(search_url) as relay, pytest.raises(UnavailableError):
        relay.inject(faults.lost_request, r"\.records-1$")
        open_store(Settings(store=relay.url))
    with closing(open_store(Settings(store=search_url))) as store:
        assert store.put_record("catalog", b"", None)


def test_a_format_that_was_raised_in_one_index_only_is_raised_in_the_other(search_url):
    open_store(Settings(store=search_url)).close()
    administer(search_url, "PUT", ".records/_mapping", {"_meta": {"refscope_format": 1, "holds": "records"}})
    with closing(open_store(Settings(store=search_url))) as store:
        store.put_blobs(BLOBS)
    found = {
        name.rpartition(".")[2]: each["mappings"]["_meta"] for name, each in administer(search_url, "GET", "*").items()
    }
    assert found == {
        f"{holds}-1": {"refscope_format": FORMAT_VERSION, "holds": holds} for holds in ("blobs", "records")
    }


@pytest.mark.parametrize(
    ("meta", "message"),
    [({"refscope_format": FORMAT_VERSION + 1}, "upgrade refscope"), ({}, "not part of a refscope store")],
)
def test_a_newer_or_foreign_index_is_refused(search_url, meta, message):
    open_store(Settings(store=search_url)).close()
    administer(search_url, "PUT", ".records/_mapping", {"_meta": meta})
    with pytest.raises(FormatError, match=message):
        open_store(Settings(store=search_url))
