"""Trees whose right answers are known without refscope, and ways to catch a job midway."""

import hashlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import psutil
import pytest

from refscope.features.search import find
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.index.catalog import read_catalog
from refscope.index.globs import Glob, Wild
from refscope.index.layers import name_pattern
from refscope.index.reader import IndexReader
from refscope.inputs.opening import Input
from refscope.model import Excerpt, Row
from refscope.settings import Settings
from refscope.store.protocol import Store

T = TypeVar("T")
Files = dict[str, str]
Found = tuple[str, int, str]


def cpp_files(version: str, count: int = 12, functions: int = 3) -> Files:
    """Every function calls `probe` on one line, which also names the version."""
    files = {}
    for number in range(count):
        names = (hashlib.sha1(f"{version} {number} {n}".encode()).hexdigest() for n in range(functions))
        files[f"lib/part{number:04}.cpp"] = "".join(f"void f{name}() {{\n  probe({version});\n}}\n" for name in names)
    return files


def write_tree(folder: Path, files: Files) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def listing(path: str, rows: dict[int, str]) -> Input:
    excerpt = Excerpt(tuple(Row(line, text, "f") for line, text in sorted(rows.items())))
    return Input("listings", "listings", excerpts=[(path, excerpt)])


def expected_rows(files: Files) -> list[Found]:
    lines = ((path, n, line) for path in sorted(files) for n, line in enumerate(files[path].splitlines(), 1))
    return [row for row in lines if "probe(" in row[2]]


def found_rows(store: Store, source: str) -> list[Found]:
    """A long answer pins its content, though here only for a moment."""
    reader = IndexReader(store, Settings(cursor_seconds=0.001))
    return [(hit.path, hit.line, hit.text) for hit in find(reader, f"probe source:{source}")]


def resolved(store: Store, source: str) -> dict[str, list[tuple]]:
    """All that queries can read of symbols: for each file that has them, its references and its inheritance."""
    snapshot = IndexReader(store).source(source)
    resolution, places = snapshot.resolution, {file.path: snapshot.place(file.path) for file in snapshot.files()}
    found = {path: [] for path, (index, number) in places.items() if resolution.linked_files(index)[number]}

    def add(index: int, position: int, *facts: object) -> None:
        segment = snapshot.segments[index]
        number = segment.layout.files_at(np.array([position])).item()
        line = (position >> COLUMN_BITS) - segment.layout.file_lines.item(number) + 1
        found[segment.paths[number]].append((line, position & COLUMN_MASK, *facts))

    for index, (symbols, *columns) in resolution.named(dict.fromkeys(resolution.tables)).items():
        for number, position, detail, marks in np.column_stack(columns).tolist():
            add(index, position, "reference", symbols[number], detail, marks)
    for index, position, *facts in resolution.ancestors([name_pattern(Glob((Wild.ANY,)))]):
        add(index, position, "inheritance", *facts)
    return {path: sorted(rows) for path, rows in found.items()}


def segment_count(store: Store, source: str) -> int:
    return len(IndexReader(store).source(source).manifest.segments)


def leftovers(store: Store) -> set[str]:
    """The claims, and the owners of blobs, that no source, cursor or moving alias needs."""
    store.settle()
    catalog, reader = read_catalog(store), IndexReader(store)
    snapshots = {published.snapshot for published in catalog.sources.values()} | catalog.pins.keys()
    snapshots |= {hold.snapshot for hold in catalog.holds.values()}
    needed = snapshots.union(*(reader.snapshot(snapshot).manifest.owners() for snapshot in snapshots))
    return (store.owners() - needed) | catalog.claims.keys()


def eventually(check: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def is_gone(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Traps:
    """Processes started with `environment` obey traps/sitecustomize.py."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.environment = {"PYTHONPATH": str(Path(__file__).parent / "traps"), "TRAP_FOLDER": str(folder)}

    def caught(self) -> int:
        """Waits until a live process stands at the gate, and gives its id."""

        def waiting() -> int | None:
            pids = (int(marker.name.removeprefix("waiting-")) for marker in self._folder.glob("waiting-*"))
            return next((pid for pid in pids if not is_gone(pid)), None)

        return eventually(waiting)

    def open_gate(self) -> None:
        (self._folder / "open").touch()

    def close_gate(self) -> None:
        for marker in self._folder.iterdir():
            marker.unlink()


def trapped(files: Files, trap: str, position: int | None = None) -> Files:
    """The same files, with a trap's word in one of them: by default, the middle one."""
    path = sorted(files)[len(files) // 2 if position is None else position]
    return files | {path: f"{files[path]}// TRAP_{trap}\n"}


# For behaviour that does not depend on the kind of store.
embedded_only = pytest.mark.parametrize("store_location", ["embedded"], indirect=True)
