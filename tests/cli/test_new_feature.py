"""A feature that is one new file and one line in the list has a route, a description and a command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import refscope as core
from refscope.features.registry import FEATURES
from tests.api.harness import COMMAND, environment, refscope, serving

DECLARATION = """
from typing import Annotated

from msgspec import Meta, Struct

from refscope.features.feature import CompoundArgument, Feature, LineNumber
from refscope.features.files import view_file
from refscope.model import Line


class SharedParameters(Struct):
    paste: bytes
    path: Annotated[str, Meta(description="The file.")]
    line: Annotated[LineNumber, Meta(description="The first line.")]
    source: Annotated[tuple[str, ...], Meta(description="Where to look.")] = ("demo",)
    limit: Annotated[int, Meta(ge=1, le=9, description="The most lines.")] = 5
    ignore_case: Annotated[bool, Meta(description="Compares in lower case.")] = False


class Shared(Struct):
    lines: list[Line]
    warnings: list[str]


def _run(reader, p):
    fold = str.lower if p.ignore_case else str
    pasted = fold(p.paste.decode()).splitlines()
    lines = [line for source in p.source for line in view_file(reader, source, p.path, p.line).lines]
    shared = [line for line in lines if fold(line.text.strip()) in pasted]
    return Shared(shared[: p.limit], ["cut short"] * (len(shared) > p.limit))


def _position(text):
    path, line = text.rsplit(":", 1)
    return path, int(line)


SHARED = Feature(
    name="shared",
    summary="The lines that a file shares with a paste.",
    tag="Files",
    parameters=SharedParameters,
    answer=Shared,
    run=_run,
    arguments=(CompoundArgument("PATH:LINE", ("path", "line"), _position), "paste"),
    rows=lambda answer: answer.lines,
    renderings={"text": lambda answer: (f"{line.line} {line.text.strip()}" for line in answer.lines)},
)
"""
ENTRY = 'FeatureEntry("shared", "shared", command="Compare a file with a paste."),'
FILE = "lib/Legalizer.cpp"


@pytest.fixture(scope="module")
def demo_server(demo_store, tmp_path_factory):
    """Every process that this module starts runs a copy of the core with the feature added."""
    folder = tmp_path_factory.mktemp("extended")
    features = shutil.copytree(Path(core.__file__).parent, folder / "refscope") / "features"
    (features / "shared.py").write_text(DECLARATION)
    registry = features / "registry.py"
    registry.write_text(registry.read_text().replace("FEATURES = (", f"FEATURES = ({ENTRY}"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        with serving(store=demo_store) as running:
            yield running


def test_it_has_a_route(demo_server):
    answer = demo_server.call("POST", "shared", "emit(B);", path=FILE, line=1)
    assert answer.json == {"lines": [{"line": 6, "text": "  emit(B);"}], "warnings": []}
    text = demo_server.call("POST", "shared", "}", path=FILE, line=1, limit=1, format="text")
    assert (text.body, text.headers["Refscope-Warning"]) == (b"3 }\n", "cut short")
    assert "from 1 to 9" in demo_server.call("POST", "shared", "}", path=FILE, line=1, limit=10).problem(400)
    assert "no body" in demo_server.call("POST", "shared", path=FILE, line=1, paste="}").problem(400)


def test_it_is_described(demo_server):
    described = demo_server.get("/openapi.json").json["paths"]["/api/v1/shared"]["post"]
    names = [parameter["name"] for parameter in described["parameters"]]
    assert names == ["path", "line", "source", "limit", "ignore_case", "format"]
    assert "application/octet-stream" in described["requestBody"]["content"]
    assert list(described["responses"]["200"]["content"]) == ["application/json", "text/plain"]


def test_its_command_works_on_a_store_and_through_a_server(both_ways):
    options = ("--source", "demo", "--source", "next", "--ignore-case")
    done = both_ways("shared", f"{FILE}:1", "-", *options, stdin="EMIT(B);")
    assert (done.returncode, done.stdout) == (0, "6 emit(B);\n8 emit(B);\n")
    done = both_ways("shared", f"{FILE}:4", "-", "--limit", 1, "--format", "jsonl", stdin="}")
    assert (json.loads(done.stdout), done.stderr) == ({"line": 10, "text": "}"}, "warning: cut short\n")
    assert both_ways("shared", f"{FILE}:1", "-", stdin="absent").returncode == 1


@pytest.mark.parametrize(
    ("position", "paste", "words"),
    [(FILE, "}", "is not PATH:LINE"), (f"{FILE}:0", "}", ">= 1"), (f"{FILE}:1", "", "the paste is empty")],
)
def test_its_command_refuses_bad_input(both_ways, position, paste, words):
    done = both_ways("shared", position, "-", stdin=paste)
    assert done.returncode == 2 and words in done.stderr


def test_its_command_has_help(demo_server):
    assert "Compare a file with a paste." in refscope("--help").stdout
    assert "The most lines." in refscope("shared", "--help").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["find", "emit"], ["callers", "emit"], ["sources"]])
def test_help_and_a_remote_client_do_not_load_it(demo_server, arguments):
    """It imports NumPy, as every feature's implementation does."""
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    done = subprocess.run(command, env=environment(server=demo_server.url), capture_output=True, text=True)
    assert done.returncode == 0 and "numpy" not in done.stderr


def test_each_feature_is_listed_under_its_own_name():
    assert [entry.load().name for entry in FEATURES] == [entry.name for entry in FEATURES]
