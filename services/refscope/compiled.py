"""Chooses between the C++ front end as the build compiled it and the same source, interpreted.

The extension modules lie in `_compiled/`, where Python does not look for them. Beside them is a stamp: the
interpreter's ABI, and a digest of each file that the compiler saw. Only if all of that is still so does a package put
them on its path, so an edit is never hidden. The build runs this file alone, so it imports only the standard library.
"""

import hashlib
import importlib
import json
import os
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PACKAGES = ("refscope.languages.cpp.syntax", "refscope.links.cpp.sema")
VARIABLE = "REFSCOPE_INTERPRET"
ABI = EXTENSION_SUFFIXES[0]
# The folder that holds `refscope`. A stamp's paths start from it.
ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "refscope/_compiled"
STAMP = "stamp.json"
# mypyc puts all the code in one library of this name plus `__mypyc`. The module for each source file only points to it.
GROUP = "refscope._compiled.cpp"


def search_path(package: str, source_path: list[str]) -> list[str]:
    """The `__path__` for one of `PACKAGES`."""
    return source_path if why_interpreted() else [str(FOLDER.joinpath(*package.split("."))), *source_path]


@cache
def why_interpreted() -> str:
    """Empty if the compiled modules are used. It is decided once, since a process cannot mix the two."""
    if is_turned_off():
        return f"{VARIABLE} is set"
    if reason := why_unfit(FOLDER):
        return reason
    try:
        importlib.import_module(f"{GROUP}__mypyc")
    except ImportError as error:
        return f"the compiled library does not load ({error})"
    return ""


def is_turned_off() -> bool:
    return os.environ.get(VARIABLE, "").strip().lower() not in ("", "0", "false")


def why_unfit(folder: Path) -> str:
    """Empty if the build in this folder is of the present source, for this interpreter."""
    try:
        stamp = json.loads((folder / STAMP).read_bytes())
        if stamp["failure"]:
            return str(stamp["failure"])
        if stamp["abi"] != ABI:
            return "it was compiled for another Python"
        digests = dict(stamp["sources"])
    except (OSError, ValueError, LookupError, TypeError):
        return "it has not been compiled"
    for path in sorted({*digests, *modules()}):
        try:
            if digest((ROOT / path).read_bytes()) != digests.get(path):
                return f"{path} has changed since it was compiled"
        except OSError:
            return f"{path} has gone since it was compiled"
    return ""


def modules() -> list[str]:
    """The paths of the files to compile."""
    files = (file for package in PACKAGES for file in ROOT.joinpath(*package.split(".")).glob("[a-z]*.py"))
    return sorted(file.relative_to(ROOT).as_posix() for file in files)


def digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()
