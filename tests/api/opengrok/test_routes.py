"""OpenGrok's URLs and REST routes, on a real server with a read token."""

import re
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, quote, urljoin, urlsplit
from xml.etree import ElementTree

import pytest

from tests.api.harness import LEGALIZER, LISTING, MANY_LINES, TREE, serving, tar_of

READER = {"Authorization": "Bearer to-read"}
WRITER = {"Authorization": "Bearer to-write"}
MARKUP = '<img src=x onerror="alert(1)">'
ODD_PATH = 'odd/é <i>"#?%41&.html'
FILES = TREE | {
    "lib/Info.h": "namespace toy {\nstruct Info {\n  int size(int from,\n           int to) { return 0; }\n};\n}\n",
    "lib/Toy.td": "multiclass M { def _rr; }\ndefm ADD : M;\n",
    "demo/copy.ll": "define void @my.copy() {\n  call void @llvm.memcpy.p0()\n  ret void\n}\n",
    "tools/run.py": "def launch(Twice):\n    pass\n",
    "tools/run.h": "struct Twice {};\n",
    "tools/guide.rst": "Unwritten is still to come.\n",
    ODD_PATH: f"<script>hostile()</script> {MARKUP} &amp;\n",
}
LEGALIZER_PATH = "/demo/lib/Legalizer.cpp"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    settings = {"token": "to-write", "read_token": "to-read", "max_answer_bytes": 1 << 20}
    with serving(store=tmp_path_factory.mktemp("store"), **settings) as running:
        running.ingest(tar_of(FILES), WRITER, source="demo")
        running.ingest(LISTING, WRITER, source="rows", path="Widget.cpp")
        yield running


@pytest.fixture(scope="module")
def get(guarded):
    return lambda route, headers=(), /, **given: guarded.get(f"/source/{route}", READER | dict(headers), **given)


def login(password):
    return {"Authorization": f"Basic {b64encode(f'anyone:{password}'.encode()).decode()}"}


def lines_of(answer):
    assert answer.status == 200, answer.body
    return {path: [hit["lineNumber"] for hit in hits] for path, hits in answer.json["results"].items()}


def test_a_search_has_opengroks_reply_on_each_store(each_server):
    reply = each_server.get("/source/api/v1/search", symbol="addUse", projects="demo").json
    assert isinstance(reply.pop("time"), int)
    hits = [
        ("2", "  B.<b>addUse</b>(Zero);"),
        ("8", "      .<b>addUse</b>(Lo).<b>addUse</b>(Hi);"),
        ("13", '  B.<b>addUse</b>("é", Src);'),
    ]
    results = {LEGALIZER_PATH: [{"line": line, "lineNumber": number, "tag": None} for number, line in hits]}
    assert reply == {"resultCount": 1, "startDocument": 0, "endDocument": 0, "results": results, "warnings": []}
    assert each_server.get(f"/source/raw{LEGALIZER_PATH}").body.decode() == LEGALIZER
    assert [each["path"] for each in each_server.get("/source/api/v1/list", path="demo").json] == [
        "/demo/lib",
        "/demo/notes.txt",
    ]


@pytest.mark.parametrize(
    ("asked", "lines"),
    [
        ({"full": "ADDUSE"}, [2, 8, 9, 13]),
        ({"full": "addUs"}, []),
        ({"symbol": "adduse"}, []),
        ({"refs": '"addUse"'}, [2, 8, 13]),
        ({"def": '"emit"'}, [1]),
        ({"def": "addUse"}, []),
        ({"def": "Info::legalizeMul"}, [12]),
        ({"def": '"Info::legalizeMul"'}, [12]),
        ({"full": "Zero Src"}, [2, 13]),
        ({"full": ["Zero", "Src"]}, [2, 13]),
        ({"full": ["Zero", "often"]}, []),
        ({"full": r'"buildInstr\(G_ADD\) .addUse"'}, [7, 8]),
        ({"full": '"Info::legalizeMul"'}, [12]),
        ({"symbol": "Info::legalizeMul"}, [5, 12]),
        ({"symbol": '"addUse(Lo"'}, [8]),
        ({"full": "defs:legalize* && !often"}, [5, 12]),
        ({"full": "/ze[p-s]o|hi/"}, [2, 8]),
        ({"full": "/^zero/"}, []),
        ({"full": '/"ze"rx+?@/'}, [2]),
        ({"full": r"\u005aero"}, [2]),
        ({"full": "Zero", "path": "-lib"}, []),
        ({"full": "Zero", "path": "lib/demo", "type": "cxx"}, [2]),
        ({"full": "Zero", "path": '"lib/demo"'}, []),
        ({"full": "Zero", "path": "/demo/lib/"}, [2]),
        ({"full": "Zero", "path": "/legal.*/"}, [2]),
        ({"full": "Zero", "type": "c"}, []),
        ({"full": "Zero", "projects": "demo,rows", "hist": "", "def": ""}, [2]),
        ({"full": "Zero", "projects": "rows"}, []),
        ({"full": "addUse", "maxhitsperfile": 2}, [2, 8]),
    ],
)
def test_each_field_finds_its_lines(get, asked, lines):
    assert lines_of(get("api/v1/search", **asked)) == ({LEGALIZER_PATH: list(map(str, lines))} if lines else {})


