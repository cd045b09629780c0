"""The step that runs in parallel: read some files, analyse them, and store them as one segment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from refscope.index.analysis import AnalysedDocument
from refscope.index.builder import BuiltSegment, build_segment
from refscope.index.codec import pack
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader
from refscope.index.tables import Caveats
from refscope.ingest.documenting import store_segment
from refscope.ingest.plan import Entry, Rebuilt, Report, Staged
from refscope.ingest.records import new_owner
from refscope.ingest.staging import StageReader
from refscope.ingest.stamps import mark, stamp_of
from refscope.inputs.documents import load_document, renewed
from refscope.inputs.opening import InputFile
from refscope.languages.analysing import analyse_documents
from refscope.languages.version import ANALYSER_VERSION
from refscope.model import Document, Skipped
from refscope.store.protocol import Blob


def run_batch(reader: IndexReader, job_id: str, plan: str, entries: Sequence[Entry]) -> tuple[str, SegmentInfo | None]:
    """Returns the key of its report, and its segment unless every file was skipped. No two attempts share a blob."""
    report = Report()
    documents = _documents(reader, StageReader(reader.store, plan), entries, report)
    segment: SegmentInfo | None = None
    if first := next(documents, None):
        built = analyse_into_segment(new_owner(job_id), chain([first], documents), report.warnings)
        segment = store_segment(reader, built, report.warnings)
    key = f"{new_owner(job_id)}/report"
    reader.store.put_blobs([Blob(key, pack(report))])
    return key, segment


def analyse_into_segment(segment_id: str, documents: Iterable[Document], warnings: list[str]) -> BuiltSegment:
    """The documents come in path order. Each adds its caveats to the warnings."""

    def analysed() -> Iterator[AnalysedDocument]:
        for each in analyse_documents(documents):
            warnings.extend(Caveats(each.document.caveats, each.analysis.problem).warnings(each.document.path))
            yield each

    return build_segment(segment_id, analysed(), ANALYSER_VERSION)


def read_input(file: InputFile) -> bytes | Skipped:
    """A file may vanish or turn out unreadable after it was listed."""
    try:
        return file.read()
    except OSError as error:
        return Skipped(file.path, f"cannot be read: {error.strerror or error}")


def _documents(reader: IndexReader, stage: StageReader, entries: Sequence[Entry], report: Report) -> Iterator[Document]:
    for entry in entries:
        if isinstance(entry, InputFile):
            entry.read_ahead()
    marks = []
    for entry in entries:
        if isinstance(entry, Rebuilt):
            segment = reader.segment(entry.segment)
            yield renewed(segment.document(segment.files(entry.number, entry.number + 1)[0]))
            continue
        raw = stage.read(entry.offset, entry.size) if isinstance(entry, Staged) else read_input(entry)
        stamp = entry.stamp if isinstance(entry, Staged) else stamp_of(entry)
        if isinstance(raw, Skipped):
            report.skipped.append(raw)
        elif isinstance(document := load_document(entry.path, raw, entry.encoding), Skipped):
            report.skipped.append(document)
            if stamp is not None:
                report.stamps.skipped[mark(stamp)] = document.reason
        else:
            marks.append(mark(stamp, document.digest))
            yield document
    report.stamps.texts = b"".join(marks)
