"""Writes sources to a backup file, as they all stood at one moment, while ingests go on."""

import os
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from refscope.admin.backup.format import MAGIC, Copied, FileEntry, ListingEntry, Progress, SourceEntry, Writer
from refscope.errors import InputError, NotFoundError, UnavailableError
from refscope.index.arrays import line_starts
from refscope.index.catalog import Published, pin, read_catalog
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader, Snapshot, unknown_source
from refscope.model import Excerpt
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Store

_READ_BYTES = 8 << 20
_PIN_SECONDS = 120


def export_sources(
    settings: Settings, file: Path, names: Sequence[str] = (), progress: Progress | None = None
) -> list[Copied]:
    """All sources unless some are named. `file` changes only once the new backup is whole and on disk."""
    with closing(open_store(settings)) as store:
        sources = _choose(store, names)
        pins = _Pins(store, [published.snapshot for published in sources.values()])
        reader = IndexReader(store, settings)
        copied = []
        with _replacing(file) as stream:
            writer = Writer(stream)
            for name, published in sources.items():
                # A backup has the decoded text, which cannot be compared with the files of a folder.
                writer.add(SourceEntry(name, replace(published.origin, folder=None, watcher=None)))
                pins.renew()
                snapshot = reader.snapshot(published.snapshot)
                files, done = snapshot.files(), 0
                for run in _adjacent_runs(files):
                    pins.renew()
                    _write(writer, snapshot, run)
                    done += len(run)
                    if progress:
                        progress(name, done, len(files))
                copied.append(Copied(name, len(files), sum(stored.size for stored in files)))
            writer.finish()
    return copied


def _choose(store: Store, names: Sequence[str]) -> dict[str, Published]:
    catalog = read_catalog(store)
    for name in names:
        if name not in catalog.sources:
            raise NotFoundError(unknown_source(name, catalog))
    if not catalog.sources:
        raise NotFoundError("there is nothing to export: nothing is ingested yet")
    return {name: catalog.sources[name] for name in sorted(set(names) or catalog.sources)}


class _Pins:
    """A lease on the snapshots, renewed as the export goes on, which keeps garbage collection from deleting them."""

    def __init__(self, store: Store, snapshots: Collection[str]) -> None:
        self._store, self._snapshots = store, snapshots
        self._due = 0.0

    def renew(self) -> None:
        if time.monotonic() >= self._due:
            # A full or read-only store cannot take a pin, yet needs a backup most. Content that vanishes still raises.
            with suppress(UnavailableError):
                pin(self._store, self._snapshots, _PIN_SECONDS)
            self._due = time.monotonic() + _PIN_SECONDS / 4


def _adjacent_runs(files: Sequence[StoredFile]) -> Iterator[list[StoredFile]]:
    """Files that lie side by side in a segment, so that one read gets them all."""
    run: list[StoredFile] = []
    size = 0
    for file in files:
        if run and (size > _READ_BYTES or (file.segment, file.number - 1) != (run[-1].segment, run[-1].number)):
            yield run
            run, size = [], 0
        run.append(file)
        size += file.size
    if run:
        yield run


def _write(writer: Writer, snapshot: Snapshot, run: Sequence[StoredFile]) -> None:
    segment = snapshot.reader.segment(run[0].segment)
    first_line = segment.layout.file_lines.item(run[0].number)
    first_lines = [0, *accumulate(file.lines for file in run)]
    text = segment.text(first_line, first_line + first_lines.pop())
    for file, start in zip(run, line_starts(text)[first_lines].tolist(), strict=True):
        content = segment.document(file).content if file.partial else text[start : start + file.size]
        if isinstance(content, Excerpt):
            writer.add(ListingEntry(file.path, content))
        else:
            writer.add(FileEntry(file.path, len(content)), content)


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    try:
        target = file.resolve()
        if target.exists() and not _may_replace(target):
            raise InputError(f"{file} exists and is not a refscope backup; it was left as it is")
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".refscope-export-")
        try:
            with open(descriptor, "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(descriptor)
            os.replace(temporary, target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror or error}") from None


def _may_replace(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(MAGIC)) in (MAGIC, b"")
