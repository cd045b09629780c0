"""However jobs overtake each other, a source ends as a simple model does that runs them in the order submitted."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from refscope.errors import RefscopeError
from refscope.ingest import order
from refscope.ingest import service as service_module
from refscope.inputs.opening import InputOptions
from tests.ingest.harness import embedded_only, expected_rows, found_rows, leftovers, listing, write_tree

PATHS = ["a.cpp", "b.cpp", "c.txt"]


def apply(model, kind, content):
    """The model maps a path to a complete file's text, or to a partial file's rows."""
    if kind == "tree":
        return dict(content)
    if kind == "files":
        return model | content
    if kind == "remove":
        return {path: held for path, held in model.items() if path != content}
    if kind == "listing" and not isinstance(held := model.get(content[0], {}), str):
        return model | {content[0]: held | content[1]}
    return model


def rows_of(model):
    rows = {path: {1: held.strip()} if isinstance(held, str) else held for path, held in model.items()}
    return sorted((path, line, text) for path in rows for line, text in rows[path].items())


def invent(generator, number):
    kind = generator.choice(["tree", "files", "files", "listing", "listing", "listing", "remove", "reindex"])
    # Now and then a job repeats what another wrote, so that it seems to change nothing.
    text, path = f"probe(v{generator.choice([0, number, number])});", generator.choice(PATHS)
    if kind == "listing":
        return kind, (path, dict.fromkeys(generator.sample(range(1, 4), 2), text))
    return kind, path if kind == "remove" else dict.fromkeys(generator.sample(PATHS, generator.randint(1, 2)), text)


def run(service, folder, kind, content, watch=lambda job: None):
    if kind == "listing":
        return service.ingest_opened([listing(*content)], "main", watch)[0]
    if kind == "remove":
        return service.remove_files("main", [content], watch)
    if kind == "reindex":
        return service.reindex("main", watch)
    options = InputOptions(kind="tree" if kind == "tree" else "file")
    return service.ingest([str(write_tree(folder, content))], "main", options, watch)[0]


class Stepped:
    """A job on its own thread, which stands still before its analysis and before each attempt to link and publish."""

    def __init__(self, threads, *arguments):
        self._go, self._stopped = threading.Semaphore(0), threading.Semaphore(0)
        self._phase = None
        self.future = threads.submit(run, *arguments, self._watch)
        self.future.add_done_callback(lambda future: self._stopped.release())
        assert self._stopped.acquire(timeout=60)

    def _watch(self, job):
        if not job.over and job.progress.phase != self._phase:
            self._phase = job.progress.phase
            self._stopped.release()
            self._go.acquire(timeout=60)

    def step(self):
        self._go.release()
        assert self._stopped.acquire(timeout=60)


@pytest.mark.parametrize("seed", range(2))
def test_any_interleaving_ends_as_the_order_submitted(service, store, store_location, tmp_path, seed):
    generator = random.Random(seed)
    model = {"a.cpp": "probe(first);"}
    run(service, tmp_path / "first", "tree", model)
    for _ in range(1 if store_location.startswith("http") else 8):
        changes, jobs = [invent(generator, generator.randrange(1000)) for _ in range(5)], []
        with ThreadPoolExecutor(len(changes)) as threads:
            while (running := [job for job in jobs if not job.future.done()]) or len(jobs) < len(changes):
                if len(jobs) < len(changes) and (not running or generator.random() < 0.5):
                    jobs.append(Stepped(threads, service, tmp_path / str(len(jobs)), *changes[len(jobs)]))
                else:
                    generator.choice(running).step()
        for change, job in zip(changes, jobs, strict=True):
            if error := job.future.exception():
                assert isinstance(error, RefscopeError)
                assert "has no file" in str(error) or "with no files" in str(error)
            else:
                assert job.future.result().state == "done"
                model = apply(model, *change)
        assert found_rows(store, "main") == rows_of(model), changes
    assert not leftovers(store)


@embedded_only
@pytest.mark.parametrize("last", [("files", {"c.txt": "probe(loose);"}), ("reindex", None)])
def test_an_old_tree_undoes_neither_a_later_tree_nor_what_followed_that(service, store, tmp_path, last):
    newer = {"b.cpp": "probe(newer);"}
    with ThreadPoolExecutor(1) as threads:
        slow = Stepped(threads, service, tmp_path / "old", "tree", {"a.cpp": "probe(old);"})
        run(service, tmp_path / "newer", "tree", newer)
        run(service, tmp_path / "last", *last)
        while not slow.future.done():
            slow.step()
    assert found_rows(store, "main") == expected_rows(apply(newer, *last))


@embedded_only
def test_a_job_has_its_turn_while_its_input_is_being_unpacked(service, store, tmp_path, monkeypatch):
    def open_slowly(*arguments):
        monkeypatch.undo()
        run(service, tmp_path / "loose", "files", {"a.cpp": "probe(later);"})
        return service_module.open_input(*arguments)

    monkeypatch.setattr(service_module, "open_input", open_slowly)
    job = run(service, tmp_path / "tree", "tree", {"a.cpp": "probe(tree);", "b.cpp": "probe(tree);"})
    assert job.warnings == ["later changes to 'main' finished first, and were kept"]
    assert found_rows(store, "main") == expected_rows({"a.cpp": "probe(later);", "b.cpp": "probe(tree);"})


@embedded_only
def test_a_clock_that_is_behind_does_not_make_a_job_early(service, store, tmp_path, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(time, "time", lambda now=time.time: now() + 60)
        run(service, tmp_path / "first", "tree", {"a.cpp": "probe(first);"})
    run(service, tmp_path / "second", "tree", {"a.cpp": "probe(second);"})
    assert found_rows(store, "main") == expected_rows({"a.cpp": "probe(second);"})


@embedded_only
def test_changes_are_remembered_for_as_long_as_an_earlier_job_lives(service, store, tmp_path, monkeypatch):
    monkeypatch.setattr(order, "_OPENING_SECONDS", 0)
    with ThreadPoolExecutor(1) as threads:
        slow = Stepped(threads, service, tmp_path / "tree", "tree", {"c.txt": "probe();"})
        for path in PATHS[:2]:
            run(service, tmp_path / "loose", "files", {path: "probe();"})
        while not slow.future.done():
            slow.step()
    assert found_rows(store, "main") == expected_rows(dict.fromkeys(PATHS, "probe();"))
    run(service, tmp_path / "loose", "files", {"d.cpp": "probe();"})
    changes = order.load_changes(store, order.read_catalog(store).sources["main"])
    assert [change.paths for change in changes] == [["d.cpp"]]
