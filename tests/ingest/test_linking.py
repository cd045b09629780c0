"""How a job runs linkers and their batches, shown with linkers that only keep count."""

from collections import Counter

import pytest

from refscope.index.reader import IndexReader
from refscope.ingest import linking
from refscope.links.linker import Batching, Linked, Linker, Work
from refscope.store.protocol import Blob
from tests.ingest.harness import cpp_files, embedded_only, expected_rows, found_rows, leftovers, write_tree

pytestmark = embedded_only
FILES = cpp_files("v")


class Linkers:
    """`first` has no batches. `second` has two of twenty items, and warns of those that got no report."""

    def __init__(self, store):
        self.store, self.calls, self.failing, self.bad_items = store, Counter(), "", set()

    def first(self, request):
        return self._linked("first", request, [])

    def second(self, request):
        self._count("second")
        assert ("first" in request.derived) == (self.failing != "first")
        return Work(request.new_owner(), [(20, 200), (20, 100)])

    def run(self, reader, work, piece, owner):
        if any((piece.batch, item) in self.bad_items for item in range(piece.first, piece.end)):
            raise ValueError("bad item")
        return b"done"

    def join(self, request, work, reports):
        assert sum(piece.end - piece.first for piece in reports) == 40
        lost = [f"{tuple(piece)}: {report}" for piece, report in sorted(reports.items()) if report != b"done"]
        return self._linked("join", request, lost)

    def derived(self):
        return set(IndexReader(self.store).source("main").manifest.derived)

    def _linked(self, step, request, warnings):
        self._count(step)
        owner = request.new_owner()
        self.store.put_blobs([Blob(f"{owner}/facts", b"facts")])
        return Linked({step: owner}, warnings)

    def _count(self, step):
        self.calls[step] += 1
        if step == self.failing:
            raise ValueError(step)


@pytest.fixture
def linkers(store, monkeypatch):
    made = Linkers(store)
    second = Linker("second", "no second facts", made.second, Batching(made.run, made.join))
    monkeypatch.setattr(linking, "LINKERS", (Linker("first", "no first facts", made.first), second))
    return made


@pytest.fixture
def ingest(service, store, tmp_path):
    def run(**options):
        (job,) = service.ingest([str(write_tree(tmp_path / "main", FILES))], **options)
        assert (job.state, job.skipped) == ("done", [])
        assert found_rows(store, "main") == expected_rows(FILES)
        assert not leftovers(store)
        return job

    return run


def test_batches_are_tasks_with_progress_and_no_linker_runs_twice(linkers, ingest):
    seen = set()
    job = ingest(watch=lambda job: seen.add((job.progress.phase, job.progress.files_linked)))
    assert (job.warnings, linkers.derived()) == ([], {"first", "join"})
    assert linkers.calls == {"first": 1, "second": 1, "join": 1}
    assert {("linking", 0), ("linking", 20), ("linking", 40)} <= seen
    assert (job.progress.files_done, job.progress.files_to_link) == (len(FILES), 40)


@pytest.mark.parametrize(
    ("step", "loss", "kept"), [("first", "first", "join"), ("second", "second", "first"), ("join", "second", "first")]
)
def test_a_linker_that_always_crashes_costs_only_its_own_facts(linkers, ingest, step, loss, kept):
    linkers.failing = step
    (warning,) = ingest().warnings
    assert warning == f"no {loss} facts: linking failed every time; the last time, it raised ValueError: {step}"
    assert linkers.derived() == {kept}


def test_a_batch_that_keeps_dying_is_cut_until_the_cause_stands_alone(linkers, ingest):
    linkers.bad_items = {(1, 7)}
    assert ingest().warnings == ["(1, 7, 8): it raised ValueError: bad item"]


def test_batches_that_all_die_do_not_fail_the_job(linkers, ingest, monkeypatch):
    monkeypatch.setattr("refscope.ingest.tasks._MOST_DEATHS", 10)
    linkers.bad_items = {(batch, item) for batch in range(2) for item in range(20)}
    job = ingest()
    assert (job.progress.files_linked, linkers.derived()) == (40, {"first", "join"})
    assert all("bad item" in warning for warning in job.warnings)
