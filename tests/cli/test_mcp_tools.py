"""What the tools of `refscope mcp` answer. `test_mcp.py` has the protocol."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from refscope import Index
from refscope.errors import RefscopeError
from refscope.settings import Settings
from refscope.store.opening import store_exists
from refscope_cli.mcp.paging import Pager
from refscope_cli.mcp.tool import MOST_CHARACTERS, MOST_ROWS, Report
from refscope_cli.mcp.toolbox import TOOLS, Toolbox, error_text
from tests.api.harness import MANY_LINES, MISSION, write_tree
from tests.support.fixtures import access

CODE = """\
namespace geo {
struct Box {
  /// The number of sides.
  int size() const;
  void grow(int by) {}
  void grow(long by) {}
};
struct Bag { int size() const; };
int Box::size() const { return 4; }
int both(Box a, Bag b) { return a.size() + b.size(); }
}
void select() {
  report_fatal_error("the opcode cannot be selected");
}
"""
GIANT = "int table[] = {" + "12345, " * 7000 + "needle, 0};"
FILES = {
    "geo.cpp": CODE,
    "giant.cpp": f"// before\n{GIANT}\n// after\n",
    "wide.cpp": "void wide() {\n" + f"  spread({'a, ' * 90}a);\n" * 150 + "}\n",
    "namesakes.cpp": "".join(f"namespace n{number} {{ void run() {{}} }}\n" for number in range(60)),
    "Ops.td": "class Inst { int Size = 2; }\nmulticlass Two { def _e64 : Inst { let Size = 8; } }\ndefm ADD : Two;\n",
}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    with Index(folder / "store") as index:
        index.ingest(write_tree(folder / "geo", FILES))
    return Settings(store=str(folder / "store"))


def caller(settings):
    toolbox = Toolbox(settings)
    return lambda tool, **arguments: toolbox.call(TOOLS[tool], arguments)


@pytest.fixture(scope="module")
def call(settings):
    return caller(settings)


def following(ask):
    """Every answer, by doing what each one says."""
    answers = [ask(None)]
    while cursor := re.search(r'cursor="(.+)"\]$', answers[-1]):
        answers.append(ask(cursor[1]))
    assert all(len(answer) <= MOST_CHARACTERS for answer in answers)
    return answers


def rejoined(answers, head_rows=1):
    text = ""
    for answer in answers:
        rows = answer.split("\n")[head_rows:]
        footer = rows.pop() if len(answers) > 1 else ""
        assert len(rows) <= MOST_ROWS
        text += "\n".join(rows) + "\n" * ("inside a long row" not in footer)
    return text


def test_search_names_each_file_and_function_once(demo_store):
    assert caller(Settings(store=str(demo_store)))("search", query=f"{MISSION} source:demo", context=1) == (
        "addUse in:legalize* source:demo: 2 lines in 2 functions, 1 file\n"
        "lib/Legalizer.cpp  (demo)\n"
        " in Info::legalizeAdd\n"
        "  7- B.buildInstr(G_ADD)\n"
        "  8:8: .addUse(Lo).addUse(Hi);\n"
        "  9- return true; // addUse in a comment\n"
        " in Info::legalizeMul\n"
        "  12- bool Info::legalizeMul(Builder &B) {\n"
        '  13:5: B.addUse("é", Src);\n'
        "  14- return legalizeAdd(B);"
    )


@pytest.mark.parametrize("more", [{}, {"limit": 500}, {"limit": 7, "context": 10}])
def test_going_on_with_a_search_reaches_each_hit_once(call, more):
    answers = following(lambda cursor: call("search", query="spread", cursor=cursor, **more))
    assert [int(line) for line in re.findall(r"(?m)^  (\d+):3: ", "\n".join(answers))] == list(range(2, 152))
    assert all(answer.startswith("spread: 150 lines in 1 function, 1 file\n") for answer in answers)
    assert "[cut: hits 1-" in answers[0] and answers[-1].endswith("-150 of 150]")


def test_context_is_given_once(call):
    rows = re.findall(r"(?m)^  (\d+)([-:])", call("search", query="grow|Bag", context=2))
    assert rows == [(str(line), ":" if line in (5, 6, 8, 10) else "-") for line in range(3, 13)]


def test_a_giant_line_is_cut_around_its_match_and_can_be_read_whole(call, settings):
    found = call("search", query="needle")
    assert len(found) < 500 and "needle" in found and f"of {len(GIANT)}; read gives the whole line]" in found
    # Each answer is from a new process, as it were.
    answers = following(lambda cursor: caller(settings)("read", path="giant.cpp", cursor=cursor))
    assert rejoined(answers) == f"1 // before\n2 {GIANT}\n3 // after\n"


@pytest.mark.parametrize("seed", range(20))
def test_the_pages_of_any_report_add_up_to_it(seed):
    pick = random.Random(seed)
    sizes = pick.choice([[0, 1, 9], [0, 60, 200], [3, 19_500, 19_600, 45_000]])
    rows = ["é" * pick.choice(sizes) for _ in range(pick.randint(1, 12 if sizes[0] else 1500))]
    pager = Pager()
    answers = following(lambda cursor: pager.answer("t", "q", cursor, lambda: Report("all", rows, ["beware"])))
    assert rejoined(answers, head_rows=2) == "".join(f"{row}\n" for row in rows)
    assert all(answer.startswith("all\nwarning: beware\n") for answer in answers)


def test_no_warning_is_lost_among_very_many():
    warnings, pager = [f"number {number} {'!' * 200}" for number in range(300)], Pager()
    answers = following(lambda cursor: pager.answer("t", "q", cursor, lambda: Report("all", ["row"], warnings)))
    assert "\nrow\n" in answers[0] and "more warnings follow" in answers[0]
    assert set(re.findall(r"warning: (number.*)", "\n".join(answers))) == set(warnings)


def test_going_on_sees_what_the_first_answer_saw_or_is_refused():
    pager, old, new = Pager(), Report("all", ["old"] * 600), Report("all", ["new"] * 600)
    cursor = re.search(r'cursor="(.+)"', pager.answer("t", "q", None, lambda: old))[1]
    assert pager.answer("t", "q", cursor, lambda: new) == "all\n" + "old\n" * 100 + "[end: rows 501-600 of 600]"
    for other_pager, question in (Pager(), "q"), (pager, "another"):
        with pytest.raises(RefscopeError, match="has changed"):
            other_pager.answer("t", question, cursor, lambda: new)


@pytest.mark.parametrize(
    ("tool", "arguments", "parts"),
    [
        ("sources", {}, ["1 source\ngeo: 5 files (cpp 4, tablegen 1), ingested 2"]),
        ("search", {"query": "spreed"}, ["spreed: no hits\nwarning: ", "Try: spread"]),
        ("search", {"query": "grow", "limit": "1", "cursor": "", "context": None}, ["[cut: hits 1-1 of 2. "]),
        ("count", {"query": "size", "by": "qualified_symbol"}, ["2 values", "\n3 geo::Box::size\n2 geo::Bag::size"]),
        ("count", {"query": "size", "by": "function"}, ["4 lines, with 2 values of function; lines with no function"]),
        ("count", {"query": "select", "by": "directory"}, ["\n1 ."]),
        ("count", {"query": "spreed", "by": "path"}, ["spreed: no hits\nwarning: ", "Try: spread"]),
        ("read", {"name": "Box::size"}, ["geo.cpp:9-9  (geo): 1 of the file's 14 lines\n9 int Box::size()"]),
        ("read", {"name": "grow"}, ["2 definitions", "\n5   void grow(int by) {}\n", "\n6   void grow(long by) {}"]),
        ("read", {"name": "run"}, ["60 definitions fit", "first 50 are listed; search for `in:run`", "  50:22: "]),
        ("read", {"name": "n7::run", "path": "names", "source": "geo"}, ["\n8 namespace n7"]),
        ("read", {"path": "geo.cpp:13:3"}, ["select  geo.cpp:12-14", "\n12 void select() {\n13   report", "\n14 }"]),
        ("read", {"path": "geo.cpp", "line": 2}, ["warning: that line is in no function", "\n2 struct Box {"]),
        ("read", {"path": "geo.cpp", "line": 7, "end_line": 8}, [": 2 of the file's 14 lines\n7 };\n8 struct Bag"]),
        ("symbol", {"path": "geo.cpp:10:46"}, ["method geo::Bag::size"]),
        ("symbol", {"path": "geo.cpp", "line": 10, "column": 35}, ["method geo::Box::size", "The number of sides."]),
        ("symbol", {"path": "geo.cpp", "line": 10, "name": "size"}, ["geo::Box::size", "give column: 46"]),
        ("symbol", {"name": "::geo::Bag::size"}, ["declared   geo.cpp:8"]),
        ("symbol", {"name": "size"}, ["2 symbols fit", "\n::geo::Box::size  (3 lines)\n::geo::Bag::size"]),
        ("symbol", {"name": "grow"}, ["2 definitions fit", "  5:8: ", "  6:8: "]),
        ("callers", {"name": "Box::size"}, ["to depth 1: 1 call site\n", "└─ geo::both  geo.cpp:10"]),
        ("callees", {"name": "both"}, ["to depth 1: 1 call site\n", "└─ size  geo.cpp:10"]),
        ("record", {"name": "ADD_e64"}, ["ADD_e64: 1 record\n", "// Ops.td:3: defm ADD", "int Size = 8;"]),
        ("record", {"name": "ADD_e6"}, ["0 records\nwarning: ", "did you mean ADD_e64"]),
        (
            "trace",
            {"text": "LLVM ERROR: the opcode cannot be selected"},
            ["1 lead from", "geo.cpp:13: message: select"],
        ),
        ("trace", {"text": __file__}, ["0 leads", "warning: nothing in the paste is recognisable"]),
        ("about", {"words": "fatal opcode", "limit": 1}, ["a higher limit may give more", "select  geo.cpp:12"]),
    ],
)
def test_each_tool_answers(call, tool, arguments, parts):
    answer = call(tool, **arguments)
    assert all(part in answer for part in parts), answer


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        (
            "search",
            {"query": "a foo("},
            "at character 3 of the query)\nhint: To find it as text, put it in double quotes",
        ),
        ("search", {"query": "a", "path": "lib"}, "unknown field `path`. search takes query, limit"),
        ("search", {"query": "a", "limit": 501}, "<= 500"),
        ("search", {"query": "a", "cursor": "100"}, "not one that search gave"),
        ("search", {"query": "a", "cursor": "100.abc"}, "not one that refscope gave"),
        ("read", {"path": "geo.cpp", "cursor": "next"}, "not one that read gave"),
        ("read", {}, "give a path and a line, or a name"),
        ("read", {"path": __file__}, "geo has no file"),
        ("read", {"path": "geo.cpp:3", "line": 4}, "give one of them"),
        ("read", {"path": "geo.cpp", "line": 15}, "past the end"),
        ("read", {"name": "select", "line": 4}, "not both"),
        ("read", {"name": "ADD_e64"}, "use symbol, record, or search with def:"),
        ("symbol", {"path": "geo.cpp", "line": 10}, "a column or the name"),
        ("symbol", {"path": "geo.cpp", "line": 10, "name": "siz"}, "siz is not written on line 10"),
        ("symbol", {"name": "absent"}, "no C++ symbol fits"),
        ("callers", {"name": "select", "source": "llvm"}, "the sources are geo"),
        ("trace", {"text": "\n"}, "empty"),
    ],
)
def test_a_bad_call_says_why(call, tool, arguments, words):
    with pytest.raises(RefscopeError) as raised:
        call(tool, **arguments)
    assert words in error_text(raised.value)


def test_count_reaches_every_value(tmp_path):
    names = [f"name{number:05}" for number in range(10_050)]
    with Index(tmp_path / "store") as index:
        index.ingest(write_tree(tmp_path / "many", {"a.td": f"def X : Y<[{', '.join(names)}]>;\n"}))
    call = caller(Settings(store=str(tmp_path / "store")))
    answers = following(lambda cursor: call("count", query="name*", by="symbol", cursor=cursor))
    assert rejoined(answers) == "".join(f"1 {name}\n" for name in names)


def test_an_answer_from_a_file_that_has_been_edited_says_so(tmp_path):
    with Index(tmp_path / "store") as index:
        index.ingest(write_tree(tmp_path / "geo", {"geo.cpp": CODE}))
    call = caller(Settings(store=str(tmp_path / "store")))
    calls = [
        ("search", {"query": "select"}),
        ("read", {"name": "select"}),
        ("read", {"path": f"{tmp_path}/geo/geo.cpp:13"}),
        ("symbol", {"path": "geo.cpp:12:6"}),
    ]
    assert not any("warning" in call(tool, **arguments) for tool, arguments in calls)
    (tmp_path / "geo/geo.cpp").write_text("\n\n" + CODE)
    assert all("geo.cpp has changed since geo was ingested" in call(tool, **arguments) for tool, arguments in calls)
    for tool, arguments in ("symbol", {"line": 14, "name": "select"}), ("read", {"line": 15}):
        with pytest.raises(RefscopeError, match="has changed"):
            call(tool, path="geo.cpp", **arguments)


def test_an_absolute_path_may_be_in_another_clone(call, tmp_path):
    clone = write_tree(tmp_path / "clone", FILES | {"geo.cpp": "\n" + CODE})
    assert call("read", path=f"{clone}/Ops.td:3") == call("read", path="Ops.td:3")
    assert "is not quite geo" in call("symbol", path=f"{clone}/geo.cpp:10:46")


def test_it_creates_no_store(store_location):
    chosen = access(store_location) | {"store": store_location if "://" in store_location else f"{store_location}/new"}
    with pytest.raises(RefscopeError, match="there is no store"):
        caller(Settings(**chosen))("sources")
    assert not store_exists(Settings(**chosen))


def test_concurrent_calls_through_a_server_answer_as_the_store_does(demo_store, demo_server):
    local, remote = caller(Settings(store=str(demo_store))), caller(Settings(server=demo_server.url))
    calls = [
        ("search", {"query": MISSION}),
        ("read", {"name": "legalizeMul"}),
        ("read", {"path": "lib/many.cpp:9"}),
        ("symbol", {"path": "lib/Legalizer.cpp:6:3", "source": "demo"}),
        ("callers", {"name": "emit", "depth": 2}),
        ("trace", {"text": "#0 0x00007f01 Info::legalizeAdd(Builder&) (llc+0x1)"}),
        ("about", {"words": "legalize"}),
    ] * 2
    expected = [local(tool, **arguments) for tool, arguments in calls]
    with ThreadPoolExecutor(6) as pool:
        for call in local, remote:
            assert list(pool.map(lambda each, call=call: call(each[0], **each[1]), calls)) == expected
    answers = following(lambda cursor: remote("search", query="often", limit=500, cursor=cursor))
    assert re.findall(r"(?m)^  (\d+):", "\n".join(answers)) == [str(line) for line in range(2, MANY_LINES + 2)]
