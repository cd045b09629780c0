"""The embedded store among other processes, and on disks that are full, read-only or damaged."""

import multiprocessing
import os
import pwd
import random
import re
import shutil
import sqlite3
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from refscope.errors import FormatError, InputError, StoreFullError, UnavailableError
from refscope.store import database
from refscope.store.embedded import EmbeddedStore
from refscope.store.folder import network_file_system, while_locked
from refscope.store.protocol import FORMAT_VERSION, Blob

fork = multiprocessing.get_context("fork")


def segment(owner, blobs=200):
    generator = random.Random(owner)
    return [Blob(f"{owner}/{n}", generator.randbytes(generator.randint(2000, 10_000))) for n in range(blobs)]


def holds(store, blobs):
    return store.get_blobs([blob.key for blob in blobs]) == {blob.key: blob.data for blob in blobs}


def connect(folder):
    return closing(sqlite3.connect(folder / database.FILE_NAME, isolation_level=None))


def run_all(processes):
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(processes)


@pytest.mark.parametrize("attempt", range(5))
def test_processes_race_to_create_and_write(tmp_path, attempt):
    def work(owner):
        barrier.wait()
        store = EmbeddedStore(tmp_path / "new/store")
        store.put_blobs(segment(owner, 20))
        written = store.put_record("count", b"+", None)
        while not written:
            record = store.get_record("count")
            written = store.put_record("count", record.data + b"+", record.version)

    barrier = fork.Barrier(6)
    run_all([fork.Process(target=work, args=(owner,)) for owner in "abcdef"])
    store = EmbeddedStore(tmp_path / "new/store")
    assert store.get_record("count").data == b"++++++"
    assert all(holds(store, segment(owner, 20)) for owner in "abcdef")
    with connect(tmp_path / "new/store") as connection:
        pragmas = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "auto_vacuum")]
    assert pragmas == ["wal", 2]


@pytest.mark.parametrize("seed", range(5))
def test_sigkill_loses_nothing_that_was_acknowledged(tmp_path, seed):
    def work():
        store = EmbeddedStore(tmp_path)
        for number in count():
            store.put_blobs(segment(f"kept{number}", 50) + segment("dropped"))
            sender.send(number)
            store.drop_owners(["dropped"])

    receiver, sender = fork.Pipe(duplex=False)
    (writer := fork.Process(target=work)).start()
    acknowledged = [receiver.recv() for _ in range(seed + 1)]
    writer.join(random.Random(seed).uniform(0, 0.05))
    writer.kill()
    writer.join()
    store = EmbeddedStore(tmp_path)
    assert all(holds(store, segment(f"kept{number}", 50)) for number in acknowledged)
    assert store.put_record("after", b"", None)
    with connect(tmp_path) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_child_keeps_its_writes_when_its_parent_closes(tmp_path):
    def work():
        child = EmbeddedStore(tmp_path)
        barrier.wait()
        barrier.wait()
        child.put_record("late", b"written", None)
        os._exit(0)

    parent = EmbeddedStore(tmp_path)
    barrier = fork.Barrier(2)
    (process := fork.Process(target=work)).start()
    barrier.wait()
    parent.put_record("early", b"", None)
    parent.close()
    barrier.wait()
    process.join()
    assert EmbeddedStore(tmp_path).list_records("").keys() == {"early", "late"}


def test_a_writer_does_not_block_opening_or_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_SECONDS", 0)
    EmbeddedStore(tmp_path).put_blobs(segment("a"))
    with connect(tmp_path) as writer:
        writer.executescript("BEGIN EXCLUSIVE; DELETE FROM blobs")
        store = EmbeddedStore(tmp_path)
        assert holds(store, segment("a"))
        with pytest.raises(UnavailableError, match="locked"):
            store.put_record("r", b"", None)
    assert store.put_record("r", b"", None)


def test_space_is_used_well_and_given_back(tmp_path):
    store = EmbeddedStore(tmp_path)
    kept = segment("kept", 2000)
    store.put_blobs(segment("first", 2000))
    store.put_blobs(kept)
    for owner in ["first", "a", "b", "c"]:
        store.put_blobs(segment(owner))
        store.drop_owners([owner])
    assert holds(store, kept)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1.15 * sum(len(blob.data) for blob in kept)


