"""Works out a source's files after a job, from what the job made and what the source holds by now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from refscope.errors import InputError
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.ingest.batch import analyse_into_segment
from refscope.ingest.documenting import store_segment
from refscope.ingest.job import Counts
from refscope.ingest.order import Change
from refscope.ingest.origins import amended
from refscope.ingest.plan import Report
from refscope.ingest.records import JobRecord, new_owner
from refscope.ingest.replacing import overwritten_rows, refuse, replaced_files
from refscope.ingest.request import would_be_emptied
from refscope.inputs.documents import excerpt_document, merge_excerpts
from refscope.model import Document, Excerpt, Origin, Skipped

Files = dict[str, StoredFile]


@dataclass
class Results:
    """What the batches and the plan yield, whatever the source holds by now."""

    analysed: list[StoredFile]
    kept: list[StoredFile]
    rebuilt: Files
    excerpts: dict[str, Excerpt]
    removed: list[str]
    report: Report
    origin: Origin

    @property
    def written(self) -> Files:
        return {file.path: file for file in (*self.kept, *self.analysed)}

    def change(self, job: JobRecord) -> Change:
        if job.kind == "replace":
            return Change(job.submitted, is_tree=True)
        return Change(job.submitted, False, [*self.written, *self.removed], list(self.excerpts.items()))


def compose(
    reader: IndexReader, job: JobRecord, results: Results, before: Files, later: Sequence[Change], report: Report
) -> tuple[list[StoredFile], Counts]:
    """`later` are the changes that overtook the job; none is a tree. `order.py` says how they are kept."""
    written = results.written
    if not job.may_replace:
        digests = {path: file.digest for path, file in written.items()}
        refuse(job.source, replaced_files(reader, before, job.kind, digests, results.excerpts))
    counts = Counts(analysed=len(results.analysed), unchanged=len(results.kept))
    files = written if job.kind == "replace" else before | written
    for path in results.removed:
        files.pop(path, None)

    settled = {path for change in later for path in change.paths}
    for path in settled:
        files.pop(path, None)
    files.update((path, before[path]) for path in settled & before.keys())
    for path, rebuilt in results.rebuilt.items():
        if path in files and files[path].digest == rebuilt.digest:
            files[path] = rebuilt
            counts.rebuilt += 1

    listings = _Listings(reader, files)
    listings.merge(((path, rows) for path, rows in results.excerpts.items() if path not in settled), report)
    listings.merge(
        ((path, rows) for change in later for path, rows in change.excerpts if path not in settled), Report()
    )
    if documents := listings.changed():
        built = analyse_into_segment(new_owner(job.id), documents, report.warnings)
        segment = store_segment(reader, built, report.warnings)
        files.update((file.path, file) for file in reader.segment_files([segment]))
    counts.analysed += len(documents)
    counts.unchanged += len(listings.merged) - len(documents)

    if not files:
        raise InputError(would_be_emptied(job.source))
    counts.removed, counts.total = len(before.keys() - files.keys()), len(files)
    return sorted(files.values(), key=attrgetter("path")), counts


def origin_after(
    job: JobRecord, results: Results, present: Origin, later: Sequence[Change], *, changed: bool
) -> Origin:
    """`changed` says whether the job changes the source's content."""
    if job.kind in ("add", "reindex"):
        return amended(present, results.written) if changed else present
    return amended(results.origin, [path for change in later for path in change.paths]) if later else results.origin


class _Listings:
    """Merging waits until publishing so that two listings of one file, sent at once, both count."""

    def __init__(self, reader: IndexReader, files: Files) -> None:
        self._reader, self._files = reader, files
        self.merged: dict[str, Excerpt] = {}

    def merge(self, excerpts: Iterable[tuple[str, Excerpt]], report: Report) -> None:
        for path, excerpt in excerpts:
            stored = self._files.get(path)
            if stored and not stored.partial:
                reason = "the source has the complete file, which a listing never overwrites"
                report.skipped.append(Skipped(path, reason))
                continue
            earlier = self.merged.get(path) or (self._reader.document(stored).content if stored else None)
            if isinstance(earlier, Excerpt):
                if count := overwritten_rows(earlier, excerpt):
                    report.warnings.append(f"{path}: the listing overwrote {count:,} of the stored rows")
                self.merged[path] = merge_excerpts(earlier, excerpt)
            else:
                self.merged[path] = excerpt

    def changed(self) -> list[Document]:
        """In path order."""
        documents = (excerpt_document(path, self.merged[path]) for path in sorted(self.merged))
        return [new for new in documents if new.path not in self._files or self._files[new.path].digest != new.digest]
