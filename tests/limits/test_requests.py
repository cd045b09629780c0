"""One request has a bounded cost, on a server whose memory is capped. Small limits keep the inputs small."""

import http.client
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from itertools import islice
from urllib.parse import urlencode

import pytest

from refscope.cost import need
from refscope.errors import UnavailableError
from refscope.settings import Settings
from refscope_api.app import create_app
from refscope_api.lanes import THREADS, Lanes
from tests.api.harness import refscope, serving, write_tree

MIB = 1 << 20
ANSWER_BYTES, QUERY_BYTES = MIB, 96 * MIB
ROWS, CALLS, ARMS = 1200, 4000, 400
LONG_ROW = "row " + "." * 10_000
EVERY_WILDCARD = " ".join("*" * 15) + " path:words.txt"
# It has no literal and no hit, and sees the start of the text, so each term is tried on each line apart.
SLOW = " ".join(rf"-/\A\d{{{number + 9}}}/" for number in range(60)) + " /^$/ path:lines.txt"

pytestmark = pytest.mark.timeout(180)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("requests")
    classes = "".join(f"struct S{number} {{ int size() {{ return 0; }} }};\n" for number in range(700))
    arms = "".join(f"case L{number}: arm();\n" for number in range(ARMS))
    files = {
        "rows.txt": f"{LONG_ROW}\n" * ROWS,
        "line.txt": "," * 2_000_000 + "\n",
        "wide.txt": "narrow\nnarrow " + " " * 2 * MIB + "\n",
        "words.txt": "rationes " * 8 + "\n" + ("rationes " * 1000 + "\n") * 300,
        "lines.txt": "\n" * 1_000_000,
        "calls.cpp": classes + "template <class T> void f(T t) {\n" + "  t.size();\n" * CALLS + "}\n",
        "falls.cpp": "void h(int x) { switch (x) {\n" + "".join(f"case F{n}: fall();\n" for n in range(600)) + "} }\n",
        "arms.cpp": f"void g(int x) {{ switch (x) {{\n{arms}}} }}\n",
    }
    for source, tree in (("big", files), ("small", {"a.txt": "needle\n"})):
        done = refscope("ingest", write_tree(folder / source, tree), store=folder / "store", ingest_processes=1)
        assert done.returncode == 0, done.stderr
    return folder / "store"


@pytest.fixture(scope="module")
def server(store):
    limits = {"max_answer_bytes": ANSWER_BYTES, "max_query_bytes": QUERY_BYTES, "query_seconds": 3600}
    with serving(store=store, memory_cap=900 * MIB, count_seconds=0, **limits) as running:
        yield running
        assert running.get("search", q="needle").json["total"]["lines"] == 1


def pages(server, **parameters):
    cursor = ""
    while cursor is not None:
        answer = server.get("search", cursor=cursor, **parameters)
        assert answer.status == 200 and len(answer.body) <= ANSWER_BYTES
        yield (page := answer.json)
        cursor = page["next_cursor"]


def test_large_hits_make_short_pages_that_lose_none(server):
    *short, last = pages(server, q="row", limit=1000, context=1)
    assert [hit["line"] for page in [*short, last] for hit in page["hits"]] == list(range(1, ROWS + 1))
    assert all("this page is short" in page["warnings"][-1] for page in short) and not last["warnings"]
    assert all(hit["after"] == [{"line": hit["line"] + 1, "text": LONG_ROW}] for page in short for hit in page["hits"])


def test_a_client_reads_every_short_page_and_warns_of_none(server):
    found = refscope("find", "row", "--format", "jsonl", server=server.url)
    assert (found.returncode, found.stdout.count("\n")) == (0, ROWS) and "short" not in found.stderr


def test_the_most_context_on_long_lines_with_the_usual_limits(store):
    with serving(store=store, memory_cap=600 * MIB) as usual:
        answer = usual.get("search", q="row", limit=1000, context=100)
        assert len(answer.body) <= 32 * MIB and answer.json["hits"] and answer.json["next_cursor"]
        assert "REFSCOPE_MAX_QUERY_BYTES" in usual.get("search", q='"," path:line.txt', limit=1).problem(422)


def test_a_stream_loses_no_line_where_a_batch_has_too_many_matches(store):
    found = refscope("find", "rationes", "--format", "jsonl", store=store)
    assert Counter(line.count('"start"') for line in found.stdout.splitlines()) == {8: 1, 1000: 300}


def test_a_hit_that_no_answer_could_hold_is_refused_by_name(server):
    first = server.get("search", q="narrow").json
    assert [hit["line"] for hit in first["hits"]] == [1]
    detail = server.get("search", q="narrow", cursor=first["next_cursor"]).problem(422)
    assert "wide.txt:2" in detail and "REFSCOPE_MAX_ANSWER_BYTES" in detail and "-path:" in detail


