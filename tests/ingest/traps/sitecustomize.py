"""With this folder on PYTHONPATH, a Python process misbehaves while it analyses or resolves certain files."""

import importlib
import os
import signal
import socket
import sqlite3
import time
from pathlib import Path

from refscope.languages import analysing
from refscope.links.cpp.texts import Texts

_language_of, _read = analysing.language_of, Texts.read


def _wait_at_gate():
    gate = Path(os.environ["TRAP_FOLDER"])
    (gate / f"waiting-{os.getpid()}").touch()
    while not (gate / "open").exists():
        time.sleep(0.02)


def _obey(text, prefix):
    if prefix + b"GATE" in text:
        _wait_at_gate()
    if prefix + b"PARENT" in text:
        os.kill(os.getppid(), signal.SIGKILL)
    if prefix + b"KILL" in text or prefix + b"PARENT" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if prefix + b"HANG" in text:
        time.sleep(600)


def _trapped_language_of(path, text):
    _obey(text, b"TRAP_")
    return _language_of(path, text)


def _trapped_read(texts, path):
    text = _read(texts, path)
    _obey(text, b"TRAP_RESOLVING_")
    return text


analysing.language_of, Texts.read = _trapped_language_of, _trapped_read

if after := os.environ.get("TRAP_AFTER"):
    # `module:function`, to stop at the gate whenever that has returned.
    _module, _name = importlib.import_module(after.partition(":")[0]), after.partition(":")[2]
    _function = getattr(_module, _name)

    def _gated(*arguments, **options):
        result = _function(*arguments, **options)
        _wait_at_gate()
        return result

    setattr(_module, _name, _gated)

if host := os.environ.get("TRAP_HOST"):
    # As another machine, whose processes cannot be seen to have died.
    socket.gethostname = lambda: host

if pages := os.environ.get("TRAP_PAGES"):
    # SQLite then fails a write that needs more room exactly as it does on a full disk.
    _connect = sqlite3.connect

    def _cramped_connect(*arguments, **options):
        connection = _connect(*arguments, **options)
        connection.execute(f"PRAGMA max_page_count = {pages}")
        return connection

    sqlite3.connect = _cramped_connect
