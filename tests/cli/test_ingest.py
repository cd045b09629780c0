import json
import re
import signal
import subprocess

import pytest

from refscope import Index
from tests.api.harness import COMMAND, LISTING, TREE, environment, refscope, serving, write_tree


def test_a_client_ingests_just_what_a_local_command_does(store_location, tmp_path):
    odd = {
        ".gitignore": "build/\n",
        "build/made.cpp": "int addUse;\n",
        "logo.png": bytes(400),
        "._odd.c": "int grow;\n",
    }
    tree = write_tree(tmp_path / "fork", TREE | odd)
    (tree / "link.cpp").symlink_to("lib/Legalizer.cpp")
    loose = write_tree(tmp_path, {"loose.c": "int grow;\n"}) / "loose.c"

    def transcript(**settings):
        ingested = refscope("ingest", tree, "-", loose, "--exclude", "*many*", stdin=LISTING, **settings)
        found = refscope("find", "addUse|grow|often", "--format", "jsonl", **settings)
        # A slow run also tells of its progress.
        summary = re.sub(r"(?m)^(\w+: )?[a-z]+ing( .*B)?\n", "", ingested.stderr)
        return ingested.returncode, summary, found.stdout

    status, summary, hits = local = transcript(store=tmp_path / "store")
    with serving(store=store_location, token="secret") as server:
        assert transcript(server=server.url, token="secret") == local
        refused = refscope("ingest", tree, server=server.url)
        assert (refused.returncode, "REFSCOPE_TOKEN" in refused.stderr) == (2, True)
        assert refscope("remove", "fork", server=server.url, token="secret").returncode == 0
        assert [source["name"] for source in server.get("sources").json["sources"]] == ["listings"]
    assert status == 0 and "skipped 1, binary:\n  logo.png\n" in summary and "  link.cpp\n" in summary
    paths = {hit["path"] for hit in map(json.loads, hits.splitlines())}
    assert {"._odd.c", "lib/Legalizer.cpp", "loose.c"} < paths and len(paths) == 4


def test_jobs_list_every_skipped_file_and_reindex_rebuilds(tmp_path):
    tree = write_tree(tmp_path / "art", {"a.c": "int a;\n"} | {f"{number:02}.png": bytes(400) for number in range(30)})
    with serving(store=tmp_path / "store") as server:
        summary = refscope("ingest", tree, store=tmp_path / "store").stderr
        job = re.search(r"and 20 more; `refscope jobs (\w+)` lists them", summary)[1]
        assert refscope("jobs", job, server=server.url).stdout.count(".png: binary\n") == 30
        assert re.search(rf"{job} +art +done ", refscope("jobs", store=tmp_path / "store").stdout)
        assert refscope("reindex", "art", server=server.url).stderr.endswith("art: 1 file (1 analysed)\n")


@pytest.mark.parametrize("way", ["local", "client"])
def test_an_interrupt_cancels_a_job_that_waits_for_a_worker(search_url, redis_url, tmp_path, way):
    number = signal.SIGINT if way == "local" else signal.SIGTERM
    with serving(store=search_url, broker=redis_url) as server:
        settings = {"store": search_url, "broker": redis_url} if way == "local" else {"server": server.url}
        process = subprocess.Popen(
            [*COMMAND, "ingest", write_tree(tmp_path)],
            env=environment(**settings),
            stderr=subprocess.PIPE,
            text=True,
            # A suite that runs in the background inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert any("waiting for a worker" in line for line in process.stderr)
        process.send_signal(number)
        assert (process.communicate()[1].strip(), process.returncode) == ("", 128 + number)
        assert [job["state"] for job in server.get("jobs").json["jobs"]] == ["cancelled"]


def test_names_and_queries_are_utf8_in_an_ascii_locale(tmp_path, monkeypatch):
    tree = write_tree(tmp_path / "tree", {"é.txt": "größe\n"})
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert refscope("ingest", tree, store=tmp_path / "store").returncode == 0
    assert refscope("find", "größe path:é", "--format", "grep", store=tmp_path / "store").stdout == "é.txt:1:1:größe\n"


@pytest.mark.parametrize("way", ["local", "client"])
def test_no_replace_refuses_until_the_file_is_removed(tmp_path, way):
    with serving(store=tmp_path / "store") as server:
        settings = {"store": tmp_path / "store"} if way == "local" else {"server": server.url}
        refscope("ingest", write_tree(tmp_path / "main", {"a.txt": "a\n", "b.txt": "b\n"}), **settings)
        paste = ("ingest", "-", "--source", "main", "--path", "a.txt", "--no-replace")
        refused = refscope(*paste, stdin="other\n", **settings)
        assert (refused.returncode, "would overwrite 1 file (a.txt)" in refused.stderr) == (2, True)
        assert refscope("remove", "main", "--path", "a.txt", **settings).stderr.endswith("1 removed)\n")
        assert refscope(*paste, stdin="other\n", **settings).returncode == 0


def test_every_front_reads_text_in_the_named_encoding(tmp_path):
    text = "// 初始化\rint grow;\r".encode("gbk")
    tree, store = write_tree(tmp_path / "tree", {"a.c": text}), tmp_path / "store"
    assert "a.c is not UTF-8, and was read as cp1252; if that is wrong" in refscope("ingest", tree, store=store).stderr
    assert refscope("ingest", tree, "--encoding", "gbk", store=store).returncode == 0
    with Index(store) as index, serving(store=store) as server:
        index.ingest(tree, "python", encoding="GBK")
        assert refscope("ingest", tree, "--source", "client", "--encoding", "gbk", server=server.url).returncode == 0
        # Its own path, so that it cannot share the others' stored file.
        server.ingest(text, source="upload", path="b.c", encoding="gbk")
        assert "not a text encoding" in server.call("POST", "ingest", text, encoding="zip").problem(400)
        found = {(hit.source, hit.text) for hit in index.find('"初始化"')}
    assert found == {(source, "// 初始化") for source in ("tree", "python", "client", "upload")}
