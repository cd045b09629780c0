from refscope.features.listing import listing_lines
from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store


def test_each_real_listing_prints_its_own_rows_again(shared, store_location, tmp_path):
    store = open_store(Settings(store=store_location))
    ingest_path(store, shared / "listings")
    reader = IndexReader(store)
    for file in (shared / "listings").iterdir():
        symbol = file.stem.partition("-")[2]
        rows = [line for line in file.read_text().split("\n") if line[:1].isdigit()]
        printed = list(listing_lines(find(reader, f"{symbol} path:{file.name} source:listings")))
        assert printed == [f"xref: /listings/{file.name}", *rows]

        (tmp_path / "again.txt").write_text("\n".join(printed))
        ingest_path(store, tmp_path / "again.txt", "again")
        assert list(listing_lines(find(reader, f"{symbol} path:{file.name} source:again")))[1:] == rows
