"""Chooses among the definitions of a name by where it is used."""

from collections.abc import Iterable
from functools import cache
from posixpath import commonpath

from refscope.features.folders_of_tests import in_tests
from refscope.features.navigation.marks import Mark, in_order, warn
from refscope.features.remarks.beside import counted
from refscope.features.source_view import SourceView

_MOST = 50


def nearest(
    source: SourceView, path: str, marks: Iterable[Mark], query: str, *, narrow: bool = False
) -> tuple[list[Mark], int]:
    """The nearest first, and how many more there are. `query` lists them all.

    The file's own come first, and those in tests last. Between them, a definition is nearer if its folder has the name
    of a deeper folder above the use, so `test/CodeGen/Mips/` prefers `lib/Target/Mips/`. With `narrow`, only those that
    are equally near by these rules are kept.
    """
    folders = path.split("/")[:-1]
    depths = {name: depth for depth, name in enumerate(folders)}

    @cache
    def distance(other: str) -> tuple[bool, bool, int, int]:
        above = other.split("/")[:-1]
        depth = depths.get(above[-1], -1) if above else -1
        return other != path, in_tests(other), -depth, -len(commonpath([path, other]))

    every = sorted(in_order(marks), key=lambda mark: distance(mark.path))
    kept = [mark for mark in every[:_MOST] if not narrow or distance(mark.path)[:3] == distance(every[0].path)[:3]]
    if others := len(every) - len(kept):
        warn(source, f"this leaves out {counted(others, 'definition')} of that name, farther off; `{query}` lists all")
    return kept, others