def test_pages_count_files_and_hold_all_their_lines(get):
    def page(start):
        reply = get("api/v1/search", path="lib", sort="fullpath", start=start, maxresults=3).json
        return reply["resultCount"], reply["startDocument"], reply["endDocument"], list(reply["results"])

    assert page(0) == (4, 0, 2, ["/demo/lib/Info.h", LEGALIZER_PATH, "/demo/lib/Toy.td"])
    assert page(3) == (4, 3, 3, ["/demo/lib/many.cpp"])
    assert get("api/v1/search", full="absent").json["endDocument"] == -1
    assert lines_of(get("api/v1/search", path="notes")) == {"/demo/notes.txt": [""]}
    assert len(lines_of(get("api/v1/search", full="often"))["/demo/lib/many.cpp"]) == MANY_LINES
    ranked = get("api/v1/search", full="Zero OR often").json["results"]
    boosted = get("api/v1/search", full="Zero^100 OR often").json["results"]
    assert list(ranked) == list(boosted)[::-1] == ["/demo/lib/many.cpp", LEGALIZER_PATH]


def test_a_definition_has_a_tag_and_may_be_generated(get):
    for field in ("def", "full"):
        (hit,) = get("api/v1/search", **{field: "size"}).json["results"]["/demo/lib/Info.h"]
        assert hit["tag"] == "function in toy::Info"
    assert lines_of(get("api/v1/search", defs="ADD_rr")) == {"/demo/lib/Toy.td": ["1", "2"]}


def test_a_definition_in_another_language_is_not_missed_in_silence(get):
    for asked in ("launch", '"launch"', "laun*", "/launch|absent/", "launch^2 OR absent"):
        assert "language of /demo/tools/run.py" in get("api/v1/search", defs=asked).problem(400)
    assert lines_of(get("api/v1/search", symbol="launch")) == {"/demo/tools/run.py": ["1"]}
    answer = get("api/v1/search", defs="Twice", projects="demo")
    assert lines_of(answer) == {"/demo/tools/run.h": ["1"]} and "/demo/tools/run.py" in answer.json["warnings"][0]
    for asked in ({"defs": "Unwritten"}, {"defs": "launch", "type": "cxx"}, {"defs": "launch", "path": "-tools"}):
        answer = get("api/v1/search", projects="demo", **asked)
        assert lines_of(answer) == {} and answer.json["warnings"] == []


def test_a_dotted_symbol_is_found_by_its_tokens(get):
    for symbol in ("memcpy", "llvm.memcpy", '"llvm.memcpy"', '"memcpy.p0"', "mem*y", "/p[0-9]/"):
        assert lines_of(get("api/v1/search", symbol=symbol)) == {"/demo/demo/copy.ll": ["2"]}
    for symbol in ("emcpy", '"llvm.p0"'):
        assert lines_of(get("api/v1/search", symbol=symbol)) == {}
    assert lines_of(get("api/v1/search", defs="my.copy")) == {"/demo/demo/copy.ll": ["1"]}


def test_a_hit_repeats_its_path_if_the_top_folder_has_the_projects_name(get):
    for asked in ({"full": "memcpy"}, {"path": "copy.ll"}):
        (hit,) = get("api/v1/search", **asked).json["results"]["/demo/demo/copy.ll"]
        assert hit["path"] == "/demo/demo/copy.ll"


