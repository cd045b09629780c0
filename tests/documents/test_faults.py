"""Each fault ends in a retry or a clear message, and the published content is as it was."""

from contextlib import closing

import pytest

from refscope.admin.document_checks import check_documents
from refscope.errors import RefscopeError, UnavailableError
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest.collection import collect
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import cpp_files, eventually, expected_rows, found_rows
from tests.support import faults
from tests.support.relay import Relay

OLD, NEW = cpp_files("old"), cpp_files("new")


@pytest.fixture
def relayed(search_url, ingest):
    ingest("main", OLD)
    with Relay(search_url) as relay, closing(open_store(Settings(store=relay.url))) as store:
        yield relay, store


def assert_holds(server, store, files):
    collect(store)
    assert server.files("main") == files and found_rows(store, "main") == expected_rows(files)
    assert len(server.search(server.index)) == 36


def test_overload_and_lost_replies_are_retried(relayed, ingest, server, store):
    relay, through = relayed
    passing = (faults.overloaded, faults.rejected_items, faults.lost_reply, faults.bad_gateway)
    injections = [relay.inject(fault, faults.DOCUMENT_WRITES, times=1) for fault in passing]
    injections += [relay.inject(fault, faults.ALIAS_MOVES, times=1) for fault in (faults.overloaded, faults.lost_reply)]
    assert not ingest("main", NEW, through).warnings and all(each.fired for each in injections)
    assert_holds(server, store, NEW)


@pytest.mark.parametrize(("fault", "message"), [(faults.full_disk, "is full"), (faults.lost_request, "cannot reach")])
def test_a_full_disk_or_a_lost_node_fails_the_job(relayed, ingest, server, store, fault, message):
    relay, through = relayed
    relay.inject(fault, faults.DOCUMENT_WRITES)
    with pytest.raises(RefscopeError, match=message):
        ingest("main", NEW, through)
    assert_holds(server, store, OLD)


def test_an_alias_that_cannot_move_stays_whole_and_is_told_of(relayed, ingest, server, store):
    relay, through = relayed
    relay.inject(faults.lost_request, faults.ALIAS_MOVES)
    assert "the alias of 'main' lags" in ingest("main", NEW, through).warnings[0]
    assert server.files("main") == OLD
    assert_holds(server, store, NEW)


def test_a_removal_tells_of_an_alias_that_stays(relayed, server, store):
    relay, through = relayed
    relay.inject(faults.lost_request, faults.ALIAS_MOVES)
    with pytest.raises(UnavailableError, match="was removed, but its alias may still show it"):
        IngestService(through, Settings()).remove("main")
    assert not read_catalog(store).sources and server.files("main") == OLD
    collect(store)
    assert server.files("main") is None


def test_an_index_of_functions_with_no_node_stops_only_documents(ingest, server, store):
    ingest("main", OLD)
    server.ask("DELETE", f"/{server.index}")
    nowhere = {"settings": {"routing.allocation.require._name": "none"}, "aliases": {f"{server.prefix}.functions": {}}}
    assert server.ask("PUT", f"/{server.index}?wait_for_active_shards=0", nowhere)[0] == 200
    eventually(lambda: server.ask("GET", f"/_cluster/health/{server.index}")[1]["status"] == "red")

    assert store.describe()["health"] != "red"
    for setting, status in (("on", "failed"), ("off", "warning")):
        (check,) = check_documents(IndexReader(store, Settings(documents=setting)))
        assert check.status == status and "delete the index" in check.detail
    with pytest.raises(RefscopeError, match="REFSCOPE_DOCUMENTS=off"):
        ingest("main", NEW)
    for name in ("main", "other"):
        assert not ingest(name, OLD | NEW, documents="off").warnings
    IngestService(store, Settings()).remove("other")
    assert found_rows(store, "main") == expected_rows(OLD | NEW)

    server.ask("DELETE", f"/{server.index}")
    IngestService(store, Settings(), processes=0).reindex("main")
    assert server.files("main") == OLD | NEW


def test_the_alias_for_writes_is_put_back(ingest, server, store):
    def delete_alias():
        assert server.ask("DELETE", f"/{server.index}/_alias/{server.prefix}.functions")[0] == 200

    ingest("main", OLD)
    delete_alias()
    assert_holds(server, store, OLD)
    assert not ingest("main", NEW).warnings
    assert_holds(server, store, NEW)
    delete_alias()
    IngestService(store, Settings()).remove("main")
    assert server.search(server.index) == []


@pytest.mark.parametrize(
    ("change", "named"),
    [({"dynamic": True}, "dynamic"), ({"properties": {"symbols": {"type": "keyword", "ignore_above": 3}}}, "symbols")],
)
def test_a_changed_mapping(ingest, server, store, change, named):
    ingest("main", OLD)
    assert server.ask("PUT", f"/{server.index}/_mapping", change)[0] == 200
    with pytest.raises(RefscopeError, match=rf"has been changed \({named}\)"):
        ingest("main", NEW)
    assert_holds(server, store, OLD)
    assert [(check.status, named in check.detail) for check in check_documents(IndexReader(store))] == [
        ("failed", True)
    ]
