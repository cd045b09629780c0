"""Each fault ends in a retry or a clear message, and the published content is as it was."""

from contextlib import closing

import pytest

from refscope.admin.document_checks import check_documents
from refscope.errors import RefscopeError
from refscope.index.reader import IndexReader
from refscope.ingest.collection import collect
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import cpp_files, expected_rows, found_rows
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
