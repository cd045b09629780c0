"""Unchanged files cost nothing, and what nothing needs is collected."""

import os
import random
import time

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from refscope.errors import CursorExpiredError
from refscope.features.search import search
from refscope.index.catalog import update_catalog
from refscope.index.reader import IndexReader
from refscope.ingest import records, staging
from refscope.ingest.collection import collect
from refscope.ingest.plan import Staged, cut_batches
from refscope.ingest.replacing import ReplacementError
from refscope.ingest.service import IngestService, ingest_path
from refscope.inputs.disk import mark_folder
from refscope.inputs.opening import Input, InputFile
from refscope.model import Origin
from refscope.settings import Settings
from tests.ingest.harness import (
    cpp_files,
    embedded_only,
    expected_rows,
    found_rows,
    leftovers,
    listing,
    segment_count,
    write_tree,
)


@pytest.fixture
def reads(monkeypatch):
    """The path of each input file, each time that it is read."""
    paths, read = [], InputFile.read
    monkeypatch.setattr(InputFile, "read", lambda file: paths.append(file.path) or read(file))
    return paths


def stamped(folder, files, stamps) -> Input:
    write_tree(folder, files)
    found = [InputFile(path, len(files[path]), str(folder / path), None, stamps.get(path, b"same")) for path in files]
    return Input("tree", "main", found)


@embedded_only
def test_another_encoding_makes_another_file_though_its_stamp_is_the_same(service, store, tmp_path, reads):
    def ingest(encoding, **options):
        tree = stamped(tmp_path, {"a.c": ""}, {})
        (tmp_path / "a.c").write_bytes("// 表\nprobe();\n".encode("shift_jis"))
        tree.files = [file._replace(encoding=encoding) for file in tree.files]
        reads.clear()
        (job,) = service.ingest_opened([tree], **options)
        return job.counts.analysed, search(IndexReader(store, service.settings), "probe").total.lines

    # Read as anything else, the character ends in a backslash, which continues the comment.
    assert [ingest(None), ingest("shift_jis")] == [(1, 0), (1, 1)]
    assert (ingest("shift_jis"), reads) == ((0, 1), [])
    assert ingest("shift_jis", replace=False) == (0, 1)
    with pytest.raises(ReplacementError):
        ingest("cp1252", replace=False)
    assert ingest(None) == (1, 0)


@embedded_only
def test_a_first_ingest_reads_each_file_once_and_a_second_only_those_whose_stamp_changed(service, tmp_path, reads):
    files = {"a.cpp": "a", "b.cpp": "b", "c.cpp": "c", "d.cpp": "d", "e.bin": "\0" * 99}
    service.ingest_opened([stamped(tmp_path, files, {"d.cpp": None})])
    assert sorted(reads) == sorted(files)

    reads.clear()
    stamps = {"a.cpp": b"touched", "b.cpp": b"edited", "d.cpp": None}
    (job,) = service.ingest_opened([stamped(tmp_path, files | {"b.cpp": "B"}, stamps)])
    assert set(reads) == {"a.cpp", "b.cpp", "d.cpp"}
    assert (job.counts.analysed, job.counts.unchanged, job.counts.skipped) == (1, 3, 1)


@embedded_only
def test_a_branch_in_the_same_folder_reads_only_what_has_changed_there(service, store, tmp_path, reads):
    def ingest(source, files, stamps):
        tree = stamped(tmp_path / "tree", files, stamps)
        tree.origin = Origin(folder=mark_folder(str(tmp_path / "tree")))
        reads.clear()
        return service.ingest_opened([tree], source)[0]

    files = {"a.cpp": "probe(1);", "b.cpp": "probe(2);", "c.bin": "\0" * 99}
    ingest("main", files, {})
    job = ingest("branch", files | {"b.cpp": "probe(3);"}, {"b.cpp": b"edited"})
    assert (set(reads), job.counts.skipped) == ({"b.cpp"}, 1)
    assert found_rows(store, "branch") == [("a.cpp", 1, "probe(1);"), ("b.cpp", 1, "probe(3);")]


@embedded_only
def test_an_equal_stamp_in_another_folder_is_not_trusted(service, store, tmp_path):
    service.ingest_opened([stamped(tmp_path / "one", {"a.cpp": "probe(1);"}, {})])
    service.ingest_opened([stamped(tmp_path / "two", {"a.cpp": "probe(2);"}, {})])
    assert found_rows(store, "main") == [("a.cpp", 1, "probe(2);")]


@embedded_only
def test_an_edit_that_keeps_size_and_time_is_seen(store, tmp_path, monkeypatch):
    monkeypatch.setattr("refscope.inputs.folders.SETTLING_SECONDS", 0)
    file = write_tree(tmp_path / "main", {"a.cpp": "probe(1);"}) / "a.cpp"
    before = file.stat()
    time.sleep(0.05)
    ingest_path(store, file.parent)
    file.write_text("probe(2);")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    ingest_path(store, file.parent)
    assert found_rows(store, "main") == [("a.cpp", 1, "probe(2);")]


