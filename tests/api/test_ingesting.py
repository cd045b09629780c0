import json
import subprocess
from io import BytesIO

import pytest

from refscope.ingest.request import Request
from refscope.model import Excerpt, Row
from refscope_api.parcel import PARCEL_TYPE, write_parcel
from tests.api.harness import LEGALIZER, LISTING, TREE, serving, tar_of, write_tree

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}


def multipart(files):
    head = '--cut\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'
    return b"".join(head.format(name).encode() + data + b"\r\n" for name, data in files.items()) + b"--cut--\r\n"


def paths(server, query):
    return sorted({hit["path"] for hit in server.get("search", q=query).json["hits"]})


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="module")
def writable(tmp_path_factory, root):
    with serving(store=tmp_path_factory.mktemp("store"), ingest_roots=root) as running:
        yield running


def test_a_source_from_upload_to_removal(each_server):
    archive = tar_of({"a.c": "int fleeting;\n", "b.c": "int fleeting;\n", "logo.png": bytes(400)}, top="brief")
    job = each_server.ingest(archive, exclude="b.*")
    assert (job["source"], job["skipped"]) == ("brief", [{"path": "logo.png", "reason": "binary"}])
    assert paths(each_server, "fleeting") == ["a.c"]
    assert each_server.get("jobs", limit=1).json["jobs"] == [job]
    each_server.call("DELETE", f"jobs/{job['id']}").problem(409)
    each_server.call("POST", f"jobs/{job['id']}/retry").problem(409)
    assert each_server.finished(each_server.call("POST", "sources/brief/reindex"))["counts"]["rebuilt"] == 1
    assert each_server.call("DELETE", "sources/brief").status == 204
    assert [source["name"] for source in each_server.get("sources").json["sources"]] == ["demo"]


def test_a_cursor_keeps_to_the_content_that_its_first_page_saw(writable):
    writable.ingest("1 paged(old);\n2 paged(old);\n", source="paging", path="p.c")
    cursor = writable.get("search", q="paged", limit=1).json["next_cursor"]
    assert writable.call("DELETE", "sources/paging").status == 204
    assert [hit["line"] for hit in writable.get("search", q="paged", cursor=cursor).json["hits"]] == [2]


def test_a_raw_body_is_read_as_it_is_whatever_curl_calls_it(writable):
    writable.ingest("12 a = b+c & d%20e;  in sum()\n", FORM, source="raw", path="sum.cpp")
    (hit,) = writable.get("search", q="in:sum b source:raw").json["hits"]
    assert (hit["text"], hit["partial"]) == ("a = b+c & d%20e;", True)


def test_a_multipart_body_may_hold_several_files(writable):
    body = multipart({"../../L.cpp": LEGALIZER.encode(), "rows.txt": LISTING.encode()})
    writable.ingest(body, MULTIPART, source="parts")
    assert paths(writable, "addUse|grow source:parts") == ["L.cpp", "rows.txt"]


def test_a_json_file_with_a_path_is_a_file(writable):
    writable.ingest('{"folder": "kept"}', JSON, source="data", path="settings.json")
    assert paths(writable, "kept source:data") == ["settings.json"]


def test_a_folder_and_a_repository_under_a_root(writable, root):
    tree = write_tree(root / "fork", {"a.c": "int committed;\n"})
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "first"]):
        subprocess.run(["git", "-C", tree, *command], check=True)
    write_tree(tree, {"a.c": "int edited;\n"})
    assert writable.ingest(json.dumps({"folder": str(tree)}), FORM)["source"] == "fork"
    writable.ingest(json.dumps({"git": str(tree)}), JSON, source="head")
    assert paths(writable, "edited source:fork") == paths(writable, "committed source:head") == ["a.c"]
    option = json.dumps({"git": str(tree), "rev": f"--output={root}/written"})
    writable.call("POST", "ingest", option, JSON).problem(400)
    assert not (root / "written").exists()


