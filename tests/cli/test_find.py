import json
import os
import pty
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import islice

import pytest

from refscope import Index
from refscope.features import search
from refscope.settings import Settings
from refscope_cli import printing
from refscope_cli.opening import open_client
from tests.api.harness import COMMAND, LISTING, MANY_LINES, MISSION, environment, refscope, serving, write_tree


def on_terminal(*arguments, **settings):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], env=environment(**settings), stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while piece := os.read(ours, 1 << 16):
            shown += piece
    os.close(ours)
    process.wait()
    return shown.decode()


def test_a_listing_on_stdout_and_totals_on_stderr(both_ways):
    done = both_ways("find", f"{MISSION} source:demo")
    assert done.stdout.splitlines() == [
        "xref: /demo/lib/Legalizer.cpp",
        "8       .addUse(Lo).addUse(Hi);  in legalizeAdd()",
        '13   B.addUse("é", Src);  in legalizeMul()',
    ]
    assert (done.returncode, done.stderr) == (0, "addUse in:legalize* source:demo: 2 lines in 2 functions, 1 file\n")


def test_grep_rows_count_columns_from_one(both_ways):
    done = both_ways("find", "Src source:demo", "--format", "grep")
    assert done.stdout == 'lib/Legalizer.cpp:13:17:  B.addUse("é", Src);\n'


def test_grep_rows_are_the_same_with_and_without_a_limit(tmp_path):
    tree = write_tree(tmp_path / "odd", {"100%s %d/é.ll": "; 😀\n%é = add %d, %s\n" * 10_000})
    (tmp_path / "rows.txt").write_text(f"xref: /rows/Widget.cpp\n{LISTING}")
    with Index(tmp_path / "store") as index:
        index.ingest(tree)
        index.ingest(tmp_path / "rows.txt")
    whole, limited = (
        refscope("find", "/add|$/", "--format", "grep", *limit, store=tmp_path / "store").stdout
        for limit in ((), ("--limit", 30_000))
    )
    assert whole == limited and "Widget.cpp:" in whole
    assert whole.endswith("100%s %d/é.ll:19999:4:; 😀\n100%s %d/é.ll:20000:6:%é = add %d, %s\n")


def test_a_match_may_start_inside_a_character(tmp_path):
    with Index(tmp_path / "store") as index:
        index.ingest(write_tree(tmp_path / "odd", {"a.txt": "aé\n"}))
    assert refscope("find", r"/\B/", "--format", "grep", store=tmp_path / "store").stdout == "a.txt:1:3:aé\n"


def test_every_hit_is_printed_past_the_first_page(both_ways):
    hits = map(json.loads, both_ways("find", "--format=jsonl", "often").stdout.splitlines())
    assert [hit["line"] for hit in hits] == list(range(2, MANY_LINES + 2))


def test_counts_and_limits(both_ways):
    assert both_ways("find", "often", "--format", "count").stdout == f"{MANY_LINES}\n"
    done = both_ways("find", "often", "--format", "grep", "--limit", 1200)
    assert (done.stdout.count("\n"), done.stderr) == (1200, "often: stopped after 1,200 lines, and there are more\n")


def test_a_server_that_stops_counting_still_gives_the_whole_count(demo_store):
    with serving(store=demo_store, query_seconds=0, count_seconds=0) as hurried:
        done = refscope("find", "often|addUse", "--format", "count", server=hurried.url)
    assert (done.stdout, "warning" in done.stderr) == (f"{MANY_LINES + 6}\n", False), done.stderr


def test_no_hits_is_status_one(both_ways):
    done = both_ways("find", "absent", "--format", "count")
    assert (done.returncode, done.stdout, done.stderr.splitlines()[0]) == (1, "0\n", "absent: no hits")


def test_a_query_may_be_several_arguments_and_start_with_a_dash(demo_store):
    done = refscope("find", "-has:emit", "addUse", "--format", "count", "-in:emit", "source:demo", store=demo_store)
    assert (done.stdout, done.stderr.partition(": ")[0]) == ("1\n", "-has:emit addUse -in:emit source:demo")


