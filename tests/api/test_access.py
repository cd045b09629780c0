import pytest

from refscope.settings import Settings
from refscope_api.app import create_app
from tests.api.harness import LISTING, serving

WRITE, READ = "write-secret-9f2", "read-secret-41c"
TOOL = "https://tool.example"
PUBLIC = [
    "/healthz",
    "/readyz",
    *(f"/source/api/v1/{route}" for route in ("system/ping", "system/indextime", "suggest/config")),
]
WRITES = [
    ("POST", "ingest"),
    ("DELETE", "sources/absent"),
    ("POST", "sources/absent/reindex"),
    ("DELETE", "jobs/absent"),
    ("POST", "jobs/absent/retry"),
    # It changes nothing, but may name a folder.
    ("GET", "origin?source=absent"),
]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with serving(store=tmp_path_factory.mktemp("store"), token=WRITE, read_token=READ, cors_origins=TOOL) as running:
        yield running


def test_every_route_under_the_api_needs_a_token(guarded):
    paths = guarded.get("/openapi.json").json["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path] if path not in PUBLIC]
    assert len(routes) > 12
    for method, path in routes:
        answer = guarded.call(method, path.replace("{", "").replace("}", ""))
        assert "REFSCOPE_" in answer.problem(401)
        login = 'Basic realm="refscope", charset="UTF-8"'
        assert answer.headers["WWW-Authenticate"] == (login if path.startswith("/source/") else "Bearer")


@pytest.mark.parametrize("path", ["/", "/embed.js", "/docs", "/openapi.json", "/healthz", "/readyz"])
def test_what_holds_no_content_needs_no_token(guarded, path):
    assert guarded.get(path).status == 200


@pytest.mark.parametrize("token", [READ, WRITE])
def test_either_token_reads(guarded, token):
    assert guarded.get("sources", bearer(token)).status == 200
    assert guarded.get("server", bearer(token)).json["writable"] == (token == WRITE)


@pytest.mark.parametrize("header", [f"Bearer {READ}", f"Bearer {WRITE}x", "Bearer", f"Basic {WRITE}", "Bearer é"])
def test_only_the_write_token_writes(guarded, header):
    for method, path in WRITES:
        guarded.call(method, path, None, {"Authorization": header}).problem(401)


def test_no_token_reaches_a_log_or_an_answer(guarded):
    guarded.ingest(LISTING, bearer(WRITE), path="w.cpp")
    answers = [
        guarded.call("DELETE", "sources/listings", None, bearer(READ)),
        guarded.get("sources", {"Bad Header": WRITE}),
        guarded.get("sources", token=WRITE),
        guarded.get("/metrics", bearer(READ)),
    ]
    for text in [guarded.log_path.read_text(), *(answer.body.decode() for answer in answers)]:
        assert WRITE not in text and READ not in text


def test_cors_answers_only_the_listed_origins(guarded, server):
    preflight = guarded.call("OPTIONS", "search", None, {"Origin": TOOL, "Access-Control-Request-Method": "GET"})
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (200, TOOL)
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    refused = guarded.get("sources", {"Origin": TOOL})
    assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (401, TOOL)
    assert refused.headers["Vary"] == "Origin"
    for origin in ("https://tool.example.net", "http://tool.example", "null"):
        assert "Access-Control-Allow-Origin" not in guarded.get("/healthz", {"Origin": origin}).headers
    assert "Access-Control-Allow-Origin" not in server.get("sources", {"Origin": TOOL}).headers


@pytest.mark.parametrize(
    ("listed", "origin", "allowed"),
    [
        ("http://[::1]:8001", "http://[::1]:8001", "http://[::1]:8001"),
        ("http://[::1]:8001", "http://1:8001", None),
        ("https://Tool.example/", TOOL, TOOL),
        (TOOL, "https://toolxexample", None),
        (TOOL, None, None),
        ("*", TOOL, "*"),
        ("*", None, "*"),
    ],
)
def test_origins_match_literally_and_every_answer_varies_by_origin(tmp_path, listed, origin, allowed):
    client = create_app(Settings(store=str(tmp_path), cors_origins=(listed,))).test_client()
    headers = client.get("/healthz", headers={"Origin": origin} if origin else {}).headers
    assert (headers.get("Access-Control-Allow-Origin"), headers["Vary"]) == (allowed, "Origin")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": TOOL},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.rebound.example"},
        {"X-Forwarded-For": "192.0.2.7"},
    ],
)
def test_a_tokenless_server_takes_no_write_from_elsewhere(server, headers):
    for method, path in WRITES:
        assert "REFSCOPE_TOKEN" in server.call(method, path, LISTING, headers).problem(403)
    assert server.get("sources", headers).status == 200


def test_a_tokenless_server_takes_writes_from_its_own_page(server):
    own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    server.call("DELETE", "sources/absent", None, own).problem(404)


def test_a_tokenless_server_on_every_address_is_read_only(tmp_path):
    with serving("--host", "0.0.0.0", store=tmp_path) as exposed:
        assert "read-only" in exposed.call("POST", "ingest", LISTING).problem(403)
        assert exposed.get("sources").json == {"sources": []}


@pytest.mark.parametrize(("client", "status"), [("::ffff:127.0.0.1", 404), ("192.0.2.7", 403), ("", 403)])
def test_under_another_wsgi_server_only_a_loopback_client_writes(tmp_path, client, status):
    app = create_app(Settings(store=str(tmp_path)))
    answer = app.test_client().delete("/api/v1/sources/absent", environ_base={"REMOTE_ADDR": client})
    assert answer.status_code == status
