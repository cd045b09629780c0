"""Each limit, on a server whose memory is capped."""

import itertools
import random
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest

from refscope.settings import Settings
from tests.api.harness import TREE, refscope, serving, tar_of, write_tree

MIB = 1 << 20

pytestmark = pytest.mark.timeout(90)


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    limits = {"max_upload_bytes": 2 * MIB, "max_unpacked_bytes": 8 * MIB, "max_files": 100, "max_expansion": 8}
    with serving(store=tmp_path_factory.mktemp("store"), memory_cap=600 * MIB, **limits) as running:
        running.ingest(tar_of(TREE), source="demo")
        yield running
        assert running.get("search", q="addUse").json["total"]["lines"] == 3


def test_a_declared_size_is_refused_before_it_is_sent(capped):
    answer = capped.call("POST", "ingest", None, {"Content-Length": str(10**12)}, source="demo")
    assert "REFSCOPE_MAX_UPLOAD_BYTES" in answer.problem(413)


def test_a_chunked_body_is_refused_as_it_passes_the_limit(capped):
    answer = capped.call("POST", "ingest", itertools.repeat(b"x" * 1024, 2049), source="demo")
    assert "REFSCOPE_MAX_UPLOAD_BYTES" in answer.problem(413)


def test_an_upload_cut_short_is_not_ingested(capped):
    with socket.create_connection(("127.0.0.1", capped.port)) as raw:
        raw.sendall(b"POST /api/v1/ingest?path=a.cpp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nint a;")
        raw.shutdown(socket.SHUT_WR)
        assert b"cut short" in raw.makefile("rb").read()


def test_an_archive_that_unpacks_too_far(capped):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(40):
            archive.writestr(f"{number}.txt", b"a" * MIB)
    assert "REFSCOPE_MAX_UNPACKED_BYTES" in capped.call("POST", "ingest", buffer.getvalue(), source="demo").problem(413)


def test_the_command_lines_uploads_have_the_same_limits(capped, tmp_path):
    trees = {
        "REFSCOPE_MAX_UNPACKED_BYTES": {"a.txt": b"a" * 9 * MIB},
        "REFSCOPE_MAX_UPLOAD_BYTES": {"a.txt": random.Random(1).randbytes(3 * MIB)},
        "REFSCOPE_MAX_FILES": {f"{number}.txt": "a" for number in range(101)},
    }
    for limit, files in trees.items():
        done = refscope("ingest", write_tree(tmp_path / limit, files), "--source", "demo", server=capped.url)
        assert (done.returncode, limit in done.stderr) == (2, True), done.stderr


def test_a_wildcard_that_expands_too_far(capped):
    assert "REFSCOPE_MAX_EXPANSION" in capped.get("search", q="*?*e*|*i*|*o*|*B*").problem(422)


def test_too_many_files(capped):
    archive = tar_of({f"{number}.txt": "a" for number in range(101)})
    assert "REFSCOPE_MAX_FILES" in capped.call("POST", "ingest", archive, source="demo").problem(413)


def test_the_longest_query_fits_in_a_url(capped):
    longest = Settings().max_query_length
    assert capped.get("search", q='"' + "\U0001f600" * (longest - 2) + '"').json["total"]["lines"] == 0
    assert "longer than" in capped.get("search", q="a" * (longest + 1)).problem(400)
    assert "too long" in capped.get("search", q="a" * 100_000).problem(414)


def test_too_many_terms(capped):
    most = Settings().max_query_terms
    assert str(most) in capped.get("search", q=" ".join(f"a{n}" for n in range(most + 1))).problem(400)


def test_the_rate_limit_spans_processes_and_spares_health_checks(tmp_path):
    with serving("--processes", "2", store=tmp_path, max_requests_per_minute=5) as limited:
        answers = [limited.get("sources") for _ in range(12)]
        assert [answer.status for answer in answers[:6]] == [200] * 5 + [429]
        assert "REFSCOPE_MAX_REQUESTS_PER_MINUTE" in answers[5].problem(429)
        assert 1 <= int(answers[5].headers["Retry-After"]) <= 12
        assert limited.get("/readyz").status == 200


def test_busy_clients_keep_their_connections_and_are_not_limited(server):
    def client(_):
        connection, ports = server.connect(), set()
        for _ in range(10):
            connection.request("GET", "/api/v1/search?q=addUse")
            response = connection.getresponse()
            assert response.status == 200 and b"legalizeMul" in response.read()
            ports.add(connection.sock.getsockname()[1])
        connection.close()
        return len(ports)

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(client, range(32))) == [1] * 32
