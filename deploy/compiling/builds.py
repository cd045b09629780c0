"""Finds or makes a build of the present source: a folder of extension modules, with its stamp."""

import ast
import importlib.util
import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from deploy.compiling import toolchain

_HERE = Path(__file__).parent
_BUILDS_KEPT = 8

if TYPE_CHECKING:
    from refscope import compiled as compiled
else:
    # Importing it would import refscope, whose dependencies a build lacks.
    compiled = SimpleNamespace(**runpy.run_path(str(_HERE.parents[1] / "services/refscope/compiled.py")))


def provide(folder: Path) -> bool:
    """Puts a build in the folder, or else a stamp that says why there is none. Returns whether there is one."""
    if not compiled.why_unfit(folder):
        return True
    sources = _read_sources()
    with tempfile.TemporaryDirectory() as scratch:
        build, failure = _earlier_build(sources), ""
        if build is None:
            build = Path(scratch, "build")
            build.mkdir()
            failure = toolchain.why_missing() or _compile(sources, Path(scratch, "source"), build)
            stamp = {"abi": compiled.ABI, "sources": _digests(sources), "failure": failure}
            (build / compiled.STAMP).write_text(json.dumps(stamp, indent=1))
            if failure:
                print(f"refscope will run its C++ front end interpreted: {failure}", file=sys.stderr)
            else:
                _keep(build, _cached(sources))
        _replace(folder, build)
    return not failure


def will_compile() -> bool:
    return _earlier_build(_read_sources()) is None and not toolchain.why_missing()


def _read_sources() -> dict[str, bytes]:
    """The modules to compile, and those of ours that they import, whose types and constants mypyc builds in."""
    paths = set(compiled.modules())
    for path in compiled.modules():
        for name in _imported_names(path):
            stem = name.replace(".", "/")
            paths.update(each for each in (f"{stem}.py", f"{stem}/__init__.py") if _is_source(each))
    return {path: (compiled.ROOT / path).read_bytes() for path in sorted(paths)}


def _is_source(path: str) -> bool:
    """A file system that ignores case would take the class `Lexer` for the module `lexer`."""
    return path.islower() and (compiled.ROOT / path).is_file()


def _imported_names(path: str) -> list[str]:
    names, package = [], ".".join(Path(path).parent.parts)
    # mypyc reports a syntax error.
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse((compiled.ROOT / path).read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names


def _digests(sources: dict[str, bytes]) -> dict[str, str]:
    return {path: compiled.digest(text) for path, text in sources.items()}


def _compile(sources: dict[str, bytes], work: Path, build: Path) -> str:
    """Returns what went wrong, if anything. mypyc sees only a copy of `sources`, so the stamp covers all it used."""
    print("Compiling refscope's C++ front end, which may take a minute or two", file=sys.stderr)
    work.mkdir()
    for path, text in sources.items():
        for package in reversed(Path(path).parents[:-1]):
            (work / package).mkdir(exist_ok=True)
            (work / package / "__init__.py").touch()
        (work / path).write_bytes(text)
    command = [sys.executable, "-P", toolchain.__file__, str(build), compiled.GROUP, *compiled.modules()]
    done = subprocess.run(command, cwd=work, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode == 0:
        return ""
    print(done.stdout, file=sys.stderr)
    lines = done.stdout.splitlines() or [f"status {done.returncode}"]
    return f"compiling failed ({next((line for line in lines if 'error:' in line), lines[-1])})"


def _earlier_build(sources: dict[str, bytes]) -> Path | None:
    return next((folder for folder in (compiled.FOLDER, _cached(sources)) if not compiled.why_unfit(folder)), None)


def _cached(sources: dict[str, bytes]) -> Path:
    """Where every checkout and install of this user keeps its build of these sources."""
    recipe = [compiled.ABI, _digests(sources), Path(toolchain.__file__).read_text()]
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "refscope/compiled", compiled.digest(json.dumps(recipe).encode())[:32])


def _keep(build: Path, cached: Path) -> None:
    # A cache that cannot be written costs only time.
    with suppress(OSError):
        _replace(cached, build)
        for old in sorted(cached.parent.iterdir(), key=os.path.getmtime)[:-_BUILDS_KEPT]:
            shutil.rmtree(old)


def _replace(folder: Path, build: Path) -> None:
    """By renaming, so that nobody finds half a build, and a process that has loaded the old one keeps it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=folder.name, dir=folder.parent) as beside:
        new = shutil.copytree(build, Path(beside, "new"))
        with suppress(FileNotFoundError):
            folder.rename(Path(beside, "old"))
        new.rename(folder)
