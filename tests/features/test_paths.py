"""Files found by part of their name."""

import random
from contextlib import closing

import pytest

from refscope.errors import NotFoundError
from refscope.features.browse import find_paths
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.features.test_tree import BRANCH, TRUNK
from tests.inputs.helpers import write_tree

# In the order in which `sil` ranks them.
LADDER = [
    "deep/down/here/sil",
    "lib/Sil.cpp",
    "lib/Silent.cpp",
    "lib/Basil.cpp",
    "fossil/a.cpp",
    "lib/SelectInLoop.cpp",
    "lib/Spoil.cpp",
    "src/init/l.cpp",
]
OTHERS = ["IR/Value.h", "IR/more/Value.h", "AIR/Value.h", "c/value.h", "odd/Straße é <b>.txt", "odd/e\u0301tude.txt"]
TESTED = ["lib/Widget.cpp", "test/wid.ll", "test/widen.ll", "unittests/Wide.h", "x/tests/Wido.h", "attest/Widths.cpp"]
PASTED = ["top/Make.txt", "lib/top/Make.txt", "Make.txt", "c/vAlue.h"]


@pytest.fixture(scope="module")
def reader(index):
    return index(named=dict.fromkeys(LADDER + OTHERS + TESTED + PASTED, "word\n"), trunk=TRUNK, branch=BRANCH)


def paths(reader, text, **options):
    return [each.path for each in find_paths(reader, text, "named", **options).paths]


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("sil", LADDER),
        ("value.h", ["c/vAlue.h", "c/value.h", "IR/Value.h"]),
        ("Value.h", ["IR/Value.h", "AIR/Value.h", "IR/more/Value.h", "c/vAlue.h"]),
        ("ir/value", ["IR/Value.h", "IR/more/Value.h", "AIR/Value.h"]),
        ("./IR\\Value.h", ["IR/Value.h"]),
        ("wid", ["test/wid.ll", "lib/Widget.cpp", "attest/Widths.cpp", "x/tests/Wido.h", "unittests/Wide.h"]),
        ("value more", ["IR/more/Value.h"]),
        ("STRASSE É", ["odd/Straße é <b>.txt"]),
        ("étude", ["odd/e\u0301tude.txt"]),
    ],
)
def test_closer_fits_come_first(reader, text, best):
    assert paths(reader, text)[: len(best)] == best


@pytest.mark.parametrize(
    ("text", "near", "first"),
    [
        ("value", "AIR", "AIR/Value.h"),
        ("value", "IR/more/Gone.cpp", "IR/more/Value.h"),
        ("value", "/IR/else/where/", "IR/Value.h"),
        ("widg", "test", "lib/Widget.cpp"),
        ("wi", "test", "test/wid.ll"),
        ("sil", "lib/Silent.cpp", LADDER[0]),
    ],
)
def test_nearness_breaks_ties_and_no_more(reader, text, near, first):
    assert paths(reader, text, near=near)[0] == first


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("sil", "lib/[S]elect[I]n[L]oop.cpp"),
        ("selloop", "lib/[Sel]ectIn[Loop].cpp"),
        ("i/val", "A[I]R/[Val]ue.h"),
        ("strasse <b", "odd/[Straße] é [<b]>.txt"),
    ],
)
def test_marks_show_why(reader, text, shown):
    path = shown.replace("[", "").replace("]", "")
    (marks,) = [each.marks for each in find_paths(reader, text, "named").paths if each.path == path]
    assert "".join(f"[{c}]" if at in marks else c for at, c in enumerate(path)).replace("][", "") == shown


@pytest.mark.parametrize(
    ("end", "line"),
    [(":12", 12), (":12:3:", 12), (":12-20", 12), (":", None), (":0", None), (":12:3: error: see a.h:7", 12)],
)
def test_a_line_may_follow(reader, end, line):
    found = find_paths(reader, f"basil{end} ")
    assert ([each.path for each in found.paths], found.line) == (["lib/Basil.cpp"], line)


def test_a_path_from_outside_finds_the_file_that_it_ends_with(reader):
    found = find_paths(reader, "/home/me/project/IR/Value.h:7:2:")
    assert [(each.path, each.sources) for each in found.paths] == [("IR/Value.h", ["named"])]
    assert (found.total, found.line) == (1, 7)
    assert found.warnings == ["What was typed ends with IR/Value.h, which comes first."]


@pytest.mark.parametrize(
    ("text", "folder", "found"),
    [
        ("b/top/Make.txt", "", ["top/Make.txt", "lib/top/Make.txt"]),
        ("b/top/Make.txt", "lib", ["lib/top/Make.txt"]),
        ("../../top/Make.txt", "", ["top/Make.txt", "lib/top/Make.txt"]),
        ("C:\\src\\lib\\..\\top\\Make.txt", "", ["top/Make.txt"]),
        ("to/Make.txt", "", ["lib/top/Make.txt", "top/Make.txt"]),
        ("/c/value.h", "", ["c/value.h", "c/vAlue.h"]),
    ],
)
def test_a_whole_path_comes_before_nearer_fits(reader, text, folder, found):
    whole, cut = (find_paths(reader, text, "named", folder, limit, near="lib/top") for limit in (50, 1))
    assert [each.path for each in whole.paths] == found
    assert (whole.total, cut.total, cut.paths) == (len(found), len(found), whole.paths[:1])


def test_a_reader_follows_its_sources(tmp_path):
    with closing(open_store(Settings(store=str(tmp_path / "store")))) as store:
        reader = IndexReader(store)
        assert find_paths(reader, "src/old").total == 0
        tree = write_tree(tmp_path / "tree", dict.fromkeys(["a.txt", "b.txt", "src/old.txt"], "word\n"))
        ingest_path(store, tree, "named")
        assert paths(reader, "src/") == ["src/old.txt"]
        (tree / "src/old.txt").rename(tree / "src/new.txt")
        ingest_path(store, tree, "named")
        assert (paths(reader, "src/"), paths(reader, "src/old.txt")) == (["src/new.txt"], [])


def test_a_folder_or_a_source_narrows_it(reader):
    assert paths(reader, "value", folder="IR") == ["IR/Value.h", "IR/more/Value.h"]
    assert paths(reader, "*") == []
    with pytest.raises(NotFoundError, match="no source named 'absent'"):
        find_paths(reader, "value", "absent")


def test_totals_and_sources_agree_with_brute_force(reader):
    def fits(word, path):
        rest = iter("/" + path.lower().replace("é", "e\u0301"))
        return all(character in rest for character in word.lower().replace("é", "e\u0301"))

    sources, pick = {"branch": BRANCH, "named": LADDER + OTHERS[:4] + TESTED + PASTED, "trunk": TRUNK}, random.Random(3)
    for _ in range(40):
        words = ["".join(pick.choices("aAb0-/é", k=pick.randint(1, 4))) for _ in range(pick.randint(1, 2))]
        expected = {
            path: [name for name in sources if path in sources[name]]
            for files in sources.values()
            for path in files
            if all(fits(word, path) for word in words)
        }
        near = pick.choice(sorted(BRANCH))
        whole, cut = (find_paths(reader, " ".join(words), limit=limit, near=near) for limit in (1000, 5))
        assert {each.path: each.sources for each in whole.paths if not each.path.startswith("odd/")} == expected
        assert (cut.total, cut.paths) == (len(whole.paths), whole.paths[:5])
