"""A job's last step: join its files with what the source holds now, link them, and swap the catalog."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from refscope.compiled import why_interpreted
from refscope.errors import ConflictError, InputError
from refscope.index.catalog import Catalog, Published, read_catalog, update_catalog
from refscope.index.codec import unpack
from refscope.index.manifest import StoredFile, build_manifest
from refscope.index.reader import IndexReader
from refscope.ingest.batch import analyse_into_segment
from refscope.ingest.job import Counts
from refscope.ingest.linking import LinkStep, SteppedBackError
from refscope.ingest.plan import Entry, Plan, Report, selected
from refscope.ingest.records import (
    SKIPPED_IN_RECORD,
    JobRecord,
    find_job,
    job_of,
    new_owner,
    save_skipped,
    update_job,
)
from refscope.ingest.request import nothing_to_index
from refscope.ingest.stamps import Stamps, load_stamps, stamps_blob
from refscope.inputs.documents import excerpt_document, merge_excerpts
from refscope.links.linker import ParallelMap
from refscope.model import Document, Excerpt, Skipped
from refscope.store.protocol import Store

_ATTEMPTS = 200
_MOST_WARNINGS = 50

_log = logging.getLogger(__name__)


@dataclass
class _Results:
    """What the batches and the plan yield, whatever the source holds by now."""

    analysed: list[StoredFile]
    kept: list[StoredFile]
    rebuilt: dict[str, StoredFile]
    excerpts: list[tuple[str, Excerpt]]
    report: Report


class _WithdrawnError(Exception):
    """The job was cancelled or ended by another process."""


def finish(
    reader: IndexReader,
    job: JobRecord,
    plan: Plan,
    batch: Callable[[int], Sequence[Entry]],
    map_units: ParallelMap = map,
) -> None:
    """Ends the job as done, or adds tasks that must come first, or raises.

    It may run again after a crash at any point, and twice at once.
    """
    store = reader.store
    try:
        _claim_present(store, job)
        results = _gather_results(reader, job, plan, batch)
        link_step = LinkStep(store, job, map_units)
        for attempt in range(_ATTEMPTS):
            if _try_to_publish(reader, job, results, link_step):
                break
            time.sleep(random.uniform(0, min(1, 0.05 * attempt)))
        else:
            raise ConflictError(f"other jobs keep changing {job.source!r}; try again")
    except SteppedBackError:
        return
    except _WithdrawnError:
        pass
    update_job(store, job.id, partial(conclude, store))


def conclude(store: Store, job: JobRecord) -> bool:
    """Marks the job as done if it has published. From `publishing` on, only the swap ends a live job's claim."""
    if job.live and job.progress.phase == "publishing" and job.id not in read_catalog(store).claims:
        job.end("done")
    return job.state == "done"


def _claim_present(store: Store, job: JobRecord) -> tuple[str | None, list[str]]:
    """Adds the source's present snapshot to the job's claim. Returns it, and all that the job has claimed."""

    def claim(catalog: Catalog) -> tuple[str | None, list[str]]:
        if (claimed := catalog.claims.get(job.id)) is None:
            raise _WithdrawnError
        present = catalog.sources[job.source].snapshot if job.source in catalog.sources else None
        if present and present not in claimed:
            claimed.append(present)
        return present, claimed

    return update_catalog(store, claim)


def _gather_results(
    reader: IndexReader, job: JobRecord, plan: Plan, batch: Callable[[int], Sequence[Entry]]
) -> _Results:
    done = [task for task in job.tasks.values() if task.report and not task.work]
    reports = [unpack(data, Report) for data in reader.store.get_blobs([task.report for task in done]).values()]
    report = Report(
        skipped=[*plan.skipped, *(file for report in reports for file in report.skipped)],
        warnings=[*plan.warnings, *sorted(warning for report in reports for warning in report.warnings)],
        stamps=Stamps.join([plan.stamps, *(report.stamps for report in reports)]),
    )
    rebuilt_paths = set(plan.rebuilt)
    for task in job.tasks.values():
        if task.poison and not task.work:
            path = batch(task.batch)[task.first].path
            reason = f"its analysis failed {task.deaths} times; the last time, {task.poison}"
            if path in rebuilt_paths:
                report.warnings.append(f"{path} keeps its earlier index: {reason}")
            else:
                report.skipped.append(Skipped(path, reason))
    built = reader.segment_files([task.segment for task in done if task.segment])
    rebuilt = [file for file in built if file.path in rebuilt_paths]
    results = _Results(
        analysed=[file for file in built if file.path not in rebuilt_paths],
        kept=selected(reader, plan.kept),
        rebuilt={file.path: file for file in (*selected(reader, plan.borrowed), *rebuilt)},
        excerpts=plan.excerpts,
        report=report,
    )
    if job.kind != "reindex" and not (results.analysed or results.kept or results.excerpts):
        raise InputError(nothing_to_index(job.source, report.skipped))
    return results