@pytest.mark.parametrize(
    ("asked", "warning"),
    [
        ({"full": "-Zero"}, "exclusions alone"),
        ({"full": "B.addUse"}, "several tokens"),
        ({"path": "*.cpp"}, "one token"),
        ({"symbol": "B.add*"}, "one token"),
        ({"full": r"/b\.add.*/"}, "one token"),
        ({"path": r"/lib\/many.*/"}, "one token"),
        ({"path": ".cpp"}, "starts with a dot"),
        ({"path": r"/.*\.cpp/"}, "starts with a dot"),
        ({"full": "grow"}, "listings"),
    ],
)
def test_an_answer_that_may_surprise_says_why(get, asked, warning):
    answer = get("api/v1/search", **asked)
    assert warning in answer.json["warnings"][0] and warning in answer.headers["Refscope-Warning"]
    assert warning in get("search", **asked).body.decode()


def test_an_ordinary_query_has_no_warning(get):
    for asked in ({"full": r"/add.*|1\.5|0x1f|\./"}, {"symbol": "add* ?ero"}, {"path": '"many.cpp" ". cpp" man*'}):
        assert get("api/v1/search", projects="demo", **asked).json["warnings"] == []


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("api/v1/search?hist=fix", "history (hist)"),
        ("api/v1/search?full=a+-hist:(fix)", "history (hist)"),
        ("api/v1/search?full=word~", "fuzzy"),
        ("api/v1/search?full=%22a+b%22~10", "proximity"),
        ("api/v1/search?def={a+TO+b}", "range"),
        ("api/v1/search?def=%22a+b%22", "phrase"),
        ("api/v1/search?full=/a%26b/", "intersection"),
        ("api/v1/search?full=/a<1-9>/", "interval"),
        ("api/v1/search?full=/(%3Fi)a/", "not a regular expression"),
        ("api/v1/search?full=/a{2000}/", "RE2"),
        ("api/v1/search?full=date:2020", "the field 'date'"),
        ("api/v1/search?full=a&type=troff", "the type 'troff'"),
        ("api/v1/search?full=a&sort=lastmodtime", "lastmodtime"),
        ("api/v1/search?full=a&projects=absent", "no project 'absent'"),
        ("api/v1/search?full=a&start=-1", "start"),
        ("api/v1/search?full=%22a", "not closed"),
        ("api/v1/search?full=a+AND", "not a valid query"),
        ("api/v1/search?full=a^1.2.3", "not a valid query"),
        (f"api/v1/search?full={'-' * 4000}a", "one sign"),
        ("api/v1/search?full=%22()%22", "nothing to search for"),
        ("api/v1/search?full=", "nothing to search for"),
        ("api/v1/search?full=%FF", "UTF-8"),
        (f"api/v1/search?full={'(' * 999}a{')' * 999}", "deep"),
        (f"api/v1/search?full={'a+' * 65}", "REFSCOPE_MAX_QUERY_TERMS"),
        (f"api/v1/search?full={'a' * 4097}", "REFSCOPE_MAX_QUERY_LENGTH"),
        ("api/v1/suggest?field=hist&hist=a", "history"),
        ("api/v1/history?path=/demo", "/history"),
        ("api/v1/annotation?path=/demo/notes.txt", "blame"),
        ("api/v1/configuration", "administration"),
        ("api/v1/projects/demo/repositories", "administration"),
        ("api/v1/file/content?path=/demo/notes.txt&r=1", "revision"),
        ("history/demo/notes.txt", "/history"),
        ("diff/demo/notes.txt?r1=a&r2=b", "/diff"),
        ("rss/demo", "/rss"),
        ("raw/demo/notes.txt?r=abc", "revision"),
        ("download/demo/notes.txt?r=abc", "revision"),
        ("xref/demo/notes.txt?r=abc", "revision"),
        ("xref/demo/notes.txt?a=true", "blame"),
        ("json?hist=fix", "history"),
    ],
    ids=lambda value: value[:50],
)
def test_what_cannot_be_done_is_refused_by_name(get, route, cause):
    assert cause in get(route).problem(400)


