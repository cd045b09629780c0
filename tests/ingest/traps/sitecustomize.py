"""With this folder on PYTHONPATH, a Python process misbehaves while it analyses files that hold certain words."""

import os
import signal
import time
from pathlib import Path

from refscope.index import builder

_analyse = builder.analyse


def _trapped_analyse(path, text):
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
    return _analyse(path, text)


builder.analyse = _trapped_analyse