def _try_to_publish(reader: IndexReader, job: JobRecord, results: _Results, link_step: LinkStep) -> bool:
    """False if another job changed the source meanwhile."""
    store = reader.store
    base, claimed = _claim_present(store, job)
    if base is None and job.kind == "reindex":
        raise InputError(f"the source {job.source!r} was removed")
    report = Report(skipped=list(results.report.skipped), warnings=list(results.report.warnings))
    before = {file.path: file for file in reader.snapshot(base).files()} if base else {}
    published = None
    if base and _is_outdated(store, job, base):
        report.warnings.append(f"a later ingest of {job.source!r} finished first, and its content was kept")
        counts = Counts(total=len(before))
    else:
        files, counts = _compose(reader, job, results, before, report)
        known: dict[str, str] = {}
        # The source's own facts come first, as of two that fit equally a linker takes the first.
        for snapshot in sorted(claimed, key=lambda snapshot: snapshot != base):
            known.update(reader.snapshot(snapshot).manifest.derived)
        derived, warnings = link_step.link(base, files, known)
        report.warnings += warnings
        snapshot = new_owner(job.id)
        manifest, summary = build_manifest(snapshot, files, derived)
        # Only a tree's stamps are kept, as those of loose files would pile up.
        stamps = results.report.stamps if job.kind == "replace" else load_stamps(store, base) if base else Stamps()
        store.put_blobs([manifest, stamps_blob(snapshot, stamps)])
        store.settle()
        published = Published(snapshot, summary, time.time())
    _commit(store, job.id, counts, report)

    def swap(catalog: Catalog) -> bool:
        if job.id not in catalog.claims:
            raise _WithdrawnError
        present = catalog.sources.get(job.source)
        if (present.snapshot if present else None) != base:
            return False
        del catalog.claims[job.id]
        if published:
            catalog.sources[job.source] = published
        return True

    return update_catalog(store, swap)


def _is_outdated(store: Store, job: JobRecord, base: str) -> bool:
    """Of two trees for one source, the one submitted later wins, whichever finishes first."""
    other = find_job(store, job_of(base)) if job.kind == "replace" else None
    return other is not None and other.kind == "replace" and other.submitted > job.submitted


def _compose(
    reader: IndexReader, job: JobRecord, results: _Results, before: dict[str, StoredFile], report: Report
) -> tuple[list[StoredFile], Counts]:
    counts = Counts(analysed=len(results.analysed), unchanged=len(results.kept))
    files = {} if job.kind == "replace" else dict(before)
    files.update((file.path, file) for file in (*results.kept, *results.analysed))
    for path, rebuilt in results.rebuilt.items():
        if path in files and files[path].digest == rebuilt.digest:
            files[path] = rebuilt
            counts.rebuilt += 1
    if documents := _merge_listings(reader, results.excerpts, files, counts, report):
        built = analyse_into_segment(new_owner(job.id), documents, report.warnings)
        reader.store.put_blobs(built.blobs)
        files.update((file.path, file) for file in reader.segment_files([built.info]))
    counts.removed, counts.total = len(before.keys() - files.keys()), len(files)
    return [files[path] for path in sorted(files)], counts


def _merge_listings(
    reader: IndexReader,
    excerpts: list[tuple[str, Excerpt]],
    files: dict[str, StoredFile],
    counts: Counts,
    report: Report,
) -> list[Document]:
    """Merging waits until now so that two listings of one file, sent at once, both count."""
    documents = []
    for path, excerpt in sorted(excerpts, key=lambda pair: pair[0]):
        stored = files.get(path)
        earlier = reader.document(stored).content if stored and stored.partial else None
        if stored and not stored.partial:
            report.skipped.append(Skipped(path, "the source has the complete file, which a listing never overwrites"))
            continue
        document = excerpt_document(path, merge_excerpts(earlier, excerpt) if isinstance(earlier, Excerpt) else excerpt)
        if stored and stored.digest == document.digest:
            counts.unchanged += 1
        else:
            counts.analysed += 1
            documents.append(document)
    return documents


def _commit(store: Store, job_id: str, counts: Counts, report: Report) -> None:
    """Records the outcome ahead of the swap. From here on the job cannot be cancelled."""
    skipped = sorted(report.skipped, key=lambda file: file.path)
    save_skipped(store, job_id, skipped)
    counts.skipped = len(skipped)
    warnings = list(dict.fromkeys(report.warnings))
    if len(warnings) > _MOST_WARNINGS:
        for warning in warnings[_MOST_WARNINGS:]:
            _log.info(warning)
        warnings[_MOST_WARNINGS:] = [f"and {len(warnings) - _MOST_WARNINGS} more warnings"]

    def commit(job: JobRecord) -> None:
        if not job.live:
            raise _WithdrawnError
        job.progress.phase, job.interpreted = "publishing", why_interpreted() or None
        job.counts, job.skipped, job.warnings = counts, skipped[:SKIPPED_IN_RECORD], warnings

    update_job(store, job_id, commit)
