"""A source knows its commit, and whether it differs from that."""

import os
import shutil
from contextlib import closing

import pytest

from refscope.admin.backup import export_sources, import_sources
from refscope.features.sources import list_sources
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest import following
from refscope.inputs.opening import InputOptions, open_input
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import embedded_only, write_tree
from tests.support.checkouts import commit_all, git


@pytest.fixture
def tree(tmp_path):
    files = {"lib/a.cpp": "int a;\n", "lib/b.cpp": "int b;\n", "docs/a.txt": "a\n", ".gitignore": "build\n"}
    commit_all(tree := write_tree(tmp_path / "main", files | {"build/c.cpp": "int c;\n"}))
    return tree


def opened(location, **options):
    with open_input(str(location), InputOptions(**options), Settings()) as found:
        return found.origin.revision, found.origin.modified


def listed(store):
    return [(source.revision, source.modified) for source in list_sources(IndexReader(store))]


def test_a_folder_differs_from_its_commit_only_by_the_files_that_are_taken(tree):
    commit = git(tree, "rev-parse", "HEAD")
    os.utime(tree / "lib/a.cpp", (1, 1))
    assert opened(tree) == (commit, False)
    (tree / "docs/new.txt").write_text("new\n")
    assert opened(tree) == opened(tree / "docs", include=("new.*",)) == (commit, True)
    assert opened(tree, include=("lib",)) == opened(tree / "lib") == (commit, False)
    (tree / "lib/b.cpp").unlink()
    assert opened(tree / "lib") == (commit, True)


def test_a_ref_gives_its_commit(tree):
    first = git(tree, "rev-parse", "HEAD")
    git(tree, "tag", "-am", "tag", "v1")
    (tree / "lib/a.cpp").write_text("int other;\n")
    commit_all(tree)
    assert opened(tree, rev="v1") == opened(f"file://{tree}", rev="v1") == opened(tree, rev="main~") == (first, False)
    assert opened(tree, rev="main^{tree}") == (None, False)


def test_what_is_in_no_commit_has_no_revision(tree, tmp_path):
    git(unborn := write_tree(tmp_path / "unborn", {"a.cpp": "int a;\n"}), "init", "-q")
    archive = shutil.make_archive(tmp_path / "packed", "tar", tree)
    assert {opened(each) for each in (tree / "build", unborn, archive)} == {(None, False)}


def test_git_runs_no_filter_and_writes_nothing(tree, tmp_path):
    (tree / ".git/info/attributes").write_text("* filter=mine\n")
    git(tree, "config", "filter.mine.clean", f"touch {tmp_path}/ran; cat")
    git(tree, "config", "filter.mine.required", "true")
    os.utime(tree / "lib/a.cpp", (1, 1))
    index = (tree / ".git/index").read_bytes()
    assert opened(tree) == (git(tree, "rev-parse", "HEAD"), False)
    assert not (tmp_path / "ran").exists() and (tree / ".git/index").read_bytes() == index


@embedded_only
def test_it_outlasts_a_reindex_and_a_backup_and_any_other_change_marks_it(
    service, store, settings, tree, tmp_path, monkeypatch
):
    # The import then starts no process.
    monkeypatch.setattr("refscope.ingest.service.usable_cores", lambda: 0)
    commit = git(tree, "rev-parse", "HEAD")
    service.ingest([str(tree)], options=InputOptions(include=("lib",)))
    service.reindex("main")
    service.ingest([str(tree / "lib/a.cpp")], "main", InputOptions(path="lib/a.cpp"))
    assert listed(store) == [(commit, False)]
    service.remove_files("main", ["lib/a.cpp"])
    assert listed(store) == [(commit, True)]
    export_sources(settings, tmp_path / "backup")
    import_sources(elsewhere := Settings(store=str(tmp_path / "restored")), tmp_path / "backup")
    with closing(open_store(elsewhere)) as restored:
        origin = read_catalog(restored).sources["main"].origin
        assert (listed(restored), origin.options.include, origin.folder) == ([(commit, True)], ("lib",), None)
    service.ingest([str(tree / "lib"), str(tree / "docs")], "main")
    assert listed(store) == [(None, False)]


@embedded_only
def test_a_followed_source_has_the_branchs_commit(service, store, settings, tree):
    following.follow(store, "main", str(tree))
    following.check(store, settings, "main", lambda git, source, options: service.ingest([git], source, options)[0])
    assert listed(store) == [(git(tree, "rev-parse", "HEAD"), False)]