def test_a_bad_query_gets_a_caret(both_ways):
    done = both_ways("find", '"漢"', "inn:x")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[1:3] == ['  "漢" inn:x', "       ^"]
    assert "hint: " in done.stderr


def test_an_unknown_source_is_an_error(both_ways):
    done = both_ways("find", "addUse source:absent")
    assert (done.returncode, "absent" in done.stderr) == (2, True)


@pytest.mark.parametrize("output", ["listing", "jsonl"])
def test_a_closed_pipe_is_quiet(demo_store, output):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "find", "often", "--format", output]
    done = subprocess.run(command, env=environment(store=demo_store), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_ends_the_threads_before_the_store_is_closed(demo_store, monkeypatch, capsys):
    """Their connections would stay open, and leave SQLite's log beside the store."""

    def working_ahead():
        return any(thread.name.startswith("ahead") for thread in threading.enumerate())

    def write_until_closed(pieces):
        list(islice(pieces, 2))
        sys.exit(0 if working_ahead() else 1)

    monkeypatch.setattr(search, "_PLAIN_BATCH", 1)
    monkeypatch.setattr(printing, "write_pieces", write_until_closed)
    with open_client(Settings(store=str(demo_store))) as client:
        with pytest.raises(SystemExit) as end:
            printing.print_hits(client, "often", 0, printing.Printing(client, "grep", None, False))
        assert (end.value.code, working_ahead()) == (0, False)


def test_a_program_that_runs_the_command_keeps_its_status_and_its_exit_handlers():
    program = """
import atexit, contextlib, sys
from refscope_cli.main import main
atexit.register(print, "handled")
with contextlib.suppress(SystemExit):
    main()
sys.exit(7)
"""
    done = subprocess.run([sys.executable, "-c", program, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (7, "handled")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(demo_store):
    with open("/dev/full", "wb") as full:
        command = [*COMMAND, "find", "Src"]
        done = subprocess.run(command, env=environment(store=demo_store), stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: No space left on device\n")


def test_a_terminal_gets_colour_and_no_control_characters(demo_store):
    assert "\x1b[1;31malarm\x1b[0m \\x1b]0;title\\x07 \\x9b31m \\u202e end" in on_terminal(
        "find", "alarm", store=demo_store
    )
    row = on_terminal("find", "alarm", "--format", "jsonl", store=demo_store).partition("\r\n")[0]
    assert row.isascii() and row.isprintable()
    piped = refscope("find", "alarm", "--format", "grep", store=demo_store).stdout
    assert piped == f"notes.txt:1:1:{json.loads(row)['text']}\n"


@pytest.mark.parametrize(
    ("query", "better"),
    [("adduse", "adduse case:no"), ("addUse pth:lib", "addUse path:lib"), ("addUse source:dem", "addUse source:demo")],
)
def test_a_script_is_told_what_to_ask_instead(both_ways, query, better):
    assert both_ways("find", query).stderr.count(f"Try: {better}\n") == 1


def test_grep_rows_from_several_sources_are_warned_of(both_ways):
    assert "are from demo, next; add source:" in both_ways("find", "addUse", "--format", "grep").stderr
    assert "warning" not in both_ways("find", "often", "--format", "grep").stderr


def test_a_terminal_gets_a_progress_bar(tmp_path):
    shown = on_terminal("ingest", write_tree(tmp_path / "demo"), store=tmp_path / "store")
    assert "━" in shown and shown.endswith("demo: 3 files (3 analysed)\r\n")


def test_find_loads_nothing_heavy(demo_store):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "find", MISSION]
    done = subprocess.run(command, env=environment(store=demo_store), capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "numpy._core.multiarray" in loaded
    heavy = {
        "flask",
        "celery",
        "rich",
        "re2",
        "elasticsearch",
        "opensearchpy",
        "http.client",
        "refscope.ingest.service",
        "refscope.links.entities",
        "concurrent.futures",
    }
    assert not loaded & heavy


def test_a_query_may_start_with_a_flag(both_ways):
    assert both_ways("find", "--Src source:demo", "--format=count").stdout == "1\n"
    alone = both_ways("find", "--global-isel")
    assert alone.returncode == 2
    assert "leave its dashes out: global-isel" in alone.stderr
