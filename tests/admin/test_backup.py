"""Export and import: within and between stores, during an ingest, and with files that cannot be trusted."""

import hashlib
import io
import random
from contextlib import closing

import pytest
import zstandard

from refscope.admin.backup import export_sources, import_sources
from refscope.admin.backup.format import FileEntry, SourceEntry, Writer
from refscope.errors import ConflictError, InputError, NotFoundError, TooLargeError
from refscope.features.search import find
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support import faults
from tests.support.relay import Relay

FILES = {
    "lib/a.cpp": b"void legalizeA() {\r\n  B.addUse(X);\r\n}\r\n",
    "lib/empty.h": b"",
    "lib/latin.cpp": b"// caf\xe9\nvoid legalizeB() { addUse(); }",
    "lib/wide.txt": "\ufeff\ufeffaddUse \0 \U0001d11e\r\r\nlone\rreturn\r".encode("utf-16-le"),
    "lib/\u00e9.td": b"multiclass M { def rr; }\ndefm ADD : M;\n",
    "lib/long.txt": b"".join(b"line %d\n" % number for number in range(20_000)),
    "lib/z.txt": b"\n\n",
}
LISTING = b"xref: /llvm/lib/Listed.cpp\n  12  MIB.addUse(Hi);  in legalizeListed()\n  40  .addUse(Lo)  in other()\n"


def ingest(settings, path, source):
    with closing(open_store(settings)) as store:
        ingest_path(store, path, source, settings=settings)


