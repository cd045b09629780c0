"""Restores sources from a backup file. Each is an ordinary ingest job, so it is published whole or not at all."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

from refscope.admin.backup.format import Copied, Entry, FileEntry, Progress, SourceEntry, damaged, read_entries
from refscope.errors import ConflictError, InputError, NotFoundError, TooLargeError
from refscope.index.catalog import read_catalog
from refscope.ingest.request import check_source_name
from refscope.ingest.service import IngestService, Job
from refscope.inputs.paths import printable
from refscope.inputs.types import Input, InputFile
from refscope.settings import Settings
from refscope.store.opening import open_store

# A byte of a legacy encoding is stored as up to three of UTF-8.
_GROWTH = 3

Entries = Iterable[tuple[Entry, bytes]]


def import_sources(
    settings: Settings, file: Path, names: Sequence[str] = (), replace: bool = False, progress: Progress | None = None
) -> list[Copied]:
    """All of the backup's sources unless some are named. Nothing changes until the whole file has been verified."""
    largest = _GROWTH * settings.max_file_bytes
    try:
        if file.exists() and not file.is_file():
            raise InputError(f"{file} is not an ordinary file; a backup is read twice, so it cannot be a pipe")
        with file.open("rb") as stream:
            available = _verify(read_entries(stream, str(file), largest), str(file), settings)
            for name in names:
                if name not in available:
                    raise NotFoundError(f"{file} has no source named {name!r}; it has {', '.join(available)}")
            chosen = set(names or available)
            with closing(open_store(settings)) as store:
                if not replace and (taken := sorted(chosen & read_catalog(store).sources.keys())):
                    raise ConflictError(f"the store already has {', '.join(taken)}; add --replace to overwrite")
                service = IngestService(store, settings)
                sources = _unpack(read_entries(stream, str(file), largest), chosen)
                return [_publish(service, given, replace, progress) for given in sources]
    except OSError as error:
        raise InputError(f"cannot import {file}: {error.strerror or error}") from None


def _verify(entries: Entries, name: str, settings: Settings) -> list[str]:
    """Reads the whole backup, checks its order and the limits, and returns the names of its sources."""
    sources: list[str] = []
    last_path, files, size = "", 0, 0
    for entry, text in entries:
        if isinstance(entry, SourceEntry):
            if sources and (entry.name <= sources[-1] or not files):
                raise damaged(name, "a source is empty or out of order")
            sources.append(check_source_name(entry.name))
            last_path, files, size = "", 0, 0
            continue
        if not sources or entry.path <= last_path or printable(entry.path) != entry.path:
            raise damaged(name, f"the path {entry.path[:200]!r} is out of place")
        last_path, files, size = entry.path, files + 1, size + len(text)
        if files > settings.max_files or size > _GROWTH * settings.max_unpacked_bytes:
            raise TooLargeError(
                f"{sources[-1]} in {name} is too large; raise REFSCOPE_MAX_FILES or REFSCOPE_MAX_UNPACKED_BYTES"
            )
    if not files:
        raise damaged(name, "a source is empty")
    return sources


def _unpack(entries: Entries, chosen: set[str]) -> Iterator[Input]:
    """One source at a time, in one temporary file that the next overwrites."""
    with tempfile.NamedTemporaryFile(prefix="refscope-import-") as spool:
        given: Input | None = None
        for entry, text in entries:
            if isinstance(entry, SourceEntry):
                yield from _flush_source(given, spool)
                given = Input("tree", entry.name, origin=entry.origin) if entry.name in chosen else None
            elif given and isinstance(entry, FileEntry):
                given.files.append(InputFile(entry.path, entry.size, spool.name, spool.tell()))
                spool.write(text)
            elif given and not isinstance(entry, FileEntry):
                given.excerpts.append((entry.path, entry.excerpt))
        yield from _flush_source(given, spool)


def _flush_source(given: Input | None, spool: IO[bytes]) -> Iterator[Input]:
    if given:
        spool.flush()
        yield given
        spool.seek(0)


def _publish(service: IngestService, given: Input, replace: bool, progress: Progress | None) -> Copied:
    name, total = given.default_source, len(given.files) + len(given.excerpts)

    def watch(job: Job) -> None:
        if progress:
            progress(name, total if job.state == "done" else min(job.progress.files_done, total), total)

    (job,) = service.ingest_opened([given], name, watch, replace=replace, verify=True)
    if job.state != "done":
        raise InputError(f"{name} was not imported: {job.error or f'its job was {job.state}'}")
    if job.skipped:
        first = job.skipped[0]
        raise InputError(f"{name} was imported without {len(job.skipped)} of its files ({first.path}: {first.reason})")
    published = read_catalog(service.store).sources.get(name)
    return Copied(name, job.counts.total, published.summary.bytes if published else 0)
