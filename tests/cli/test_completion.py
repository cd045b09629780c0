import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from refscope import Index
from refscope.settings import Settings
from refscope.store.opening import open_store, store_exists
from refscope_cli.group import refscope as command
from tests.api.harness import COMMAND, environment, unserved_port, write_tree
from tests.support.fixtures import access
from tests.support.shells import SHELLS, typing_in


def offered(line):
    *args, typed = line.split(" ")
    return [item.value for item in ShellComplete(command, {}, "refscope", "").get_completions(args, typed)]


@pytest.mark.parametrize("where", ["STORE", "SERVER"])
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("calle", ["callers", "callees"]),
        ("--v", ["--version"]),
        ("find Src --rel", ["--relative"]),
        ("find Src --by qu", ["qualified_symbol"]),
        ("find Src --source ", ["demo", "next"]),
        ("about add --source n", ["next"]),
        ("diff demo n", ["next"]),
        ("remove d", ["demo"]),
        ("find addU", ["addUse"]),
        ("find addu", []),
        ("find Src|oft", ["Src|often"]),
        ("find --source next oft", []),
        ("find source:next oft", []),
        ("find Src -has:oft", ["-has:often"]),
        ("find addUse in legalizeM", ["legalizeMul"]),
        ("find Src sour", ["source:", "source:demo", "source:next"]),
        ("diff demo next addU", ["addUse"]),
        ("callers emi", ["emit"]),
        ("callees Info::legalizeM", ["Info::legalizeMul"]),
        ("find --source absent --limit x /(", []),
    ],
)
def test_what_is_offered(demo_store, demo_server, monkeypatch, where, line, words):
    monkeypatch.setenv(f"REFSCOPE_{where}", str(demo_store) if where == "STORE" else demo_server.url)
    assert offered(line) == words


def test_what_a_shell_would_fill_in_loses_nothing_and_is_no_shell_code(tmp_path, monkeypatch):
    text = "".join(f"int x = often{number} + often{number};\n" for number in range(150))
    text += "namespace n { int ofRare; }\n"
    with Index(tmp_path / "store") as index:
        index.ingest(write_tree(tmp_path / "tree", {"a.cpp": text, "b;c.txt": "x", "b$d.txt": "x", "be.txt": "x"}))
    monkeypatch.setenv("REFSCOPE_STORE", str(tmp_path / "store"))
    assert "of" in offered("find of")
    assert offered("find symbol:ofR") == ["symbol:ofRare"]
    assert offered("find x path:b") == ["path:be.txt"]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_fills_in_words_with_colons(demo_store, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    (tmp_path / "tree.tar").touch()
    with typing_in(shell, tmp_path, environment(store=demo_store)) as type_keys:
        for typed, added in [
            ("find Src -in:Info::legalizeA", "dd "),
            ("find 'Src in:Info::legalizeM", "ul' "),
            ("find Src --source=n", "ext "),
            ("ingest tr", "ee.tar "),
        ]:
            assert type_keys(f"refscope {typed}\t") == f"refscope {typed}{added}"


def test_it_creates_no_store(store_location, monkeypatch):
    chosen = access(store_location) | {"store": store_location if "://" in store_location else f"{store_location}/new"}
    for name, value in chosen.items():
        monkeypatch.setenv(f"REFSCOPE_{name.upper()}", value)
    assert offered("find addU") == offered("remove ") == []
    assert not store_exists(Settings(**chosen)) and not Path(chosen["store"]).exists()
    open_store(Settings(**chosen)).close()
    assert store_exists(Settings(**chosen))


def test_a_server_that_refuses_or_never_answers_gives_nothing():
    asking = {"_REFSCOPE_COMPLETE": "bash_complete", "COMP_WORDS": "refscope remove d", "COMP_CWORD": "2"}
    with unserved_port() as refusing, socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (refusing, silent.getsockname()[1]):
            env = environment(server=f"http://127.0.0.1:{port}") | asking
            done = subprocess.run(COMMAND, env=env, capture_output=True, timeout=60)
            assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    ("arguments", "variables", "printed"),
    [
        ([], {"_REFSCOPE_COMPLETE": "bash_complete", "COMP_WORDS": "refscope find addU", "COMP_CWORD": "2"}, "addUse"),
        (["show", "lib/many.cpp:7"], {}, "often"),
        (["find", "addUze", "--files"], {}, "Try: addUse"),
    ],
)
def test_a_client_of_a_server_loads_no_numpy(demo_server, arguments, variables, printed):
    timing = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    done = subprocess.run(timing, env=environment(server=demo_server.url) | variables, capture_output=True, text=True)
    assert printed in done.stdout + done.stderr and "numpy" not in done.stderr
