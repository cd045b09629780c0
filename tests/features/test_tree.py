"""Folders, listed from sorted paths."""

import random

import pytest

from refscope.errors import NotFoundError
from refscope.features.browse import Entry, list_folder

# The characters on either side of the slash, which decide where a folder's paths end.
PARTS = ["a", "a.b", "a-", "a0", "A", "b", "é", "a b"]


def random_files(seed, count):
    pick = random.Random(seed)
    paths = ("/".join(pick.choices(PARTS, k=pick.randint(1, 4))) + ".txt" for _ in range(count))
    return {path: "word\n" * pick.randint(1, 5) for path in paths}


TRUNK = random_files(1, 150)
# It shares most files, so that its manifest has many runs.
BRANCH = {path: text for at, (path, text) in enumerate(TRUNK.items()) if at % 7} | random_files(2, 25)
SMALL = {"lib/b.cpp": "int b;\nint c;\n", "lib/Z.td": "def Z;\n", "lib/sub/x.ll": "; x\n", "lib.txt": "text\n"}


@pytest.fixture(scope="module")
def reader(index):
    return index(trunk=TRUNK, branch=BRANCH, small=SMALL)


def all_pages(reader, source, path, limit, recursive=False):
    entries, cursor = [], ""
    while cursor is not None:
        page = list_folder(reader, source, path, limit, cursor, recursive)
        entries, cursor = entries + page.entries, page.next_cursor
    assert page.total == len(entries)
    return entries


def test_a_folder_lists_its_folders_and_then_its_files(reader):
    tree = list_folder(reader, "small", "/lib/")
    assert (tree.path, tree.total, tree.files, tree.size, tree.lines, tree.next_cursor) == ("lib", 3, 3, 25, 4, None)
    assert tree.entries == [
        Entry("sub", "lib/sub", True, 4, 1, files=1),
        Entry("b.cpp", "lib/b.cpp", False, 14, 2, language="cpp"),
        Entry("Z.td", "lib/Z.td", False, 7, 1, language="tablegen"),
    ]


@pytest.mark.parametrize(("source", "files"), [("trunk", TRUNK), ("branch", BRANCH)])
def test_walking_the_pages_reaches_every_file_once_with_the_right_sums(reader, source, files):
    def walk(folder):
        for entry in all_pages(reader, source, folder, 5):
            below = [path for path in sorted(files) if f"{path}/".startswith(f"{entry.path}/")]
            text = "".join(files[path] for path in below)
            assert (entry.files or 1, entry.size, entry.lines) == (len(below), len(text), text.count("\n"))
            if entry.folder and "/" not in entry.path:
                assert [each.path for each in all_pages(reader, source, entry.path, 7, recursive=True)] == below
            yield from walk(entry.path) if entry.folder else [entry.path]

    assert sorted(walk("")) == sorted(files)
    assert [each.path for each in all_pages(reader, source, "", 50, recursive=True)] == sorted(files)


def test_a_page_after_a_change_skips_nothing(index):
    first = list_folder(index(moving=dict.fromkeys("abcd", "x\n")), "moving", limit=2)
    second = list_folder(index(moving=dict.fromkeys("cd", "x\n")), "moving", cursor=first.next_cursor)
    assert [each.name for each in first.entries + second.entries] == list("abcd")


@pytest.mark.parametrize(
    ("source", "path", "message"),
    [
        ("small", "li", "small has no folder 'li'"),
        ("small", "lib/../..", "small has no folder"),
        ("small", "lib.txt", "is a file, not a folder"),
        ("absent", "", "no source named 'absent'"),
    ],
)
def test_what_is_no_folder_is_refused(reader, source, path, message):
    with pytest.raises(NotFoundError, match=message):
        list_folder(reader, source, path)
