"""Processes that share an embedded store are killed, interrupted and crowded."""

import os
import random
import signal
import time

import psutil
import pytest

from tests.chaos.rig import NEW, OLD, rows_of
from tests.ingest.harness import cpp_files, eventually, expected_rows, found_rows, is_gone, leftovers


def test_ctrl_c_cancels_and_sigkill_leaves_no_process(embedded):
    tree = embedded.tree(NEW)
    with embedded.reading(OLD):
        for number, state in ((signal.SIGINT, "cancelled"), (signal.SIGKILL, "failed")):
            command = embedded.start("ingest", tree)
            embedded.traps.caught()
            children = psutil.Process(command.pid).children()
            os.killpg(command.pid, number)
            assert command.wait(60) in (128 + number, -number)
            assert "Traceback" not in embedded.log(command)
            eventually(lambda children=children: all(is_gone(child.pid) for child in children))
            assert embedded.request("GET", "jobs")[1]["jobs"][0]["state"] == state
        embedded.expect(OLD)


@pytest.mark.chaos
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["SIGKILL", "Ctrl-C"])
def test_a_signal_at_any_point(embedded, number):
    versions = [OLD | cpp_files(f"v{round}", 20) for round in range(31)]
    chance, present, interrupted = random.Random(number), versions[0], 0
    with embedded.reading(OLD, *versions):
        started = time.monotonic()
        assert embedded.start("ingest", embedded.tree(present)).wait(120) == 0
        undisturbed = time.monotonic() - started
        for files in versions[1:]:
            command = embedded.start("ingest", embedded.tree(files))
            time.sleep(undisturbed * chance.uniform(0.3, 1.1))
            command.send_signal(number)
            status = command.wait(60)
            rows = rows_of(embedded.page()[1])
            present = files if status == 0 or rows == expected_rows(files) else present
            assert rows == expected_rows(present)
            interrupted += status != 0
        embedded.expect(present)
    assert interrupted
    assert all(job["finished"] for job in embedded.request("GET", "jobs")[1]["jobs"])


@pytest.mark.chaos
@pytest.mark.parametrize("with_its_runner", [False, True])
def test_the_api_is_killed_after_its_202(embedded, with_its_runner):
    with embedded.reading(OLD, NEW, may_be_down=True):
        job = embedded.post(NEW)
        embedded.traps.caught()
        if with_its_runner:
            embedded.kill(embedded.api)
            embedded.traps.open_gate()
        else:
            os.killpg(embedded.api.pid, signal.SIGKILL)
            embedded.traps.open_gate()
            eventually(lambda: found_rows(embedded.store, "main") == expected_rows(NEW))
        embedded.start_api()
        embedded.expect_done(job, NEW)


@pytest.mark.chaos
def test_the_disk_is_full(embedded):
    large = cpp_files("large", 30, 2000)
    tree = embedded.tree(large)
    with embedded.reading(OLD):
        command = embedded.start("ingest", tree, TRAP_PAGES="30")
        assert command.wait(120) == 2
        assert "is full" in embedded.log(command)
        embedded.expect(OLD)
    assert embedded.start("ingest", tree).wait(120) == 0
    assert found_rows(embedded.store, "main") == expected_rows(large)


@pytest.mark.chaos
def test_many_processes_on_one_new_store(tmp_path, make_rig):
    rig = make_rig(str(tmp_path / "store"))
    trees = {f"s{number}": OLD | cpp_files(f"v{number}", 4) for number in range(4)}
    loose = {f"loose{number}.cpp": f"int x = probe({number});\n" for number in range(4)}
    folder = rig.tree(loose, "loose")
    commands = [rig.start("ingest", rig.tree(files, name), "--source", name) for name, files in trees.items()]
    commands += [rig.start("ingest", folder / path) for path in loose]
    assert [command.wait(240) for command in commands] == [0] * 8
    for name, files in (trees | {"listings": loose}).items():
        assert found_rows(rig.store, name) == expected_rows(files)
    assert not leftovers(rig.store)
