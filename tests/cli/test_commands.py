import json
import re
from pathlib import Path

import click
import pytest

from refscope_cli.group import refscope as group
from tests.api.harness import LEGALIZER, refscope
from tests.support.patches import unified


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_sources(both_ways):
    assert [(row["name"], row["files"]) for row in rows(both_ways("sources", "--format", "jsonl"))] == [
        ("demo", 3),
        ("next", 1),
    ]


def test_diff(both_ways, demo_store):
    assert both_ways("diff", "demo", "next", "def:emit").stdout.splitlines() == [
        "lib/Legalizer.cpp  in emit()",
        "- 1 static void emit(Builder &B) {",
        "+ 3 static void emit(Builder &B, int N) {",
        "  signature was: static void emit(Builder &B)",
        "  signature now: static void emit(Builder &B, int N)",
    ]
    changes = rows(refscope("diff", "demo", "next", "addUse", "--format", "jsonl", store=demo_store))
    assert [(row["change"], row["line"]) for row in changes] == [("removed", 2), ("added", 4)]
    table = refscope("diff", "demo", "next", "-in:many", "Zero|Lo", "--by", "symbol", store=demo_store).stdout
    assert table.splitlines()[1:] == ["Zero      1    0      0        1      0"]


def test_callers_and_callees(both_ways, demo_store):
    sites = rows(both_ways("callers", "emit", "--depth", 2, "--source", "demo", "--format", "jsonl"))
    assert [(site["function"], site["line"], site["depth"]) for site in sites] == [
        ("legalizeAdd", 6, 1),
        ("legalizeMul", 14, 2),
    ]
    tree = refscope("callees", "legalizeMul", "--source", "demo", store=demo_store).stdout
    assert "└─ legalizeAdd  lib/Legalizer.cpp:14" in tree
    none = refscope("callers", "legalizeMul", "--format", "dot", store=demo_store)
    assert (none.returncode, none.stdout.startswith("digraph")) == (1, True)


def test_about_and_similar(both_ways, demo_store):
    best = rows(both_ways("about", "legalize", "mul", "--source", "demo", "--format", "jsonl"))[0]
    assert (best["source"], best["path"], best["function"]) == ("demo", "lib/Legalizer.cpp", "legalizeMul")
    assert "legalize" in both_ways("similar", "legalizeMul", "--source", "demo", "--limit", 1).stdout
    assert refscope("about", "trombones", store=demo_store).returncode == 1


def test_impact(both_ways, demo_store):
    patch = unified("lib/Legalizer.cpp", LEGALIZER, LEGALIZER.replace("Zero", "One"))
    patch += unified("test/add.ll", None, "; RUN: llc %s\n") + unified("unittests/AddTest.cpp", None, "// None yet.\n")
    found = rows(both_ways("impact", "-", "--source", "demo", "--format", "jsonl", stdin=patch))
    assert [row["row"] for row in found] == ["file"] * 3 + ["touched"] + ["test"] * 2
    assert (found[3]["name"], found[3]["callers"][0]["function"]) == ("emit", "legalizeAdd")
    paths = refscope("impact", "-", "--format", "paths", stdin=patch, store=demo_store)
    assert (paths.returncode, paths.stdout) == (0, "test/add.ll\n") and "leaves out 1 unit test" in paths.stderr


def test_locate_takes_what_find_prints(both_ways, demo_store):
    listing = refscope("find", "B source:demo", store=demo_store).stdout.partition("\n")[2]
    best = rows(both_ways("locate", "-", "--format", "jsonl", stdin=listing))[0]
    assert (best["source"], best["path"], best["matched"]) == ("demo", "lib/Legalizer.cpp", best["rows"])
    assert "13 -> 15 " in refscope("locate", "-", "--source", "next", stdin=listing, store=demo_store).stdout
    stranger = refscope("locate", "-", stdin="7 nowhere(to, be, found);  in lost()\n", store=demo_store)
    assert (stranger.returncode, stranger.stdout) == (1, "")


def test_trace_prints_each_line_with_its_leads_and_says_when_it_has_none(both_ways, demo_store):
    function = rows(refscope("find", "addUse source:demo", "--format", "jsonl", store=demo_store))[0]["function"]
    frame = f"#0 0x1 {function} /elsewhere/Legalizer.cpp:0:0"
    done = both_ways("trace", "-", "--source", "demo", stdin=f"{frame}\n#1 0x2\n")
    assert done.stdout.startswith(f"1: {frame}\n    lib/Legalizer.cpp:") and "line 2 led nowhere" in done.stderr
    prose = refscope("trace", "-", stdin="good morning\n", store=demo_store)
    assert (prose.returncode, prose.stdout) == (1, "") and "nothing in the paste is recognisable" in prose.stderr


def test_export_and_import(demo_store, store_location, tmp_path):
    assert refscope("export", tmp_path / "backup", "--source", "next", store=demo_store).returncode == 0
    assert "imported next: 1 file" in refscope("import", tmp_path / "backup", store=store_location).stderr
    assert refscope("find", "addUse", "--format", "count", store=store_location).stdout == "3\n"


def test_doctor(demo_store, demo_server):
    local = refscope("doctor", store=demo_store, tokn="x")
    assert local.returncode == 0 and "did you mean REFSCOPE_TOKEN?" in local.stdout
    remote = rows(refscope("doctor", "--format", "jsonl", server=demo_server.url))
    assert [check["status"] for check in remote] == ["ok"] * 3


def test_follow_and_unfollow(search_url, redis_url, tmp_path):
    settings = {"store": search_url, "broker": redis_url}
    assert refscope("follow", "main", tmp_path, "--rev", "trunk", "--every", 60, **settings).returncode == 0
    assert f"main    {tmp_path}  trunk  60 s" in refscope("follow", **settings).stdout
    assert [refscope("unfollow", "main", **settings).returncode for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["fnd", "a"], {}, "No such command"),
        (["find", "a", "--formt", "grep"], {}, "--format"),
        (["find", "a", "--limit"], {}, "requires an argument"),
        (["find", "a", "--limit", "0"], {}, "--limit"),
        (["find", "\udcff"], {}, "not UTF-8"),
        (["find", "a"], {"query_seconds": "nan"}, "REFSCOPE_QUERY_SECONDS"),
        (["find", "a"], {"store": __file__}, Path(__file__).name),
        (["find", "a"], {"server": "localhost:8000"}, "must be a URL"),
        (["ingest", "/absent/tree"], {}, "/absent/tree does not exist"),
        (["remove", "absent"], {}, "demo, next"),
        (["jobs", "--cancel"], {}, "job's ID"),
        (["locate", "/absent/listing"], {}, "/absent/listing"),
        (["follow", "main", "."], {}, "REFSCOPE_BROKER"),
        (["worker"], {}, "REFSCOPE_BROKER"),
        (["export", "backup"], {"server": "http://localhost"}, "unset REFSCOPE_SERVER"),
    ],
)
def test_bad_input_is_status_two_with_its_cause(demo_store, arguments, settings, words):
    done = refscope(*arguments, **{"store": demo_store, **settings})
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_every_command_and_option_is_documented():
    page = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
    usages = dict(re.findall(r"^refscope (\w+)(.*(?:\n {2,}.*)*)", page.split("```")[1], re.MULTILINE))
    context = click.Context(group)
    commands = {name: group.get_command(context, name) for name in group.list_commands(context)}
    options = {name: {p.opts[0] for p in each.params if isinstance(p, click.Option)} for name, each in commands.items()}
    assert {name: set(re.findall(r"--[\w-]+", usage)) for name, usage in usages.items()} == options
