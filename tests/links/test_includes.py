"""Which file an include means, and what follows from the graph of includes."""

import random

import pytest

from refscope.links.cpp.fragments import GENERATED
from refscope.links.cpp.graph import choose_includers, reachable, visible_digests
from refscope.links.cpp.include_paths import IncludePaths

TREE = [
    "cc/include/cc/AST/Decl.h",
    "cc/lib/Headers/stddef.h",
    "cc/test/Sema/Inputs/include/stdio.h",
    "cc/test/Sema/Inputs/include/kit/ADT/List.h",
    "cc/test/Sema/Inputs/mock.h",
    "clib/include/stdio.h",
    "clib/include/sys/queue.h",
    "clib/include/unwind.h",
    "clib/src/support/string.h",
    "cxxlib/include/vector",
    "kit/include/kit/ADT/List.h",
    "kit/lib/Target/Ace/Ace.h",
    "kit/lib/Target/Ace/Desc/AceInfo.h",
    "kit/lib/Target/Ace/Utils.h",
    "kit/lib/Target/Bee/Utils.h",
    "kit/lib/Utils.h",
    "overlay/kit/include/kit/ADT/List.h",
    "third-party/unittest/checker/include/check/check.h",
]
GENERATED_HEADERS = ["kit/include/kit/IR/OpsAce.h", "kit/lib/Target/Ace/AceGen.inc", "kit/lib/Target/Ace/Ace.h"]


@pytest.mark.parametrize(
    ("includer", "spelled", "expected"),
    [
        ("kit/lib/Target/Ace/Select/A.cpp", '"Ace.h"', "kit/lib/Target/Ace/Ace.h"),
        ("kit/lib/Target/Ace/Select/A.cpp", '"Desc/AceInfo.h"', "kit/lib/Target/Ace/Desc/AceInfo.h"),
        ("kit/lib/Target/Ace/Select/A.cpp", '"Utils.h"', "kit/lib/Target/Ace/Utils.h"),
        ("kit/lib/Target/Ace/Select/A.cpp", '"../../Bee/./Utils.h"', "kit/lib/Target/Bee/Utils.h"),
        ("kit/lib/Target/Ace/Desc/AceInfo.h", '"AceGen.inc"', "kit/lib/Target/Ace/AceGen.inc"),
        ("kit/lib/IR/A.cpp", '"Utils.h"', "kit/lib/Utils.h"),
        ("kit/lib/IR/A.cpp", '"kit/ADT/List.h"', "kit/include/kit/ADT/List.h"),
        ("overlay/kit/lib/A.cpp", '"kit/ADT/List.h"', "overlay/kit/include/kit/ADT/List.h"),
        ("cc/lib/AST/A.cpp", "<kit/ADT/List.h>", "kit/include/kit/ADT/List.h"),
        ("cc/lib/AST/A.cpp", '"kit/IR/OpsAce.h"', "kit/include/kit/IR/OpsAce.h"),
        ("cc/lib/AST/A.cpp", '"T/List.h"', None),
        ("cc/lib/AST/A.cpp", '"Utils.h"', None),
        ("cc/lib/AST/A.cpp", '"mock.h"', None),
        ("cc/test/Sema/a.cpp", '"mock.h"', "cc/test/Sema/Inputs/mock.h"),
        ("kit/unittests/A.cpp", '"check/check.h"', "third-party/unittest/checker/include/check/check.h"),
        ("kit/unittests/A.cpp", '"Desc/AceInfo.h"', "kit/lib/Target/Ace/Desc/AceInfo.h"),
        ("kit/unittests/A.cpp", '"../lib/Target/Ace/Ace.h"', "kit/lib/Target/Ace/Ace.h"),
        ("cxxlib/include/detail/a.h", "<vector>", "cxxlib/include/vector"),
        ("cxxlib/src/a.cpp", "<vector>", "cxxlib/include/vector"),
        ("clib/src/a.c", "<stdio.h>", "clib/include/stdio.h"),
        ("clib/src/support/a.c", '"string.h"', "clib/src/support/string.h"),
        ("clib/src/support/a.c", "<string.h>", None),
        ("a.c", '""', None),
        ("a.c", '"/etc/../../Utils.h"', None),
    ],
)
def test_what_an_include_means(includer, spelled, expected):
    for order in (TREE, TREE[::-1]):
        assert IncludePaths(order, GENERATED_HEADERS).find(includer, spelled) == expected


@pytest.mark.parametrize("includer", ["kit/lib/IR/A.cpp", "cc/lib/AST/A.cpp", "cc/test/Sema/a.c"])
def test_a_standard_library_in_the_tree_is_not_its_neighbours(includer):
    names = ["<vector>", "<stdio.h>", '"stdio.h"', "<stddef.h>", '"string.h"', "<sys/queue.h>", "<unwind.h>"]
    assert {IncludePaths(TREE).find(includer, name) for name in names} == {None}


@pytest.mark.parametrize(("top", "header"), [("kit/", "include/kit/ADT/List.h"), ("kit/lib/", None)])
def test_a_tree_may_start_lower(top, header):
    paths = IncludePaths(path.removeprefix(top) for path in TREE if path.startswith(top))
    target = "kit/lib/Target/Ace/".removeprefix(top)
    assert paths.find(f"{target}Select/A.cpp", '"Ace.h"') == f"{target}Ace.h"
    assert paths.find(f"{target}Select/A.cpp", '"kit/ADT/List.h"') == header


def graph_of(edges):
    return {path: {f'"{target}"': target for target in targets} for path, targets in edges.items()}


@pytest.mark.parametrize("seed", range(30))
def test_a_digest_changes_exactly_for_the_files_that_reach_an_edit(seed):
    chance = random.Random(seed)
    paths = [f"{number}.h" for number in range(14)]
    graph = graph_of({path: chance.sample(paths, chance.randrange(3)) for path in paths})
    interfaces = dict.fromkeys(paths, b"old")
    before = visible_digests(graph, interfaces)
    assert visible_digests(dict(reversed(graph.items())), interfaces) == before
    for edited in paths:
        expected = {path for path in paths if edited in reachable(graph, [path])}
        rewired = graph | {edited: graph[edited] | {"<new>": chance.choice(paths)}}
        for after in (visible_digests(graph, interfaces | {edited: b"new"}), visible_digests(rewired, interfaces)):
            assert {path for path in paths if after[path] != before[path]} == expected


def test_a_long_chain_and_a_long_cycle_need_no_recursion():
    chain = graph_of({f"{number}.h": [f"{number + 1}.h"] for number in range(5000)} | {"5000.h": []})
    interfaces = dict.fromkeys(chain, b"")
    assert len(set(visible_digests(chain, interfaces).values())) == len(chain)
    assert len(set(visible_digests(chain | graph_of({"5000.h": ["0.h"]}), interfaces).values())) == 1


def test_each_fragment_gets_one_includer():
    edges = {
        "a.cpp": ["z/Ops.def", "Kinds.def", "Only.inc"],
        "b.cpp": ["Only.inc"],
        "m.h": ["z/Ops.def", "Kinds.def"],
        "z/Ops.cpp": ["z/Ops.def"],
        GENERATED + "Kinds.h": ["Kinds.def"],
        "Kinds.def": ["Inner.def"],
        "Inner.def": ["Kinds.def"],
        "Orphan.def": ["Orphan.def"],
        "z/Ops.def": [],
        "Only.inc": [],
    }
    expected = {"z/Ops.def": "z/Ops.cpp", "Kinds.def": "m.h", "Inner.def": "m.h", "Only.inc": "a.cpp"}
    assert choose_includers(graph_of(edges)) == expected
