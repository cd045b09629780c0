import json
import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from refscope_cli.group import refscope as command
from tests.api.harness import MANY_LINES, MISSION, TREE, serving, write_tree


@pytest.fixture
def find(demo_store, demo_server):
    """As `both_ways`, but in this process, which costs a tenth."""
    inherited = {name: None for name in os.environ if name.startswith("REFSCOPE_")}

    def run(*arguments, status=0):
        local, remote = (
            CliRunner().invoke(command, ["find", *map(str, arguments)], env=inherited | where, standalone_mode=False)
            for where in ({"REFSCOPE_STORE": str(demo_store)}, {"REFSCOPE_SERVER": demo_server.url})
        )
        outcomes = [(2 if each.exception else each.return_value, each.stdout, each.stderr) for each in (local, remote)]
        assert outcomes[0] == outcomes[1] and outcomes[0][0] == status, (outcomes, local.exception, remote.exception)
        return local

    return run


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_source_and_case_are_terms_beside_english(find):
    done = find("all ADDUSE in LEGALIZE* functions", "--source", "next", "--ignore-case", "--format=count")
    assert (done.stdout, done.stderr.partition(": ")[0]) == ("2\n", "ADDUSE in:LEGALIZE* source:next case:no")
    assert find("addUse", "--source=d*", "--source=next", "--format=count").stdout == "6\n"
    for query in ('"IN A COMMENT"', "/IN.A.COMMENT/"):
        assert find(query, "--ignore-case", "--source=demo", "--format=count").stdout == "1\n"


def test_a_flag_never_joins_the_query(find):
    assert "Nothing follows this backslash" in find("addUse path:lib\\", "--source=demo", status=2).stderr
    assert 'Try: source:demo "in a"' in find('"in a', "--source=demo", status=2).stderr
    assert "no source named 'demo often'" in find("addUse", "--source", "demo often", status=2).stderr


def test_files(find):
    done = find("addUse|often", "--files", "--source=demo")
    assert done.stdout == "lib/Legalizer.cpp\nlib/many.cpp\n"
    assert done.stderr == f"addUse|often source:demo: {MANY_LINES + 3:,} lines in 2 files\n"
    assert rows(find(MISSION, "--files", "--format=jsonl")) == [
        {"source": source, "path": "lib/Legalizer.cpp", "lines": 2} for source in ("demo", "next")
    ]
    assert find("addUse|often", "--files", "--format=count").stdout == "3\n"
    assert "paths do not name their source" in find("addUse", "--files").stderr
    assert find("absent", "--files", status=1).stdout == ""


@pytest.mark.parametrize(("limit", "said"), [(1, "stopped after 1 file, and there are more"), (2, "in 2 files")])
def test_files_say_when_they_are_cut(find, limit, said):
    done = find("addUse|often source:demo", "--files", "--limit", limit)
    assert (done.stdout.count("\n"), done.stderr.endswith(f"{said}\n")) == (limit, True)


def test_by(find):
    assert find("addUse", "--by=function").stdout == "2\temit\n2\tlegalizeAdd\n2\tlegalizeMul\n"
    assert find("alarm|often", "--by=directory", "--format=grep").stdout == f"lib:{MANY_LINES}\n.:1\n"
    assert find(MISSION, "--by=source", "--format=count").stdout == "2\n"
    done = find("alarm|often|Src", "--by=function", "--limit=1", "--format=jsonl")
    assert rows(done) == [{"value": "many", "lines": MANY_LINES}]
    assert done.stderr.endswith("2 sources are added up; stopped after 1; lines with no function are left out\n")
    assert "added up" not in find("addUse", "--by=path", "--source=demo").stderr
    assert "counts once for each value that it has" in find("Lo|Hi", "--by=symbol").stderr
    assert find("alarm", "--by=function").stdout == find("absent", "--by=function", status=1).stdout == ""


@pytest.mark.skipif(not shutil.which("rg"), reason="needs ripgrep")
@pytest.mark.parametrize("context", [0, 1, 2, 100])
def test_context_is_as_ripgrep_prints_it(find, demo_store, context):
    words = "emit|Lo|legalizeMul|many|alarm"
    arguments = ["rg", "--no-config", "--sort=path", "--no-heading", "--column", "-w", f"-C{context}", words]
    theirs = subprocess.run([*arguments, *sorted(TREE)], cwd=demo_store.parent / "demo", capture_output=True, text=True)
    assert find(words, "--source=demo", "--context", context).stdout == theirs.stdout != ""


