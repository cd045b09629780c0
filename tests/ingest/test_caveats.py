"""A file that may be misread is named to each source that gets it, even one that shares it unread."""

from contextlib import closing

from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store


def test_each_source_is_told_once(store_location, tmp_path):
    (tmp_path / "a.c").write_bytes("// 表\nint hidden;\n".encode("shift_jis"))
    (tmp_path / "b.c").write_text("int sound;\n")
    with closing(open_store(Settings(store=store_location))) as store:
        first, again, branch = (ingest_path(store, tmp_path, name) for name in ("main", "main", "branch"))
    assert ["a.c is not UTF-8" in warning for warning in first.warnings] == [True]
    assert (again.warnings, branch.counts.analysed, branch.warnings) == ([], 0, first.warnings)
