"""Records the present format's fixtures: `python -m tests.format.record`. It may be repeated until that is released."""

import json
import lzma
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from deploy.local import services
from refscope.admin.backup import export_sources
from refscope.index.catalog import read_catalog
from refscope.index.documents import make_documents
from refscope.index.passages import Passages, covered_files
from refscope.index.reader import IndexReader
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.following import follow
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.database import FILE_NAME
from refscope.store.elastic.client import Client
from refscope.store.opening import open_store
from refscope.store.protocol import FORMAT_VERSION
from tests.format.contents import contents, symbols
from tests.support.fixtures import delete_indices
from tests.support.selection import SERVER_VARIABLE

# Each released format, and a commit that writes it.
RELEASES = {1: "d41f6b4", 2: "1a13f2f"}
PREFIX = "test-format-fixture"
LISTING = "xref: /toy/lib/Listed.cpp\n12   MIB.addUse(Hi);  in legalizeListed()\n40   .addUse(Lo)  in other()\n"
CLASSES = """
#define GETTER(Name) int get##Name() const;
struct Base { virtual void run(); GETTER(Width) };
struct Middle : Base {};
struct Leaf : Middle { void run() override; };
int runBoth(Leaf &L, Base &B) { L.run(); B.run(); return L.getWidth(); }
"""


def fill(store, work):
    tree = shutil.copytree(services.CHECKOUT / "examples/tree", work / "tree")
    # Only a segment of several chunks has grams.
    (tree / "long.txt").write_text(f"{'.' * 999}\n" * 130 + "COPY\n")
    ingest_path(store, tree, "toy")
    (tree / "README.md").unlink()
    (tree / "lib/Target/Toy/Fork.cpp").write_text("void legalizeFork() {\n  B.addUse(Größe);\n}\n", "utf-8")
    (tree / "lib/Target/Toy/ForkClasses.cpp").write_text(CLASSES)
    ingest_path(store, tree, "fork")
    (work / "rows.txt").write_text(LISTING)
    ingest_path(store, work / "rows.txt")
    follow(store, "upstream", "https://git.example/toy.git", "main")


def keep_what_is_written(store):
    """The embedded store drops the terms that a search server indexes."""
    written, put_blobs = [], store.put_blobs

    def keep_and_put(blobs):
        batch = list(blobs)
        written.extend(batch)
        put_blobs(batch)

    store.put_blobs = keep_and_put
    return written


def copy_documents(store, copy):
    reader = IndexReader(store)
    infos = {info for name in read_catalog(store).sources for info in reader.source(name).manifest.segments}
    for segment in (reader.segment(info) for info in infos if info.documents):
        copy.documents.put(make_documents(segment, Passages(segment, covered_files(segment)), []))
    copy.settle()
    copy.documents.settle()
    follow_catalog(copy)


def requests_that_copy(store, blobs):
    """A search server's files belong to one version of it, so the fixture is the requests that fill one."""
    server = os.environ.get(SERVER_VARIABLE) or services.running()["REFSCOPE_STORE"]
    url, owners = f"{server}/{PREFIX}", store.owners()
    with (
        patch.object(Client, "_exchange", autospec=True, side_effect=Client._exchange) as exchange,
        closing(open_store(Settings(store=url))) as copy,
    ):
        copy.put_blobs([blob for blob in blobs if blob.key.partition("/")[0] in owners])
        for key, record in store.list_records("").items():
            copy.put_record(key, record.data, None)
        copy_documents(store, copy)
    delete_indices(url)
    return [[*call.args[1:3], call.args[3].decode()] for call in exchange.call_args_list if call.args[3]]


def main():
    if FORMAT_VERSION in RELEASES:
        raise SystemExit(f"format {FORMAT_VERSION} has been released, so its fixtures must stay as they are")
    folder = Path(__file__).with_name(str(FORMAT_VERSION))
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        settings = Settings(store=str(work / "store"))
        with closing(open_store(settings)) as store:
            written = keep_what_is_written(store)
            fill(store, work)
            export_sources(settings, folder / "sources.backup")
            recorded = {"contents.json": contents(store), "symbols.json": symbols(store)}
            recorded["search-server.json"] = requests_that_copy(store, written)
        with closing(sqlite3.connect(work / "store" / FILE_NAME)) as database:
            # Free pages hold old leases, which name the machine.
            database.execute("VACUUM")
        for file, value in recorded.items():
            (folder / f"{file}.xz").write_bytes(lzma.compress(json.dumps(value).encode()))
        (folder / f"{FILE_NAME}.xz").write_bytes(lzma.compress((work / "store" / FILE_NAME).read_bytes()))


if __name__ == "__main__":
    main()
