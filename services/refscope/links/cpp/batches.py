"""The step that runs in parallel: resolve some files of one segment, and store what has changed as a layer."""

import gc
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from refscope.errors import RefscopeError
from refscope.garbage import collect_all, collector_paused
from refscope.index.codec import pack
from refscope.index.layer_builder import LayerFile, build_layer
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import KEY_BYTES, FileResolution
from refscope.languages.density import TOO_DENSE, is_too_dense
from refscope.links.cpp.graph import digest_of, reachable
from refscope.links.cpp.sema.resolver import Resolver
from refscope.links.cpp.texts import Texts
from refscope.links.cpp.work import FileTable, Pending, Report, load_batches, load_file_table, unresolved
from refscope.links.linker import Piece

_IDLE_SECONDS = 5
_IDLE_SECONDS_OF_WATCHED = 1800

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

    Parsing its headers is most of what a saved file costs, so a watched source's session goes on to the next job.
    Symbols depend only on the interfaces in sight, so the resolver serves until one that it has read differs.
    """

    def __init__(self, reader: IndexReader, table: FileTable) -> None:
        self._table, self._texts = table, Texts(reader, table)
        self._resolver = Resolver(self._parsable_text, lambda path: self._table.includes.get(path, {}))
        # In a lasting session, each header that the resolver may have read, with its visible digest.
        self._parsed: dict[str, bytes] = {}

    @property
    def is_lasting(self) -> bool:
        return self._table.visible is not None

    def go_on_to(self, reader: IndexReader, table: FileTable) -> bool:
        """False if it cannot serve that work."""
        if not self.is_lasting or table.visible is None:
            return False
        if any(self._parsed.get(path, digest) != digest for path, digest in table.visible.items()):
            return False
        self._texts.close()
        self._table, self._texts = table, Texts(reader, table)
        return True

    def close(self) -> None:
        """Frees it without the collector, whose pass would cost a small job in a large process more than its work."""
        self._resolver.close()
        self._texts.close()
        del self._resolver

    def _note_headers(self, main: str) -> None:
        if visible := self._table.visible:
            includes = self._table.includes
            self._parsed.update((path, visible[path]) for path in reachable(includes, includes[main].values()))

    def _parsable_text(self, path: str) -> bytes:
        """What a header that is too dense declares stays unresolved, as with one that is missing."""
        return b"" if is_too_dense(text := self._texts.read(path)) else text

    def changed_files(self, files: Sequence[Pending], layer: str, report: Report) -> Iterator[LayerFile]:
        """Yields the files for the layer, and enters all in the report."""
        own = {path for file in files for path in (file.path, file.includer) if path}
        self._texts.fetch(own | (reachable(self._table.includes, own) - self._parsed.keys()))
        for file in files:
            text = self._texts.read(file.path)
            if is_too_dense(text) or (file.includer and is_too_dense(self._texts.read(file.includer))):
                report.warnings.append(unresolved(file.path, f"{TOO_DENSE}, or the file that includes it has"))
                continue
            self._resolver.make_room()
            self._note_headers(file.includer or file.path)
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
                yield LayerFile(file.number, self._texts.first_line(file.path), text, symbols)


# By the owner of their work, each with the timer that will free it.
_idle: dict[str, tuple[_Session, threading.Timer]] = {}


@contextmanager
def _session(reader: IndexReader, work: str) -> Iterator[_Session]:
    """A process cannot know whether the next batch will come to it, so it keeps the session for a moment."""
    session = _take_idle(work)
    if session is None:
        table = load_file_table(reader.store, work)
        session = _take_over(reader, table) or _Session(reader, table)
    yield session
    timer = threading.Timer(_IDLE_SECONDS_OF_WATCHED if session.is_lasting else _IDLE_SECONDS, _free, [work])
    timer.daemon = True
    _idle[work] = session, timer
    timer.start()


def _take_idle(work: str) -> _Session | None:
    if not (kept := _idle.pop(work, None)):
        return None
    session, timer = kept
    timer.cancel()
    return session


def _take_over(reader: IndexReader, table: FileTable) -> _Session | None:
    """Sessions of other work are dropped, unless one can serve this."""
    for work in list(_idle):
        if session := _take_idle(work):
            if session.go_on_to(reader, table):
                return session
            session.close()
    return None


def _free(work: str) -> None:
    if session := _take_idle(work):
        session.close()
        collect_all()
