"""Logs, metrics, health and shutdown."""

import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import luqum
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.api.harness import LISTING, TREE, refscope, serving, tar_of, unserved_port


def samples(server):
    families = text_string_to_metric_families(server.get("/metrics").body.decode())
    return {(s.name, *(s.labels[key] for key in sorted(s.labels))): s.value for f in families for s in f.samples}


def test_a_request_id_joins_an_answer_to_its_log_entry(server):
    answer = server.get("jobs/absent", {"X-Request-Id": "trace-17"})
    assert answer.headers["X-Request-Id"] == answer.json["request_id"] == "trace-17"
    (entry,) = [entry for entry in server.log if entry.get("request_id") == "trace-17"]
    assert (entry["path"], entry["status"], entry["problem"]) == ("/api/v1/jobs/absent", 404, answer.json["detail"])
    assert server.get("sources", {"X-Request-Id": '"odd id"'}).headers["X-Request-Id"].isalnum()


def test_the_request_that_starts_a_job_is_logged_with_both_ids(server):
    (entry, *_) = [entry for entry in server.log if entry["message"] == "job submitted"]
    assert entry["request_id"] and entry["job_id"]


def test_the_log_holds_only_entries_when_luqums_tables_are_rebuilt(tmp_path, monkeypatch):
    copy = tmp_path / "packages/luqum"
    shutil.copytree(Path(luqum.__file__).parent, copy, ignore=shutil.ignore_patterns("parsetab.*"))
    monkeypatch.setenv("PYTHONPATH", str(copy.parent), prepend=os.pathsep)
    with serving(store=tmp_path / "store") as server:
        assert all("message" in entry for entry in server.log)
    assert (copy / "parsetab.py").exists()


def test_metrics_add_up_across_processes_and_outlive_them(tmp_path):
    with serving("--processes", "2", store=tmp_path) as server:
        with ThreadPoolExecutor(8) as clients:
            assert set(clients.map(lambda _: server.get("sources").status, range(40))) == {200}
        for process in psutil.Process(server.process.pid).children():
            process.kill()
        time.sleep(0.2)
        for number in range(3):
            server.get(f"/absent-{number}")
        server.ingest(tar_of(TREE), source="demo")
        found = samples(server)
    assert found["refscope_http_requests_total", "GET", "/api/v1/sources", "200"] == 40
    assert found["refscope_http_request_seconds_count", "/api/v1/sources"] == 40
    assert found["refscope_http_requests_total", "GET", "unknown", "404"] == 3
    assert (found["refscope_source_files", "demo"], found["refscope_jobs", "done"]) == (len(TREE), 1)
    assert found["refscope_store_up",] == 1


def test_sigterm_lets_a_running_request_finish(tmp_path):
    head = f"POST /api/v1/ingest HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(LISTING)}\r\n"
    with serving(store=tmp_path) as server, socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(head.encode() + b"Expect: 100-continue\r\n\r\n")
        assert b"100 Continue" in raw.recv(100)
        server.process.terminate()
        time.sleep(0.5)
        raw.sendall(LISTING.encode())
        assert raw.makefile("rb").readline().startswith(b"HTTP/1.1 202")
        raw.close()
        assert server.process.wait(30) == 0
    # The job needs no server once it is accepted.
    while refscope("find", "grow", store=tmp_path).returncode:
        time.sleep(0.2)


def test_a_store_that_is_down_gives_503_and_no_secret():
    with unserved_port() as port, serving(store=f"http://reader:hunter22@127.0.0.1:{port}") as server:
        assert server.get("/healthz").status == 200
        with ThreadPoolExecutor() as clients:
            found = clients.submit(samples, server)
            answers = list(clients.map(server.get, ["/readyz", "search?q=a"]))
        for answer in answers:
            assert f"127.0.0.1:{port}" in answer.problem(503) and answer.headers["Retry-After"]
            assert b"hunter22" not in answer.body
        assert found.result()["refscope_store_up",] == 0
        assert "hunter22" not in server.log_path.read_text()


def test_a_server_that_cannot_start_says_why(server, tmp_path):
    taken = refscope("serve", "--port", server.port, store=tmp_path)
    assert (taken.returncode, "already in use" in taken.stderr) == (2, True)
    mismatched = refscope("serve", "--port", 0, store=tmp_path, broker="redis://127.0.0.1")
    assert (mismatched.returncode, "needs a search server" in mismatched.stderr) == (2, True)