def test_a_long_fall_through_is_paged_with_all_its_labels(server):
    under = [hit["under"] for page in pages(server, q="arm", limit=1000) for hit in page["hits"]]
    assert under == [[f"L{label}" for label in range(arm + 1)] for arm in range(ARMS)]


def test_a_longer_fall_through_lists_the_nearest_arms_and_says_so(server):
    def warns(answer):
        return any("only the nearest 500" in each for each in answer["warnings"])

    every = list(pages(server, q="fall under:F0", limit=250))
    under = [hit["under"] for page in every for hit in page["hits"]]
    assert under == [[f"F{label}" for label in range(arm + 1)][-500:] for arm in range(600)]
    assert warns(every[-1]) and not warns(every[0])
    assert warns(server.get("search", q="fall under:F599").json)
    assert warns(server.get("diff", q="fall under:F599", old="big", new="small").json)


def test_a_call_graph_ends_when_the_answer_is_full(server):
    answer = server.get("callers", name="size", limit=1_000_000)
    graph = answer.json
    assert len(answer.body) <= ANSWER_BYTES and 100 < len(graph["sites"]) < CALLS
    assert graph["truncated"] and "REFSCOPE_MAX_ANSWER_BYTES" in graph["warnings"][-1]


def test_a_local_call_graph_has_no_such_limit(store):
    done = refscope("callers", "size", "--format", "jsonl", store=store, max_answer_bytes=ANSWER_BYTES)
    assert done.stdout.count("\n") == CALLS


def test_a_large_file_is_read_in_parts(server):
    assert "start and end" in server.get("file", source="big", path="rows.txt").problem(422)
    assert "REFSCOPE_MAX_QUERY_BYTES" in server.get("file", source="big", path="lines.txt").problem(422)
    part = server.get("file", source="big", path="rows.txt", start=11, end=90)
    assert part.json["lines"] == [{"line": line, "text": LONG_ROW} for line in range(11, 91)]


def test_a_diff_is_refused_before_it_fills_memory(server):
    assert "REFSCOPE_MAX_QUERY_BYTES" in server.get("diff", q="rationes", old="big", new="small").problem(422)


@pytest.mark.parametrize("query", [EVERY_WILDCARD, "*e* *a* *i* *o* *t* *s* *n* *r* path:words.txt"])
def test_many_wildcards_at_once_are_refused_under_the_cap(server, query):
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda _: server.get("search", q=query, limit=1), range(8)))
    assert all("fewer wildcards" in answer.problem(422) for answer in answers)
    assert server.get("search", q="* path:words.txt", limit=1, exact=True).json["total"]["lines"] == 301


def test_heavy_requests_leave_room_and_stop_when_their_clients_go(store):
    def statuses():
        return Counter(entry["status"] for entry in server.log if entry.get("path") == "/api/v1/search")

    clients, target = 20, "/api/v1/search?" + urlencode({"q": SLOW, "exact": "true"})
    with serving(store=store, query_seconds=3600) as server:
        with ExitStack() as connections:
            for _ in range(clients):
                connection = connections.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                connection.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            assert server.get("/healthz").status == 200
            assert server.get("search", q="needle source:small").json["total"]["lines"] == 1
            assert statuses() == {200: 1}
        while statuses().total() <= clients:
            time.sleep(0.05)
        assert statuses() == {200: 1, 499: clients}


def test_a_flood_of_requests_leaves_threads_for_health_checks(store):
    lanes, done = Lanes(Settings(store=str(store))), threading.Event()
    with ThreadPoolExecutor(THREADS) as threads:
        requests = [threads.submit(lanes.run, done.wait, bool) for _ in range(THREADS)]
        try:
            refused = list(islice(as_completed(requests), THREADS - 8 - 128))
        finally:
            done.set()
    assert all(isinstance(request.exception(), UnavailableError) for request in refused)
    assert sum(not request.exception() for request in requests) == 8 + 128


def test_an_empty_answer_does_not_wait_with_heavy_requests_for_its_hint(store):
    app, sizes = create_app(Settings(store=str(store))), [20 * MIB, 20 * MIB, 60 * MIB, 90 * MIB]
    seated, done = threading.Barrier(len(sizes) + 1), threading.Event()

    def ask():
        return app.test_client().get("/api/v1/search", query_string={"q": "rationes path:nowhere"}).json

    with ThreadPoolExecutor(len(sizes)) as heavy:
        for size in sizes:
            heavy.submit(app.backend.lanes.run, lambda size=size: (need(size), seated.wait(), done.wait()), bool)
        seated.wait()
        try:
            busy = ask()
        finally:
            done.set()
    assert busy["total"]["lines"] == 0 and "too busy" in busy["warnings"][-1]
    assert "path:nowhere removes every hit. Try: rationes" in ask()["warnings"]


def test_a_cheap_request_is_answered_after_its_client_stops_sending(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"GET /api/v1/file?source=small&path=a.txt HTTP/1.1\r\nHost: localhost\r\n\r\n")
        connection.shutdown(socket.SHUT_WR)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.status == 200 and b"needle" in response.read()
