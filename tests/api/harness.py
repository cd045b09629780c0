"""Runs the real command and the real server as child processes."""

import http.client
import io
import json
import os
import resource
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import urlencode

COMMAND = [sys.executable, "-m", "refscope_cli"]

LEGALIZER = """\
static void emit(Builder &B) {
  B.addUse(Zero);
}

bool Info::legalizeAdd(Builder &B) {
  emit(B);
  B.buildInstr(G_ADD)
      .addUse(Lo).addUse(Hi);
  return true; // addUse in a comment
}

bool Info::legalizeMul(Builder &B) {
  B.addUse("é", Src);
  return legalizeAdd(B);
}
"""
MANY_LINES = 2500
TREE = {
    "lib/Legalizer.cpp": LEGALIZER,
    "lib/many.cpp": "void many() {\n" + "  often();\n" * MANY_LINES + "}\n",
    "notes.txt": "alarm \x1b]0;title\x07 \x9b31m \u202e end\n",
}
LISTING = "40 void Widget::grow(int by) {  in grow()\n77     .grow(2)  in layout()\n"
MISSION = "all addUse in legalize* functions"


def write_tree(folder: Path, files: Mapping[str, str | bytes] = TREE) -> Path:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def tar_of(files: Mapping[str, str | bytes], top: str = "top") -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def environment(**settings: object) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("REFSCOPE_", "NO_COLOR"))}
    return inherited | {"TERM": "xterm"} | {f"REFSCOPE_{name.upper()}": str(value) for name, value in settings.items()}


def refscope(*arguments: object, stdin: str = "", **settings: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(**settings),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert "Traceback" not in done.stderr and "met a bug" not in done.stderr, done.stderr
    return done


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def problem(self, status: int) -> str:
        """Checks that this is a problem document with that status, and gives its detail."""
        assert (self.status, self.headers["Content-Type"]) == (status, "application/problem+json"), self.body
        assert self.json["status"] == status and self.json["title"]
        return self.json["detail"]


@dataclass
class Server:
    process: subprocess.Popen
    log_path: Path
    port: int = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> list[dict]:
        return [json.loads(line) for line in self.log_path.read_text().split("\n")[:-1]]

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def call(self, method: str, path: str, body=None, headers=None, /, **parameters) -> Answer:
        """A path with no leading slash is under /api/v1."""
        target = path if path.startswith("/") else f"/api/v1/{path}"
        connection = self.connect()
        try:
            query = f"?{urlencode(parameters, doseq=True)}" if parameters else ""
            connection.request(method, target + query, body.encode() if isinstance(body, str) else body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path: str, headers=None, /, **parameters) -> Answer:
        return self.call("GET", path, None, headers, **parameters)

    def finished(self, accepted: Answer, headers=None) -> dict:
        """The job that this answer started, once it has ended."""
        assert accepted.status == 202, accepted.body
        for _ in range(1200):
            job = self.get(accepted.headers["Location"], headers).json
            if job["state"] not in ("queued", "running"):
                return job
            time.sleep(0.05)
        raise AssertionError(f"the job never ended: {job}")

    def ingest(self, body, headers=None, /, **parameters) -> dict:
        job = self.finished(self.call("POST", "ingest", body, headers, **parameters), headers)
        assert job["state"] == "done", job
        return job


@contextmanager
def serving(*arguments: str, memory_cap: int | None = None, **settings: object) -> Iterator[Server]:
    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*COMMAND, "serve", "--port", "0", "--processes", "1", *arguments],
            env=environment(**settings),
            stdout=log,
            stderr=log,
            preexec_fn=cap_memory if memory_cap else None,
        )
        server = Server(process, Path(log.name))
        try:
            while not (urls := [entry["url"] for entry in server.log if "url" in entry]):
                assert process.poll() is None, server.log_path.read_text()
                time.sleep(0.02)
            server.port = int(urls[0].rpartition(":")[2])
            yield server
        finally:
            process.terminate()
            process.wait(60)


@contextmanager
def unserved_port() -> Iterator[int]:
    """A port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]