def test_context_in_each_format(find):
    asked = "Src|Zero", "--source=demo", "--context=1"
    assert find(*asked, "--format=listing", "--limit=1").stdout.splitlines()[1:] == [
        "1 static void emit(Builder &B) {",
        "2   B.addUse(Zero);  in emit()",
        "3 }",
    ]
    assert rows(find(*asked, "--format=jsonl"))[0]["after"] == [{"line": 3, "text": "}"}]
    assert find(*asked).stdout.splitlines()[2:5] == [
        "lib/Legalizer.cpp-3-}",
        "--",
        "lib/Legalizer.cpp-12-bool Info::legalizeMul(Builder &B) {",
    ]


def test_relative_rows_open_from_a_subfolder(find, demo_store, monkeypatch):
    monkeypatch.chdir(demo_store.parent / "demo/lib")
    assert [row.partition(":")[0] for row in find("alarm|Src", "--relative").stdout.splitlines()] == [
        "Legalizer.cpp",
        "../notes.txt",
        "../../next/lib/Legalizer.cpp",
    ]
    assert find("alarm", "--relative", "--files").stdout == "../notes.txt\n"
    assert find("alarm|Src", "--relative", "--by=directory").stdout == "1\t.\n1\t..\n1\t../../next/lib\n"
    assert rows(find("alarm", "--relative", "--format=jsonl"))[0]["path"] == "../notes.txt"


def test_a_reader_of_a_server_finds_its_own_clone_and_is_told_where_it_differs(demo_store, tmp_path, monkeypatch):
    write_tree(tmp_path / "clone", TREE | {"notes.txt": "\nalarm\n"})
    (tmp_path / "elsewhere").mkdir()
    asked = ["find", "alarm|Src", "--source=demo", "--relative"]
    with serving(store=demo_store, token="for writing only") as server:
        settings = {"REFSCOPE_SERVER": server.url}
        monkeypatch.chdir(tmp_path / "clone/lib")
        inside = CliRunner().invoke(command, asked, env=settings)
        monkeypatch.chdir(tmp_path / "elsewhere")
        outside = CliRunner().invoke(command, asked, env=settings)
    assert [row.partition(":")[0] for row in inside.stdout.splitlines()] == ["Legalizer.cpp", "../notes.txt"]
    assert "is not quite demo, so rows may open at the wrong line: notes.txt differs\n" in inside.stderr
    assert (outside.stdout, str(outside.exception)[:37]) == ("", "cannot tell where demo is checked out")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--files --by=path", "--files and --by"),
        ("--files --context=0", "--context means nothing with --files"),
        ("--by=role --context=1", "--context means nothing with --by role"),
        ("--format=count --context=1", "--context means nothing with --format count"),
        ("--relative --by=function", "--relative means nothing with --by function"),
        ("--relative --files --format=count", "--relative means nothing with --format count"),
        ("--relative --format=listing", "--relative means nothing with --format listing"),
        ("--context=101", "not in the range"),
        ("--by=colour", "is not one of"),
        ("--filetype", "Did you mean '--files'? To search for that flag, leave its dashes out: filetype"),
    ],
)
def test_what_means_nothing_is_refused(find, flags, named):
    assert named in str(find("addUse", *flags.split(), status=2).exception)


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        ("-i Src", 0, "\nhint: for grep's -i write --ignore-case"),
        ("Src -il", 0, "--ignore-case\nhint: for grep's -l write --files"),
        ("Src -C3", 0, "\nhint: for grep's -C write --context 3"),
        ("-A 2 Src", 1, "for grep's -A write --context 2"),
        ("-n", 2, "for grep's -n write --format grep"),
    ],
)
def test_short_flags_stay_negated_symbols(find, words, status, hint):
    assert hint in find(*words.split(), status=status).stderr


def test_text_and_other_negations_get_no_hint(find):
    assert "hint" not in find('Src -"a -i b" -/a -l b/ -Lo -ref:i').stderr
