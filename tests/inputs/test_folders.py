import os
import pickle
import random

import pytest

from refscope.errors import InputError, TooLargeError
from refscope.inputs.opening import InputOptions, open_input
from refscope.settings import Settings
from tests.inputs.helpers import commit, git, read, write_tree

TREE = dict.fromkeys(["top.cpp", "lib/a.cpp", "lib/a.h", "lib/deep/b.cpp", "library/c.cpp", "test/t.ll"], "int x;\n")


def test_a_folder_is_a_tree_named_after_it(tmp_path):
    found = read(write_tree(tmp_path / "my fork (2)", TREE))
    assert (found.kind, found.source, set(found.files)) == ("tree", "my-fork-2", set(TREE))


@pytest.mark.parametrize(
    ("include", "exclude", "paths"),
    [
        (["lib/*"], [], "lib/a.cpp lib/a.h lib/deep/b.cpp"),
        (["lib"], [], "lib/a.cpp lib/a.h lib/deep/b.cpp"),
        (["./lib/deep/"], [], "lib/deep/b.cpp"),
        (["lib*.cpp"], [], "lib/a.cpp lib/deep/b.cpp library/c.cpp"),
        (["*.h", "*.ll"], [], "lib/a.h test/t.ll"),
        (["lib/?.[ch]"], [], "lib/a.h"),
        (["*.cpp"], ["*/deep/*", "library"], "lib/a.cpp top.cpp"),
        ([], ["*.cpp"], "lib/a.h test/t.ll"),
    ],
)
def test_include_and_exclude(tmp_path, include, exclude, paths):
    assert list(read(write_tree(tmp_path, TREE), include=include, exclude=exclude).files) == paths.split()


def test_a_selection_of_nothing_is_refused_and_an_idle_glob_reported(tmp_path):
    write_tree(tmp_path, TREE)
    with pytest.raises(InputError, match="no files that --include"):
        read(tmp_path, include=["a.cpp"])
    assert read(tmp_path, include=["lib/*", "lbi/*"]).warnings == ["--include 'lbi/*' matches no file"]


def test_missing_and_empty_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no files"):
        read(tmp_path)


