"""Branches go on sharing their files when documents are turned off or on."""

import pytest

from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService, ingest_path
from refscope.settings import Settings
from tests.ingest.harness import cpp_files

BRANCHES = {name: cpp_files("shared") | {"own.cpp": f"int {name}();\n"} for name in "abc"}


def segments(store):
    return {info for name in BRANCHES for info in IndexReader(store).source(name).manifest.segments}


def copies(store):
    return len({(file.segment, file.number) for name in BRANCHES for file in IndexReader(store).source(name).files()})


def reindex_all(store, documents):
    for name in BRANCHES:
        assert IngestService(store, Settings(documents=documents), processes=0).reindex(name).state == "done"


def test_turned_off_and_on_by_reindex(ingest, store):
    for name, files in BRANCHES.items():
        ingest(name, files)
    for setting in ("off", "on"):
        reindex_all(store, setting)
        assert copies(store) == 12 + 3
        assert {info.documents is None for info in segments(store)} == {setting == "off"}


@pytest.mark.parametrize("setting", ["on", "off"])
def test_a_loose_file_rebuilds_nothing_and_reindex_keeps_sharing(ingest, store, tmp_path, setting):
    for name, files in BRANCHES.items():
        ingest(name, files, documents="off")
    (tmp_path / "x.cpp").write_text("int x;\n")
    for name in BRANCHES:
        job = ingest_path(store, tmp_path / "x.cpp", name)
        assert job.counts.rebuilt == 0 and f"refscope reindex {name}" in job.warnings[0]
    assert copies(store) == 12 + 3 + 1
    reindex_all(store, setting)
    assert copies(store) == 12 + 3 + 1
    assert {info.documents is None for info in segments(store)} == {setting == "off"}
