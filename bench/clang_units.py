"""Has Clang parse a file of an LLVM tree that has not been built.

Configured and generated headers come from the installed release of the same version (on Debian, `llvm-19-dev`,
`libclang-19-dev` and `libmlir-19-dev`). A target's own are not installed, so `llvm-tblgen` writes them.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clang import cindex

from bench.generating import tablegen_steps

FUNCTIONS = {"FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION", "FUNCTION_TEMPLATE"}
CLASSES = {"CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "CLASS_TEMPLATE", "CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}
_PROJECTS = ("llvm", "clang", "mlir")
_TARGET = re.compile(r"llvm/lib/Target/[^/]+(?=/)")


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=lambda given: Path(given).resolve())
    parser.add_argument("paths", nargs="+", help="within the tree")
    parser.add_argument("--installed", type=Path, default=Path("/usr/lib/llvm-19"), help="the same release, built")
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir(), "refscope-generated"))
    return parser


def kind_of(cursor: Any) -> str:
    """The bindings lack some of the library's kinds."""
    try:
        return str(cursor.kind.name)
    except ValueError:
        return ""


def parse(path: str, given: argparse.Namespace) -> Any:
    """The translation unit, or None if Clang rejects it."""
    unit = cindex.Index.create().parse(str(given.tree / path), _flags(path, given.tree, given.installed, given.scratch))
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= cindex.Diagnostic.Error:
            print(f"left out {path}: {diagnostic.spelling}", file=sys.stderr)
            return None
    return unit


def walk(unit: Any) -> Iterator[tuple[Any, Any]]:
    """Each cursor of the unit's own file, with its parent."""
    pending = [(cursor, None) for cursor in unit.cursor.get_children()]
    while pending:
        cursor, parent = pending.pop()
        file = cursor.location.file
        if file is not None and file.name == unit.spelling:
            yield cursor, parent
        elif file is not None or parent is None:
            continue
        pending += [(child, cursor) for child in cursor.get_children()]


def _flags(path: str, tree: Path, installed: Path, scratch: Path) -> list[str]:
    folders = [tree / project / "include" for project in _PROJECTS] + [installed / "include"]
    if target := _TARGET.match(path):
        folders += [tree / target[0], _generate(tree, target[0], installed, scratch)]
    return ["-xc++", "-std=c++17", "-w", *(f"-I{folder}" for folder in folders)]


def _generate(tree: Path, target: str, installed: Path, scratch: Path) -> Path:
    """Runs each TableGen step of the target's CMakeLists.txt that has not been run."""
    folder = scratch / Path(target).name
    folder.mkdir(parents=True, exist_ok=True)
    for definitions, output, options in tablegen_steps(tree / target):
        if not (folder / output).exists():
            command = [installed / "bin/llvm-tblgen", *options, "-o", folder / output]
            subprocess.run([*command, "-I.", f"-I{tree}/llvm/include", definitions], cwd=tree / target, check=True)
    return folder
