"""Users get in each other's way, on an embedded store and on a cluster."""

import pytest

from tests.chaos.rig import NEW, OLD, rows_of
from tests.ingest.harness import cpp_files, expected_rows

pytestmark = pytest.mark.chaos


@pytest.fixture(params=["embedded", "cluster"])
def rig(request):
    return request.getfixturevalue(request.param)


def test_two_ingests_of_one_source(rig):
    newer = cpp_files("newer", 30)
    with rig.reading(OLD, newer):
        slow = rig.post(NEW)
        rig.traps.caught()
        assert rig.start("ingest", rig.tree(newer)).wait(120) == 0
        rig.traps.open_gate()
        rig.expect_done(slow, newer)


def test_files_sent_after_a_slow_tree_are_added_to_it_in_order(rig):
    slow = rig.post(NEW)
    rig.traps.caught()
    for number in range(12):
        last = f"int x = probe({number});\n"
        job = rig.request("POST", "ingest?source=main&path=loose.cpp", body=last.encode())[1]["id"]
    rig.traps.open_gate()
    assert rig.outcome(slow)["state"] == "done"
    rig.expect_done(job, NEW | {"loose.cpp": last})


def test_a_job_is_cancelled(rig):
    with rig.reading(OLD):
        job = rig.post(NEW)
        rig.traps.caught()
        assert rig.request("DELETE", f"jobs/{job}")[1]["state"] == "cancelled"
        rig.traps.open_gate()
        rig.expect(OLD)
    rig.publish(NEW)


def test_the_source_is_removed_and_the_job_is_retried(rig):
    with rig.reading(OLD, {}, NEW):
        job = rig.post(NEW)
        rig.traps.caught()
        assert rig.request("DELETE", "sources/main")[0] == 204
        rig.traps.open_gate()
        assert "was removed" in rig.outcome(job)["error"]
        assert rig.request("GET", "sources")[1] == {"sources": []}
        assert rig.request("POST", f"jobs/{job}/retry")[0] == 202
        rig.expect_done(job, NEW)


def test_the_source_is_republished_between_every_two_pages(rig):
    page = rig.page(limit=20)[1]
    rows = rows_of(page)
    while cursor := page["next_cursor"]:
        rig.publish(cpp_files(f"v{len(rows)}"))
        page = rig.page(limit=20, cursor=cursor)[1]
        rows += rows_of(page)
    assert rows == expected_rows(OLD)


def test_fifty_ingests_under_a_reader_leave_nothing_behind(rig):
    versions = [OLD | cpp_files(f"v{number}", number % 24 + 1) for number in range(50)]
    with rig.reading(OLD, *versions) as seen:
        for files in versions:
            rig.publish(files)
    assert not seen[503]
    assert len(rig.store.owners()) < 20


def test_a_queued_write_is_refused_and_a_file_is_removed_behind_a_slow_tree(rig):
    slow = rig.post(NEW | {"late.cpp": "int late;\n"})
    rig.traps.caught()
    careful = rig.request("POST", "ingest?source=main&path=late.cpp&replace=false", body=b"int other;\n")[1]["id"]
    gone = min(OLD.keys() & NEW.keys())
    removal = rig.request("DELETE", f"sources/main/files?path={gone}")[1]["id"]
    rig.traps.open_gate()
    assert rig.outcome(slow)["state"] == "done"
    assert rig.outcome(careful)["replaces"]["files"] == [{"path": "late.cpp", "effect": "overwritten"}]
    rig.expect_done(removal, {path: text for path, text in NEW.items() if path != gone})
