"""Finds files by part of their name, as an editor's quick-open does."""

import posixpath
import re
from itertools import compress

import numpy as np
from msgspec import Struct

from refscope.errors import NotFoundError
from refscope.features.browse.fitting import Typed, ranks
from refscope.features.browse.marking import matched_characters
from refscope.features.browse.path_names import PathNames, fold, path_names
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader, Snapshot, again_if_gone, unknown_source

# What a diff or a build puts before a path that starts at the source's root.
_BEFORE_ROOT = re.compile(r"[ab]/|/|(?:\.\./)*")


class FoundPath(Struct, frozen=True):
    """`sources` are those that have the path. `marks` are the indexes of its code points that fit what was typed."""

    path: str
    sources: list[str]
    marks: list[int]


class FoundPaths(Struct, frozen=True):
    """The best first. `total` counts a path once, however many sources have it. `line` is that of a `name:line`."""

    total: int
    paths: list[FoundPath]
    line: int | None
    warnings: list[str]


def find_paths(
    reader: IndexReader, text: str, source: str | None = None, folder: str = "", limit: int = 50, near: str = ""
) -> FoundPaths:
    """`folder` keeps to the files below it. Of paths that fit equally well, those closest to `near` come first."""
    prefix = f"{folder.strip('/')}/".lstrip("/")

    def found() -> FoundPaths:
        snapshots, typed, warnings = _snapshots(reader, source), Typed.parse(text), []
        names = path_names(reader, list(snapshots.values()))
        numbers, rank = ranks(names, typed, prefix, near)
        top = rank.argpartition(limit)[:limit] if limit < len(rank) else np.arange(len(rank))
        total, best = len(numbers), numbers[top[rank[top].argsort()]].tolist()

        def row(number: int, words: list[str]) -> FoundPath:
            path, sources = names.paths[number], list(compress(snapshots, names.held[:, number]))
            return FoundPath(path, sources, matched_characters(path, words))

        named = _named_file(names, typed.text, prefix, is_last_resort=not total)
        rows = [row(number, typed.words) for number in best if number != named]
        if named is not None:
            rows.insert(0, row(named, fold(names.paths[named]).split()))
            if named not in numbers:
                total += 1
                warnings.append(f"What was typed ends with {rows[0].path}, which comes first.")
        return FoundPaths(total, rows[:limit], typed.line, warnings)

    return again_if_gone(found)


def _snapshots(reader: IndexReader, source: str | None) -> dict[str, Snapshot]:
    catalog = read_catalog(reader.store)
    if source is not None and source not in catalog.sources:
        raise NotFoundError(unknown_source(source, catalog))
    names = sorted(catalog.sources) if source is None else [source]
    return dict(zip(names, reader.snapshots([catalog.sources[name].snapshot for name in names]), strict=True))


def _named_file(names: PathNames, text: str, prefix: str, is_last_resort: bool) -> int | None:
    """The file that a whole path names, as pasted from a compiler's message or a diff.

    It is the longest stored path that the text ends with. While other files fit, the rest of the text may be no more
    than `_BEFORE_ROOT`, or `x86/README.md` would name the root's README.
    """
    if "/" not in (text := text.replace("\\", "/")):
        return None
    text = posixpath.normpath(text)
    for start in (0, *(slash.end() for slash in re.finditer("/", text))):
        may_start = text.startswith(prefix, start) and (is_last_resort or _BEFORE_ROOT.fullmatch(text, 0, start))
        if may_start and (number := names.number_of(text[start:])) is not None:
            return number
    return None
