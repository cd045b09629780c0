"""What trees, loose files and listings do to a source."""

import pytest

from refscope.errors import InputError, NotFoundError
from refscope.features.search import find
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest import batch, planner
from refscope.ingest.job import Counts
from refscope.ingest.service import ingest_path
from refscope.inputs.opening import Input, InputFile, InputOptions
from refscope.model import Skipped
from tests.ingest.harness import cpp_files, embedded_only, expected_rows, found_rows, leftovers, listing, write_tree


def test_a_tree_replaces_its_source(service, store, tmp_path):
    old = cpp_files("old")
    (first,) = service.ingest([str(write_tree(tmp_path / "fork", old))])
    assert (first.source, first.state, first.counts) == ("fork", "done", Counts(analysed=12, total=12))
    assert (first.progress.files_done, first.progress.bytes_done) == (12, sum(map(len, old.values())))
    assert found_rows(store, "fork") == expected_rows(old)

    new = old | cpp_files("new", 1) | {"added.cpp": "int x = probe(1);\n"}
    del new["lib/part0011.cpp"]
    (second,) = service.ingest([str(write_tree(tmp_path / "fork", new))])
    assert (second.counts.analysed, second.counts.unchanged, second.counts.removed) == (2, 10, 1)
    assert found_rows(store, "fork") == expected_rows(new)
    assert not leftovers(store)


def test_a_loose_file_replaces_only_its_own_path(service, store, tmp_path):
    files = {"a.cpp": "int a = probe(1);\n", "b.cpp": "int b = probe(2);\n"}
    service.ingest([str(write_tree(tmp_path / "main", files))])
    loose = write_tree(tmp_path / "loose", {"b.cpp": "\nint b = probe(3);\n", "c.cpp": "int c = probe(4);\n"})
    service.ingest([str(loose / "b.cpp"), str(loose / "c.cpp")], "main")
    assert [row[:2] for row in found_rows(store, "main")] == [("a.cpp", 1), ("b.cpp", 2), ("c.cpp", 1)]


def test_listings_merge_by_line_and_never_overwrite_a_complete_file(service, store, tmp_path):
    service.ingest_opened([listing("a.cpp", {3: "probe(old);", 9: "probe(stays);"})])
    service.ingest_opened([listing("a.cpp", {3: "probe(new);"}), listing("a.cpp", {5: "probe(more);"})])
    merged = [("a.cpp", 3, "probe(new);"), ("a.cpp", 5, "probe(more);"), ("a.cpp", 9, "probe(stays);")]
    assert found_rows(store, "listings") == merged

    service.ingest([str(write_tree(tmp_path, {"a.cpp": "int a = probe(whole);\n"}) / "a.cpp")])
    (job,) = service.ingest_opened([listing("a.cpp", {7: "probe(late);"})])
    assert [(file.path, "complete file" in file.reason) for file in job.skipped] == [("a.cpp", True)]
    assert found_rows(store, "listings") == [("a.cpp", 1, "int a = probe(whole);")]


@embedded_only
def test_several_inputs_go_to_their_own_sources_or_join_in_one(service, store, tmp_path):
    one = str(write_tree(tmp_path / "one", {"a.cpp": "int a = probe(1);\n"}))
    two = str(write_tree(tmp_path / "two", {"b.cpp": "int b = probe(2);\n"}))
    assert [job.source for job in service.ingest([one, f"{one}/a.cpp", two])] == ["one", "two", "listings"]
    service.ingest([one, two], "both")
    assert [row[0] for row in found_rows(store, "both")] == ["a.cpp", "b.cpp"]


@embedded_only
def test_inputs_that_share_a_path_are_never_dropped_silently(service, store, tmp_path):
    one = str(write_tree(tmp_path / "one", {"a.cpp": "int a = probe(1);\n"}))
    two = str(write_tree(tmp_path / "two", {"a.cpp": "int a = probe(2);\n"}))
    with pytest.raises(InputError, match=r"both have a\.cpp"):
        service.ingest([one, two], "both")
    (job,) = service.ingest([f"{one}/a.cpp", f"{two}/a.cpp"])
    assert [file.path for file in job.skipped] == ["a.cpp"]
    assert found_rows(store, "listings") == [("a.cpp", 1, "int a = probe(2);")]


@embedded_only
@pytest.mark.parametrize("name", ["", "..", "a b", "a/b", "é", "x" * 129, "a\n"])
def test_bad_source_names_are_refused(service, tmp_path, name):
    with pytest.raises(InputError, match="cannot name a source"):
        service.ingest([str(write_tree(tmp_path, cpp_files("v", 1)))], name)


