"""The OpenAPI description against the server, and the docs against both."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from refscope.settings import Settings
from refscope_api.app import create_app
from tests.api.harness import LEGALIZER, TREE, serving, tar_of

DOCS = Path(__file__).parents[2] / "docs"
CHECKS = (not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance)
PAGE_ROUTES = {"/", "/docs", "/embed.js", "/assets/<name>", "/assets/<version>/<path:name>", "/openapi.json"}


@pytest.fixture(scope="module")
def scratch_server(tmp_path_factory):
    with serving(store=tmp_path_factory.mktemp("store")) as running:
        running.ingest(tar_of(TREE), source="demo")
        changed = LEGALIZER.replace("(Builder &B) {\n  B.addUse(Zero);", "() {").replace("emit(B)", "B.addUse(Zero)")
        running.ingest(tar_of({"lib/Legalizer.cpp": changed + "void added() { addUse(); }\n"}), source="next")
        yield running


@pytest.fixture(scope="module")
def description(scratch_server):
    return schemathesis.openapi.from_url(f"{scratch_server.url}/openapi.json")


@pytest.mark.parametrize(
    ("path", "query", "filled"),
    [
        ("search", {"q": "addUse", "context": 1, "limit": 1}, "hits"),
        ("facets", {"q": "addUse", "by": "function"}, "values"),
        ("suggest", {"q": "addUse in:leg"}, "suggestions"),
        ("explain", {"q": "adduse"}, "advice"),
        ("file", {"source": "demo", "path": "lib/Legalizer.cpp"}, "outline"),
        ("extent", {"source": "demo", "path": "lib/Legalizer.cpp", "line": 8}, "function"),
        ("tree", {"source": "demo", "path": "lib"}, "entries"),
        ("paths", {"q": "legal:3"}, "paths"),
        ("diff", {"old": "demo", "new": "next", "q": "addUse|emit"}, "changes"),
        ("about", {"words": ["legalize"]}, "functions"),
        ("similar", {"function": "legalizeMul"}, "functions"),
        ("callers", {"name": "emit", "depth": 2}, "sites"),
        ("callees", {"name": "legalizeMul", "depth": 2}, "sites"),
    ],
)
def test_full_answers_fit_their_schemas(description, path, query, filled):
    """Generated requests seldom name anything that exists."""
    response = description[f"/api/v1/{path}"]["GET"].Case(query=query).call_and_validate(checks=CHECKS)
    assert response.json()[filled]


def test_the_description_is_valid_and_has_every_route(description):
    description.validate()
    # OpenGrok's web URLs are pages too.
    every = create_app(Settings()).url_map.iter_rules()
    rules = {rule.rule for rule in every if not rule.endpoint.startswith("opengrok.")}
    described = {path.replace("{", "<").replace("}", ">") for path in description.raw_schema["paths"]}
    assert described == rules - PAGE_ROUTES


def test_every_route_and_parameter_is_documented(description):
    page = (DOCS / "api.md").read_text()
    for path, methods in description.raw_schema["paths"].items():
        for method, operation in methods.items():
            (row,) = [line for line in page.splitlines() if line.startswith(f"| `{method.upper()} {path}` |")]
            names = {parameter["name"] for parameter in operation["parameters"] if parameter["in"] == "query"}
            assert set(re.findall(r"`(\w+)`", row.split("|")[2])) == names, row


def test_every_setting_is_documented():
    documented = set(re.findall(r"^\| `REFSCOPE_(\w+)` \|", (DOCS / "settings.md").read_text(), re.MULTILINE))
    assert documented == {name.upper() for name in Settings.__struct_fields__}


def test_generated_requests_get_described_answers(scratch_server, tmp_path):
    """Last in this file, since it learns the sources' names from the answers and removes them."""
    options = ["--checks", ",".join(check.__name__ for check in CHECKS), "--phases", "examples,fuzzing"]
    options += ["--max-examples", "10", "--generation-deterministic", "--suppress-health-check", "all"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{scratch_server.url}/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {200, 400, 404} <= {entry.get("status") for entry in scratch_server.log}
