"""`doctor` finds any damaged block and names the sources that it touches. A tree or a backup mends them."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from refscope.admin.backup import export_sources, import_sources
from refscope.admin.doctor import diagnose
from refscope.errors import DAMAGE
from refscope.features.search import find
from refscope.index.catalog import read_catalog
from refscope.index.codec import compress, decompress
from refscope.index.reader import IndexReader
from refscope.ingest import damage
from refscope.ingest.order import changes_key
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.database import FILE_NAME
from refscope.store.elastic.client import bulk_action
from refscope.store.elastic.indices import document_id
from refscope.store.opening import open_store
from refscope.store.protocol import Blob
from refscope_worker.service import open_ingest
from tests.ingest.harness import embedded_only, leftovers, write_tree

EXAMPLE = Path(__file__).parents[2] / "examples/tree"
QUERIES = ("addUse", "symbol:InstrBuilder::addUse", "def:*", '"return"')


@pytest.fixture
def settings(store_location):
    return Settings(store=store_location)


@pytest.fixture
def store(settings, tmp_path_factory):
    """`main` and `branch` share everything, and `apart` nothing."""
    with closing(open_store(settings)) as store:
        for source in ("main", "branch"):
            ingest_path(store, EXAMPLE, source)
        ingest_path(store, write_tree(tmp_path_factory.mktemp("apart"), {"alone.txt": "alone\n"}), "apart")
        yield store


def answers(store, source):
    reader = IndexReader(store, Settings(cursor_seconds=0.001))
    return [[(hit.path, hit.line, hit.matches) for hit in find(reader, f"{q} source:{source}")] for q in QUERIES]


def failures(settings, **options):
    return {check.name for check in diagnose(settings, open_ingest, {}, **options) if check.status == "failed"}


def execute(settings, *statement):
    with closing(sqlite3.connect(Path(settings.store) / FILE_NAME, isolation_level=None)) as connection:
        return connection.execute(*statement).fetchall()


def flip(store, settings, key):
    data = store.get_blobs([key])[key]
    store.put_blobs([Blob(key, data[:-1] + bytes([data[-1] ^ 1]))])


def delete(store, settings, key):
    if settings.store.startswith("http"):
        store._client.write(store._indices.blobs, [bulk_action("delete", {"_id": document_id(key)})])
    else:
        execute(settings, "DELETE FROM blobs WHERE key = ?", (key,))


def shared_text(store):
    return IndexReader(store).source("main").segments[0].chunk_key(0)


def damaged_owners(store):
    survey = damage.Survey(IndexReader(store))
    return set().union(*map(survey.of_source, read_catalog(store).sources.values()))


@pytest.mark.parametrize(("harm", "mend"), [(flip, "ingest"), (delete, "import")])
def test_shared_damage_is_named_and_mended(store, settings, tmp_path, harm, mend):
    right = answers(store, "main")
    assert all(right) and not failures(settings)
    export_sources(settings, tmp_path / "backup")
    harm(store, settings, shared_text(store))
    with pytest.raises(DAMAGE, match="refscope doctor"):
        answers(store, "main")

    if mend == "ingest":
        job = ingest_path(store, EXAMPLE, "main")
        assert "the source 'branch' is damaged; `refscope doctor` says what to do" in job.warnings
    else:
        import_sources(settings, tmp_path / "backup", ["main"], replace=True)
    assert answers(store, "main") == right
    assert failures(settings) == {"source branch", "content"}
    assert ingest_path(store, EXAMPLE, "branch").counts.analysed == 0
    assert answers(store, "branch") == right
    assert not failures(settings) and not read_catalog(store).damaged and not leftovers(store)


@embedded_only
@pytest.mark.parametrize("mend", ["ingest", "import"])
def test_damage_beyond_the_sample_of_an_ingest(store, settings, tmp_path, monkeypatch, mend):
    monkeypatch.setattr(damage, "_SAMPLE_BYTES", -1)
    export_sources(settings, tmp_path / "backup")
    flip(store, settings, shared_text(store))
    assert not failures(settings, quick=True)
    if mend == "ingest":
        assert failures(settings) == {"source main", "source branch", "content"}
        ingest_path(store, EXAMPLE, "main")
    else:
        import_sources(settings, tmp_path / "backup", ["main"], replace=True)
    assert failures(settings, quick=True) == {"source branch"}
    assert all(answers(store, "main"))


@embedded_only
def test_a_flipped_bit_in_any_blob_is_found(store, settings):
    generator = random.Random(0)
    for key, data in execute(settings, "SELECT key, data FROM blobs"):
        harmed = bytearray(data)
        # Some bits in a frame's head or in unused codes change nothing. Those of a checksum always count.
        harmed[len(data.rstrip(b"\xc4\0")) - 1] ^= 1 << generator.randrange(8)
        store.put_blobs([Blob(key, bytes(harmed))])
        assert damaged_owners(store) == {key.partition("/")[0]}, key
        store.put_blobs([Blob(key, data)])
    assert not damaged_owners(store)


@pytest.mark.parametrize("size", [0, 1, 64, 5000, 100_000])
def test_no_flipped_bit_in_the_head_of_a_frame_gives_other_bytes(size):
    text = bytes(random.Random(size).choices(b"abc \n", k=size))
    data = compress(text)
    assert decompress(data) == text
    for bit in range(8 * min(len(data), 20)):
        harmed = bytearray(data)
        harmed[bit // 8] ^= 1 << bit % 8
        with suppress(*DAMAGE):
            assert decompress(bytes(harmed)) == text


@embedded_only
def test_a_tree_mends_each_kind_of_owner(store, settings, tmp_path_factory):
    right, keys = answers(store, "main"), [key for (key,) in execute(settings, "SELECT key FROM blobs")]
    snapshot = IndexReader(store).source("main")
    own = [key for key in keys if key.partition("/")[0] in {snapshot.id, *snapshot.manifest.owners()}]
    store.close()
    for name in ("manifest", "stamps", "changes", "files", "plan", "names/0", "resolution", "ancestors/directory"):
        copy = Settings(store=str(shutil.copytree(settings.store, tmp_path_factory.mktemp("copy") / "store")))
        with closing(open_store(copy)) as harmed:
            delete(harmed, copy, next(key for key in own if key.partition("/")[2] == name))
            for source in ("branch", "main"):
                ingest_path(harmed, EXAMPLE, source)
            assert not damaged_owners(harmed) and answers(harmed, "main") == right, name


@embedded_only
def test_damaged_records_and_pages_are_found(store, settings):
    execute(settings, "UPDATE records SET data = x'7b' WHERE key = 'catalog'")
    assert failures(settings) == {"sources", "documents"}
    execute(settings, "PRAGMA wal_checkpoint(TRUNCATE)")
    store.close()
    file = Path(settings.store) / FILE_NAME
    # The header's count of free pages, which no read consults.
    file.write_bytes(file.read_bytes()[:36] + (7).to_bytes(4) + file.read_bytes()[40:])
    assert "structure" in failures(settings)


@embedded_only
def test_a_damaged_list_of_changes_stops_no_later_job(store, settings, tmp_path):
    flip(store, settings, changes_key(read_catalog(store).sources["apart"].snapshot))
    ingest_path(store, write_tree(tmp_path, {"more.txt": "alone\n"}) / "more.txt", "apart")
    assert [hit.path for hit in find(IndexReader(store), "alone source:apart")] == ["alone.txt", "more.txt"]
    assert not failures(settings)