def write_tree(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def content(settings):
    with closing(open_store(settings)) as store:
        reader = IndexReader(store)
        documents = {
            (source.name, file.path): reader.document(file).content
            for source in list_sources(reader)
            for file in reader.source(source.name).files()
        }
        return documents, [list(find(reader, query)) for query in ("addUse", "def:ADDrr")] if documents else []


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    settings = Settings(store=str(folder / "store"))
    listing = write_tree(folder, {"listing.txt": LISTING}) / "listing.txt"
    ingest(settings, write_tree(folder / "tree", FILES), "main")
    ingest(settings, listing, "main")
    ingest(settings, write_tree(folder / "tree", {"lib/latin.cpp": b"void changed() { addUse(); }\n"}), "fork")
    ingest(settings, listing, "listings")
    return settings


@pytest.fixture(scope="module")
def backup(original, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "all.backup"
    assert [(copied.source, copied.files) for copied in export_sources(original, file)] == [
        ("fork", 7),
        ("listings", 1),
        ("main", 8),
    ]
    return file


@pytest.fixture
def empty(tmp_path):
    return Settings(store=str(tmp_path / "empty"))


def test_everything_survives_a_move_to_either_store(original, backup, store_location, tmp_path):
    target = Settings(store=store_location)
    imported = import_sources(target, backup)
    documents, (uses, generated) = content(target)
    assert (documents, [uses, generated]) == content(original)
    assert {hit.function for hit in uses if hit.partial} == {"legalizeListed", "other"}
    assert generated
    assert export_sources(target, tmp_path / "again") == imported
    assert (tmp_path / "again").read_bytes() == backup.read_bytes()


def test_sources_are_chosen_by_name_and_replaced_only_on_request(original, backup, empty, tmp_path):
    ingest(empty, write_tree(tmp_path / "tree", {"mine.cpp": b"int mine;\n"}), "listings")
    with pytest.raises(ConflictError, match="already has listings"):
        import_sources(empty, backup)
    with pytest.raises(NotFoundError, match="it has fork, listings, main"):
        import_sources(empty, backup, ["absent"])
    assert content(empty)[0].keys() == {("listings", "mine.cpp")}
    steps = []
    import_sources(empty, backup, ["listings"], replace=True, progress=lambda *step: steps.append(step))
    assert content(empty)[0].keys() == {key for key in content(original)[0] if key[0] == "listings"}
    assert steps[-1] == ("listings", 1, 1)
    assert [copied.source for copied in export_sources(original, tmp_path / "one", ["main", "main"])] == ["main"]


def test_a_source_that_is_replaced_meanwhile_is_exported_as_it_was(empty, tmp_path):
    def republish(source, done, total):
        if source == "a":
            ingest(empty, write_tree(tmp_path / "tree", {"x.cpp": b"int after;\n"}), "b")

    ingest(empty, write_tree(tmp_path / "first", {"y.cpp": b"int y;\n"}), "a")
    ingest(empty, write_tree(tmp_path / "tree", {"x.cpp": b"int before;\n"}), "b")
    export_sources(empty, tmp_path / "during", progress=republish)
    assert content(empty)[0]["b", "x.cpp"] == b"int after;\n"
    import_sources(empty, tmp_path / "during", ["b"], replace=True)
    assert content(empty)[0]["b", "x.cpp"] == b"int before;\n"


def test_a_full_store_can_be_exported(backup, search_url, tmp_path):
    imported = import_sources(Settings(store=search_url), backup, ["listings"])
    with Relay(search_url) as relay:
        relay.inject(faults.full_disk, faults.WRITES)
        assert export_sources(Settings(store=relay.url), tmp_path / "rescued") == imported


def test_a_failed_export_leaves_the_earlier_file(original, backup, empty, tmp_path):
    def interrupt(*step):
        raise KeyboardInterrupt

    folder = write_tree(tmp_path / "out", {"earlier": backup.read_bytes(), "notes": b"my notes"})
    with pytest.raises(KeyboardInterrupt):
        export_sources(original, folder / "earlier", progress=interrupt)
    with pytest.raises(NotFoundError, match="no source named 'absent'"):
        export_sources(original, folder / "earlier", ["absent"])
    with pytest.raises(NotFoundError, match="nothing to export"):
        export_sources(empty, folder / "earlier")
    for other in (folder, folder / "notes"):
        with pytest.raises(InputError, match="not a refscope backup"):
            export_sources(original, other)
    with pytest.raises(InputError, match="No such file"):
        export_sources(original, folder / "absent/file")
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {
        "earlier": backup.read_bytes(),
        "notes": b"my notes",
    }


def crafted(*entries):
    stream = io.BytesIO()
    writer = Writer(stream)
    for entry in entries:
        writer.add(entry)
    writer.finish()
    return stream.getvalue()


def test_a_damaged_backup_changes_nothing(backup, empty, tmp_path):
    whole = backup.read_bytes()
    header, _, packed = whole.partition(b"\n")
    plain = zstandard.ZstdDecompressor().decompressobj().decompress(packed)
    places = random.Random(0).sample(range(len(header) + 10, len(whole) - 10), 25)
    source = SourceEntry("s")
    for data in [
        *(whole[:place] for place in places),
        *(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :] for place in places),
        whole + whole,
        header + b"\n" + zstandard.compress(plain.replace(b"line 77\n", b"line 78\n")),
        crafted(),
        crafted(source),
        crafted(FileEntry("a", 0)),
        crafted(source, FileEntry("a", -1)),
        crafted(source, FileEntry("a\nb", 0)),
        crafted(source, FileEntry("a", 0), FileEntry("a", 0)),
        crafted(source, FileEntry("a", 0), source, FileEntry("a", 0)),
    ]:
        (tmp_path / "damaged").write_bytes(data)
        with pytest.raises(InputError, match="is damaged"):
            import_sources(empty, tmp_path / "damaged")
    assert content(empty) == ({}, [])


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (b"", InputError, "not a refscope backup"),
        (LISTING, InputError, "not a refscope backup"),
        (b"refscope backup 2\n", InputError, "upgrade"),
        (crafted(SourceEntry("a/b")), InputError, "cannot name a source"),
        (crafted(SourceEntry("s"), FileEntry("a", 1 << 40)), TooLargeError, "REFSCOPE_MAX_FILE_BYTES"),
        (None, InputError, "No such file"),
    ],
    ids=range(6),
)
def test_other_files_are_refused_by_name(empty, tmp_path, data, error, message):
    if data is not None:
        (tmp_path / "given").write_bytes(data)
    with pytest.raises(error, match=message):
        import_sources(empty, tmp_path / "given")


def test_the_first_format_stays_readable(empty, tmp_path):
    plain = (
        b'{"type":"source","name":"old"}\n{"type":"file","path":"a.cpp","size":7}\nint a;\n'
        b'{"type":"listing","path":"b.cpp","excerpt":{"rows":[{"line":3,"text":"addUse();","function":"f","tag":null}],'
        b'"searched":["addUse"]}}\n'
    )
    end = b'{"type":"end","sha256":"%s"}\n' % hashlib.sha256(plain).hexdigest().encode()
    (tmp_path / "old").write_bytes(b"refscope backup 1\n" + zstandard.compress(plain + end))
    import_sources(empty, tmp_path / "old")
    documents, ((use,), _) = content(empty)
    assert documents["old", "a.cpp"] == b"int a;\n"
    assert (use.path, use.line, use.function) == ("b.cpp", 3, "f")
