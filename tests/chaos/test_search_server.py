"""The search server misbehaves during an ingest."""

import time

import pytest
import urllib3

from tests.chaos.rig import NEW, OLD
from tests.ingest.harness import eventually
from tests.support import faults
from tests.support.relay import Relay
from tests.support.servers import private_opensearch


@pytest.fixture
def relay(search_url):
    with Relay(search_url) as relay:
        yield relay


@pytest.fixture
def relayed(search_url, relay, redis, make_rig):
    return make_rig(search_url, store=relay.url, broker=redis.url).launch(workers=2, content=OLD)


@pytest.fixture(scope="module")
def own_server():
    with private_opensearch() as server:
        yield server


def test_rejected_writes_lost_replies_and_partial_shards_pass(relay, relayed):
    with relayed.reading(OLD, NEW):
        job = relayed.post(NEW)
        relayed.traps.caught()
        injections = [
            relay.inject(faults.rejected_items, faults.BLOB_WRITES, times=2),
            relay.inject(faults.lost_reply, faults.RECORD_WRITES, times=2),
            relay.inject(faults.partial_shards, faults.BLOB_READS, times=4),
        ]
        relayed.traps.open_gate()
        relayed.expect_done(job, NEW)
    assert all(injection.fired for injection in injections)


@pytest.mark.chaos
@pytest.mark.parametrize(
    ("fault", "on"),
    [
        (faults.partial_shards, faults.BLOB_READS),
        (faults.rejected_items, faults.BLOB_WRITES),
        (faults.lost_reply, faults.WRITES),
        (faults.bad_gateway, ""),
    ],
    ids=["partial shards", "rejected items", "lost replies", "bad gateway"],
)
def test_a_fault_outlasts_the_clients_own_retries(relay, relayed, fault, on):
    with relayed.reading(OLD, NEW):
        job = relayed.post(NEW)
        relayed.traps.caught()
        injection = relay.inject(fault, on)
        relayed.traps.open_gate()
        time.sleep(30)
        relay.heal()
        relayed.expect_done(job, NEW)
    assert injection.fired


@pytest.mark.chaos
def test_a_job_that_finds_the_disk_full_says_so_and_can_be_retried(relay, relayed):
    with relayed.reading(OLD, NEW):
        job = relayed.post(NEW)
        relayed.traps.caught()
        relay.inject(faults.full_disk, faults.BLOB_WRITES)
        relayed.traps.open_gate()
        failed = relayed.outcome(job)
        assert (failed["state"], "is full" in failed["error"], failed["retryable"]) == ("failed", True, True)
        relay.heal()
        assert relayed.request("POST", f"jobs/{job}/retry")[0] == 202
        relayed.expect_done(job, NEW)


@pytest.mark.chaos
def test_the_server_crashes_and_restarts(own_server, redis, make_rig):
    rig = make_rig(f"{own_server.url}/restart", broker=redis.url).launch(workers=2, content=OLD)
    with rig.reading(OLD, NEW) as seen:
        command = rig.start("ingest", rig.tree(NEW))
        rig.traps.caught()
        own_server.kill()
        rig.traps.open_gate()
        eventually(lambda: seen[503])
        own_server.start()
        assert command.wait(240) == 0, rig.log(command)
        rig.expect(NEW)


@pytest.mark.chaos
def test_the_server_blocks_all_writes_at_its_flood_stage(own_server, redis, make_rig):
    def want_free(size):
        marks = {f"cluster.routing.allocation.disk.watermark.{mark}": size for mark in ("low", "high", "flood_stage")}
        body = {"transient": marks | {"cluster.info.update.interval": "10s"}}
        assert urllib3.request("PUT", f"{own_server.url}/_cluster/settings", json=body, timeout=60).status == 200

    rig = make_rig(f"{own_server.url}/flood", broker=redis.url).launch(workers=2, content=OLD)
    with rig.reading(OLD, NEW):
        job = rig.post(NEW)
        rig.traps.caught()
        want_free("100pb")
        try:
            eventually(lambda: "is full" in (rig.job(job).get("waiting") or ""))
            rig.traps.open_gate()
            time.sleep(3)
        finally:
            want_free(None)
        if (ended := rig.outcome(job))["state"] == "failed":
            assert "is full" in ended["error"]
            eventually(lambda: rig.request("POST", f"jobs/{job}/retry")[0] == 202)
        rig.expect_done(job, NEW)
