"""Forks that edit upstream's files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscope.cost import Meter, metered
from refscope.errors import InputError, LimitError, NotFoundError
from refscope.features.breaks.merging import merge
from refscope.features.breaks.report import find_breaks
from refscope.features.sources import list_sources
from refscope.settings import Settings
from tests.features.breaks.marked import cause, expected, reported

ARCH = """namespace kit {{
enum Arch {{
  unknown_architecture,
  first_architecture,{added}
}};
unsigned pointerWidthOf(Arch Which);
{width}
}}
"""
DRIVER = """#include "{header}"
using namespace kit;
int start(Arch A) {{{mark}
  int Steps = 1;
{fork}
  Steps += 2;
  Steps += 3;
  return Steps{upstream};
}}
int stop(Arch A) {{
{comment}
  int Steps = 0;
  return {call}(A);
}}
int rest() {{
  return 0{ours};
}}
"""


def driver(header="kit/Arch.h", mark="", fork="", upstream="", call="width", comment="", ours=""):
    return DRIVER.format_map(locals())


def overloads(result, added=""):
    return f"{result} f(int A) {{\n  return A{added};\n}}\n{result} f(int A, char *More) {{ return 0; }}\n"


OLD = {
    "llvm/CMakeLists.txt": "set(LLVM_VERSION_MAJOR 1)\n",
    "include/kit/Arch.h": ARCH.format(added="", width="int width(Arch A);"),
    "lib/Driver.cpp": driver(),
    "lib/Dropped.cpp": "int dropped;\n",
    "lib/Untouched.cpp": "int untouched;\n",
    "lib/Pair.cpp": overloads("int"),
}
NEW = {
    "llvm/CMakeLists.txt": "set(LLVM_VERSION_MAJOR 2)\n",
    "include/kit/Parser/Arch.h": ARCH.format(added="\n  theirs,", width="int widthInBits(Arch A);"),
    "lib/Driver.cpp": driver(header="kit/Parser/Arch.h", upstream=" * 2", call="widthInBits"),
    "lib/Pair.cpp": overloads("long"),
    "lib/Twin.cpp": "int theirs;\n",
}
EDITS = {
    "include/kit/Arch.h": ARCH.format(added="\n  toy,", width="int width(Arch A);"),
    "lib/Driver.cpp": driver(
        mark=" // ?both-changed", fork="  Steps += width(toy); // !renamed", comment=" /* why */", ours=" + toy"
    ),
    "lib/Dropped.cpp": "int dropped = 1; // ?both-changed\n",
    "lib/Pair.cpp": overloads("int", " + 1").replace("{", "{ // ?both-changed", 1),
    "lib/Twin.cpp": "int ours; // ?both-changed\n",
    "lib/Toy/Toy.cpp": """#include "kit/Arch.h" // !include
#if LLVM_VERSION_MAJOR < 2
int bits = kit::width(kit::toy);
#else
int bits = kit::widthInBits(kit::toy) + kit::width(kit::toy); // !renamed
#endif
""",
}


@pytest.fixture(scope="module")
def reader(index):
    """The fork is checked out with CRLF, which is no edit."""
    return index(old=OLD, new=NEW, fork={path: text.replace("\n", "\r\n") for path, text in (OLD | EDITS).items()})


def test_only_the_fork_s_lines_of_an_edited_file_are_checked_and_its_additions_survive(reader):
    found = find_breaks(reader, "fork", "old", "new")
    assert reported(found) == expected(EDITS)
    assert found.warnings == []
    start = cause(found, "start")
    assert (start.was, start.was_at.source, start.now_at.source) == ("int start(Arch A)", "old", "new")
    assert cause(found, "f").now == "long f(int A)"


def test_with_a_path_the_fork_s_other_edits_are_still_in_sight(reader):
    found = find_breaks(reader, "fork", "old", "new", ["Toy"])
    assert reported(found) == {mark for mark in expected(EDITS) if mark[0] == "lib/Toy/Toy.cpp"}


@pytest.mark.parametrize(
    ("sources", "paths", "warning"),
    [
        (("fork", "new", "old"), (), "may be swapped, as the fork has"),
        (("new", "new", "old"), ("lib",), "new is LLVM 2 and old is LLVM 1"),
        (("old", "fork", "new"), (), "fork may not be the base of old, as it alone has files of its own"),
        (("new", "old", "fork"), (), "old may not be the base of new, as they are LLVM 1 and 2"),
        (("fork", "old", "old"), (), "nothing can break"),
        (("old", "old", "new"), (), "nothing was checked"),
    ],
)
def test_sources_in_the_wrong_order_get_a_warning(reader, sources, paths, warning):
    assert warning in "\n".join(find_breaks(reader, *sources, paths).warnings)


def test_an_unknown_source_or_path_is_an_error(reader):
    with pytest.raises(NotFoundError, match="no source named 'later'"):
        find_breaks(reader, "fork", "old", "later")
    with pytest.raises(NotFoundError, match="fork has no code in a folder or file 'lib/To'"):
        find_breaks(reader, "fork", "old", "new", ["lib/To"])


def test_a_store_of_the_first_format_is_refused_with_the_remedy(format_1):
    name = next(source.name for source in list_sources(format_1) if source.partial_files < source.files)
    with pytest.raises(InputError, match="refscope reindex"):
        find_breaks(format_1, name, name, name)


texts = st.lists(st.sampled_from([b"a", b"b", b"c", b"}", b""]), max_size=8).map(b"\n".join)


@given(texts, texts, texts)
def test_a_merge_keeps_each_side_that_is_alone_and_knows_where_the_fork_s_lines_are(old, fork, new):
    assert merge(old, fork, old).text == fork
    assert merge(old, old, new) == (new, {}, [])
    assert merge(old, fork, fork) == (fork, {}, [])
    merged = merge(old, fork, new)
    assert all(merged.text.split(b"\n")[at] == fork.split(b"\n")[origin] for at, origin in merged.origins.items())


def test_on_a_server_it_has_longer_than_a_query_and_its_refusal_says_what_to_do(reader):
    with metered(meter := Meter(Settings(query_seconds=10))):
        find_breaks(reader, "fork", "old", "new")
    assert meter.time_limit == 30
    with metered(Meter(Settings(max_query_bytes=10_000))), pytest.raises(LimitError, match="one folder at a time"):
        find_breaks(reader, "fork", "old", "new")
