"""An alias shows exactly its source's published documents, or is absent."""

import numpy as np
import pytest

from refscope.admin.document_checks import check_documents
from refscope.index.catalog import Hold, pin, read_catalog, update_catalog
from refscope.index.file_sets import file_set
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader
from refscope.ingest import publish
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.batch import run_batch
from refscope.ingest.collection import collect
from refscope.ingest.plan import Rebuilt
from refscope.ingest.service import IngestService, ingest_path
from refscope.settings import Settings
from refscope.store.documents import file_key
from tests.ingest.harness import cpp_files

OLD = cpp_files("old")
NEW = OLD | cpp_files("new", 2)


def problems(store, **settings):
    checks = check_documents(IndexReader(store, Settings(**settings)))
    return [(check.name, check.status) for check in checks if check.status != "ok"]


def test_branches_share_documents_and_leave_nothing_behind(ingest, server, store):
    branches = {"main": OLD, "Main": NEW, "-v1..2_": dict(list(OLD.items())[:2]), "X" * 128: OLD}
    for name, files in branches.items():
        ingest(name, files)
    assert {name: server.files(name) for name in server.aliases()} == branches
    assert len(server.search(server.index)) == 3 * (12 + 2)
    pin(store, [published.snapshot for published in read_catalog(store).sources.values()], 600)
    for name in list(branches):
        IngestService(store, Settings()).remove(name)
        del branches[name]
        assert {name: server.files(name) for name in server.aliases()} == branches
    assert server.search(server.index) == []


def test_a_source_with_no_documents_to_show(ingest, server):
    ingest("notes", {"a.txt": "words\n"})
    ingest("main", OLD)
    assert server.documents("notes") == []


def test_a_branch_more_fragmented_than_one_terms_query_allows(ingest, server, store):
    ingest("main", OLD)
    (real,) = IndexReader(store).source("main").manifest.segments
    others = {SegmentInfo(f"s{n}", 100, 0, 2, documents=1): np.arange(100) % 2 == 0 for n in range(1400)}
    files = file_set(others | {real: np.arange(12) != 5})
    assert files.without.index(file_key(real.id, 5)) > 65_536
    store.documents.move_alias("main", files)
    assert list(server.files("main")) == [path for path in OLD if path != "lib/part0005.cpp"]


def test_a_losing_attempt_is_collected(ingest, server, store):
    ingest("main", OLD)
    file = IndexReader(store).source("main").files()[0]
    run_batch(IndexReader(store), "lost", "", [Rebuilt(file.path, file.size, file.segment, file.number)])
    store.documents.settle()
    assert len(server.search(server.index)) == 39 and server.files("main") == OLD
    collect(store)
    assert len(server.search(server.index)) == 36


def test_the_alias_has_moved_when_the_job_is_done(ingest, server, monkeypatch):
    monkeypatch.setattr("refscope.ingest.service.collect_quietly", lambda store: None)
    for files in (OLD, NEW):
        ingest("main", files)
        assert server.files("main") == files


def test_collection_makes_up_for_a_crash_before_the_move(ingest, server, store, monkeypatch):
    ingest("main", OLD)
    monkeypatch.setattr(publish, "follow_catalog", lambda *_: None)
    monkeypatch.setattr("refscope.ingest.service.collect_quietly", lambda store: None)
    ingest("main", cpp_files("new"))
    assert server.files("main") == OLD
    collect(store)
    assert server.files("main") == cpp_files("new") and len(server.search(server.index)) == 36


def test_a_slow_publisher_does_not_leave_an_old_filter(ingest, server, store, monkeypatch):
    ingest("main", OLD)
    move = store.documents.move_alias
    move("main", None)

    def overtaken(source, files):
        monkeypatch.undo()
        ingest("main", NEW)
        move(source, files)

    monkeypatch.setattr(store.documents, "move_alias", overtaken)
    follow_catalog(store)
    assert server.files("main") == NEW


@pytest.mark.parametrize("has_expired", [False, True])
def test_an_overtaken_mover_that_dies_leaves_a_whole_alias(ingest, server, store, monkeypatch, has_expired):
    ingest("main", OLD)
    move = store.documents.move_alias
    move("main", None)

    def overtaken_and_killed(source, files):
        monkeypatch.setattr(store.documents, "move_alias", move)
        ingest("main", cpp_files("new"))
        move(source, files)
        raise KeyboardInterrupt

    monkeypatch.setattr(store.documents, "move_alias", overtaken_and_killed)
    with pytest.raises(KeyboardInterrupt):
        follow_catalog(store)
    assert server.files("main") == OLD
    if has_expired:
        update_catalog(store, lambda c: c.holds.update({key: Hold(each.snapshot, 1) for key, each in c.holds.items()}))
    collect(store)
    assert server.files("main") == cpp_files("new")
    assert len(server.search(server.index)) == (36 if has_expired else 72)


def test_turned_off_and_on_again(ingest, server, store, tmp_path):
    for name in ("tree", "loose", "again"):
        assert not ingest(name, cpp_files(name), documents="off").warnings
    assert server.search(server.index) is None
    assert problems(store, documents="off") == [] and problems(store) == [("documents", "warning")] * 3

    ingest("tree", cpp_files("tree"))
    (tmp_path / "b.cpp").write_text("int b;\n")
    ingest_path(store, tmp_path / "b.cpp", "loose")
    assert server.aliases() == {"tree"}
    for name in ("loose", "again"):
        IngestService(store, Settings(), processes=0).reindex(name)
    assert [len(server.files(name)) for name in ("tree", "loose", "again")] == [12, 13, 12] and problems(store) == []

    ingest("tree", cpp_files("tree") | {"b.cpp": "int c;\n"}, documents="off")
    assert server.aliases() == {"loose", "again"}
    for name in ("tree", "loose", "again"):
        IngestService(store, Settings(documents="off"), processes=0).reindex(name)
    assert server.search(server.index) == [] and not server.aliases()


def test_doctor_puts_aliases_right_and_finds_lost_documents(ingest, server, store):
    ingest("main", OLD)
    for name in ("main", "stray"):
        server.ask("PUT", f"/{server.index}/_alias/{server.prefix}.source.{name}")
    assert problems(store) == [("aliases", "warning")]
    assert problems(store) == [] and server.aliases() == {"main"}

    server.ask("DELETE", f"/{server.index}/_doc/{server.documents('main')[0]['segment']}%2F0?refresh=true")
    assert problems(store) == [("documents", "failed"), ("aliases", "warning")] and not server.aliases()
    server.ask("DELETE", f"/{server.index}")
    assert problems(store) == [("documents", "failed")]
    ingest("main", OLD)
    assert problems(store) == [] and server.files("main") == OLD