def test_a_browser_gets_a_refusal_as_a_page(get):
    answer = get("history/demo/notes.txt", {"Accept": "text/html,*/*;q=0.8"})
    assert (answer.status, answer.headers.get_content_type()) == (400, "text/html")
    assert b"keeps no history" in answer.body and b'href="../../../source/xref/demo/notes.txt"' in answer.body
    for asked, cause in ({"hist": "fix"}, b"keeps no history"), ({"full": "a", "group": "g"}, b"group of projects"):
        answer = get("search", **asked)
        assert answer.status == 400 and cause in answer.body
    assert b"lastmodtime) is not supported" in get("search", full="Zero", sort="lastmodtime").body


def test_an_answer_past_the_limit_is_refused_and_not_cut(guarded, get):
    guarded.ingest("large " * 200_000 + "\nrow" * 30_000, WRITER, source="large", path="large.txt")
    try:
        for route in ("api/v1/search?full=large", "raw/large/large.txt"):
            assert "REFSCOPE_MAX_ANSWER_BYTES" in get(route).problem(422)
        # `og` prints only this much of an error.
        for route in ("api/v1/search?full=large", "api/v1/search?full=row"):
            assert b"lower maxresults, or set maxhitsperfile" in get(route).body[:200]
        assert lines_of(get("api/v1/search?full=row&maxhitsperfile=1")) == {"/large/large.txt": ["2"]}
    finally:
        guarded.call("DELETE", "sources/large", None, WRITER)


def test_threads_do_not_mix_their_queries(get):
    asked = [("Zero", "2"), ("legalizeMul", "12"), ("comment", "9"), ("G_ADD", "7")] * 4
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda each: lines_of(get("api/v1/search", full=f"({each[0]}) " * 40)), asked)
        assert list(found) == [{LEGALIZER_PATH: [line]} for _, line in asked]


def test_projects_folders_and_files(get):
    assert get("api/v1/projects").json == get("api/v1/projects/indexed").json == ["demo", "rows"]
    assert get("api/v1/projects/demo/files").json == sorted(f"/demo/{path}" for path in FILES)
    assert [(each["path"], each["isDirectory"]) for each in get("api/v1/list", path="/").json] == [
        ("/demo", True),
        ("/rows", True),
    ]
    (entry,) = [each for each in get("api/v1/list", path="/demo/lib/").json if each["path"] == LEGALIZER_PATH]
    assert (entry["isDirectory"], entry["size"], entry["numLines"]) == (False, len(LEGALIZER.encode()), 15)
    assert entry["date"] > 10**12
    for accepted in ("text/plain", "application/octet-stream"):
        answer = get("api/v1/file/content", {"Accept": accepted}, path=LEGALIZER_PATH[1:])
        assert (answer.headers.get_content_type(), answer.body.decode()) == (accepted, LEGALIZER)
    assert get("api/v1/file/genre", path=LEGALIZER_PATH).body == b"PLAIN"
    for route in ("file/content", "file/genre", "file/defs", "list"):
        for path in ("/demo/absent", "/absent/lib", "/demo/../demo/notes.txt"):
            get(f"api/v1/{route}", path=path).problem(404)
    assert "only some lines" in get("raw/rows/Widget.cpp").problem(409)


def test_a_files_definitions(get):
    defined = {each["symbol"]: each for each in get("api/v1/file/defs", path="/demo/lib/Info.h").json}
    assert defined["size"] == {
        "type": "function",
        "signature": "(int from, int to)",
        "text": "  int size(int from,",
        "symbol": "size",
        "line": 3,
        "lineStart": 6,
        "lineEnd": 10,
        "namespace": "toy::Info",
    }
    assert defined["Info"]["type"] == "type"


@pytest.mark.parametrize(
    ("field", "text", "phrases"),
    [
        ("full", "LEGALIZEM", ["legalizemul"]),
        ("refs", "Zero addU", ["addUse"]),
        ("defs", "legal", ["legalizeAdd", "legalizeMul"]),
        ("full", "path:legal", ["legalizer"]),
    ],
)
def test_the_word_before_the_caret_is_completed(get, field, text, phrases):
    reply = get("api/v1/suggest", field=field, caret=len(text), **{field: f"{text} Hi"}).json
    assert sorted(each["phrase"] for each in reply["suggestions"]) == phrases
    assert reply["suggestions"][0]["projects"] == ["demo"]
    assert reply["queryText"] == re.sub(r"\w+$", reply["identifier"], text) + " Hi"


