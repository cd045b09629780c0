import os

import pytest
from click.testing import CliRunner

from refscope import Index
from refscope.errors import RefscopeError
from refscope_cli.group import refscope as group
from refscope_cli.places import Place, readings
from tests.api.harness import LEGALIZER, LISTING, TREE, serving, write_tree

MULTIPLY = "".join(LEGALIZER.splitlines(keepends=True)[11:])
RECORD = "def ADD : Inst {\n  let Size = 4;\n}\n"
PATTERN = "def : Pat<(add a),\n          (ADD a)>;\n"
DEFINE = "define void @f() {\n  ret void\n}\n"
FILES = {
    "lib/Legalizer.cpp": LEGALIZER,
    "lib/pair.cpp": "void a() {\n} void b() {\n}\nint table[] = {1,\n  2};\n",
    "lib/Ops.td": f"class Inst {{ int Size = 2; }}\n{RECORD}{PATTERN}",
    "test/f.ll": f"; RUN: llc %s | FileCheck %s\n\n; CHECK-LABEL: f:\n{DEFINE}",
    "a.cpp": "void plain() {}\n",
    "a.cpp:1": "not a function\n",
    "b:2:c.cpp": "\nvoid odd() {}\n",
    "notes.txt": "at the root\x0c\x1b\n\n\tcafé \n",
    "lib/notes.txt": "in lib\n",
    "windows.txt": "one\r\ntwo".encode("utf-16"),
    "lib/gone.txt": "deleted later\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("show")
    inputs = write_tree(top / "main", FILES), write_tree(top / "fork", {"lib/Legalizer.cpp": "// the fork's\n"})
    (top / "rows.txt").write_text(f"xref: /rows/Widget.cpp\n{LISTING}")
    with Index(top / "store") as index, pytest.warns(UserWarning, match="windows.txt is not UTF-8"):
        for each in *inputs, top / "rows.txt":
            index.ingest(each)
    (top / "main/lib/gone.txt").unlink()
    return top


@pytest.fixture
def show(folder, monkeypatch):
    def run(*arguments, at=".", **settings):
        monkeypatch.chdir(folder / at)
        variables = {f"REFSCOPE_{name.upper()}": value for name, value in settings.items()}
        environment = {"REFSCOPE_STORE": str(folder / "store"), "PWD": os.getcwd(), **variables}
        result = CliRunner().invoke(
            group, ["show", *arguments], env=environment, catch_exceptions=False, standalone_mode=False
        )
        return result.return_value, result.stdout_bytes.decode(), result.stderr

    return run


@pytest.mark.parametrize(
    ("place", "text", "said"),
    [
        ("notes.txt", FILES["notes.txt"], ""),
        ("./windows.txt", "one\ntwo\n", ""),
        ("lib/Legalizer.cpp:13", MULTIPLY, "Info::legalizeMul  lib/Legalizer.cpp:12-15  (main)\n"),
        ("lib/Legalizer.cpp:15:", MULTIPLY, "Info::legalizeMul"),
        ("lib/Legalizer.cpp:13:5:  x ? y:1:2", MULTIPLY, "Info::legalizeMul"),
        ("lib/Legalizer.cpp:12-99", MULTIPLY, ""),
        ("lib/pair.cpp:2", "void a() {\n} void b() {\n", "a  lib/pair.cpp:1-2"),
        ("lib/pair.cpp:2:8", "} void b() {\n}\n", "b  lib/pair.cpp:2-3"),
        ("lib/Ops.td:3", RECORD, "ADD  lib/Ops.td:2-4"),
        ("lib/Ops.td:6", PATTERN, "(unnamed record)  lib/Ops.td:5-6"),
        ("test/f.ll:5", DEFINE, "f  test/f.ll:4-6"),
        ("a.cpp:1", "not a function\n", ""),
        ("a.cpp:01", "void plain() {}\n", "plain"),
        ("b:2:c.cpp:2:6", "void odd() {}\n", "odd"),
    ],
)
def test_it_prints_the_file_or_what_is_at_the_place(show, place, text, said):
    status, printed, told = show(place, "--source", "main")
    assert (status, printed) == (0, text)
    assert said in told


def test_a_check_above_its_function_is_said_to_stand_apart(show):
    _, printed, told = show("test/f.ll:3")
    assert printed == DEFINE and "line 3 belongs to this function, but stands apart" in told


def test_a_line_in_no_function_gives_its_statement_s_range(show):
    status, printed, told = show("lib/pair.cpp:5")
    assert (status, printed) == (1, "")
    assert "line 5 of lib/pair.cpp is in no function; `refscope show lib/pair.cpp:4-5`" in told


def test_a_listing_s_rows_keep_their_numbers(show):
    _, printed, told = show("Widget.cpp")
    assert printed == "40 void Widget::grow(int by) {\n77     .grow(2)\n" and "lines may be missing" in told
    assert show("Widget.cpp:77")[1] == "77     .grow(2)\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lib/pair.cpp:6"], "line 6 is past the end of lib/pair.cpp, which has 5 lines"),
        (["lib/pair.cpp:6-9"], "line 6 is past the end"),
        (["lib/pair.cpp:0"], "count from 1"),
        (["lib/pair.cpp:99999999999"], "count from 1"),
        (["lib/pair.cpp:3-2"], "ends before it starts"),
        (["Widget.cpp:41"], "known only from listings, and they lack line 41"),
        (["lib/Legalizer.cpp:3"], "in several sources; say which with --source: fork, main"),
        (["lib/absent.cpp:3:1"], "no source has a file 'lib/absent.cpp'"),
        (["notes.txt", "--source", "fork"], "fork has no file 'notes.txt'"),
        (["notes.txt", "--source", "frok"], "the sources are fork, listings, main"),
        (["rows.txt"], "no source has a file"),
    ],
)
def test_what_cannot_be_shown_is_an_error_that_says_why(show, arguments, message):
    with pytest.raises(RefscopeError, match=message):
        show(*arguments)


