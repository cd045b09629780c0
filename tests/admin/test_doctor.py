"""Each thing that can be wrong with an installation is found, and named without its secrets."""

from contextlib import closing

from deploy.local.daemon import free_port
from refscope.admin.doctor import diagnose
from refscope.index.reader import IndexReader
from refscope.ingest.leases import Lease
from refscope.ingest.service import ingest_path
from refscope.ingest.workers import Worker, announce
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_worker.service import open_ingest
from tests.support import faults
from tests.support.relay import Relay


def problems(environment=None, **settings):
    checks = diagnose(Settings(**settings), open_ingest, environment or {})
    assert "hunter2" not in repr(checks)
    # How full this machine's disk is says nothing about the code, and tests/packaging covers the front end.
    return {check.name: check for check in checks if check.status != "ok" and check.name not in ("disk", "front end")}


def test_a_source_is_missing_then_sound_then_stale_then_damaged(store_location, tmp_path, monkeypatch):
    assert problems(store=store_location).keys() == {"sources"}
    (tmp_path / "a.cpp").write_text("int a;\n")
    with closing(open_store(Settings(store=store_location))) as store:
        ingest_path(store, tmp_path, "main")
        assert problems(store=store_location) == {}
        assert store.list_records("doctor") == {}
        monkeypatch.setattr("refscope.features.sources.ANALYSER_VERSION", 10**6)
        assert "refscope reindex main" in problems(store=store_location)["source main"].advice
        store.drop_owners(IndexReader(store).source("main").manifest.owners())
        assert problems(store=store_location)["source main"].status == "failed"


def test_an_unreachable_store():
    found = problems(store=f"http://user:hunter2@127.0.0.1:{free_port()}")
    assert found.keys() == {"store"}
    assert "Connection refused" in found["store"].detail


def test_a_full_search_server_with_a_homeless_replica(search_url):
    with Relay(search_url) as relay:
        relay.inject(faults.full_disk, faults.WRITES)
        found = problems(store=relay.url, store_replicas=20)
    assert "is full" in found["writes"].detail
    assert found["replicas"].status == "warning"


def test_the_broker_and_its_workers(search_url, redis_url, tmp_path):
    assert "needs a search server" in problems(store=str(tmp_path), broker=redis_url)["broker"].detail
    assert problems(store=search_url, broker=f"redis://:hunter2@127.0.0.1:{free_port()}")["broker"].status == "failed"
    assert problems(store=search_url, broker=redis_url).keys() == {"sources", "workers"}
    with closing(open_store(Settings(store=search_url))) as store:
        announce(store, Worker(Lease.take(600), 2))
    assert problems(store=search_url, broker=redis_url).keys() == {"sources"}


def test_slips_in_the_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = problems({"REFSCOPE_TOKN": "hunter2"}, store=str(tmp_path), ingest_roots=(str(tmp_path / "absent"),))
    assert found["settings"].advice == "did you mean REFSCOPE_TOKEN?"
    assert "absent is not a folder" in found["access"].detail
    assert found["git"].status == "warning"
    # With an embedded store the broker is refused before it is contacted.
    assert "unencrypted" in problems(store=str(tmp_path), broker="redis://:hunter2@redis.invalid")["access"].detail