def test_links_pipes_and_huge_files_are_reported(tmp_path):
    root = write_tree(tmp_path / "tree", {"a.c": "a", "big.c": "x" * 101})
    write_tree(tmp_path, {"outside/secret.c": "s"})
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "file.c").symlink_to(root / "a.c")
    (root / "loop").symlink_to(root / "loop")
    os.mkfifo(root / "pipe")
    found = read(root, Settings(max_file_bytes=100))
    assert list(found.files) == ["a.c"]
    assert [path for path, reason in found.skipped.items() if "link" in reason] == ["file.c", "folder", "loop"]
    assert "pipe" in found.skipped["pipe"]
    assert "REFSCOPE_MAX_FILE_BYTES" in found.skipped["big.c"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read everything")
def test_unreadable_files_and_folders_are_reported(tmp_path):
    write_tree(tmp_path, {"a.c": "a", "b.c": "b", "shut/c.c": "c"})
    (tmp_path / "b.c").chmod(0)
    (tmp_path / "shut").chmod(0)
    found = read(tmp_path)
    (tmp_path / "shut").chmod(0o700)
    assert found.skipped == dict.fromkeys(["b.c", "shut/"], "unreadable: Permission denied")


def test_a_file_that_became_a_link_is_not_read(tmp_path):
    write_tree(tmp_path, {"tree/a.c": "a", "secret": "s"})
    with open_input(str(tmp_path / "tree"), InputOptions(), Settings()) as found:
        file = pickle.loads(pickle.dumps(found.files[0]))
        assert (file.read(), file.stamp) == (b"a", None)
        (tmp_path / "tree/a.c").unlink()
        (tmp_path / "tree/a.c").symlink_to(tmp_path / "secret")
        with pytest.raises(OSError, match="symbolic link"):
            file.read()


def test_odd_names_get_printable_paths_of_their_own(tmp_path):
    names = {"a\nb.c": "1", "a%0Ab.c": "2", os.fsdecode(b"caf\xe9.c"): "3", "naïve\xa0x.c": "4", "\x1b[0m": "5"}
    assert read(write_tree(tmp_path, names)).files == {
        "a%0Ab~2.c": b"1",
        "a%0Ab.c": b"2",
        "caf%E9.c": b"3",
        "naïve\xa0x.c": b"4",
        "%1B[0m": b"5",
    }


def test_too_many_files(tmp_path):
    with pytest.raises(TooLargeError, match="REFSCOPE_MAX_FILES"):
        read(write_tree(tmp_path, TREE), Settings(max_files=5))


IGNORING = {".gitignore": "*.o\r\n/build*\n!keep.o\n", "lib/.gitignore": "!a.o\ngen/\n"} | dict.fromkeys(
    ["x.o", "keep.o", "lib/a.o", "lib/b.o", "lib/gen/g.c", "build/tracked.c", "build/junk.c", "lib/build/c.c"], ""
)


def test_without_a_checkout_what_is_ignored_is_named_and_can_be_had(tmp_path):
    found = read(write_tree(tmp_path, IGNORING))
    assert found.skipped == {
        "build/": "ignored by '/build*' in .gitignore",
        "lib/b.o": "ignored by '*.o' in .gitignore",
        "lib/gen/": "ignored by 'gen/' in lib/.gitignore",
        "x.o": "ignored by '*.o' in .gitignore",
    }
    assert "--no-ignore" in found.warnings[0]
    assert set(read(tmp_path, no_ignore=True).files) == set(IGNORING)


def test_a_checkout_keeps_what_git_tracks(tmp_path):
    commit(write_tree(tmp_path, IGNORING), {"build/tracked.c": "", "lib/b.o": ""})
    found = read(tmp_path)
    assert (set(found.skipped), found.warnings) == ({"build/junk.c", "lib/gen/", "x.o"}, [])
    assert set(found.files) == set(IGNORING) - {"build/junk.c", "lib/gen/g.c", "x.o"}


def test_rules_from_above_hold_unless_they_ignore_the_folder_itself(tmp_path):
    commit(write_tree(tmp_path, IGNORING | {"lib/c.o": "", "build/z.o": ""}), {"lib/b.o": ""})
    assert set(read(tmp_path / "lib").skipped) == {"c.o", "gen/"}
    assert list(read(tmp_path / "build").files) == ["junk.c", "tracked.c", "z.o"]


def test_generated_rules_ignore_what_git_ignores(tmp_path):
    chance = random.Random(7)
    names = ["a", "b", "ab", "a.c", "b.o", "#x", "a b", "[a]"]
    globs = [
        *names,
        "*",
        "**",
        "*.c",
        "a*",
        "?",
        "*b*",
        "[ab]",
        "[!a]*",
        "[a-c].?",
        r"\#x",
        r"\[a]",
        "[[:alpha:]]",
        "[",
    ]

    def rule():
        path = "/".join(chance.choices(globs, k=chance.choice([1, 1, 2, 3])))
        return chance.choice(["", "", "!", "/", "!/"]) + path + chance.choice(["", "", "/", "  "])

    files = {}
    for case in range(150):
        for folder in ("", "a/"):
            files[f"{case}/{folder}.gitignore"] = "\n".join(rule() for _ in range(4))
        for folder in ("", "a/", "a/b/", "b/", "b/a/b/"):
            files |= {f"{case}/{folder}{name}": "" for name in chance.sample(names[2:], 3)}
    git(write_tree(tmp_path, files), "init", "-q")
    kept = set(git(tmp_path, "ls-files", "-z", "--others", "--exclude-standard").split("\0")) - {""}
    assert len(files) / 4 < len(kept) < len(files)
    assert set(read(tmp_path).files) == kept


def test_a_rule_of_many_stars_is_harmless(tmp_path):
    write_tree(tmp_path, {".gitignore": "*a" * 60 + "b\n" + "**/a/" * 30 + "b", "a/" * 60 + "a" * 200: ""})
    assert len(read(tmp_path).files) == 2