def test_a_path_is_first_one_from_the_current_folder(show, folder):
    assert show("Legalizer.cpp:13:5", at="main/lib")[1] == MULTIPLY
    assert show("../lib/Legalizer.cpp", at="main/test")[1] == LEGALIZER
    assert show("lib/Legalizer.cpp", at="fork")[1] == "// the fork's\n"
    assert show(f"{folder}/main/lib/Legalizer.cpp:13")[1] == MULTIPLY
    assert show("test/f.ll:5", at="main/lib")[1] == DEFINE
    _, printed, told = show("notes.txt", at="main/lib")
    assert printed == "in lib\n" and "main has another notes.txt at its root" in told
    _, printed, told = show("gone.txt", at="main/lib")
    assert printed == "deleted later\n" and "lib/gone.txt is gone" in told


def test_another_clone_that_differs_is_said_to(show, folder):
    clone = write_tree(folder / "clone", FILES | {"lib/Legalizer.cpp": "\n" * 9 + LEGALIZER})
    for place, at in ("Legalizer.cpp:13", "clone/lib"), (f"{clone}/lib/Legalizer.cpp:13", "."):
        _, printed, told = show(place, "--source", "main", at=at)
        assert printed == MULTIPLY and "is not quite main" in told and "lib/Legalizer.cpp differs" in told
    assert "warning" not in show("Ops.td:3", at="clone/lib")[2]


def test_a_server_gives_the_same_also_past_its_limit_on_an_answer(show, demo_store):
    with serving(store=demo_store, max_answer_bytes=20_000) as server:
        assert show("lib/many.cpp", server=server.url)[1] == TREE["lib/many.cpp"]
        assert show("lib/many.cpp:7:3", server=server.url)[1] == TREE["lib/many.cpp"]
        assert show("lib/Legalizer.cpp:13", "--source", "demo", server=server.url)[1] == MULTIPLY
        with pytest.raises(RefscopeError, match="several sources"):
            show("lib/Legalizer.cpp", server=server.url)


def test_each_colon_may_be_part_of_the_path():
    assert readings("a:1:2") == [Place("a:1:2"), Place("a:1", 2), Place("a", 1, 2)]
    assert readings("a:1x:2-3") == [Place("a:1x:2-3"), Place("a:1x", 2, None, 3)]
    assert readings("a" + ":1" * 5000)[-1] == Place("a", 1, 1)
