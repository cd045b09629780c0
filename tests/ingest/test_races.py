"""Something else happens to the store while a job is midway, or the job stops dead at any one of its writes."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from refscope.errors import ConflictError, StoreFullError
from refscope.index.catalog import read_catalog
from refscope.ingest import leases
from refscope.ingest.background import Background, run_unattended
from refscope.ingest.collection import collect
from refscope.ingest.records import update_job
from refscope.ingest.service import IngestService
from tests.ingest.harness import cpp_files, embedded_only, expected_rows, found_rows, leftovers, listing, write_tree

OLD, NEW, NEWER = cpp_files("old"), cpp_files("old") | cpp_files("new", 8), cpp_files("newer")
WRITES = ("put_blobs", "put_record", "drop_owners", "delete_record")


class Interrupted:
    """A store that calls `interrupt` before each write, with the write's number."""

    def __init__(self, store, interrupt):
        self._store, self._interrupt, self._numbers = store, interrupt, itertools.count()

    def __getattr__(self, name):
        if name in WRITES:
            self._interrupt(next(self._numbers))
        return getattr(self._store, name)


def midway(action):
    """A watcher that acts once, after the job's first batch."""
    pending = [action]
    return lambda job: pending and job.progress.files_done and pending.pop()(job)


@pytest.fixture
def trees(service, tmp_path):
    paths = [
        str(write_tree(tmp_path / name / "main", files)) for name, files in zip("abc", (OLD, NEW, NEWER), strict=True)
    ]
    service.ingest(paths[:1])
    return paths


@pytest.fixture
def no_runner(monkeypatch):
    """Submitted jobs wait until the test runs them."""
    monkeypatch.setattr(Background, "wake", lambda self: None)


def test_cancelling_leaves_the_old_content(service, store, trees):
    (job,) = service.ingest([trees[1]], watch=midway(lambda job: service.cancel(job.id)))
    assert job.state == "cancelled"
    assert found_rows(store, "main") == expected_rows(OLD)
    assert not leftovers(store)
    with pytest.raises(ConflictError, match="is done"):
        service.cancel(service.jobs()[1].id)


def test_a_removed_source_is_not_brought_back(service, store, trees):
    (job,) = service.ingest([trees[1]], watch=midway(lambda job: service.remove("main")))
    assert (job.state, job.error) == ("failed", "the source 'main' was removed while the job was under way")
    assert not read_catalog(store).sources
    assert not leftovers(store)


def test_a_job_keeps_the_files_that_it_shares_with_a_source_that_is_removed(service, store, trees):
    service.ingest([trees[1]], "branch", watch=midway(lambda job: service.remove("main")))
    assert found_rows(store, "branch") == expected_rows(NEW)


def test_of_two_trees_the_later_submitted_wins(service, store, trees):
    (slow,) = service.ingest([trees[1]], watch=midway(lambda job: service.ingest([trees[2]])))
    assert (slow.state, slow.warnings) == (
        "done",
        ["a later ingest of 'main' finished first, and its content was kept"],
    )
    assert found_rows(store, "main") == expected_rows(NEWER)
    assert not leftovers(store)


@embedded_only
def test_reindex_does_not_undo_an_ingest_that_overtakes_it(service, store, trees):
    service.reindex("main", midway(lambda job: service.ingest([trees[1]])))
    assert found_rows(store, "main") == expected_rows(NEW)


@embedded_only
def test_a_suspended_command_keeps_its_job(service, store, trees):
    def sleep_through_the_lease(job):
        update_job(store, job.id, lambda record: setattr(record.driver, "until", 0.0))
        service.upkeep()

    (job,) = service.ingest([trees[1]], watch=midway(sleep_through_the_lease))
    assert job.state == "done"


def test_listings_sent_at_once_all_count(service, store):
    with ThreadPoolExecutor(6) as threads:
        jobs = list(threads.map(lambda n: service.ingest_opened([listing("a.cpp", {n: f"probe({n});"})]), range(1, 7)))
    assert {job.state for (job,) in jobs} == {"done"}
    assert [line for _, line, _ in found_rows(store, "listings")] == [1, 2, 3, 4, 5, 6]


@embedded_only
def test_collecting_and_reading_before_every_write_is_harmless(store, settings, trees):
    def meddle(number):
        collect(store)
        assert found_rows(store, "main") in (expected_rows(OLD), expected_rows(NEW))

    (job,) = IngestService(Interrupted(store, meddle), settings, processes=0).ingest([trees[1]])
    assert job.state == "done"
    assert found_rows(store, "main") == expected_rows(NEW)


@embedded_only
@pytest.mark.parametrize("staged", [False, True])
def test_stopping_dead_at_any_write(service, store, settings, trees, no_runner, monkeypatch, staged):
    """From one write on nothing reaches the store, as after SIGKILL. The job's state must then tell the truth."""
    for fatal in itertools.count():
        stopped = []

        def stop(number, fatal=fatal, stopped=stopped):
            if number >= fatal:
                stopped.append(number)
                raise StoreFullError("stopped")

        known, doomed = {job.id for job in service.jobs()}, Interrupted(store, stop)
        try:
            if staged:
                IngestService(doomed, settings, processes=0).submit(trees[1])
                run_unattended(doomed, settings, processes=0)
            else:
                IngestService(doomed, settings, processes=0).ingest([trees[1]])
        except StoreFullError:
            pass
        assert found_rows(store, "main") in (expected_rows(OLD), expected_rows(NEW))

        with monkeypatch.context() as later:
            later.setattr(leases.Lease, "_process", lambda lease: None)
            service.upkeep()
            run_unattended(store, settings, processes=0)
            states = [job.state for job in service.jobs() if job.id not in known]
        assert states in ([], ["done"], ["failed"])
        assert found_rows(store, "main") == expected_rows(NEW if states == ["done"] else OLD)
        assert not leftovers(store)
        if not stopped:
            assert fatal > 10
            break
        service.ingest(trees[:1])


def test_a_failed_job_is_retried_without_its_input_or_its_finished_batches(
    service, store, settings, trees, no_runner, tmp_path
):
    job = service.submit(trees[1])
    assert (job.state, job.progress.files) == ("queued", 8)
    write_tree(tmp_path / "b", {})

    class FillingUp(Interrupted):
        def put_blobs(self, blobs):
            if next(self._numbers) and service.job(job.id).progress.files_done:
                raise StoreFullError("the disk is full")
            store.put_blobs(blobs)

    run_unattended(FillingUp(store, lambda number: None), settings, processes=0)
    failed = service.job(job.id)
    assert (failed.state, failed.error, failed.retryable) == ("failed", "the disk is full", True)
    assert found_rows(store, "main") == expected_rows(OLD)

    assert service.retry(job.id).progress.files_done == failed.progress.files_done > 0
    run_unattended(store, settings, processes=0)
    assert service.job(job.id).state == "done"
    assert found_rows(store, "main") == expected_rows(NEW)
    assert not leftovers(store)
    with pytest.raises(ConflictError, match="it is done"):
        service.retry(job.id)