def test_the_log_shrinks_once_a_long_reader_has_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_LOG_BYTES", 1 << 20)
    monkeypatch.setattr(database, "_LOG_WAIT_MILLISECONDS", 0)
    store = EmbeddedStore(tmp_path)
    log = tmp_path / f"{database.FILE_NAME}-wal"
    with connect(tmp_path) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM blobs")
        store.put_blobs(segment("a", 1000))
        assert log.stat().st_size > 1 << 20
    store.put_record("r", b"", None)
    assert log.stat().st_size <= 1 << 20


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    store = EmbeddedStore(tmp_path)
    store.put_blobs(segment("before"))
    # SQLite reports this limit exactly as it does a full disk.
    with store._database.reading() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreFullError, match="is full"):
        store.put_blobs(segment("after"))
    assert store.owners() == {"before"}
    store.put_blobs(segment("after"))
    assert holds(store, segment("before") + segment("after"))


def test_an_open_store_follows_a_folder_that_is_replaced(tmp_path):
    folder = tmp_path / "store"
    store = EmbeddedStore(folder)
    store.put_record("old", b"", None)
    shutil.rmtree(folder)
    with pytest.raises(UnavailableError, match=str(folder)):
        store.get_record("old")
    EmbeddedStore(folder).put_record("new", b"", None)
    assert store.list_records("").keys() == {"new"}


def _give_up_root():
    if os.geteuid() == 0:
        os.setuid(pwd.getpwnam("nobody").pw_uid)


def _read_then_write(folder):
    store = EmbeddedStore(folder)
    with pytest.raises(UnavailableError, match="read-only"):
        store.put_record("r", b"", None)
    with pytest.raises(UnavailableError, match="read-only"):
        store.put_blobs(segment("b", 1))
    with pytest.raises(UnavailableError, match="Permission denied"):
        EmbeddedStore(folder / "inner")
    return holds(store, segment("a")), store.describe()["format"]


@pytest.mark.parametrize("version", [1, FORMAT_VERSION])
@pytest.mark.parametrize("owner_has_it_open", [False, True])
def test_a_read_only_folder_can_be_read(owner_has_it_open, version):
    with (
        tempfile.TemporaryDirectory(suffix="?# é") as name,
        ProcessPoolExecutor(1, fork, initializer=_give_up_root) as reader,
    ):
        reader.submit(int).result()
        folder = Path(name)
        store = EmbeddedStore(folder)
        store.put_blobs(segment("a"))
        with connect(folder) as connection:
            connection.execute(f"PRAGMA user_version = {version}")
        if not owner_has_it_open:
            store.close()
        for path in [*folder.iterdir(), folder]:
            path.chmod(0o555)
        assert reader.submit(_read_then_write, folder).result() == (True, version)


def test_a_newer_format_is_refused(tmp_path):
    EmbeddedStore(tmp_path).close()
    with connect(tmp_path) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(FormatError, match="upgrade refscope"):
        EmbeddedStore(tmp_path)


def test_what_is_not_a_store_is_refused_and_left_alone(tmp_path):
    file = tmp_path / database.FILE_NAME
    with connect(tmp_path) as connection:
        connection.execute("CREATE TABLE notes (text)")
    for content in (file.read_bytes(), b"my notes\n" * 100):
        file.write_bytes(content)
        with pytest.raises(FormatError, match="not a refscope store"):
            EmbeddedStore(tmp_path)
        assert file.read_bytes() == content
    for folder in (file, file / "inside"):
        with pytest.raises(InputError, match="must be a folder"):
            EmbeddedStore(folder)


@pytest.mark.parametrize("page_bytes", [32768, 65536])
@pytest.mark.parametrize("length", [0, 1, 100, 32768, 65536, 131072, 500_000, -65536, -32768, -1])
def test_a_truncated_file_is_called_damaged_and_left_alone(tmp_path, monkeypatch, length, page_bytes):
    monkeypatch.setattr(database, "_SCHEMA", re.sub(r"(?<=page_size = )\d+", str(page_bytes), database._SCHEMA))
    with closing(EmbeddedStore(tmp_path)) as store:
        store.put_blobs(segment("a"))
    file = tmp_path / database.FILE_NAME
    file.write_bytes(rest := file.read_bytes()[:length])
    with pytest.raises(FormatError, match="damaged"):
        EmbeddedStore(tmp_path)
    assert file.read_bytes() == rest
    file.unlink()
    assert EmbeddedStore(tmp_path).owners() == set()


def test_a_file_that_is_emptied_while_in_use_is_noticed_and_its_log_is_kept(tmp_path):
    store = EmbeddedStore(tmp_path)
    store.put_record("r", b"", None)
    os.truncate(tmp_path / database.FILE_NAME, 0)
    with pytest.raises(FormatError, match="cut short"):
        EmbeddedStore(tmp_path)
    assert (tmp_path / f"{database.FILE_NAME}-wal").stat().st_size
    with pytest.raises(FormatError):
        store.list_records("")


