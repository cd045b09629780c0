"""What every store must do: embedded, and on a search server."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refscope.errors import ContentGoneError
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import FORMAT_VERSION, Blob
from tests.support.fixtures import access

ODD_NAMES = ["a/b", "..", "é€𝄞", "a b+c%2F?#&", '"\\', "*", "_search", "a\nb", "#1", "x" * 600, "x" * 601, "A", "a"]
seeded = settings(
    max_examples=15, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture(scope="module", params=["embedded", "search-server"])
def location(request, tmp_path_factory):
    if request.param == "embedded":
        return str(tmp_path_factory.mktemp("store"))
    return request.getfixturevalue("new_search_url")()


@pytest.fixture
def store(location):
    # Several shards, since one would hide mistakes in merging their answers.
    with closing(open_store(Settings(**access(location), store_shards=2))) as store:
        yield store
        empty(store)


def empty(store):
    store.settle()
    store.drop_owners(store.owners())
    for key in store.list_records(""):
        store.delete_record(key)


def test_a_new_store_is_empty(store):
    assert (store.owners(), store.list_records(""), store.get_record("catalog")) == (set(), {}, None)
    assert store.get_blobs([]) == {}
    store.put_blobs([])
    store.drop_owners([])
    description = store.describe()
    assert description["format"] == FORMAT_VERSION
    assert {"kind", "location", "bytes"} <= description.keys()


def test_blobs_can_be_read_at_once_by_another_handle(store, location):
    blobs = {"s/empty": b"", "s/bytes": bytes(range(256))} | {f"s/{name}": name.encode() for name in ODD_NAMES}
    store.put_blobs(Blob(key, data) for key, data in blobs.items())
    with closing(open_store(Settings(**access(location)))) as other:
        assert other.get_blobs(blobs) == blobs
        assert other.get_blobs(["s/a", "s/a"]) == {"s/a": b"a"}


def test_writing_a_blob_again_is_harmless(store):
    store.put_blobs([Blob("s/1", b"one"), Blob("s/1", b"one")])
    store.put_blobs([Blob("s/1", b"one")])
    assert store.get_blobs(["s/1"]) == {"s/1": b"one"}


def test_a_missing_key_is_an_error_not_a_short_answer(store):
    store.put_blobs([Blob("s/1", b"one")])
    store.settle()
    with pytest.raises(ContentGoneError):
        store.get_blobs(["s/1", "s/2"])


def test_a_blob_larger_than_a_request(store):
    blobs = {f"s/{size}": random.Random(size).randbytes(size) for size in (2 << 20, (5 << 20) + 1)}
    store.put_blobs(Blob(key, data) for key, data in blobs.items())
    store.settle()
    assert store.get_blobs(blobs) == blobs
    store.drop_owners(["s"])
    assert store.owners() == set()


def test_more_blobs_and_owners_than_one_reply_may_hold(store):
    blobs = {f"owner-{number}/x": b"%d" % number for number in range(10_050)}
    store.put_blobs(Blob(key, data) for key, data in blobs.items())
    store.settle()
    assert store.get_blobs(blobs) == blobs
    assert store.owners() == {key.removesuffix("/x") for key in blobs}
    store.drop_owners([f"owner-{number}" for number in range(1, 10_050)])
    assert store.owners() == {"owner-0"}


def test_dropping_an_owner_spares_those_with_similar_names(store):
    others = {"s-1", "s.", "s0", "s1", "S", "ss", "s%", "*"}
    store.put_blobs([Blob(f"{owner}/1", b"kept") for owner in others])
    # Not settled, and more than one page of deletions.
    store.put_blobs(Blob(f"s/deep/{number}", b"dropped") for number in range(5100))
    store.drop_owners(["s", "never written"])
    assert store.owners() == others
    with pytest.raises(ContentGoneError):
        store.get_blobs(["s/deep/5099"])


@seeded
@given(st.lists(st.binary(max_size=50), max_size=12), st.uuids())
def test_any_bytes_are_read_as_written(store, contents, owner):
    blobs = {f"{owner}/{number}": data for number, data in enumerate(contents)}
    store.put_blobs(Blob(*item) for item in blobs.items())
    assert store.get_blobs(blobs) == blobs


def test_a_record_changes_only_from_the_expected_version(store):
    assert store.put_record("r", b"", None)
    first = store.get_record("r")
    assert first.data == b""
    assert not store.put_record("r", b"again", None)
    assert not store.put_record("r", b"wrong", "no such version")
    assert not store.put_record("absent", b"wrong", first.version)
    assert store.put_record("r", b"", first.version)
    assert store.get_record("r").version != first.version
    assert not store.put_record("r", b"stale", first.version)
    assert store.list_records("") == {"r": store.get_record("r")}


def test_a_version_does_not_come_back_after_a_delete(store):
    store.put_record("r", b"old", None)
    old = store.get_record("r")
    store.delete_record("r")
    store.delete_record("r")
    assert not store.put_record("r", b"stale", old.version)
    assert store.put_record("r", b"new", None)
    assert not store.put_record("r", b"stale", old.version)


def test_records_of_any_name_are_listed_by_prefix(store):
    keys = {f"job/{name}" for name in [*ODD_NAMES, "\U0010ffff", "y" * 1500]} | {"job", "job0", "job.", "JOB/a", ".."}
    for key in keys:
        assert store.put_record(key, key.encode(), None)
    for prefix in ["", "job", "job/", "job/*", "job/é", "job/x", "job/" + "y" * 1200, "nothing"]:
        listed = {key: record.data for key, record in store.list_records(prefix).items()}
        assert listed == {key: key.encode() for key in keys if key.startswith(prefix)}


def test_records_are_listed_across_pages(store, monkeypatch):
    monkeypatch.setattr("refscope.store.elastic.records._PAGE", 4)
    for count in range(1, 10):
        store.put_record(f"job/{count}", b"", None)
        assert len(store.list_records("job/")) == count


@seeded
@given(st.lists(st.tuples(st.sampled_from(["put", "stale", "delete"]), st.sampled_from("ab"), st.binary()), max_size=8))
def test_records_behave_as_a_dictionary(store, steps):
    model = {key: record.data for key, record in store.list_records("").items()}
    outdated = {}
    for step, key, data in steps:
        record = store.get_record(key)
        assert (record and record.data) == model.get(key)
        if step == "stale":
            assert not store.put_record(key, data, outdated.get(key, "never"))
            continue
        if step == "put":
            assert store.put_record(key, data, record and record.version)
            model[key] = data
        else:
            store.delete_record(key)
            model.pop(key, None)
        if record:
            outdated[key] = record.version
    assert {key: record.data for key, record in store.list_records("").items()} == model


def test_racing_writers_lose_no_update(store, location):
    def increment(handle):
        while True:
            record = handle.get_record("count")
            if handle.put_record("count", b"%d" % (int(record.data) + 1 if record else 1), record and record.version):
                return

    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        other = stack.enter_context(closing(open_store(Settings(**access(location)))))
        list(pool.map(increment, [store, other] * 20))
    assert store.get_record("count").data == b"40"
