"""Installed as a user would, away from the checkout, refscope ingests, finds and serves."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urljoin

import pytest

from deploy.local.daemon import Daemon, answers, fetch, free_port
from deploy.local.services import CHECKOUT
from tests.support.front_end import needs_compiled_checkout

CODE = "void Toy::legalizeAdd() {\n  B.addUse(X);\n}\nvoid Toy::select() {\n  B.addUse(Y);\n}\n"
QUERY = "all addUse in legalize* functions"
PACKAGE_FOLDERS = ("services", "api", "worker", "cli")
STAMP = "refscope/_compiled/stamp.json"


def run(*command, cwd, **variables):
    """With no C compiler, and no earlier build in the cache."""
    own = re.compile("GIT_(?!SSL)|PYTHON|REFSCOPE_")
    environment = {name: value for name, value in os.environ.items() if not own.match(name)}
    environment |= {"CC": "/no/compiler", "XDG_CACHE_HOME": os.devnull}
    result = subprocess.run(command, cwd=cwd, env=environment | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git knows or would add, as they are now, committed afresh."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message", "Copy"]):
        run("git", *arguments, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source distribution, which proves that one complete too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for both ways of installing, since the dependencies take most of the time."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder)
    return folder


@contextmanager
def installed(given, environment):
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    run(*pip, "install", "--no-compile", given, cwd=environment)
    try:
        yield environment / "bin/refscope"
    finally:
        run(*pip, "uninstall", "--yes", "refscope", cwd=environment)


@pytest.fixture(params=["wheel", "git"])
def refscope(request, environment, repository):
    given = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{repository.as_uri()}"
    with installed(given, environment) as command:
        yield command


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(wheel, repository):
    expected = {
        str(file.relative_to(repository / folder))
        for folder in PACKAGE_FOLDERS
        for file in (repository / folder).rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected | {STAMP}
    assert wheel.name.endswith("-none-any.whl")


def test_a_wheel_of_a_compiled_checkout_runs_compiled_without_mypy(environment, tmp_path):
    needs_compiled_checkout()
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CHECKOUT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert "-none-any" not in wheel.name
    with installed(wheel, environment) as refscope:
        assert not list(environment.glob("lib/*/site-packages/mypy*"))
        home = {"REFSCOPE_STORE": str(tmp_path / "store")}
        run(refscope, "ingest", CHECKOUT / "examples/tree", cwd=tmp_path, **home)
        assert "the C++ front end is compiled" in run(refscope, "doctor", cwd=tmp_path, **home)


def test_it_ingests_finds_and_serves(refscope: Path, tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/Toy.cpp").write_text(CODE)
    # No REFSCOPE_STORE: the default folder is part of what is tried.
    home = {"HOME": str(tmp_path), "XDG_DATA_HOME": ""}
    run(refscope, "ingest", "toy", cwd=tmp_path, **home)
    assert run(refscope, "find", QUERY, "--format", "grep", cwd=tmp_path, **home) == "Toy.cpp:2:5:  B.addUse(X);\n"
    assert "because there was no C compiler" in run(refscope, "doctor", cwd=tmp_path, **home)
    # These load the dependencies that the embedded store leaves unused.
    late = "import elasticsearch, opensearchpy, refscope.store.elastic.store, refscope_worker.main"
    run(refscope.with_name("python"), "-c", late, cwd=tmp_path)

    port = free_port()
    url = f"http://127.0.0.1:{port}/"
    server = Daemon(tmp_path / "server")
    server.spawn([refscope, "serve", "--port", str(port), "--processes", "1"], home | {"PATH": os.defpath})
    try:
        server.wait_until(lambda: answers(f"{url}readyz"), 120)
        (hit,) = json.loads(fetch(f"{url}api/v1/search?{urlencode({'q': QUERY})}"))["hits"]
        assert (hit["source"], hit["line"], hit["qualified_function"]) == ("toy", 2, "Toy::legalizeAdd")
        assert "/api/v1/search" in json.loads(fetch(f"{url}openapi.json"))["paths"]
        assert "/source/xref/toy/" in fetch(f"{url}source/search?full=legalizeAdd")
        assets = re.findall(r'(?:src|href)="([^"]+\.(?:js|css)\b[^"]*)"', fetch(url) + fetch(f"{url}docs"))
        assert assets
        assert all(fetch(urljoin(url, asset)) for asset in [*assets, "embed.js"])
        run(refscope.with_name("python"), CHECKOUT / "deploy/healthcheck.py", "api", str(port), cwd=tmp_path)
    finally:
        server.stop()