def test_a_new_store_takes_nothing_from_the_log_of_a_deleted_one(tmp_path):
    old = EmbeddedStore(tmp_path)
    old.put_record("r", b"", None)
    (tmp_path / database.FILE_NAME).unlink()
    (tmp_path / f"{database.FILE_NAME}-new").write_bytes(b"half made")
    assert EmbeddedStore(tmp_path).list_records("") == {}


def test_no_commit_or_checkpoint_runs_without_the_lock(tmp_path, monkeypatch):
    """Their race in SQLite is too narrow to provoke, so this checks that they cannot overlap."""
    monkeypatch.setattr(database, "_LOG_BYTES", 1 << 20)
    store, held = EmbeddedStore(tmp_path), {}

    def note(statement):
        for word in ("COMMIT", "wal_checkpoint", "incremental_vacuum"):
            if word in statement:
                try:
                    held[word] = while_locked(tmp_path, 0, lambda: False)
                except TimeoutError:
                    held.setdefault(word, True)

    with store._database.reading() as connection:
        connection.set_trace_callback(note)
    store.put_blobs(segment("a", 400))
    store.drop_owners(["a"])
    assert held == {"COMMIT": True, "wal_checkpoint": True, "incremental_vacuum": True}
    monkeypatch.setattr(database, "_LOCK_SECONDS", 0)
    with pytest.raises(UnavailableError, match="locked"):
        while_locked(tmp_path, 0, lambda: store.put_record("r", b"", None))


def interrupt(work, step):
    """Raises as Ctrl-C does, at one of the points where Python handles signals. Gives how many of them it met."""
    steps = count()

    def profile(frame, event, argument):
        if event in ("call", "c_return") and next(steps) == step:
            raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        work()
    finally:
        sys.setprofile(None)
    return next(steps)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_whoever_handles_ctrl_c_can_write_at_once(tmp_path, monkeypatch, journal):
    monkeypatch.setattr(database, "_LOCK_SECONDS", 0)
    EmbeddedStore(tmp_path).close()
    with connect(tmp_path) as connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
    store, interrupted = EmbeddedStore(tmp_path), 0

    def work():
        store.put_blobs(segment("a", 2))
        store.put_record("r", b"", None)
        store.put_record("s", b"", None)
        store.list_records("")
        store.delete_record("r")
        store.drop_owners(["a"])

    steps = interrupt(work, None)
    for step in range(steps):
        try:
            interrupt(work, step)
        except KeyboardInterrupt:
            interrupted += 1
            # Here the traceback still keeps every interrupted frame alive.
            assert store.owners() == set() or holds(store, segment("a", 2))
            work()
    assert interrupted > steps * 0.9


def mount(monkeypatch, folder, kind):
    """Has the system's tables say that the folder is a mount of this kind."""
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4"), SimpleNamespace(mountpoint=str(folder), fstype=kind)]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    monkeypatch.setattr(os, "major", lambda device: 0)


def journal_mode(folder):
    with connect(folder) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize(("kind", "mode"), [("nfs4", "delete"), ("fuse.sshfs", "delete"), ("overlay", "wal")])
def test_a_network_file_system_gets_no_write_ahead_log(tmp_path, monkeypatch, kind, mode):
    def work(owner):
        store = EmbeddedStore(tmp_path / "store")
        store.put_blobs(segment(owner, 20) + segment(f"dropped-{owner}", 20))
        store.drop_owners([f"dropped-{owner}"])

    mount(monkeypatch, tmp_path, kind)
    run_all([fork.Process(target=work, args=(owner,)) for owner in "abc"])
    assert journal_mode(tmp_path / "store") == mode
    assert EmbeddedStore(tmp_path / "store").owners() == set("abc")
    assert network_file_system(tmp_path.parent) is None


def test_a_store_leaves_the_log_for_good_once_it_is_opened_over_a_network(tmp_path, monkeypatch):
    local = EmbeddedStore(tmp_path)
    local.put_blobs(segment("a"))
    with monkeypatch.context() as remote:
        mount(remote, tmp_path, "nfs")
        remote.setattr(database, "_SWITCH_SECONDS", 0)
        with pytest.raises(UnavailableError, match="network file system"):
            EmbeddedStore(tmp_path)
        local.close()
        EmbeddedStore(tmp_path).close()
    assert holds(EmbeddedStore(tmp_path), segment("a"))
    assert journal_mode(tmp_path) == "delete"
