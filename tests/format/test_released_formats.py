"""What a release stored opens whole in this one. The numbered folders never change once they are released."""

import json
import lzma
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from deploy.local.services import CHECKOUT
from refscope.admin.backup import import_sources
from refscope.features.record.asking import find_records
from refscope.features.search import find, search
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest.damage import Survey
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.elastic.adapters import JSON, NDJSON, adapter_for, identify
from refscope.store.elastic.address import parse_address
from refscope.store.opening import open_store
from refscope.store.protocol import FORMAT_VERSION
from tests.documents.asking import Server
from tests.format.contents import QUERIES, SYMBOL_QUERIES, contents, symbols, texts
from tests.format.record import PREFIX, RELEASES


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def fixture(request):
    return Path(__file__).with_name(str(request.param))


def unpacked(file):
    return lzma.decompress(file.read_bytes())


@pytest.fixture
def old_store(fixture, store_location):
    settings = Settings(store=store_location)
    if store_location.startswith("http"):
        address = parse_address(settings)
        with closing(adapter_for(identify(address, 60), address)) as server:
            for request in json.loads(unpacked(fixture / "search-server.json.xz")):
                method, target, body = (part.replace(PREFIX, address.prefix) for part in request)
                reply = server.send(method, target, body.encode(), NDJSON if "_bulk" in target else JSON, 60)
                assert reply.status == 200, reply.body
    else:
        (Path(store_location) / "refscope.sqlite3").write_bytes(unpacked(fixture / "refscope.sqlite3.xz"))
    with closing(open_store(settings)) as store:
        store.settle()
        if store.documents:
            store.documents.settle()
        yield store


def test_it_opens_whole(fixture, old_store):
    recorded = json.loads(unpacked(fixture / "contents.json.xz"))
    assert all(recorded["hits"][0][query] for query in QUERIES)
    assert contents(old_store) == recorded


def test_doctor_finds_it_sound(old_store):
    survey = Survey(IndexReader(old_store))
    assert not any(map(survey.of_source, read_catalog(old_store).sources.values())) and survey.bytes_read


@pytest.mark.parametrize("fixture", range(2, FORMAT_VERSION + 1), indirect=True)
def test_its_symbols_open_whole(fixture, old_store):
    recorded = json.loads(unpacked(fixture / "symbols.json.xz"))
    assert all(recorded[query] for query in SYMBOL_QUERIES)
    assert symbols(old_store) == recorded


@pytest.mark.parametrize("fixture", [1], indirect=True)
def test_reindex_brings_the_symbols_that_a_fresh_ingest_gives(fixture, old_store, tmp_path):
    def ask(store):
        return search(IndexReader(store), "symbol:InstrBuilder::addUse source:toy")

    before = ask(old_store)
    assert not before.hits and any("refscope reindex toy" in warning for warning in before.warnings)
    service = IngestService(old_store, Settings(), processes=0)
    assert [service.reindex(source).state for source in ("toy", "fork", "listings")] == ["done"] * 3
    after = ask(old_store)
    assert {match.qualified_symbol for hit in after.hits for match in hit.matches} == {"llvm::InstrBuilder::addUse"}
    assert not any("reindex" in warning for warning in after.warnings)
    settings = Settings(store=str(tmp_path))
    import_sources(settings, fixture / "sources.backup")
    with closing(open_store(settings)) as fresh:
        assert symbols(old_store) == symbols(fresh)


@pytest.mark.parametrize("fixture", [1], indirect=True)
@pytest.mark.parametrize("store_location", ["embedded"], indirect=True)
def test_records_and_patterns_say_that_they_need_a_reindex(fixture, old_store):
    def ask():
        reader = IndexReader(old_store)
        record, patterns = find_records(reader, "RCP", "toy", None, 1), search(reader, "selects:RCP source:toy")
        return [(len(record.records), record.warnings), (len(patterns.hits), patterns.warnings)]

    assert all(not found and "refscope reindex toy" in warnings[0] for found, warnings in ask())
    IngestService(old_store, Settings(), processes=0).reindex("toy")
    assert ask() == [(1, []), (1, [])]


@pytest.mark.parametrize("store_location", ["search-server"], indirect=True)
def test_it_has_documents_or_gains_them_at_reindex(fixture, old_store, store_location):
    server = Server(store_location)
    if fixture.name == "1":
        assert server.documents("fork") is None
        IngestService(old_store, Settings(), processes=0).reindex("fork")
    (found,) = server.documents("fork", {"term": {"symbols": "Größe"}})
    assert found["function"] == "legalizeFork"


def test_it_can_be_changed_and_collected(old_store, tmp_path):
    before = texts(old_store)
    (tmp_path / "Added.cpp").write_text("void legalizeAdded() { B.addUse(X); }\n")
    service = IngestService(old_store, Settings(), processes=0)
    assert [job.state for job in service.ingest([str(tmp_path / "Added.cpp")], "fork")] == ["done"]
    service.remove("toy")
    assert service.reindex("fork").state == "done"
    after = texts(old_store)
    assert after.pop("fork/Added.cpp")
    assert after == {path: text for path, text in before.items() if not path.startswith("toy/")}
    assert [hit.path for hit in find(IndexReader(old_store), "addUse in:legalizeAdded")] == ["Added.cpp"]


def test_the_format_is_raised_by_an_ingest_and_not_by_reading(fixture, old_store, store_location):
    # A cursor pins its content, which is a write.
    assert search(IndexReader(old_store), "addUse", limit=1).next_cursor
    assert old_store.describe()["format"] == int(fixture.name)
    with closing(open_store(Settings(store=store_location))) as other:
        assert IngestService(other, Settings(), processes=0).reindex("listings").state == "done"
    assert old_store.describe()["format"] == FORMAT_VERSION


@pytest.mark.full_distribution  # the release of format 1 asks for `GET /`
@pytest.mark.parametrize("fixture", sorted(RELEASES.keys() - {FORMAT_VERSION}), indirect=True)
def test_its_release_reads_it_until_it_is_changed_and_then_refuses(fixture, old_store, store_location, tmp_path):
    if fixture.name == "1" and sys.version_info >= (3, 15) and "://" not in store_location:
        pytest.skip("that release cannot open an embedded store on this Python")
    archive = subprocess.run(["git", "archive", RELEASES[int(fixture.name)]], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip("the release is not in this checkout's history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path, check=True)
    folders = os.pathsep.join(str(tmp_path / name) for name in ("services", "api", "worker", "cli"))

    def find_with_release():
        environment = os.environ | {"PYTHONPATH": folders, "REFSCOPE_STORE": store_location}
        command = [sys.executable, "-m", "refscope_cli", "find", "addUse"]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    contents(old_store)
    assert find_with_release().returncode == 0
    IngestService(old_store, Settings(), processes=0).reindex("toy")
    refused = find_with_release()
    assert (refused.returncode, refused.stdout) == (2, "")
    assert f"has format {FORMAT_VERSION}" in refused.stderr and "upgrade refscope" in refused.stderr


def test_its_backup_imports(fixture, tmp_path):
    settings = Settings(store=str(tmp_path))
    import_sources(settings, fixture / "sources.backup")
    with closing(open_store(settings)) as store:
        assert texts(store) == json.loads(unpacked(fixture / "contents.json.xz"))["texts"]
