import re
import socket

import pytest

from tests.api.harness import MANY_LINES, MISSION


def test_the_mission_query(each_server):
    page = each_server.get("search", q=MISSION).json
    assert page["query"] == "addUse in:legalize*"
    assert page["total"] == {"lines": 2, "functions": 2, "files": 1, "exact": True}
    assert page["next_cursor"] is None and page["warnings"] == []
    assert page["hits"][1] == {
        "source": "demo",
        "path": "lib/Legalizer.cpp",
        "line": 13,
        "text": '  B.addUse("é", Src);',
        "language": "cpp",
        "partial": False,
        "function": "legalizeMul",
        "qualified_function": "Info::legalizeMul",
        "matches": [{"symbol": "addUse", "start": 4, "end": 10, "role": "call"}],
    }
    totals_alone = each_server.get("search", q=MISSION, limit=0, exact="true").json
    assert (totals_alone["total"], totals_alone["hits"]) == (page["total"], [])


def test_cursors_reach_every_hit_once(each_server):
    lines, cursor = [], ""
    while cursor is not None:
        page = each_server.get("search", q="often", limit=1000, cursor=cursor).json
        lines += [hit["line"] for hit in page["hits"]]
        cursor = page["next_cursor"]
    assert lines == list(range(2, MANY_LINES + 2))


def test_listings_link_to_their_next_page(server):
    answer, rows = server.get("search", q="often", limit=1000, format="listing"), 0
    assert answer.headers["Content-Type"] == "text/plain; charset=utf-8"
    while True:
        assert answer.body.startswith(b"xref: /demo/lib/many.cpp\n")
        rows += answer.body.count(b"often();  in many()\n")
        if "Link" not in answer.headers:
            break
        answer = server.get(re.fullmatch(r'<(.+)>; rel="next"', answer.headers["Link"])[1])
    assert rows == MANY_LINES


def test_context_and_defaults(server):
    (hit,) = server.get("search", q="Zero", context=1).json["hits"]
    assert [line["line"] for line in hit["before"] + hit["after"]] == [1, 3]
    assert len(server.get("search", q="often", limit="", cursor="", context="", format="").json["hits"]) == 100


def test_facets(each_server):
    facet = each_server.get("facets", q="addUse|often", by="path", limit=1).json
    assert facet["values"] == [{"value": "lib/many.cpp", "lines": MANY_LINES}]
    assert facet["exact"] and facet["truncated"]


def test_a_file_and_a_range_of_it(each_server):
    place = {"source": "demo", "path": "lib/Legalizer.cpp"}
    whole = each_server.get("file", **place).json
    assert [entry["name"] for entry in whole["outline"]] == ["emit", "legalizeAdd", "legalizeMul"]
    part = each_server.get("file", **place, start=7, end=8, outline="false").json
    assert (part["lines"], part["outline"], part["last_line"]) == (whole["lines"][6:8], [], 15)
    assert each_server.get("extent", **place, line=8, column=7).json == {"statement": [7, 8], "function": [5, 10]}


def test_a_bad_query_says_where_and_what_to_do(server):
    answer = server.get("search", q="é inn:x")
    assert "inn" in answer.problem(400)
    assert answer.json["position"] == 2 and answer.json["hint"]


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("search", 400, "q is required"),
        ("search?q=a&q=b", 400, "more than once"),
        ("search?q=%FF", 400, "not UTF-8"),
        ("search?q=a&limit=1001", 400, "from 0 to 1,000"),
        ("search?q=a&limit=many", 400, "whole number"),
        ("search?q=a&format=xml", 400, "json, listing"),
        ("search?q=a&cursor=nonsense", 400, "cursor"),
        ("facets?q=a&by=colour", 400, "function"),
        ("file?source=demo&path=absent.cpp", 404, "absent.cpp"),
        ("file?source=absent&path=a", 404, "demo"),
        ("jobs/absent", 404, "absent"),
        ("absent", 404, "/docs"),
        ("ingest", 405, "POST"),
    ],
)
def test_every_error_is_a_problem_document(server, target, status, words):
    assert words in server.get(target).problem(status)


@pytest.mark.parametrize("name", ["%00", "%0A", "..", "*", "%C3%A9", "%FF", "a" * 600])
def test_an_odd_name_in_a_path_is_just_unknown(each_server, name):
    each_server.get(f"jobs/{name}").problem(404)
    for method, path in (("DELETE", "jobs/{}"), ("POST", "jobs/{}/retry"), ("DELETE", "sources/{}")):
        each_server.call(method, path.format(name)).problem(404)


def test_an_empty_optional_parameter_is_absent(server):
    assert server.get("search?q=addUse&limit=&cursor=&format=").json["hits"]


def test_a_diff_cannot_be_asked_to_drop_its_time_limit(server):
    assert "whole number" in server.get("diff", old="demo", new="demo", q="a", limit="null").problem(400)


def test_an_unknown_source_is_never_an_empty_result(server):
    answer = server.get("search", q="addUse source:absent")
    assert answer.status in (400, 404) and "absent" in answer.problem(answer.status)


def test_what_is_not_http_gets_a_problem_too(server):
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(b"hello there\r\n\r\n")
        answer = raw.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 400") and b"application/problem+json" in answer


def test_an_empty_answer_says_why(each_server):
    page = each_server.get("search", q="adduse").json
    assert page["advice"][0] == {"message": page["warnings"][0], "query": "adduse case:no"}
    facet = each_server.get("facets", q="adduse", by="path").json
    assert (facet["warnings"], facet["advice"]) == (page["warnings"], page["advice"])
    assert each_server.get("search", q="adduse", explain="false").json["warnings"] == []


def test_ignored_parameters_are_warned_of(each_server):
    page = each_server.get("search", q="addUse", source="nope", path="lld", limt=1).json
    assert page["hits"] == each_server.get("search", q="addUse").json["hits"]
    assert [each.split("'")[1] for each in page["warnings"]] == ["source", "path", "limt"]
    assert {each["query"] for each in page["advice"]} == {"addUse source:nope path:lld"}
    assert "'colour' was ignored" in each_server.get("sources", colour="red").headers["Refscope-Warning"]
