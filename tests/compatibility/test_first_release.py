"""What the first release's docs promise a script: Python names, commands and flags, routes, and error documents.

This file passes on that release (d41f6b4), and must pass unchanged on every later one. It uses only what those docs
name, and lets an answer gain fields. To run it on another checkout, put that checkout's `services`, `api`, `cli` and
`worker` folders on PYTHONPATH.
"""

import http.client
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

import refscope
from refscope_api.app import create_app

COMMAND = Path(sys.executable).with_name("refscope")
TREE = Path(__file__).parents[2] / "examples/tree"
TOKEN = "a-token-for-writing"
URL = re.compile(r"http://127\.0\.0\.1:[1-9]\d*")

# Source `old` is the example tree, and `new` is the same with this file.
PATH = "lib/Extra.cpp"
TEXT = "void legalizeExtra() {\n  B.addUse(X);\n}\nvoid run() { legalizeExtra(); }\nvoid start() { run(); }\n"
QUERY = "addUse in:legalizeExtra"
LISTING = f"xref: /new/{PATH}\n2   B.addUse(X);  in legalizeExtra()\n"
MATCH = {"symbol": "addUse", "start": 4, "end": 10, "role": "call"}
LINE = {
    "source": "new",
    "path": PATH,
    "line": 2,
    "text": "  B.addUse(X);",
    "language": "cpp",
    "partial": False,
    "function": "legalizeExtra",
    "qualified_function": "legalizeExtra",
}
HIT = {**LINE, "matches": [MATCH]}
CONTEXT = {"before": [{"line": int, "text": str}], "after": [{"line": int, "text": str}]}
SOURCE = {
    "name": "old",
    "files": 18,
    "partial_files": 0,
    "lines": int,
    "bytes": int,
    "functions": int,
    "languages": dict,
    "updated": str,
    "stale": False,
}
CHANGES = {"old_lines": int, "new_lines": int, "added": 1, "removed": 0, "moved": 0}
SITE = {"path": PATH, "name_only": False, "cycle": False, "repeated": False, "more": bool}
CANDIDATE = {"source": "new", "path": PATH, "rows": 1, "matched": 1, "places": [{"status": "same", "now_line": 2}]}
JOB = {
    "id": str,
    "source": str,
    "state": "done",
    "progress": {"phase": str, "files": int, "files_done": int, "bytes": int, "bytes_done": int},
    "skipped": list,
    "waiting": None,
    "error": None,
    "retryable": False,
}