def test_the_old_json_search(get):
    reply = get("json", freetext="Zero OR hostile", path="lib", project="demo").json
    (row,) = reply["results"]
    assert b64decode(row.pop("line")) == b"  B.addUse(<b>Zero</b>);"
    assert row == {"directory": "/demo/lib", "filename": "Legalizer.cpp", "path": LEGALIZER_PATH, "lineno": "2"}
    assert "1 of 4 files" in get("json", path="lib", maxresults=1).json["warnings"][0]


def scraped(answer):
    assert answer.status == 200, answer.body
    return re.findall(r'<a[^>]+href="([^"]*/xref/[^"#]+#\d+)"[^>]*>.*?</span> (.+?)</a>', answer.body.decode())


def link(answer, mark):
    (href,) = re.findall(rf'<a {mark} href="/source/([^"]+)"', answer.body.decode())
    return href.replace("&amp;", "&")


def test_hits_can_be_scraped_from_the_results_page(guarded, get):
    expected = [(f"/source/xref{LEGALIZER_PATH}#2", "  B.addUse(<b>Zero</b>);")]
    assert scraped(get("search", full='"Zero"', project="demo")) == expected
    assert scraped(get("search?q=Zero&defs=&refs=&path=&hist=&type=&n=&project=rows&searchall=true")) == expected
    doubled = guarded.get(f"/source/source/xref{LEGALIZER_PATH}")
    assert doubled.headers["Location"] == get(f"xref{LEGALIZER_PATH}").headers["Location"]


def test_the_results_page_leads_to_every_file_and_line(get):
    first = get("search", full="often OR Zero", n=1)
    assert len(scraped(first)) == 10 and b"Files 1 to 1 of 2" in first.body
    assert len(scraped(get(link(first, 'class="more"')))) == MANY_LINES
    get("more/demo/absent.cpp", full="often").problem(404)
    second = get(link(first, 'rel="next"'))
    assert len(scraped(second)) == 1 and b'rel="next"' not in second.body and b'class="more"' not in second.body
    assert get(link(second, 'rel="prev"')).body == first.body


def test_a_browser_stays_under_a_proxys_prefix(get):
    def addresses(route):
        answer = get(route, {"Accept": "text/html"})
        found = answer.headers.get_all("Location") or re.findall(r'(?:href|src|action)="(.*?)"', answer.body.decode())
        return {urljoin(f"/tools/source/{route}", each) for each in found}

    assert addresses("xref/demo/lib/Info.h") == {"/tools/?view=bookmark&source=demo&path=lib/Info.h"}
    assert addresses("s?defs=emit") == {f"/tools/source/xref{LEGALIZER_PATH}#1"}
    assert addresses("") == {"/tools/source/search"}
    for route in ("search?full=often+OR+Zero&n=1", "more/demo/lib/Info.h?full=size", "history/demo/lib/Info.h"):
        assert {"/tools/", "/tools/assets/icon.svg", "/tools/source/search"} < (found := addresses(route))
        assert all(re.match(r"/tools/($|source/|assets/)", each) for each in found)


def test_a_spare_slash_is_overlooked(guarded, get):
    assert get("/api/v1/projects").json == get("api/v1/projects/").json == ["demo", "rows"]
    assert get(f"raw/{LEGALIZER_PATH}").body.decode() == LEGALIZER
    assert get("xref//demo", {"Accept": "text/html"}).headers["Location"] == "../../../?view=folder&source=demo"
    guarded.get(f"/source//raw/{LEGALIZER_PATH}").problem(401)


def test_a_direct_match_opens_its_file(get):
    assert get("s", defs="emit", project="demo").headers["Location"] == f"/source/xref{LEGALIZER_PATH}#1"
    assert get("s", path="notes.txt").headers["Location"] == "/source/xref/demo/notes.txt"
    assert len(scraped(get("s", refs="addUse"))) == 3