@embedded_only
@pytest.mark.parametrize("files", [{}, {"only.bin": "\0" * 100}])
def test_an_input_with_nothing_to_index_leaves_the_source_alone(store, tmp_path, files):
    ingest_path(store, write_tree(tmp_path / "main", cpp_files("v")))
    write_tree(tmp_path / "main", files).mkdir(exist_ok=True)
    with pytest.raises(InputError, match=r"no files|only\.bin: binary"):
        ingest_path(store, tmp_path / "main")
    assert found_rows(store, "main") == expected_rows(cpp_files("v"))
    assert not leftovers(store)


def test_every_skipped_file_is_reported_each_time(service, tmp_path):
    binaries = {f"data/{number:02}.bin": "\0" * 50 for number in range(25)}
    tree = str(write_tree(tmp_path / "main", cpp_files("v", 30, 1) | binaries))
    for _ in range(2):
        (job,) = service.ingest([tree])
        assert job.skipped == [Skipped(path, "binary") for path in binaries]
    assert [(len(job.skipped), job.counts.skipped) for job in service.jobs()] == [(20, 25)] * 2


@embedded_only
def test_a_file_that_vanishes_is_reported(service, store, tmp_path):
    write_tree(tmp_path, {"a.cpp": "int a = probe(1);\n"})
    files = [InputFile(name, 18, str(tmp_path / name)) for name in ("a.cpp", "gone.cpp")]
    (job,) = service.ingest_opened([Input("tree", "main", files)])
    assert job.skipped == [Skipped("gone.cpp", "cannot be read: No such file or directory")]
    assert len(found_rows(store, "main")) == 1


def test_reindex_rebuilds_files_and_listings_from_stored_text(service, store, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(batch, "ANALYSER_VERSION", planner.ANALYSER_VERSION - 1)
        service.ingest([str(write_tree(tmp_path / "main", cpp_files("v")))])
        service.ingest_opened([listing("z.cpp", {40: "probe(row);"})], "main")
    before = list(find(IndexReader(store), "probe"))
    write_tree(tmp_path / "main", {})
    assert [source.stale for source in list_sources(IndexReader(store))] == [True]

    assert service.reindex("main").counts == Counts(rebuilt=13, total=13)
    assert list(find(IndexReader(store), "probe")) == before
    assert [source.stale for source in list_sources(IndexReader(store))] == [False]
    assert not leftovers(store)


@embedded_only
def test_branches_share_their_files_again_after_reindex(service, store, tmp_path, monkeypatch):
    branch = cpp_files("v") | cpp_files("branch", 1)
    with monkeypatch.context() as older:
        older.setattr(batch, "ANALYSER_VERSION", planner.ANALYSER_VERSION - 1)
        ingest_path(store, write_tree(tmp_path / "main", cpp_files("v")))
        ingest_path(store, write_tree(tmp_path / "branch", branch))
    assert [service.reindex(name).progress.files for name in ("main", "branch")] == [12, 1]
    assert not any(source.stale for source in list_sources(IndexReader(store)))
    assert found_rows(store, "branch") == expected_rows(branch)


@embedded_only
def test_files_of_an_older_analyser_are_not_reused(store, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(batch, "ANALYSER_VERSION", planner.ANALYSER_VERSION - 1)
        ingest_path(store, write_tree(tmp_path / "main", cpp_files("v")))
    assert ingest_path(store, tmp_path / "main").counts.analysed == 12


@embedded_only
def test_generated_names_follow_the_files_that_they_come_from(store, tmp_path):
    files = {"Base.td": "multiclass Pair { def rr; def ri; }\n", "Top.td": 'include "Base.td"\ndefm ADD : Pair;\n'}
    ingest_path(store, write_tree(tmp_path / "main", files))
    assert {hit.path for hit in find(IndexReader(store), "def:ADDri")} == {"Base.td", "Top.td"}
    write_tree(tmp_path / "loose", {"Base.td": "multiclass Pair { def rr; def rm; }\n"})
    ingest_path(store, tmp_path / "loose/Base.td", "main", InputOptions(kind="file"))
    assert [len(list(find(IndexReader(store), f"def:ADD{form}"))) for form in ("ri", "rm")] == [0, 2]
    assert not leftovers(store)


def test_unknown_names(service):
    for call in (service.remove, service.reindex, service.job, service.cancel, service.retry):
        with pytest.raises(NotFoundError):
            call("nothing")