def check(actual, expected):
    """Like `==`, but an object may have more fields than expected, and a type stands for any value of it."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            check(actual[name] if isinstance(actual, dict) else getattr(actual, name), value)
    elif isinstance(expected, list):
        assert len(actual) == len(expected), actual
        for item, value in zip(actual, expected, strict=True):
            check(item, value)
    elif isinstance(expected, type):
        assert isinstance(actual, expected)
    else:
        assert actual == expected


def environment(settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("REFSCOPE_")}
    return inherited | {f"REFSCOPE_{name.upper()}": str(value) for name, value in settings.items()}


class Shell:
    def __init__(self, **settings):
        self.environment = environment({"ingest_processes": 1, **settings})

    def run(self, *arguments, status=0, stdin=""):
        command = [COMMAND, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, input=stdin, capture_output=True, encoding="utf-8")
        assert result.returncode == status, result.stderr
        return result

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def objects(self, *arguments, **options):
        return [json.loads(line) for line in self.text(*arguments, "--format", "jsonl", **options).splitlines()]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self, status=200):
        assert self.status == status, self.text
        return json.loads(self.text)

    def problem(self, status):
        document = self.json(status)
        assert self.headers.get_content_type() == "application/problem+json"
        check(document, {"type": "about:blank", "title": str, "status": status, "detail": str, "request_id": str})
        return document


@dataclass
class Server:
    port: int

    def ask(self, method, route, /, body=None, headers=None, token=TOKEN, **parameters):
        url = route if route.startswith("/") else f"/api/v1/{route}"
        if parameters:
            url += "?" + urlencode(parameters, doseq=True)
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, url, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def get(self, route, /, **parameters):
        return self.ask("GET", route, **parameters).json()

    def finish(self, accepted):
        job = accepted.json(202)
        while job["state"] in ("queued", "running"):
            time.sleep(0.05)
            job = self.get(accepted.headers["Location"])
        check(job, JOB)
        return job

    def paths(self, source):
        return [value["value"] for value in self.get("facets", q=f"* source:{source}", by="path")["values"]]


@contextmanager
def serving(folder, **settings):
    log = folder / "serve.log"
    command = [COMMAND, "serve", "--host", "127.0.0.1", "--port", "0", "--processes", "1"]
    with log.open("w") as stderr:
        process = subprocess.Popen(command, env=environment({"ingest_processes": 1, **settings}), stderr=stderr)
    try:
        # The log also has the URL of a store that is down.
        while not (urls := set(URL.findall(log.read_text())) - set(URL.findall(str(settings["store"])))):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield Server(urlsplit(urls.pop()).port)
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copytree(TREE, folder / "new")
    (folder / "new" / PATH).write_text(TEXT)

    # A repository whose tag `first` lacks later.cpp, and whose work tree has an ignored file.
    repository = folder / "repository"
    repository.mkdir()
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for tag, names in {"first": ["a.cpp", "b.cpp", "c.h"], "second": ["later.cpp"]}.items():
        for name in names:
            (repository / name).write_text("int marker;\n")
        for arguments in (["add", "."], ["commit", "-qm", tag], ["tag", tag]):
            subprocess.run([*git, *arguments], check=True)
    (repository / ".gitignore").write_text("ignored.cpp\n")
    (repository / "ignored.cpp").write_text("int marker;\n")
    return folder


@pytest.fixture(scope="module")
def store(tmp_path_factory, inputs):
    """Holds `old` and `new`, and no test writes to it."""
    folder = tmp_path_factory.mktemp("store")
    with refscope.Index(str(folder)) as index:
        index.ingest(str(TREE), "old")
        index.ingest(str(inputs / "new"), "new")
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory, store):
    with serving(tmp_path_factory.mktemp("server"), store=store, token=TOKEN) as running:
        yield running


@pytest.fixture(scope="module")
def scratch(tmp_path_factory, inputs):
    """A server to write to."""
    folder = tmp_path_factory.mktemp("scratch")
    with serving(folder, store=folder / "store", token=TOKEN, ingest_roots=inputs) as running:
        yield running


@pytest.fixture(params=["store", "client"])
def shell(request, store, server):
    return Shell(store=store) if request.param == "store" else Shell(server=f"http://127.0.0.1:{server.port}")


@pytest.fixture(params=["store", "client"])
def writing_shell(request, tmp_path, scratch):
    if request.param == "store":
        return Shell(store=tmp_path / "store")
    return Shell(server=f"http://127.0.0.1:{scratch.port}", token=TOKEN)


class TestPython:
    def test_reading(self, store):
        with refscope.Index(store=str(store)) as index:
            (hit,) = index.find(query=QUERY)
            first = index.search(query="addUse source:old", limit=10, cursor=None, context=1)
            second = index.search("addUse source:old", cursor=first.next_cursor)
            sources = index.sources()
        check(hit, HIT)
        total = {"lines": 13, "functions": int, "files": 4, "exact": True}
        check(first, {"query": "addUse source:old", "total": total, "warnings": [], "took_ms": float})
        check(first.hits, [CONTEXT] * 10)
        check(second, {"hits": [refscope.Hit] * 3, "next_cursor": None})
        check(sources, [{"name": "new"}, SOURCE])
        check(
            [hit, hit.matches[0], first, first.total, sources[0]],
            [refscope.Hit, refscope.Match, refscope.Page, refscope.Total, refscope.Source],
        )
        with pytest.raises(AttributeError):
            hit.line = 3

    @pytest.mark.filterwarnings("ignore:.*TableGen include")
    def test_writing(self, tmp_path, inputs, monkeypatch):
        monkeypatch.setenv("REFSCOPE_STORE", str(tmp_path))
        monkeypatch.setenv("REFSCOPE_MAX_FILE_BYTES", "1000")
        with closing(refscope.Index()) as index:
            repository = str(inputs / "repository")
            assert not index.ingest(location=repository, source="git", include=["*.cpp"], exclude=["b.*"], rev="first")
            assert [hit.path for hit in index.find("marker")] == ["a.cpp"]
            check(index.ingest(str(TREE)), {"lib/Target/Toy/ToyLegalizerInfo.cpp": str})
            index.remove(source="git")
            check(index.sources(), [{"name": "tree"}])

    def test_refusals(self, store):
        with refscope.Index(str(store)) as index:
            with pytest.raises(refscope.QueryError) as refusal:
                index.search("a inn:b")
            with pytest.raises(refscope.RefscopeError):
                index.remove("absent")
        check(refusal.value, refscope.RefscopeError)
        check(refusal.value, {"position": 2, "hint": str})

    def test_another_wsgi_server_can_run_the_api(self, store, monkeypatch):
        from werkzeug.test import Client

        monkeypatch.setenv("REFSCOPE_STORE", str(store))
        check(Client(create_app()).get("/api/v1/search", query_string={"q": QUERY}).json, {"hits": [HIT]})


class TestCommandLine:
    def test_find(self, shell):
        result = shell.run("find", "addUse", "in", "legalizeExtra", "-path:absent", "--format", "listing")
        assert result.stdout == LISTING
        assert "1 line" in result.stderr
        assert shell.text("find", QUERY, "--format", "grep").endswith(f"{PATH}:2:5:  B.addUse(X);\n")
        assert shell.text("find", "addUse", "--format", "count", "--limit", 3) == "3\n"
        check(shell.objects("find", QUERY), [HIT])
        assert shell.text("find", "absent", status=1) == ""
        assert "^" in shell.run("find", "a inn:b", status=2).stderr

    def test_diff(self, shell):
        diff = ["diff", "old", "new", "addUse"]
        assert re.search(r"^\+.*B\.addUse\(X\);", shell.text(*diff, "--format", "text"), re.MULTILINE)
        check(shell.objects(*diff, "--by", "line"), [{**HIT, "change": "added"}])
        check(shell.objects(*diff, "--by", "function"), [{"function": "legalizeExtra", **CHANGES}])
        check(shell.objects(*diff, "--by", "symbol"), [{"symbol": "addUse", **CHANGES}])

    @pytest.mark.parametrize(("command", "name", "line"), [("callers", "legalizeExtra", 1), ("callees", "start", 5)])
    def test_calls(self, shell, command, name, line):
        walk = [command, name, "--depth", 2, "--source", "new", "--path", PATH, "--line", line, "--limit", 10]
        check(shell.objects(*walk), [{**SITE, "depth": 1}, {**SITE, "depth": 2}])
        assert shell.text(command, name, "--format", "tree").startswith(f"{name}  ")
        assert shell.text(command, name, "--format", "dot").startswith("digraph")
        shell.run(command, "absent", status=1)

    def test_locate(self, shell, tmp_path):
        listing = tmp_path / "rows.txt"
        listing.write_text(LISTING)
        check(shell.objects("locate", listing, "--source", "old", "--source", "new", "--limit", 1), [CANDIDATE])
        assert PATH in shell.text("locate", "-", "--format", "text", stdin=LISTING)
        shell.run("locate", listing, "--source", "old", status=1)

    def test_sources_jobs_and_doctor(self, shell):
        check(shell.objects("sources"), [{"name": "new"}, SOURCE])
        assert "old" in shell.text("sources", "--format", "table")
        jobs = shell.objects("jobs")
        check(jobs, [JOB, JOB])
        assert jobs[0]["id"] in shell.text("jobs", jobs[0]["id"], "--format", "table")
        assert shell.objects("doctor")
        assert "store" in shell.text("doctor", "--format", "text")

    def test_writing(self, writing_shell, inputs):
        shell, repository = writing_shell, inputs / "repository"
        shell.run("ingest", repository, "--source", "a", "--rev", "first", "--include", "*.cpp", "--exclude", "b.*")
        shell.run("ingest", repository, "--source", "b", "--as", "tree", "--no-ignore", "--include", "ignored.*")
        shell.run("ingest", "-", "--source", "b", "--as", "file", "--path", "piped.cpp", stdin="int marker;\n")
        shell.run("ingest", "-", "--source", "b", "--as", "listing", "--path", "rows.cpp", stdin="7 int marker;\n")
        shell.run("reindex", "a")
        found = [(hit["source"], hit["path"]) for hit in shell.objects("find", "marker source:a|b")]
        assert found == [("a", "a.cpp"), ("b", "ignored.cpp"), ("b", "piped.cpp"), ("b", "rows.cpp")]

        finished = shell.objects("jobs")[0]["id"]
        for flag in ("--cancel", "--retry"):
            assert flag not in shell.run("jobs", finished, flag, status=2).stderr
        shell.run("remove", "a")
        shell.run("remove", "a", status=2)

    def test_export_and_import(self, store, tmp_path):
        backup, restored = tmp_path / "backup", Shell(store=tmp_path / "store")
        Shell(store=store).run("export", backup, "--source", "old", "--source", "new")
        restored.run("import", backup, "--source", "old")
        restored.run("import", backup, "--source", "old", "--replace")
        check(restored.objects("sources"), [SOURCE])

    def test_a_client_refuses_what_needs_the_store(self, server, tmp_path):
        client = Shell(server=f"http://127.0.0.1:{server.port}", token=TOKEN)
        backup = tmp_path / "backup"
        backup.touch()
        for arguments in (["follow"], ["unfollow", "old"], ["export", backup], ["import", backup]):
            assert "REFSCOPE_SERVER" in client.run(*arguments, status=2).stderr

    def test_what_needs_a_broker_takes_its_flags_and_says_so(self, inputs, tmp_path):
        shell = Shell(store=tmp_path)
        follow = ["follow", "a", inputs / "repository", "--rev", "first", "--every", 60]
        for arguments in ([*follow, "--include", "*.cpp", "--exclude", "b.*"], ["worker", "--concurrency", 1]):
            assert "REFSCOPE_BROKER" in shell.run(*arguments, status=2).stderr
        assert shell.objects("follow") == []
        assert "--format" in shell.text("follow", "--format", "table", "--help")
        assert "absent" in shell.run("unfollow", "absent", status=2).stderr

    def test_settings(self, tmp_path):
        numbers = """store_shards store_replicas store_timeout_seconds ingest_processes batch_bytes lease_seconds
            task_seconds max_upload_bytes max_unpacked_bytes max_files max_file_bytes max_query_length max_query_terms
            max_expansion max_diff_matches query_seconds count_seconds cursor_seconds max_requests_per_minute
            cache_bytes"""
        others = """broker server store_api_key store_ca_file token read_token cors_origins ingest_roots git_hosts
            links log_level"""
        settings = dict.fromkeys(numbers.split(), 100_000) | dict.fromkeys(others.split(), "")
        # The doctor names each variable that is not a setting.
        report = Shell(store=tmp_path, **settings, misspelt=1).text("doctor")
        assert "REFSCOPE_MISSPELT" in report
        assert not [name for name in numbers.split() if f"REFSCOPE_{name.upper()}" in report]
        assert "REFSCOPE_MAX_FILES" in Shell(store=tmp_path, max_files="many").run("sources", status=2).stderr


class TestRoutes:
    def test_search(self, server):
        page = server.get("search", q="addUse in legalizeExtra", context=1, exact="true", cursor="", unknown=1)
        total = {"lines": 1, "functions": 1, "files": 1, "exact": True}
        hit = {**HIT, **CONTEXT}
        check(page, {"query": QUERY, "total": total, "hits": [hit], "next_cursor": None, "warnings": []})
        check(page, {"took_ms": float})
        check(server.get("search", q=QUERY, limit=0), {"total": total, "hits": []})
        check(server.get("search", q='"addUse(X)"')["hits"], [{"matches": [{"symbol": None, "role": None}]}])
        check(server.get("search", q="addUse in:legalizeFSqrt source:old")["hits"], [{"builds": ["toy_rsq"]}])

    def test_pages(self, server):
        cursor = server.get("search", q="addUse source:old", limit=12)["next_cursor"]
        check(server.get("search", q="addUse source:old", cursor=cursor), {"hits": [dict], "next_cursor": None})
        assert server.ask("GET", "search", q=QUERY, format="listing").text == LISTING
        assert 'rel="next"' in server.ask("GET", "search", q="addUse", format="listing", limit=1).headers["Link"]

    def test_facets(self, server):
        values = {"function": "legalizeExtra", "path": PATH, "directory": "lib", "symbol": "addUse"}
        for by, value in (values | {"role": "call", "language": "cpp", "source": "new"}).items():
            facets = server.get("facets", q=QUERY, by=by, limit=5, exact="true")
            check(facets, {"values": [{"value": value, "lines": 1}], "exact": True, "truncated": False})
        for by in ("builds", "under"):
            check(server.get("facets", q="*", by=by, limit=1), {"values": [{"value": str}], "truncated": True})

    def test_suggest_and_explain(self, server):
        check(server.get("suggest", q="addU", limit=1), {"suggestions": [{"value": "addUse", "query": "addUse"}]})
        assert "addUse" in [advice["query"] for advice in server.get("explain", q="adduse")["advice"]]

    def test_file_and_extent(self, server):
        file = {"source": "new", "path": PATH}
        outline = [{"name": "legalizeExtra", "start": 1, "end": 3}, {"name": "run"}, {"name": "start"}]
        lines = [{"line": 2, "text": LINE["text"]}, {"line": 3, "text": "}"}]
        check(server.get("file", **file, start=2, end=3), {"lines": lines, "outline": outline})
        assert not server.get("file", **file, outline="false").get("outline")
        check(server.get("extent", **file, line=2, column=4), {"statement": [2, int], "function": [1, 3]})

    def test_diff(self, server):
        summaries = {"functions": [{"path": PATH, **CHANGES}], "symbols": [{"symbol": "addUse", **CHANGES}]}
        diff = server.get("diff", old="old", new="new", q="addUse", limit=5)
        check(diff, {"changes": [{**HIT, "change": "added"}], "total": CHANGES, **summaries})

    @pytest.mark.parametrize(("route", "name", "line"), [("callers", "legalizeExtra", 1), ("callees", "start", 5)])
    def test_calls(self, server, route, name, line):
        graph = server.get(route, name=name, depth=2, source="new", path=PATH, line=line, limit=10)
        check(graph, {"roots": [{"name": name, "path": PATH, "line": line}], "sites": [SITE, SITE], "truncated": False})
        assert server.ask("GET", route, name=name, format="tree").text.startswith(f"{name}  ")
        assert server.ask("GET", route, name=name, format="dot").text.startswith("digraph")
        assert server.ask("GET", route, name=name, format="tree", depth=2, limit=1).headers["Refscope-Warning"]

    def test_locate_counts_as_a_read(self, server):
        answer = server.ask("POST", "locate", LISTING, token=None, name="rows.txt", source="new", limit=1)
        check(answer.json(), {"candidates": [CANDIDATE]})

    def test_the_server_describes_itself(self, server):
        check(server.get("sources"), {"sources": [{"name": "new"}, SOURCE]})
        check(server.get("jobs", limit=1), {"jobs": [{**JOB, "source": "new"}]})
        check(server.get("server"), {"version": str, "writable": True})
        check(server.get("server", token=None), {"writable": False, "refusal": str})
        assert "/api/v1/search" in server.get("/openapi.json")["paths"]
        for route in ("/", "/embed.js", "/docs", "/healthz", "/readyz"):
            assert server.ask("GET", route).status == 200, route
        metrics = server.ask("GET", "/metrics").text
        for name in ("http_requests_total", "http_request_seconds", "store_up", "store_bytes", "source_lines", "jobs"):
            assert f"refscope_{name}" in metrics
        assert 'refscope_source_files{source="old"} 18' in metrics

    def test_uploads(self, scratch, inputs):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for name in (".gitignore", "a.cpp", "b.cpp", "c.h", "ignored.cpp"):
                tar.add(inputs / "repository" / name, name)
        form = (
            '--cut\r\nContent-Disposition: form-data; name="file"; filename="form.cpp"\r\n\r\nint x;\n\r\n--cut--\r\n'
        )
        for body, options in [
            (archive.getvalue(), {"include": "*.cpp", "exclude": "b.*", "no_ignore": "true"}),
            ("int x;\n", {"name": "named.cpp"}),
            ("7 int x;\n", {"path": "rows.cpp", "as": "listing"}),
            (form, {"headers": {"Content-Type": "multipart/form-data; boundary=cut"}}),
        ]:
            scratch.finish(scratch.ask("POST", "ingest", body, source="uploads", **options))
        assert sorted(scratch.paths("uploads")) == ["a.cpp", "form.cpp", "ignored.cpp", "named.cpp", "rows.cpp"]

    def test_a_source_from_ingest_to_removal(self, scratch, inputs):
        repository = str(inputs / "repository")
        scratch.finish(scratch.ask("POST", "ingest", json.dumps({"folder": repository}), source="c"))
        assert "later.cpp" in scratch.paths("c")
        scratch.finish(scratch.ask("POST", "ingest", json.dumps({"git": repository, "rev": "first"}), source="c"))
        job = scratch.finish(scratch.ask("POST", "sources/c/reindex"))
        assert sorted(scratch.paths("c")) == ["a.cpp", "b.cpp", "c.h"]
        scratch.ask("DELETE", f"jobs/{job['id']}").problem(409)
        scratch.ask("POST", f"jobs/{job['id']}/retry").problem(409)
        assert scratch.ask("DELETE", "sources/c").status == 204
        scratch.ask("DELETE", "sources/c").problem(404)


class TestProblems:
    def test_a_bad_query(self, server):
        answer = server.ask("GET", "search", q="a inn:b", headers={"X-Request-Id": "mine"})
        assert answer.headers["X-Request-Id"] == "mine"
        problem = answer.problem(400)
        check(problem, {"title": "Bad Request", "detail": "inn: is not a query term", "request_id": "mine"})
        check(problem, {"position": 2, "hint": str})

    def test_bad_requests(self, server):
        server.ask("GET", "search").problem(400)
        for parameters in ({"limit": 1001}, {"limit": "many"}, {"context": 101}, {"cursor": "x"}, {"format": "x"}):
            server.ask("GET", "search", q="addUse", **parameters).problem(400)
        server.ask("POST", "ingest", "int x;\n", path="a.cpp", unknown=1).problem(400)
        server.ask("DELETE", "sources/absent", token=None).problem(401)
        server.ask("POST", "ingest", json.dumps({"folder": str(TREE)})).problem(403)
        server.ask("GET", "file", source="old", path="absent").problem(404)
        server.ask("GET", "jobs/absent").problem(404)
        server.ask("GET", "absent").problem(404)
        server.ask("GET", "search", q="a" * 200_000).problem(414)

    def test_access_and_limits(self, store, tmp_path):
        origin = "https://tool.example"
        limits = {"max_upload_bytes": 10, "max_expansion": 1, "max_requests_per_minute": 10}
        with serving(
            tmp_path, store=store, token=TOKEN, read_token="for-reading", cors_origins=origin, **limits
        ) as api:
            api.ask("GET", "sources", token=None).problem(401)
            assert api.ask("GET", "/healthz", token=None).status == 200
            answer = api.ask("GET", "sources", token="for-reading", headers={"Origin": origin})
            assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (200, origin)
            api.ask("POST", "ingest", TEXT, path=PATH).problem(413)
            api.ask("GET", "search", q="add*").problem(422)
            refused = [answer for answer in (api.ask("GET", "sources") for _ in range(25)) if answer.status != 200]
            refused[0].problem(429)
            assert int(refused[0].headers["Retry-After"]) > 0

    def test_an_expired_cursor(self, server, scratch):
        # To a store that never had the content, it looks like content that has been collected.
        cursor = server.get("search", q="addUse", limit=1)["next_cursor"]
        scratch.ask("GET", "search", q="addUse", cursor=cursor).problem(410)

    def test_a_store_that_is_down(self, tmp_path):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            with serving(tmp_path, store=f"http://127.0.0.1:{deaf.getsockname()[1]}/down") as api:
                api.ask("GET", "/readyz").problem(503)
                assert api.ask("GET", "/healthz").status == 200