def test_nothing_outside_the_roots_and_hosts_is_read(writable, server, root, tmp_path):
    outside = write_tree(tmp_path, TREE)
    (root / "link").symlink_to(outside)
    for folder in (outside, root / "link", root / ".." / outside.name):
        for key in ("folder", "git"):
            answer = writable.call("POST", "ingest", json.dumps({key: str(folder)}), JSON)
            assert "REFSCOPE_INGEST_ROOTS" in answer.problem(403)
    assert "REFSCOPE_GIT_HOSTS" in writable.call("POST", "ingest", f'{{"git": "{server.url}/r"}}', JSON).problem(403)
    assert "REFSCOPE_INGEST_ROOTS" in server.call("POST", "ingest", f'{{"folder": "{root}"}}', JSON).problem(403)


def parcel(**contents):
    output = BytesIO()
    write_parcel(Request("demo", "replace", **contents), output, lambda size: None)
    return output.getvalue()


ONE_ROW = Excerpt((Row(1, "a"),))
PARCEL = {"Content-Type": PARCEL_TYPE}
BAD_INPUTS = {
    "no body": (b"", {}, {}),
    "truncated or corrupt": (tar_of(TREE)[:-40], {}, {}),
    "give it a path": (b"int a;\n", {}, {}),
    "cannot name a source": (LISTING, {}, {"source": "a/b"}),
    "no parameter 'sourc'": (LISTING, {}, {"sourc": "other"}),
    "as must be one of": (LISTING, {}, {"as": "folder"}),
    "hold no '..'": (LISTING, {}, {"path": "../a.c"}),
    "JSON body must be": ('{"git": ', JSON, {}),
    "JSON body must have": ('{"git": "a", "folder": "b"}', JSON, {}),
    "malformed or cut short": (multipart({"a.c": b"int a;"})[:-9], MULTIPART, {}),
    "go in the URL": (b'--cut\r\nContent-Disposition: form-data; name="source"\r\n\r\nx\r\n--cut--', MULTIPART, {}),
    "Content-Encoding": (LISTING, {"Content-Encoding": "gzip"}, {}),
    "damaged": (parcel(excerpts={"a": ONE_ROW})[:-12], PARCEL, {}),
    "not those of a listing": (parcel(excerpts={"a": Excerpt((Row(2, "a"), Row(1, "b")))}), PARCEL, {}),
    "must name a file": (parcel(excerpts={"../a": ONE_ROW}), PARCEL, {}),
}


@pytest.mark.parametrize("words", BAD_INPUTS)
def test_bad_input_is_refused_and_changes_nothing(server, words):
    body, headers, parameters = BAD_INPUTS[words]
    before = server.get("sources").json
    detail = server.call("POST", "ingest", body, headers, **{"source": "demo", **parameters}).problem(400)
    assert words in detail
    assert server.get("sources").json == before


def test_a_write_is_refused_if_it_may_not_replace_and_one_file_is_removed(writable):
    writable.ingest("int careful;\n", source="careful", path="a.c")
    archive = tar_of({"README": "Some listings.\n", "rows.txt": LISTING}, top="careful")
    refused = writable.call("POST", "ingest", archive, replace="false")
    assert refused.problem(409) == "this would remove 1 file (a.c) in 'careful', so nothing was changed"
    files = [{"path": "a.c", "effect": "removed"}]
    assert refused.json["replaces"] == {"source": "careful", "total": 1, "counts": {"removed": 1}, "files": files}

    one, other = LISTING.encode(), b"5 shrink();  in trim()\n6 shrink();  in trim()\n"
    for body, headers in ((multipart({"one": one, "other": other}), MULTIPART), (one + b"\n" + other, None)):
        refused = writable.call("POST", "ingest", body, headers, source="careful", path="w.cpp", replace="false")
        assert refused.json["replaces"]["counts"] == {"merged": 1}

    writable.ingest("int careful;\n", source="careful", path="b.c", replace="false")
    writable.call("DELETE", "sources/careful/files").problem(400)
    writable.call("DELETE", "sources/careful/files", path="c.c").problem(404)
    writable.call("DELETE", "sources/careful/files", path=["a.c", "b.c"]).problem(409)
    assert writable.finished(writable.call("DELETE", "sources/careful/files", path="a.c"))["counts"]["removed"] == 1
    assert paths(writable, "careful") == ["b.c"]
