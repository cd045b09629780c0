"""A job's last step: join its files with what the source holds now, link them, and swap the catalog."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from refscope.compiled import why_interpreted
from refscope.errors import DAMAGE, ConflictError, InputError, UnavailableError
from refscope.index.catalog import Catalog, Published, read_catalog, update_catalog
from refscope.index.codec import unpack
from refscope.index.file_sets import lacks_documents, undocumented
from refscope.index.manifest import build_manifest
from refscope.index.reader import IndexReader
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.composing import Files, Results, compose, origin_after
from refscope.ingest.damage import readable_snapshots, sound_facts
from refscope.ingest.job import Counts
from refscope.ingest.linking import LinkStep, SteppedBackError
from refscope.ingest.order import Change, changes_blob, load_changes
from refscope.ingest.origins import check_update
from refscope.ingest.plan import Entry, Plan, Report, selected
from refscope.ingest.records import (
    SKIPPED_IN_RECORD,
    JobRecord,
    new_owner,
    save_skipped,
    update_job,
)
from refscope.ingest.request import nothing_to_index
from refscope.ingest.stamps import Stamps, load_stamps, stamps_blob
from refscope.links.linker import ParallelMap
from refscope.model import Origin, Skipped
from refscope.store.protocol import Store

_ATTEMPTS = 200
_MOST_WARNINGS = 50

_log = logging.getLogger(__name__)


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
        link_step = LinkStep(reader, job, map_units, is_watched=plan.origin.watcher is not None)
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
    """Marks the job as done if it has published. From `publishing` on, only the swap ends a live job's claim.

    Any process may get here first, also after a crash, so this is where the source's alias moves.
    """
    if job.live and job.progress.phase == "publishing" and job.id not in read_catalog(store).claims:
        try:
            follow_catalog(store, job.source)
        except UnavailableError as error:
            job.warnings.append(f"the alias of {job.source!r} lags until a later collection can move it: {error}")
        job.end("done")
    return job.state == "done"


def _claim_present(store: Store, job: JobRecord) -> tuple[Published | None, list[str]]:
    """Adds the source's present snapshot to the job's claim. Returns it, and all that the job has claimed."""

    def claim(catalog: Catalog) -> tuple[Published | None, list[str]]:
        if (claimed := catalog.claims.get(job.id)) is None:
            raise _WithdrawnError
        present = catalog.sources.get(job.source)
        if present and present.snapshot not in claimed:
            claimed.append(present.snapshot)
        return present, claimed

    return update_catalog(store, claim)


def _gather_results(
    reader: IndexReader, job: JobRecord, plan: Plan, batch: Callable[[int], Sequence[Entry]]
) -> Results:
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
    results = Results(
        analysed=[file for file in built if file.path not in rebuilt_paths],
        kept=selected(reader, plan.kept),
        rebuilt={file.path: file for file in (*selected(reader, plan.borrowed), *rebuilt)},
        excerpts=dict(plan.excerpts),
        # A file that has become binary, say, is one that a fresh ingest of the tree would not have.
        removed=[*plan.removed, *(file.path for file in report.skipped if job.kind == "update")],
        report=report,
        origin=plan.origin,
    )
    is_empty = not (results.analysed or results.kept or results.excerpts or results.removed)
    if is_empty and job.kind in ("replace", "add"):
        raise InputError(nothing_to_index(job.source, report.skipped))
    return results


def _try_to_publish(reader: IndexReader, job: JobRecord, results: Results, link_step: LinkStep) -> bool:
    """False if another job changed the source meanwhile."""
    store = reader.store
    present, claimed = _claim_present(store, job)
    base = present.snapshot if present else None
    if base is None and job.kind == "reindex":
        raise InputError(f"the source {job.source!r} was removed")
    if job.kind == "update":
        check_update(job.source, results.origin, present)
    report = Report(skipped=list(results.report.skipped), warnings=list(results.report.warnings))
    before, changes = _read_present(reader, job, present)
    # A reindex changes no content, so it has no place in the order.
    own = [] if job.kind == "reindex" else [results.change(job)]
    later = [change for change in changes if own and change.turn > job.submitted]
    published = None
    if any(change.is_tree for change in later):
        report.warnings.append(f"a later ingest of {job.source!r} finished first, and its content was kept")
        counts = Counts(total=len(before))
    else:
        if later:
            report.warnings.append(f"later changes to {job.source!r} finished first, and were kept")
        files, counts = compose(reader, job, results, before, later, report)
        changed = bool(counts.analysed or counts.removed) or any(before.get(f.path) != f for f in results.kept)
        origin = origin_after(job, results, present.origin if present else Origin(), later, changed=changed)
        # A watcher also sends files that were only touched.
        if job.kind != "update" or changed or counts.rebuilt or not present or origin != present.origin:
            # The source's own facts come first, as of two that fit equally a linker takes the first.
            snapshots = readable_snapshots(reader, sorted(claimed, key=lambda snapshot: snapshot != base))
            known = sound_facts(snapshots, read_catalog(store).damaged)
            derived, warnings = link_step.link(base, files, known)
            report.warnings += warnings
            snapshot = new_owner(job.id)
            manifest, summary = build_manifest(snapshot, files, derived)
            # Only a tree's stamps are kept, as those of loose files would pile up.
            stamps = results.report.stamps if job.kind == "replace" else load_stamps(store, base) if base else Stamps()
            recent = [*(later if job.kind == "replace" else changes), *own]
            store.put_blobs([manifest, stamps_blob(snapshot, stamps), changes_blob(store, snapshot, recent)])
            store.settle()
            if reader.settings.documents == "on":
                if store.documents:
                    store.documents.settle()
                if undocumented(store, {file.segment for file in files}):
                    report.warnings.append(lacks_documents(job.source))
            turn = max(job.submitted, present.turn if present else 0)
            published = Published(snapshot, summary, time.time(), turn, origin)
    _commit(store, job.id, counts, report)

    def swap(catalog: Catalog) -> bool:
        if job.id not in catalog.claims:
            raise _WithdrawnError
        if catalog.sources.get(job.source) != present:
            return False
        del catalog.claims[job.id]
        if published:
            catalog.sources[job.source] = published
        return True

    return update_catalog(store, swap)


def _read_present(reader: IndexReader, job: JobRecord, present: Published | None) -> tuple[Files, list[Change]]:
    if present is None:
        return {}, []
    is_latest = present.turn <= job.submitted
    files: Files = {}
    changes: list[Change] = []
    # The latest job needs no list of changes, and the latest tree nothing of what it replaces. That mends a source.
    with suppress(*DAMAGE if is_latest and job.kind == "replace" and job.may_replace else ()):
        files = {file.path: file for file in reader.snapshot(present.snapshot).files()}
    with suppress(*DAMAGE if is_latest else ()):
        changes = load_changes(reader.store, present)
    return files, changes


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
