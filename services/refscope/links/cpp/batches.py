"""The step that runs in parallel: resolve some files of one segment, and store what has changed as a layer."""

import gc
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from refscope.errors import RefscopeError
from refscope.index.codec import pack
from refscope.index.layers import LayerFile, build_layer
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import KEY_BYTES, FileResolution
from refscope.links.cpp.graph import digest_of
from refscope.links.cpp.sema.resolver import Resolver
from refscope.links.cpp.texts import Texts
from refscope.links.cpp.work import Pending, Report, load_batches, load_file_table, unresolved
from refscope.links.garbage import collector_paused
from refscope.links.linker import Piece

_IDLE_SECONDS = 5
# A few hundred megabytes of them.
_NEW_OBJECTS_PER_COLLECTION = 2_000_000

_log = logging.getLogger(__name__)


def resolve_batch(reader: IndexReader, work: str, piece: Piece, layer: str) -> bytes:
    (batch,) = load_batches(reader.store, work, [piece.batch])
    report = Report()
    with collector_paused(), _session(reader, work) as session:
        blobs = build_layer(layer, session.changed_files(batch.pending[piece.first : piece.end], layer, report))
    if any(row.layer == layer for row in report.files.values()):
        reader.store.put_blobs(blobs)
    return pack(report)


class _Session:
    """What a process keeps from one batch of a source to the next: above all, the headers that it has parsed."""

    def __init__(self, reader: IndexReader, work: str) -> None:
        table = load_file_table(reader.store, work)
        self._texts = Texts(reader, table)
        self._resolver = Resolver(self._texts.read, lambda path: table.includes.get(path, {}))
        # Objects of earlier batches that no full collection has seen.
        self._uncollected = 0

    def changed_files(self, files: Sequence[Pending], layer: str, report: Report) -> Iterator[LayerFile]:
        """Yields the files for the layer, and enters all in the report."""
        self._texts.fetch(path for file in files for path in (file.path, file.includer) if path)
        for file in files:
            # The resolver bounds its memory by dropping what it has parsed, and that is full of cycles.
            if self._uncollected + gc.get_count()[0] > _NEW_OBJECTS_PER_COLLECTION:
                gc.collect()
                self._uncollected = 0
            try:
                symbols = self._resolver.resolve(file.path, file.includer)
            except RefscopeError:
                raise
            except Exception as error:
                _log.info("the resolver failed", extra={"path": file.path}, exc_info=True)
                report.warnings.append(unresolved(file.path, f"it raised {type(error).__name__}: {error}"[:300]))
                continue
            digest = digest_of(symbols)[:KEY_BYTES]
            if file.earlier and file.earlier.digest == digest:
                report.files[file.number] = file.earlier._replace(key=file.key)
            else:
                report.files[file.number] = FileResolution(layer, file.key, digest)
                yield LayerFile(file.number, self._texts.first_line(file.path), self._texts.read(file.path), symbols)
        self._uncollected += gc.get_count()[0]


# By the owner of their work, each with the timer that will free it.
_idle: dict[str, tuple[_Session, threading.Timer]] = {}


@contextmanager
def _session(reader: IndexReader, work: str) -> Iterator[_Session]:
    """A process cannot know whether the next batch will come to it, so it keeps the session for a moment."""
    session = _take_idle(work) or _Session(reader, work)
    yield session
    timer = threading.Timer(_IDLE_SECONDS, _free, [work])
    timer.daemon = True
    _idle[work] = session, timer
    timer.start()


def _take_idle(work: str) -> _Session | None:
    """Those of other work are dropped."""
    taken = {owner: kept for owner in list(_idle) if (kept := _idle.pop(owner, None))}
    for _, timer in taken.values():
        timer.cancel()
    return taken[work][0] if work in taken else None


def _free(work: str) -> None:
    if _idle.pop(work, None):
        gc.collect()
