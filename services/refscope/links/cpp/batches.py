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
from refscope.languages.density import TOO_DENSE, is_too_dense
from refscope.links.cpp.graph import digest_of
from refscope.links.cpp.sema.resolver import Resolver
from refscope.links.cpp.texts import Texts
from refscope.links.cpp.work import Pending, Report, load_batches, load_file_table, unresolved
from refscope.links.garbage import collector_paused
from refscope.links.linker import Piece

_IDLE_SECONDS = 5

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
    """What a process keeps from one batch of a source to the next: above all, the headers that it has parsed.

    Those are millions of objects, and only the walk of a parsed file leaves cycles of garbage. So all that exists
    before each walk is frozen, and until the resolver is dropped the collector looks only at what the walk made.
    """

    def __init__(self, reader: IndexReader, work: str) -> None:
        self._table = load_file_table(reader.store, work)
        self._texts = Texts(reader, self._table)
        self._resolver = self._new_resolver()

    def _new_resolver(self) -> Resolver:
        includes = self._table.includes
        return Resolver(self._parsable_text, lambda path: includes.get(path, {}))

    def _parsable_text(self, path: str) -> bytes:
        """What a header that is too dense declares stays unresolved, as with one that is missing."""
        return b"" if is_too_dense(text := self._texts.read(path)) else text

    def changed_files(self, files: Sequence[Pending], layer: str, report: Report) -> Iterator[LayerFile]:
        """Yields the files for the layer, and enters all in the report."""
        self._texts.fetch(path for file in files for path in (file.path, file.includer) if path)
        for file in files:
            if any(is_too_dense(self._texts.read(path)) for path in (file.path, file.includer) if path):
                report.warnings.append(unresolved(file.path, f"{TOO_DENSE}, or the file that includes it has"))
                continue
            if self._resolver.is_full:
                self._resolver = self._new_resolver()
                _collect_all()
            try:
                symbols = self._resolver.resolve(file.path, file.includer, on_parsed=gc.freeze)
            except RefscopeError:
                raise
            except Exception as error:
                _log.info("the resolver failed", extra={"path": file.path}, exc_info=True)
                report.warnings.append(unresolved(file.path, f"it raised {type(error).__name__}: {error}"[:300]))
                continue
            finally:
                gc.collect(0)
            if symbols.is_cut:
                report.warnings.append(f"{file.path} is too intricate to resolve in full: some names stay unresolved")
            digest = digest_of(symbols)[:KEY_BYTES]
            if file.earlier and file.earlier.digest == digest:
                report.files[file.number] = file.earlier._replace(key=file.key)
            else:
                report.files[file.number] = FileResolution(layer, file.key, digest)
                yield LayerFile(file.number, self._texts.first_line(file.path), self._texts.read(file.path), symbols)


def _collect_all() -> None:
    gc.unfreeze()
    gc.collect()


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
    for owner in _idle.keys() - {work}:
        _free(owner)
    if not (kept := _idle.pop(work, None)):
        return None
    session, timer = kept
    timer.cancel()
    return session


def _free(work: str) -> None:
    if _idle.pop(work, None):
        _collect_all()
