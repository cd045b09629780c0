import shutil
from contextlib import closing

import pytest

from refscope import Index
from refscope.errors import InputError
from refscope.settings import Settings
from refscope_cli.checkout import find_checkout
from refscope_cli.local import LocalClient
from tests.api.harness import write_tree

FILES = {f"llvm/lib/{folder}/{name}.txt": "word\n" for folder in ("IR", "MC") for name in "abcdefghé"}
FILES |= {"llvm/CMakeLists.txt": "", "clang/lib/x.txt": "", "CMakeLists.txt": "", ".git/HEAD": ""}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """`first` was ingested as `whole`, and its folder llvm as `part`. `moved` was ingested from a folder now gone."""
    folder = tmp_path_factory.mktemp("checkouts").resolve()
    files = {path: text for path, text in FILES.items() if not path.startswith(".git")}
    with Index(folder / "store") as index:
        index.ingest(write_tree(folder / "first", files), "whole")
        index.ingest(folder / "first/llvm", "part")
        index.ingest(write_tree(folder / "branch", files), "branch")
        index.ingest(write_tree(folder / "gone", files), "moved")
    shutil.rmtree(folder / "gone")
    for clone in ("first", "second", "first/.worktrees/fix"):
        write_tree(folder / clone, FILES)
    write_tree(
        folder / "sparse", {path: text for path, text in FILES.items() if "/MC/" not in path and "é" not in path}
    )
    write_tree(folder / "other", {"CMakeLists.txt": "", "llvm/CMakeLists.txt": "", ".git/HEAD": ""})
    (folder / "scratch").mkdir()
    (folder / "link").symlink_to("second/llvm/lib")
    (folder / "second/build").symlink_to("../scratch")
    return folder


@pytest.fixture(scope="module")
def client(top):
    with closing(LocalClient(Settings(store=str(top / "store")))) as opened:
        yield opened


@pytest.mark.parametrize(
    ("source", "folder", "root"),
    [
        ("whole", "first/llvm/lib", "first"),
        ("part", "first/clang/lib", "first/llvm"),
        ("whole", "second/llvm/lib/IR", "second"),
        ("part", "second/clang", "second/llvm"),
        ("whole", "first/.worktrees/fix/llvm", "first/.worktrees/fix"),
        ("whole", "link", "second"),
        ("moved", "second/build", "second"),
        ("moved", "sparse/llvm", "sparse"),
        ("whole", "other", "first"),
        ("branch", "first/llvm", "branch"),
    ],
)
def test_the_root_is_found(client, top, source, folder, root):
    assert find_checkout(client, source, top / folder).root == top / root


@pytest.mark.parametrize(("folder", "reason"), [("other", "no folder around"), (".", "both .*branch and .*first")])
def test_no_root_is_guessed(client, top, folder, reason):
    with pytest.raises(InputError, match=f"cannot tell where moved is checked out: {reason}"):
        find_checkout(client, "moved", top / folder)


def test_paths_go_both_ways(client, top, monkeypatch):
    monkeypatch.chdir(top / "link/MC")
    checkout = find_checkout(client, "part")
    assert checkout.relative("lib/IR/é.txt") == "../IR/é.txt"
    assert checkout.stored_path(top / "link/IR/é.txt") == checkout.stored_path("../IR/é.txt") == "lib/IR/é.txt"
    assert checkout.stored_path(top / "second/clang/lib/x.txt") is None
