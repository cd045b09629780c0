"""Installs servers and test programs from conda-forge, once, into a cache that every checkout shares."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

OPENSEARCH_VERSION = os.environ.get("OPENSEARCH_VERSION") or "3.5"

# refscope uses none of these, and they are the slowest to load.
_UNUSED_MODULES = (
    "analysis-common",
    "ingest-common",
    "ingest-geoip",
    "ingest-user-agent",
    "lang-painless",
    "search-pipeline-common",
    "transport-grpc",
)


class ServiceError(Exception):
    """A service cannot be installed or started."""


def cache_folder() -> Path:
    """OpenSearch refuses to run as root, and the user that it runs as cannot enter root's home."""
    default = Path("/var/cache/refscope") if os.geteuid() == 0 else platformdirs.user_cache_path("refscope")
    return Path(os.environ.get("SERVICES_CACHE") or default).absolute()


def make_public_folder(folder: Path) -> Path:
    with _public_files():
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def locked(file: Path) -> Iterator[None]:
    with file.open("w") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        yield


def redis_prefix() -> Path:
    return _installed("redis", "redis-server >=7")


def geckodriver_prefix() -> Path:
    return _installed("geckodriver", "geckodriver >=0.36")


def neovim_prefix() -> Path:
    return _installed("neovim", "nvim >=0.11")


def opensearch_prefix(version: str = OPENSEARCH_VERSION) -> Path:
    # The packages accept any later Java, but OpenSearch 2 needs the security manager that Java 24 dropped.
    java = "openjdk >=21,<24" if version.startswith("2.") else "openjdk >=21,<26"
    prefix = _installed(f"opensearch-{version}", f"opensearch {version}.*", java)
    home = prefix / "libexec/opensearch"
    # The package lacks this folder, and the server does not start without it.
    make_public_folder(home / "plugins")
    for module in _UNUSED_MODULES:
        shutil.rmtree(home / "modules" / module, ignore_errors=True)
    return prefix


def java_home() -> Path:
    return _installed("java", "openjdk >=21,<26") / "lib/jvm"


def _installed(name: str, requirement: str, *further: str) -> Path:
    def install(prefix: Path) -> None:
        print(f"Installing {requirement} from conda-forge into {prefix}", file=sys.stderr)
        script, packages = Path(__file__).with_name("conda.py"), cache_folder() / "packages"
        command = [sys.executable, "-P", str(script), str(prefix), str(packages), requirement, *further]
        if (done := subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)).returncode:
            reason = done.stdout.strip() or f"the installer ended with status {done.returncode}"
            raise ServiceError(f"cannot install {requirement} from conda-forge: {reason}")

    return installed_once(name, install)


def installed_once(name: str, install: Callable[[Path], None]) -> Path:
    cache = make_public_folder(cache_folder())
    prefix = cache / name
    complete = prefix / ".complete"
    with locked(cache / f"{name}.lock"):
        if not complete.exists():
            shutil.rmtree(prefix, ignore_errors=True)
            with _public_files():
                install(prefix)
            complete.touch()
    return prefix


@contextmanager
def _public_files() -> Iterator[None]:
    before = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(before)
