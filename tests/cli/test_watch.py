"""`refscope watch`, and the warning of `find` where nothing watches."""

import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from refscope.features.search import find
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService, ingest_path
from refscope.inputs import disk
from refscope.inputs.opening import InputOptions
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_cli.freshness import PrintedFiles
from refscope_cli.local import LocalClient
from tests.api.harness import COMMAND, environment, refscope, serving, tar_of, write_tree
from tests.ingest.harness import eventually
from tests.support.checkouts import commit_all, git


@contextmanager
def watching(tree, *arguments, **settings):
    """Its messages go to a file in the tree, which must not keep it busy."""
    with open(tree / "lib/log.txt", "w") as log:
        process = subprocess.Popen([*COMMAND, "watch", tree, *arguments], env=environment(**settings), stderr=log)
    try:
        eventually(lambda: "Ctrl-C stops" in (tree / "lib/log.txt").read_text() or process.poll() is not None)
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("way", ["store", "server"])
def test_it_keeps_the_options_follows_a_branch_and_catches_up(way, tmp_path):
    def sees(*expected):
        hits = lambda: {(hit.path, hit.text) for hit in find(reader, "probe")}  # noqa: E731
        eventually(lambda: hits() == {(path, f"int probe; // {word}") for path, word in expected}, 60)

    def saved(word):
        return f"int probe; // {word}\n".encode("shift_jis")

    first = commit_all(tree := write_tree(tmp_path / "main", {"lib/a.cpp": saved("一"), "other/b.cpp": saved("外")}))
    with ExitStack() as stack:
        store = stack.enter_context(closing(open_store(Settings(store=str(tmp_path / "store")))))
        ingest_path(store, tree, options=InputOptions(include=("lib",), encoding="shift_jis"))
        reader, settings = IndexReader(store), {"store": tmp_path / "store", "ingest_processes": 1}
        if way == "server":
            settings = {"server": stack.enter_context(serving(**settings)).url}
        # As a watcher that was killed leaves it.
        write_tree(tree, {"lib/a.cpp": saved("二")})
        process = stack.enter_context(watching(tree, **settings))
        sees(("lib/a.cpp", "二"))
        (tree / "lib/a.cpp").rename(tree / "lib/c.cpp")
        write_tree(tree, {"lib/d.cpp": saved("三")})
        sees(("lib/c.cpp", "二"), ("lib/d.cpp", "三"))
        git(tree, "add", "lib/*.cpp")
        git(tree, "commit", "-qm", "second")
        second = git(tree, "rev-parse", "HEAD")
        eventually(lambda: list_sources(reader)[0].revision == second)
        IngestService(store, Settings()).remove("main")
        git(tree, "checkout", "-q", first)
        sees(("lib/a.cpp", "一"))
        assert f"{first[:12]} (modified)" in refscope("sources", **settings).stdout
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        log = (tree / "lib/log.txt").read_text()
        assert "main keeps --include lib --encoding shift_jis" in log and "other than its watcher" in log
        assert "log.txt" not in log and "Traceback" not in log
        write_tree(tree, {"lib/a.cpp": saved("四")})
        assert "lib/a.cpp has changed since main was ingested" in refscope("find", "probe", **settings).stderr


def test_only_a_folder_can_be_watched(tmp_path):
    done = refscope("watch", tmp_path / "missing", store=tmp_path / "store")
    assert done.returncode == 2 and "is not a folder" in done.stderr


@pytest.fixture
def client(tmp_path, monkeypatch):
    # Or every file would be too new to be judged by its times.
    monkeypatch.setattr(disk, "SETTLING_SECONDS", 0)
    with closing(LocalClient(Settings(store=str(tmp_path / "store")))) as client:
        yield client


@pytest.fixture
def ingest(client):
    def ingest(location, **options):
        ingest_path(client._reader.store, location, "main", InputOptions(**options))
        # The kernel's clock for files lags by up to a tick.
        time.sleep(0.02)

    return ingest


def warnings(client, query="probe"):
    printed = PrintedFiles()
    assert list(printed.noting(client.find(query, None)))
    return list(printed.warnings(client))


FILES = {"a.cpp": "int probe;\r\n", "lib/b.cpp": "int probe, only;\n", "lib/c\n.cpp": "int probe;\n", "d.cpp": "int d;"}


def test_find_warns_of_the_printed_files_whose_content_changed(client, ingest, tmp_path):
    ingest(tree := write_tree(tmp_path / "main", FILES), encoding="latin-1")
    ingest(write_tree(tmp_path, {"loose.cpp": "int probe;\n"}) / "loose.cpp")
    write_tree(tree, FILES | {"d.cpp": "int other;\n"})
    assert warnings(client) == []
    write_tree(tree, {"a.cpp": "int probe;\n\n"})
    assert warnings(client, "only") == []
    (tree / "lib/b.cpp").unlink()
    (warning,) = warnings(client)
    assert "a.cpp has changed, and lib/b.cpp is gone since main was ingested" in warning
    shutil.rmtree(tree)
    assert warnings(client) == [f"main was ingested from {tree}, which is gone"]


@pytest.mark.parametrize("swapped", ["", "lib"])
def test_find_sees_that_a_folder_was_swapped_for_an_older_one(swapped, client, ingest, tmp_path):
    older = write_tree(tmp_path / "older", FILES | {"lib/b.cpp": "int before;\n"})
    time.sleep(0.02)
    ingest(tree := write_tree(tmp_path / "main", FILES))
    (tree / swapped).rename(tmp_path / "aside")
    (older / swapped).rename(tree / swapped)
    assert ["lib/b.cpp has changed" in warning for warning in warnings(client)] == [True]


def test_find_does_not_warn_for_a_ref_an_archive_or_another_machine(client, ingest, tmp_path, monkeypatch):
    commit_all(tree := write_tree(tmp_path / "main", FILES))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(disk, "this_machine", lambda: "another")
        ingest(tree)
    (tree / "a.cpp").unlink()
    assert warnings(client) == []
    ingest(tree, rev="HEAD")
    assert warnings(client) == []
    ingest(write_tree(tmp_path, {"main.tgz": tar_of(FILES)}) / "main.tgz")
    assert warnings(client) == []