def test_text_stays_text(get):
    (hit,) = get("api/v1/search", full="hostile").json["results"][f"/demo/{ODD_PATH}"]
    assert hit["line"] == '&lt;script&gt;<b>hostile</b>()&lt;/script&gt; &lt;img src=x onerror="alert(1)"&gt; &amp;amp;'
    pages = [
        get("search", full="hostile"),
        get("search", full=f'"><i>{MARKUP}', project=MARKUP),
        get("search", path=f"*.{quote(MARKUP)} <i>*.x", type="c"),
        get(f"more/demo/{quote(ODD_PATH)}", full="hostile"),
        get(f"history/{quote(MARKUP)}", {"Accept": "text/html"}),
        get(f"raw/demo/{quote(MARKUP)}", {"Accept": "text/html"}),
    ]
    for page in pages:
        assert (
            page.headers.get_content_type() == "text/html"
            and "default-src 'none'" in page.headers["Content-Security-Policy"]
        )
        assert not re.search(rb"<script|<img src=x|<i>[\"<*]", page.body)
    ((href, _),) = scraped(pages[0])
    moved = urlsplit(get(href.removeprefix("/source/").removesuffix("#1"), fi="a\r\nSet-Cookie: b").headers["Location"])
    assert (moved.netloc, moved.path, moved.fragment) == ("", "/", "a%0D%0ASet-Cookie%3A%20b")
    assert parse_qs(moved.query) == {"view": ["bookmark"], "source": ["demo"], "path": [ODD_PATH]}
    plugin = ElementTree.fromstring(get("opensearch", project='"<x>').body)
    assert plugin[-1].attrib["template"].endswith("/source/search?project=%22%3Cx%3E&full={searchTerms}")


def test_stored_html_is_never_a_page(get):
    raw, download = (get(f"{route}/demo/{quote(ODD_PATH)}", {"Accept": "text/html"}) for route in ("raw", "download"))
    assert raw.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert download.headers["Content-Disposition"].startswith("attachment;")
    assert download.headers["Content-Disposition"].endswith("UTF-8''%C3%A9%20%3Ci%3E%22#%3F%2541&.html")
    for answer in (raw, download):
        assert answer.body.decode() == FILES[ODD_PATH] and answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Content-Security-Policy"].startswith("sandbox")


@pytest.mark.parametrize(
    "route",
    [
        *(f"{route}/demo/notes.txt?full=alarm" for route in ("raw", "download", "more")),
        *(f"{route}?full=alarm" for route in ("search", "json", "api/v1/search")),
        *(f"api/v1/file/{route}?path=/demo/notes.txt" for route in ("content", "genre", "defs")),
        *(f"api/v1/{route}" for route in ("projects", "projects/indexed", "projects/demo/files", "list")),
        "api/v1/suggest?field=full&full=ala",
        "search",
        "s?full=addUse",
    ],
)
def test_content_needs_the_token_as_a_bearer_or_a_password(guarded, route):
    for headers in ({}, {"Accept": "text/html"}, login("wrong"), login(""), {"Authorization": "Basic é"}):
        refused = guarded.get(f"/source/{route}", headers)
        assert refused.status == 401 and refused.headers["WWW-Authenticate"].startswith("Basic ")
    for headers in (READER, login("to-read")):
        answer = guarded.get(f"/source/{route}", headers)
        assert (answer.status, answer.headers["Cache-Control"]) == (200, "no-store")


def test_a_login_is_good_for_nothing_else(guarded):
    guarded.get("sources", login("to-read")).problem(401)
    guarded.call("DELETE", "sources/demo", None, login("to-write")).problem(401)
    assert "administration" in guarded.call("DELETE", "/source/api/v1/projects/demo", None, WRITER).problem(400)


def test_what_is_public_tells_nothing_of_the_content(guarded):
    assert guarded.get("/source/api/v1/system/ping").status == 200
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", guarded.get("/source/api/v1/system/indextime").json)
    assert guarded.get("/source/api/v1/suggest/config").json["enabled"]
    for path in ("demo/lib", "demo/notes.txt", "absent/absent"):
        source, _, rest = path.partition("/")
        assert guarded.get(f"/source/xref/{path}").headers["Location"] == f"/?view=bookmark&source={source}&path={rest}"
    assert guarded.get("/source/").headers["Location"] == "/source/search"
