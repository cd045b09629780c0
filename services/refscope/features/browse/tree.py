"""Lists a folder of a source.

No folder is stored. A source's files are in path order, so those below a folder lie together, and so do those below
each of its subfolders. A listing steps over a subfolder by one binary search, and so never reads the paths within it.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from refscope.cost import keep
from refscope.errors import NotFoundError
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.segment import FileRun
from refscope.inputs.paths import relative
from refscope.model import LANGUAGES

# The memory that a name of the folder takes, and an entry of the answer.
_NAME_BYTES, _ENTRY_BYTES = 400, 500


class Entry(Struct, frozen=True):
    """A file or a folder. A folder's `size`, `lines` and `files` are sums over all that is below it.

    `size` is in bytes of stored text. `partial` marks a file that is known only from listings.
    """

    name: str
    path: str
    folder: bool
    size: int
    lines: int
    files: int | None = None
    language: str | None = None
    partial: bool = False


class Tree(Struct, frozen=True):
    """`total` counts the entries of all pages. `files`, `size` and `lines` are sums over all that is below `path`."""

    source: str
    path: str
    total: int
    files: int
    size: int
    lines: int
    entries: list[Entry]
    next_cursor: str | None


class _Page(NamedTuple):
    total: int
    entries: list[Entry]
    has_more: bool


def list_folder(
    reader: IndexReader, source: str, path: str = "", limit: int = 1000, cursor: str = "", recursive: bool = False
) -> Tree:
    """Folders and then files, by name in any case. With `recursive`, every file below the folder, in path order.

    A cursor is the last entry's path, so a page after a change to the source skips and repeats nothing.
    """

    def listed(snapshot: Snapshot) -> Tree:
        folder = relative(path)
        prefix = f"{folder}/" if folder else ""
        runs = [] if folder is None else snapshot.runs_below(prefix)
        if folder is None or (folder and not runs):
            is_file = folder and snapshot.place(folder)
            raise NotFoundError(f"{path!r} is a file, not a folder" if is_file else f"{source} has no folder {path!r}")
        total, entries, has_more = (_all_files if recursive else _children)(runs, prefix, cursor, limit)
        last = entries[-1].path + "/" * entries[-1].folder if has_more else None
        return Tree(source, folder, total, *_sums(runs), entries, last)

    return reader.on_source(source, listed)


def _children(runs: list[FileRun], prefix: str, cursor: str, limit: int) -> _Page:
    # A folder's key ends in a slash. A source that was put together from listings may have a file of the same name.
    children: dict[str, list[FileRun]] = defaultdict(list)
    for segment, number, end in runs:
        paths = segment.paths
        while number < end:
            keep(_NAME_BYTES)
            name, slash, _ = paths[number].removeprefix(prefix).partition("/")
            child = prefix + name + slash
            past = paths.span_below(child, number, end)[1] if slash else number + 1
            children[child].append(FileRun(segment, number, past))
            number = past
    ordered = sorted(children, key=_order)
    first = bisect_right(ordered, _order(cursor), key=_order) if cursor else 0
    shown = ordered[first : first + limit]
    entries = [_entry(child, children[child]) for child in shown]
    return _Page(len(ordered), entries, first + limit < len(ordered))


def _order(child: str) -> tuple[bool, str, str]:
    return not child.endswith("/"), child.removesuffix("/").casefold(), child


def _all_files(runs: list[FileRun], _prefix: str, cursor: str, limit: int) -> _Page:
    def following() -> Iterator[Entry]:
        for segment, first, end in runs:
            for number in range(bisect_right(segment.paths, cursor, first, end), end):
                yield _entry(segment.paths[number], [FileRun(segment, number, number + 1)])

    entries = list(islice(following(), limit + 1))
    return _Page(sum(run.end - run.first for run in runs), entries[:limit], len(entries) > limit)


def _entry(child: str, runs: list[FileRun]) -> Entry:
    keep(_ENTRY_BYTES)
    path = child.removesuffix("/")
    name, (files, size, lines) = path.rpartition("/")[2], _sums(runs)
    if path != child:
        return Entry(name, path, True, size, lines, files)
    layout, number = runs[0].segment.layout, runs[0].first
    language = LANGUAGES[layout.languages.item(number)]
    return Entry(name, path, False, size, lines, language=language, partial=layout.partial.item(number))


def _sums(runs: Iterable[FileRun]) -> tuple[int, int, int]:
    """Files, bytes and lines."""
    files = size = lines = 0
    for segment, first, end in runs:
        files += end - first
        size += segment.file_offsets.item(end) - segment.file_offsets.item(first)
        lines += segment.layout.file_lines.item(end) - segment.layout.file_lines.item(first)
    return files, size, lines
