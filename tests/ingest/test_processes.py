"""Local processes: the pool, and the runner of submitted jobs."""

import math
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import msgspec
import psutil
import pytest

from refscope.errors import UnavailableError
from refscope.index.catalog import read_catalog
from refscope.ingest import driver, planner
from refscope.ingest.pool import CrashError, Pool
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from tests.ingest.harness import (
    cpp_files,
    embedded_only,
    eventually,
    expected_rows,
    found_rows,
    is_gone,
    leftovers,
    trapped,
    write_tree,
)


def test_map_keeps_order_and_says_how_a_call_died():
    with closing(Pool(2, Settings())) as pool:
        assert list(pool.map(math.factorial, range(9))) == [math.factorial(n) for n in range(9)]
        with pytest.raises(CrashError, match="exited with status 7"):
            list(pool.map(os._exit, [7]))
        with pytest.raises(CrashError, match="raised ValueError"):
            list(pool.map(math.sqrt, [4, -1]))
        assert list(pool.map(abs, [-1])) == [1]


def test_a_call_that_dies_or_hangs_fails_alone_and_few_calls_start_few_processes():
    calls = {"dies": partial(os._exit, 7), "hangs": partial(time.sleep, 600), "works": partial(abs, -1)}
    with closing(Pool(64, Settings(task_seconds=2))) as pool:
        assert list(pool.map(abs, [-1])) == [1]
        assert len(multiprocessing.active_children()) == 1
        results = {name: str(result) for name, result in pool.as_completed(calls)}
    assert results == {"dies": "its process exited with status 7", "hangs": "it took more than 2 seconds", "works": "1"}
    assert not multiprocessing.active_children()


@embedded_only
def test_processes_that_cannot_start_fail_the_job_and_blame_no_file(store, settings, tmp_path, monkeypatch):
    tree = write_tree(tmp_path / "main", cpp_files("v"))
    write_tree(
        tmp_path / "broken", {"sitecustomize.py": "import os, sys\n'spawn_main' in str(sys.orig_argv) and os._exit(3)"}
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    with pytest.raises(UnavailableError, match="cannot run processes"):
        IngestService(store, settings, processes=2).ingest([str(tree)])
    (job,) = IngestService(store, settings).jobs()
    assert (job.state, job.skipped) == ("failed", [])


def test_processes_start_though_the_working_directory_is_gone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    with closing(Pool(1, Settings())) as pool:
        assert list(pool.map(abs, [-1])) == [1]


@embedded_only
def test_children_do_not_import_from_the_tree_being_ingested(store, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(
        write_tree(
            tmp_path / "main", cpp_files("v") | dict.fromkeys(("numpy.py", "signal.py"), "raise SystemExit(1)\n")
        )
    )
    monkeypatch.setattr(planner, "_PARALLEL_BYTES", 0)
    service = IngestService(store, settings, processes=1)
    assert [service.ingest(["."])[0].counts.unchanged for _ in range(2)] == [0, 14]


@embedded_only
def test_a_large_job_is_resolved_by_new_processes(store, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "_LARGE_BYTES", 0)
    files, seen = cpp_files("v"), set()
    (job,) = IngestService(store, settings, processes=1).ingest(
        [str(write_tree(tmp_path / "main", files))],
        watch=lambda job: seen.update(child.pid for child in multiprocessing.active_children()),
    )
    assert (job.state, job.warnings, len(seen)) == ("done", [], 2)
    assert found_rows(store, "main") == expected_rows(files)


@embedded_only
def test_a_file_that_kills_its_process_is_reported_and_the_rest_is_published(store, settings, tmp_path, traps):
    files = trapped(cpp_files("v"), "KILL")
    (job,) = IngestService(store, settings, processes=2).ingest([str(write_tree(tmp_path / "main", files))])
    (skipped,) = job.skipped
    assert (job.state, skipped.path, "signal 9" in skipped.reason) == ("done", "lib/part0006.cpp", True)
    del files[skipped.path]
    assert found_rows(store, "main") == expected_rows(files)
    assert not leftovers(store)


def test_a_submitted_job_goes_on_after_its_runner_is_killed(store, settings, tmp_path, traps):
    files = trapped(cpp_files("v"), "GATE")
    service = IngestService(store, msgspec.structs.replace(settings, ingest_processes=1))
    job = service.submit(str(write_tree(tmp_path / "main", files)))
    write_tree(tmp_path / "main", {})
    child = traps.caught()
    psutil.Process(child).parent().send_signal(signal.SIGKILL)
    eventually(lambda: is_gone(child))
    runner = psutil.Process(traps.caught()).ppid()
    traps.open_gate()
    assert service.wait(job.id).state == "done"
    assert found_rows(store, "main") == expected_rows(files)
    eventually(lambda: is_gone(runner))
    assert not leftovers(store)


@embedded_only
def test_a_submitted_job_runs_though_its_process_ends_at_once(store, settings, tmp_path):
    files = cpp_files("v")
    program = f"""
from refscope.ingest.background import Background
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store

# As if the thread had had no turn yet.
Background._supervise = lambda self: None
settings = Settings(store={settings.store!r})
IngestService(open_store(settings), settings).submit({str(write_tree(tmp_path / "main", files))!r})
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    eventually(lambda: "main" in read_catalog(store).sources, 30)
    assert found_rows(store, "main") == expected_rows(files)
    eventually(lambda: not leftovers(store))


@pytest.mark.timeout(30)
@pytest.mark.parametrize("place", ["Condition.__exit__", "_AcquireFutures.__exit__"])
def test_the_pool_closes_after_ctrl_c_while_it_holds_a_lock(place):
    def profile(frame, event, argument):
        if event == "call" and frame.f_code.co_qualname == place:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    pool, before = Pool(1, Settings()), signal.getsignal(signal.SIGINT)
    assert list(pool.map(abs, [-1])) == [1]
    sys.setprofile(profile)
    with pytest.raises(KeyboardInterrupt):
        list(pool.map(time.sleep, [0.1]))
    time.sleep(0.3)  # for the call's result to arrive
    pool.close()
    assert signal.getsignal(signal.SIGINT) is before


@pytest.mark.timeout(30)
def test_a_pool_starts_after_an_interrupt_while_another_was_starting():
    def profile(frame, event, argument):
        block = getattr(frame.f_locals.get("self"), "gen", None) if frame.f_code.co_name == "__exit__" else None
        if event == "call" and block and block.__name__ == "_spawning":
            sys.setprofile(None)
            signal.raise_signal(signal.SIGTERM)

    pool, before = Pool(1, Settings()), signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.setprofile(profile)
        with pytest.raises(KeyboardInterrupt) as caught:
            pool.reserve(1)
        # The traceback still keeps every interrupted frame alive.
        assert caught.tb and list(pool.map(abs, [-1])) == [1]
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGTERM, before)
        pool.close()
