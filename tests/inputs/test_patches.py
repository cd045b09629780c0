import random
import subprocess
from itertools import pairwise

import pytest

from refscope.errors import InputError
from refscope.inputs.patches.applying import TextLine
from refscope.inputs.patches.parser import read_patch
from refscope.inputs.patches.sides import both_sides
from tests.support.patches import commit, git, unified

TEN = "".join(f"line {number}\n" for number in range(1, 11))
BEFORE = {
    "sp ace.cpp": "a\nb\n",
    "é.cpp": "x\r\ny\r\nz\r\n",
    "old.h": TEN,
    "blob": b"\0\1",
    "mo de": "m\n",
    "rows.sql": "-- x\nq",
    "gone.h": "only here\n",
}
AFTER = {
    "sp ace.cpp": "a\nc\n",
    "é.cpp": "x\r\nz\r\n",
    "old.h": None,
    "ne w.h": TEN,
    "blob": b"\0\2",
    "rows.sql": "++ y\nq\n",
    "gone.h": None,
    "a/empty": "",
}
EXPECTED = [
    ("added", "a/empty", "a/empty", []),
    ("modified", "blob", "blob", []),
    ("deleted", "gone.h", "gone.h", ["-only here"]),
    ("modified", "mo de", "mo de", []),
    ("renamed", "old.h", "ne w.h", []),
    ("modified", "rows.sql", "rows.sql", ["--- x", "-q", "+++ y", "+q"]),
    ("modified", "sp ace.cpp", "sp ace.cpp", ["-b", "+c"]),
    ("modified", "é.cpp", "é.cpp", ["-y"]),
]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    commit(folder, BEFORE)
    (folder / "mo de").chmod(0o755)
    commit(folder, AFTER, "Change\n\n--- a/quoted\n+++ b/quoted\nin the message")
    return folder


def summary(raw):
    diffs, warnings = read_patch(raw)
    assert warnings == [] and not any(hunk.is_cut for diff in diffs for hunk in diff.hunks)
    return [(d.status, d.old_path, d.new_path, [r for h in d.hunks for r in h.rows if r[0] != " "]) for d in diffs]


def texts(lines):
    return None if lines is None else "".join(f"{line.text}\n" for line in lines)


def sides_of(text, patch):
    diffs = read_patch(patch.encode()).diffs
    return both_sides(list(map(TextLine, text.splitlines())), diffs, range(len(diffs) + 1), lambda: None)


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD~",
        "diff HEAD~ --no-prefix",
        "diff HEAD~ -U0",
        "diff HEAD~ --color=always --binary",
        "-c diff.mnemonicPrefix=true -c core.quotePath=false diff HEAD~",
        "format-patch -1 --stdout",
        "show",
    ],
)
def test_every_way_that_git_writes_a_patch(repository, command):
    raw = git(repository, *command.split())
    assert summary(raw) == EXPECTED
    assert [diff.new_path for diff in read_patch(raw).diffs if diff.is_binary] == ["blob"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_windows_saves_it(repository, encoding):
    assert summary(git(repository, "diff", "HEAD~").decode().replace("\n", "\r\n").encode(encoding)) == EXPECTED


def test_plain_diff_of_two_trees(tmp_path):
    for name, text in {"x.orig/a.h": "a\n", "x/a.h": "b\n", "x.orig/gone.h": "g\n", "x/new one.h": "n\n"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    raw = subprocess.run(["diff", "-ruN", "x.orig", "x"], cwd=tmp_path, capture_output=True).stdout
    assert [row[:2] for row in summary(raw)] == [("modified", "a.h"), ("deleted", "gone.h"), ("added", "new one.h")]


def test_what_cannot_be_read_is_said():
    whole = unified("a.h", TEN, TEN.replace("line 5", "five"))
    assert read_patch(whole.removesuffix(" line 8\n").encode()).diffs[0].hunks[0].is_cut
    assert "more lines than its header counts" in read_patch(f"{whole}+extra\n".encode()).warnings[0]
    assert "no --- and +++ lines" in read_patch(f"{whole}prose\n@@ -9 +9 @@\n-a\n+b\n".encode()).warnings[0]
    for raw, cause in [
        (b"hello\n", "no unified diff"),
        (b"diff --cc a.h\n", "combined diff"),
        (b"\x1f\x8b\0\0\1", "not text"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_patch(raw)


def test_a_hunk_that_moved_lost_context_or_fits_nowhere():
    new = TEN.replace("line 5", "five")
    patch = unified("a.h", TEN, new)
    assert texts(sides_of("top\n" + TEN, patch).new) == "top\n" + new
    assert texts(sides_of(TEN, patch.replace("line ", "line\t")).new) == new
    fuzzed = sides_of(TEN.replace("line 2", "two"), patch)
    assert (texts(fuzzed.new), len(fuzzed.fit.fuzzed)) == (new.replace("line 2", "two"), 1)
    failed = sides_of(TEN.replace("line 5", "other"), patch)
    assert failed.old == failed.new and len(failed.fit.failed) == 1
    stranger = unified("a.h", "x\n}\n\ny\n", "x\n}\nnew\n\ny\n")
    assert sides_of("a\nb\n}\n\nc\n}\n\nd\n", stranger).fit.failed


def test_a_moved_hunk_that_fits_twice_is_a_guess():
    patch = unified("a.h", "a\nb\n", "a\nnew\nb\n")
    assert [len(sides_of(text, patch).fit.guessed) for text in ("x\na\nb\n", "x\na\nb\na\nb\n")] == [0, 1]


def test_a_long_series_that_fits_nowhere_is_not_applied_from_every_step():
    patch = "".join(unified("a.h", f"{step}\n", f"{step + 1}\n") for step in range(100))
    checks = []
    sides = both_sides([TextLine("other")], read_patch(patch.encode()).diffs, range(101), lambda: checks.append(1))
    assert len(sides.fit.failed) == 100 and len(checks) < 3000


@pytest.mark.parametrize("context", [0, 1, 3])
def test_any_step_of_a_series_gives_both_ends(context):
    chance = random.Random(context)
    for _ in range(60):
        versions = [[f"start {number}\n" for number in range(40)]]
        for step in range(chance.randint(1, 3)):
            lines = list(versions[-1])
            for edit in range(chance.randint(1, 3)):
                at, fewest = chance.randrange(len(lines) + 1), int(edit == 0)
                lines[at : at + chance.randrange(3)] = [
                    f"{step} {edit} {n}\n" for n in range(chance.randint(fewest, 2))
                ]
            versions.append(lines)
        steps = ["".join(lines) for lines in versions]
        patch = "".join(unified("a.h", old, new, context) for old, new in pairwise(steps))
        for known in steps if patch else ():
            sides = sides_of(known, patch)
            assert (texts(sides.old), texts(sides.new), sides.fit.failed) == (steps[0], steps[-1], [])
