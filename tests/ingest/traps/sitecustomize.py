"""With this folder on PYTHONPATH, a Python process misbehaves while it analyses files that hold certain words."""

import os
import signal
import socket
import sqlite3
import time
from pathlib import Path

from refscope.languages import analysing

_language_of = analysing.language_of


def _trapped_language_of(path, text):
    if b"TRAP_GATE" in text:
        gate = Path(os.environ["TRAP_FOLDER"])
        (gate / f"waiting-{os.getpid()}").touch()
        while not (gate / "open").exists():
            time.sleep(0.02)
    if b"TRAP_PARENT" in text:
        os.kill(os.getppid(), signal.SIGKILL)
    if b"TRAP_KILL" in text or b"TRAP_PARENT" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if b"TRAP_HANG" in text:
        time.sleep(600)
    return _language_of(path, text)


analysing.language_of = _trapped_language_of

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
