"""A write that may not replace anything, and the removal of single files."""

import pytest

from refscope.errors import ConflictError, NotFoundError
from refscope.ingest.background import Background, run_unattended
from refscope.ingest.replacing import ReplacementError
from refscope.inputs.opening import InputOptions, open_input
from tests.ingest.harness import embedded_only, expected_rows, found_rows, leftovers, listing, resolved, write_tree

FILES = {"a.cpp": "probe(a);\n", "b.cpp": "probe(b);\n"}
AS_FILES = InputOptions(kind="file")


@pytest.fixture
def stored(service, store, tmp_path):
    service.ingest([str(write_tree(tmp_path / "main", FILES))])
    service.ingest_opened([listing("p.cpp", {3: "probe(row);"})], "main")
    return found_rows(store, "main")


def effects(replaces):
    return {file.path: file.effect for file in replaces.files}


@embedded_only
def test_each_kind_of_replacement_is_refused_before_there_is_a_job(service, store, stored, tmp_path):
    def refused(write, *arguments):
        with pytest.raises(ReplacementError) as caught:
            write(*arguments, replace=False)
        return effects(caught.value.replaces)

    folder = [str(write_tree(tmp_path / "main", {"a.cpp": FILES["a.cpp"], "b.cpp": "other", "new.cpp": "new"}))]
    assert refused(service.ingest, folder) == {"b.cpp": "overwritten", "p.cpp": "removed"}
    assert refused(service.ingest, folder, "main", AS_FILES) == {"b.cpp": "overwritten"}
    whole = [str(write_tree(tmp_path / "whole", {"p.cpp": "probe(row);"}))]
    assert refused(service.ingest, whole, "main", AS_FILES) == {"p.cpp": "overwritten"}
    rows = [listing("p.cpp", {3: "other"}), listing("q.cpp", {1: "x"}), listing("q.cpp", {2: "y"})]
    assert refused(service.ingest_opened, rows, "main") == {"p.cpp": "rows", "q.cpp": "merged"}
    assert refused(service.ingest_opened, rows, "fresh") == {"q.cpp": "merged"}
    assert (found_rows(store, "main"), len(service.jobs())) == (stored, 2)

    (job,) = service.ingest_opened(rows, "main")
    assert job.warnings == [
        "q.cpp: several listings were merged; where they differ, the last one counts",
        "p.cpp: the listing overwrote 1 of the stored rows",
    ]


@embedded_only
def test_what_loses_nothing_is_accepted(service, store, tmp_path):
    more = FILES | {"c.cpp": "probe(c);\n"}
    for files in (FILES, FILES, more):
        service.ingest([str(write_tree(tmp_path / "main", files))], replace=False)
    for rows in ({3: "probe(3);"}, {3: "probe(3);", 4: "probe(4);"}):
        service.ingest_opened([listing("p.cpp", rows), listing("a.cpp", rows)], "main", replace=False)
    assert found_rows(store, "main") == [*expected_rows(more), ("p.cpp", 3, "probe(3);"), ("p.cpp", 4, "probe(4);")]


def test_a_source_that_is_made_meanwhile_is_safe(service, store, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(Background, "wake", lambda self: None)
    service.submit_opened([listing("p.cpp", {3: "probe(row);"})], "main")
    with open_input(str(write_tree(tmp_path / "main", FILES)), InputOptions(), settings) as tree:
        job = service.submit_opened([tree], replace=False)
    run_unattended(store, settings, processes=0)
    job = service.job(job.id)
    assert (job.state, job.retryable, effects(job.replaces)) == ("failed", False, {"p.cpp": "removed"})
    assert job.error == "this would remove 1 file (p.cpp) in 'main', so nothing was changed"
    assert found_rows(store, "main") == [("p.cpp", 3, "probe(row);")]
    assert not leftovers(store)


def test_single_files_are_removed_but_never_the_last(service, store, stored):
    job = service.remove_files("main", ["p.cpp", "a.cpp"])
    assert (job.state, job.counts.removed, job.counts.total) == ("done", 2, 1)
    with pytest.raises(NotFoundError, match="has no file"):
        service.remove_files("main", ["a.cpp"])
    with pytest.raises(ConflictError, match="remove the source instead"):
        service.remove_files("main", ["b.cpp"])
    assert found_rows(store, "main") == [("b.cpp", 1, "probe(b);")]
    assert not leftovers(store)


@embedded_only
def test_what_a_removed_header_declared_is_no_longer_resolved(service, store, tmp_path):
    user = {"a.cpp": '#include "a.h"\nint f() { return g(); }\n'}
    service.ingest([str(write_tree(tmp_path / "main", user | {"a.h": "int g();\n"}))])
    service.remove_files("main", ["a.h"])
    service.ingest([str(write_tree(tmp_path / "without", user))])
    assert resolved(store, "main") == resolved(store, "without")
    assert not [row for row in resolved(store, "main")["a.cpp"] if row[3].path == "a.h"]
