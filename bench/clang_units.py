"""Has Clang's library parse a file of an LLVM tree that has not been built."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clang import cindex

from bench.clang_flags import INSTALLED, flags_for

FUNCTIONS = {"FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION", "FUNCTION_TEMPLATE"}
CLASSES = {"CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "CLASS_TEMPLATE", "CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=lambda given: Path(given).resolve())
    parser.add_argument("paths", nargs="+", help="within the tree")
    parser.add_argument("--installed", type=Path, default=INSTALLED, help="the same release, built")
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
    flags = flags_for(path, given.tree, given.installed, given.scratch)
    unit = cindex.Index.create().parse(str(given.tree / path), flags)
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
