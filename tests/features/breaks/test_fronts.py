"""The command, on a store and as a client, and its SARIF."""

import json

import pytest

from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.api.harness import refscope, serving, write_tree

OLD = {"include/kit.h": "bool startswith(int A);\nvoid copy(int To);\nvoid idle();\n"}
NEW = {
    "include/kit.h": "bool starts_with(int A);\nvoid copy(int To, int From, int Flags = {});\n"
    "[[deprecated]] void idle();\n"
}
FORK = {
    "toy é/a b.cpp": '#include "kit.h"\nvoid run() {\n  /* 𝄞 */ copy(1);\n  startswith(1);\n  startswith(2);\n}\n',
    "calm/calm.cpp": '#include "kit.h"\nvoid calm() { idle(); }\n',
    "fine/fine.cpp": '#include "kit.h"\nint fine;\n',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fronts")
    store = open_store(Settings(store=str(folder / "store")))
    for name, files in {"old": OLD, "new": NEW, "fork": OLD | FORK}.items():
        ingest_path(store, write_tree(folder / name, files), name)
    store.close()
    return folder / "store"


@pytest.fixture(scope="module")
def server(folder):
    with serving(store=folder) as running:
        yield running.url


def test_the_report_is_the_same_through_a_server(folder, server):
    local, remote = (
        refscope("breaks", "fork", "old", "new", **where) for where in ({"store": folder}, {"server": server})
    )
    assert (remote.returncode, remote.stdout, remote.stderr) == (local.returncode, local.stdout, local.stderr)
    assert local.returncode == 1
    assert local.stdout.split("\n")[:6] == [
        "error: startswith is gone; starts_with is the likely replacement [2 lines]",
        "  was: bool startswith(int A)  (include/kit.h:1)",
        "  now: bool starts_with(int A)  (include/kit.h:1)",
        "  use: starts_with",
        "toy é/a b.cpp:4:3: startswith(1);",
        "toy é/a b.cpp:5:3: startswith(2);",
    ]
    assert "3 lines with errors and 1 with warnings, from 3 causes" in local.stderr
    assert "3 C++ files: 0 of " in local.stderr


@pytest.mark.parametrize(("path", "severities"), [("calm", ["warning"]), ("fine", [])])
def test_without_errors_it_exits_with_0(server, path, severities):
    done = refscope("breaks", "fork", "old", "new", "--path", path, "--format", "jsonl", server=server)
    assert (done.returncode, [json.loads(line)["severity"] for line in done.stdout.splitlines()]) == (0, severities)


def test_sarif(server):
    done = refscope("breaks", "fork", "old", "new", "--format", "sarif", server=server)
    log = json.loads(done.stdout)
    (run,) = log["runs"]
    assert (done.returncode, log["version"]) == (1, "2.1.0")
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert [(rules[each["ruleIndex"]], each["level"]) for each in run["results"]] == [
        *[("renamed", "error")] * 2,
        ("call", "error"),
        ("deprecated", "warning"),
    ]
    call = run["results"][2]
    assert call["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "toy%20%C3%A9/a%20b.cpp"},
        "region": {"startLine": 3, "startColumn": 16, "endColumn": 17},
    }
    assert "int Flags = {{}})" in call["message"]["text"]
    assert "unresolved" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
