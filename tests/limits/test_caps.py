"""Large and awkward inputs, under caps on memory and processor time that quadratic work would pass."""

import bz2
import json
import resource
import subprocess

from tests.api.harness import COMMAND, environment, write_tree

MEMORY_BYTES = 2 << 30
PROCESSOR_SECONDS = 30
REPEATS = 10_000


def capped(*arguments, **settings):
    def set_caps():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))

    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(ingest_processes=1, **settings),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=set_caps,
    )


def repeated(template):
    return "".join(template.replace("@@", str(number + 1)) for number in range(REPEATS))


def matches_by_path(store):
    found = capped("find", "needle", "--format", "jsonl", store=store)
    assert found.returncode == 0, found.stderr
    counts = {}
    for hit in map(json.loads, found.stdout.splitlines()):
        counts[hit["path"]] = counts.get(hit["path"], 0) + len(hit["matches"])
    return counts


def test_long_lines_and_deep_nesting_lose_no_match(tmp_path):
    files = {
        "line.cpp": repeated("void f@@() { needle(); } "),
        "blocks.cpp": "void f() {\n" + repeated("if (needle) {\n") + repeated("}\n") + "}\n",
        "namespaces.cpp": repeated("namespace n@@ { int needle;\n") + repeated("}\n"),
        "calls.cpp": "int x = " + repeated("needle(") + repeated(")") + ";\n",
        "branches.cpp": repeated("#if needle\n") + repeated("#endif\n"),
        "line.td": repeated("def D@@ : needle; "),
        "blocks.td": repeated("let needle = 1 in {\n") + repeated("}\n"),
        "line.ll": repeated("define void @f@@() { call void @needle() ret void } "),
        "line.mir": "---\nname: f\nbody: |\n  bb.0:\n" + repeated(" %@@ = needle %1"),
        "checks.ll": "; RUN: llc %s | FileCheck %s\n; CHECK: " + repeated("needle [[V@@:v[0-9]+]] [[V@@]] "),
        "runs.ll": repeated("; RUN: llc -needle %s | FileCheck --check-prefix=P@@ %s\n"),
        "line.txt": repeated("wörd@@ needle "),
    }
    done = capped("ingest", write_tree(tmp_path / "tree", files), store=tmp_path / "store")
    assert done.returncode == 0, done.stderr
    assert "blocks.td:101: TableGen names from here may be missing: statements nested too deeply" in done.stderr
    assert matches_by_path(tmp_path / "store") == dict.fromkeys(files, REPEATS)


def test_long_listings_lose_no_match(tmp_path):
    row = '<a class="s" href="/xref/p/page.cpp#@@"><span class="l">@@</span> <b>needle</b>();</a><br/>'
    files = {
        "rows.txt": repeated("@@   needle();  in f@@()\n"),
        "row.txt": "1 " + repeated("needle(); ") + " in f()\n",
        "page.html": repeated(row),
    }
    done = capped("ingest", write_tree(tmp_path / "pastes", files), store=tmp_path / "store")
    assert done.returncode == 0, done.stderr
    assert matches_by_path(tmp_path / "store") == dict.fromkeys(["p/page.cpp", "row.txt", "rows.txt"], REPEATS)


def test_files_too_dense_to_parse_are_searched_as_words_and_named(tmp_path):
    files = {
        "dense.h": "void f() {" + ("needle" + "()" * 1000 + ";\n") * 2100 + "}\n",
        "dense.td": "defvar v = [" + ("needle" + ",[]" * 1000 + ",\n") * 2100 + "];\n",
        "comments.cpp": '#include "dense.h"\n' + ("// " + "()" * 1000 + "\n") * 2100 + "void g() { g(); }\n",
    }
    done = capped("ingest", write_tree(tmp_path / "tree", files), store=tmp_path / "store")
    assert done.returncode == 0, done.stderr
    named = [line for line in done.stderr.splitlines() if "more than 4,000,000 tokens" in line]
    assert [sum(path in line for line in named) for path in files] == [2, 2, 0]
    assert matches_by_path(tmp_path / "store") == {"dense.h": 2100, "dense.td": 2100}
    found = capped("find", "symbol:g in:g", "--format", "grep", store=tmp_path / "store")
    assert found.stdout.startswith("comments.cpp:2102:") and "1 C++ file with no symbols" in found.stderr
    assert "dense.h and 1 more could not be parsed" in found.stderr
    assert "could not be parsed" not in capped("find", "def:g path:comments", store=tmp_path / "store").stderr


def test_a_long_fall_through_is_printed(tmp_path):
    files = {"arms.cpp": "void f(int x) { switch (x) {\n" + repeated("case L@@: needle();\n") * 2 + "} }\n"}
    assert capped("ingest", write_tree(tmp_path / "tree", files), store=tmp_path / "store").returncode == 0
    # Grep rows show no labels, so they do not work them out.
    found = capped("find", "needle", store=tmp_path / "store")
    assert (found.returncode, found.stdout.count("needle();")) == (0, 2 * REPEATS)
    assert found.stderr.count("lists the labels of only the nearest 500") == 1


def test_a_line_just_under_64_mb_is_searched_to_its_end(tmp_path):
    tree = write_tree(tmp_path / "tree", {"wide.txt": b" " * 63_999_000 + b"needle"})
    done = capped("ingest", tree, store=tmp_path / "store")
    assert done.returncode == 0, done.stderr
    found = capped("find", "needle", "--format", "grep", store=tmp_path / "store")
    assert found.stdout.split()[0] == "wide.txt:1:63999001:"


def test_a_file_larger_than_memory_is_skipped_unread(tmp_path):
    tree = write_tree(tmp_path / "tree", {"small.txt": "needle\n"})
    with open(tree / "huge.txt", "wb") as sparse:
        sparse.truncate(4 * MEMORY_BYTES)
    done = capped("ingest", tree, store=tmp_path / "store")
    assert done.returncode == 0, done.stderr
    assert "REFSCOPE_MAX_FILE_BYTES" in done.stderr and "huge.txt" in done.stderr


def test_a_file_that_unpacks_past_memory_is_refused(tmp_path):
    (tmp_path / "zeros.txt.bz2").write_bytes(bz2.compress(b"0" * (1 << 20)) * 8192)
    done = capped("ingest", tmp_path / "zeros.txt.bz2", store=tmp_path / "store", max_file_bytes=1 << 22)
    assert done.returncode == 2
    assert "REFSCOPE_MAX_FILE_BYTES" in done.stderr