def stored_bytes(store):
    """The size of the blobs written from now on. A search server's own figure lags behind its merges."""
    sizes, put = {}, store.put_blobs

    def put_blobs(blobs):
        blobs = list(blobs)
        sizes.update((blob.key, len(blob.data)) for blob in blobs)
        put(blobs)

    def total() -> int:
        owners = store.owners()
        return sum(size for key, size in sizes.items() if key.partition("/")[0] in owners)

    store.put_blobs = put_blobs
    return total


def test_a_branch_adds_little_and_outlives_its_base(service, store, tmp_path):
    size = stored_bytes(store)
    main = cpp_files("main", 200, 20)
    branch = main | cpp_files("branch", 2, 20)
    ingest_path(store, write_tree(tmp_path / "main", main))
    alone = size()
    job = ingest_path(store, write_tree(tmp_path / "branch", branch))
    assert (job.counts.analysed, job.counts.rebuilt) == (2, 0)
    assert size() <= 1.05 * alone

    service.remove("main")
    assert found_rows(store, "branch") == expected_rows(branch)
    service.remove("branch")
    assert not store.owners()


@embedded_only
def test_fifty_ingests_do_not_grow_the_store(store, tmp_path):
    size, chance = stored_bytes(store), random.Random(1)
    files = cpp_files("v", 40, 20)
    ingest_path(store, write_tree(tmp_path / "main", files))
    first = size()
    for round in range(50):
        edits = cpp_files(f"v{round}", 40, 20)
        files |= {path: edits[path] for path in chance.sample(sorted(files), 2)}
        ingest_path(store, write_tree(tmp_path / "main", files))
        assert size() < 1.5 * first
        assert segment_count(store, "main") <= 7
    assert found_rows(store, "main") == expected_rows(files)
    assert not leftovers(store)


@embedded_only
def test_listings_added_one_by_one_do_not_pile_up_segments(store):
    service, rebuilt = IngestService(store, Settings(), processes=0), 0
    for number in range(120):
        (job,) = service.ingest_opened([listing(f"{number * 7 % 100:03}.cpp", {number + 1: f"probe({number});"})])
        rebuilt += job.counts.rebuilt
        assert segment_count(store, "listings") <= 6
    assert sorted(line for _, line, _ in found_rows(store, "listings")) == list(range(1, 121))
    assert rebuilt < 120 * 8


def test_a_cursor_keeps_replaced_content_until_its_pin_expires(service, store, tmp_path):
    old, reader = cpp_files("old"), IndexReader(store)
    service.ingest([str(write_tree(tmp_path / "main", old))])
    first = search(reader, "probe", limit=5)
    service.ingest([str(write_tree(tmp_path / "main", cpp_files("new")))])
    rest = search(IndexReader(store), "probe", cursor=first.next_cursor)
    assert [(hit.path, hit.line, hit.text) for hit in first.hits + rest.hits] == expected_rows(old)

    update_catalog(store, lambda catalog: catalog.pins.update(dict.fromkeys(catalog.pins, 1.0)))
    collect(store)
    with pytest.raises(CursorExpiredError):
        search(reader, "probe", cursor=first.next_cursor)
    assert not leftovers(store)


@embedded_only
def test_old_jobs_are_forgotten(service, store, tmp_path):
    old, recent = (ingest_path(store, write_tree(tmp_path / "main", cpp_files(version))) for version in "ab")
    records.update_job(store, old.id, lambda job: setattr(job, "finished", time.time() - 31 * 86400))
    collect(store)
    assert [job.id for job in service.jobs()] == [recent.id]


@pytest.mark.parametrize(
    ("megabytes", "processes", "batches"), [(1, 2, 1), (111, 2, 8), (111, 64, 16), (1700, 2, 56), (1700, 8, 56)]
)
def test_number_of_batches(megabytes, processes, batches):
    entries = [Staged(f"{number:05}", 1 << 17, 0, None) for number in range(megabytes * 8)]
    assert len(cut_batches(entries, 32 << 20, processes)) in (batches, batches - 2)


@given(st.lists(st.integers(0, 100 << 20), max_size=60), st.integers(1, 9))
@hypothesis_settings(derandomize=True, max_examples=100, deadline=None)
def test_batches_hold_every_file_once_in_path_order(sizes, processes):
    entries = [Staged(f"{number:03}", size, 0, None) for number, size in enumerate(sizes)]
    batches = cut_batches(entries[::-1], 32 << 20, processes)
    assert [entry for batch in batches for entry in batch] == entries
    assert all(len(batch) == 1 or sum(entry.size for entry in batch) <= 2 * (32 << 20) for batch in batches)


@embedded_only
@given(st.lists(st.binary(max_size=90), max_size=12))
@hypothesis_settings(
    derandomize=True, max_examples=50, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
def test_staged_files_come_back_across_chunks(store, monkeypatch, files):
    monkeypatch.setattr(staging, "_CHUNK_BYTES", 7)
    owner = records.new_owner("job")
    with staging.staging(store, owner) as writer:
        offsets = [writer.add(data) for data in files]
    reader = staging.StageReader(store, owner)
    assert [reader.read(offset, len(data)) for offset, data in zip(offsets, files, strict=True)] == files
