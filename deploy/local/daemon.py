"""A background process with a folder of its own, which a later run can find and stop."""

import contextlib
import http.client
import os
import pwd
import signal
import socket
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from deploy.local.packages import ServiceError, make_public_folder

HOST = "127.0.0.1"

_STOP_SECONDS = 30
_LOG_LINES_SHOWN = 25


class Daemon:
    def __init__(self, folder: Path) -> None:
        self.folder = make_public_folder(folder)
        self.log = folder / "output.log"
        self._identity = folder / "process"
        self._child: subprocess.Popen[bytes] | None = None

    def process(self) -> psutil.Process | None:
        """The running process. Its start time is compared too, since an id can pass to a stranger."""
        try:
            pid, started = self._identity.read_text().split()
            process = psutil.Process(int(pid))
            if abs(_start_time(process) - float(started)) < 1.5 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        except (FileNotFoundError, ValueError, psutil.Error):
            pass
        return None

    def keep_port(self, name: str, preferred: int = 0) -> int:
        """The port of the last run if it is still ours or free, so that URLs outlive a restart."""
        file = self.folder / f"{name}.port"
        port = int(file.read_text()) if file.exists() else preferred
        if not (port and self.process()):
            port = free_port(port)
            file.write_text(str(port))
        return port

    def spawn(self, command: Sequence[str | Path], environment: Mapping[str, str], avoid_root: bool = False) -> None:
        account: dict[str, Any] = {}
        if avoid_root and os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **account,
            )
        self._identity.write_text(f"{self._child.pid} {_start_time(psutil.Process(self._child.pid))}")

    def wait_until(self, is_ready: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not is_ready():
            if not self.process() or time.monotonic() > deadline:
                outcome = f"did not answer in {seconds:.0f} seconds" if self.process() else "ended"
                tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:])
                self.kill()
                raise ServiceError(f"{self.folder.name} {outcome}. The end of {self.log}:\n{tail}")
            time.sleep(0.1)

    def stop(self) -> None:
        """Asks it to end, and kills it if it does not."""
        if process := self.process():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
            self._wait_for_end()
        self.kill()

    def kill(self) -> None:
        """SIGKILL, to its children as well."""
        if process := self.process():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            self._wait_for_end()
        if self._child:
            self._child.wait()
        self._identity.unlink(missing_ok=True)

    def _wait_for_end(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        while self.process() and time.monotonic() < deadline:
            time.sleep(0.05)


def give_to_nobody(*paths: Path) -> None:
    """Lets a process that was spawned with `avoid_root` use these."""
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        for path in paths:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, preferred))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def fetch(
    url: str, headers: Mapping[str, str] | None = None, seconds: float = 60, tls: ssl.SSLContext | None = None
) -> str:
    """A GET on loopback, which a proxy named in the environment must not get."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    with opener.open(urllib.request.Request(url, headers=dict(headers or {})), timeout=seconds) as response:
        return str(response.read().decode())


def answers(url: str, headers: Mapping[str, str] | None = None, tls: ssl.SSLContext | None = None) -> bool:
    try:
        fetch(url, headers, seconds=5, tls=tls)
    except (OSError, http.client.HTTPException):
        return False
    return True


def _start_time(process: psutil.Process) -> float:
    """Counted from boot, so that setting the clock does not change it."""
    return float(process.create_time() - psutil.boot_time())
