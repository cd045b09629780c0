"""Works out which of a request's files need analysis, and which stored files to move while at it."""

from collections.abc import Callable, Collection, Iterable, Sequence

from refscope.errors import NotFoundError
from refscope.index.catalog import Catalog, update_catalog
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader, Snapshot, unknown_source
from refscope.ingest.batch import read_input
from refscope.ingest.compaction import files_to_move
from refscope.ingest.plan import Entry, Plan, Rebuilt, select
from refscope.ingest.request import Request
from refscope.ingest.stamps import Stamps, load_stamps, mark, stamp_of
from refscope.inputs.documents import digest_of, load_document
from refscope.inputs.opening import InputFile
from refscope.languages.version import ANALYSER_VERSION
from refscope.model import Skipped
from refscope.store.batches import by_count
from refscope.store.protocol import Store

# Below this, starting processes costs more than hashing in one.
_PARALLEL_BYTES = 64 << 20
_FILES_PER_CALL = 2000

# A file, and the digests under which its path is stored.
Question = tuple[InputFile, list[bytes]]
# The stored digest that it has; else why it cannot be indexed; else None, as it needs analysis.
Answer = bytes | Skipped | None
Mapper = Callable[[Callable[[Sequence[Question]], list[Answer]], Iterable[Sequence[Question]]], Iterable[list[Answer]]]


def claim_sources(store: Store, job_id: str) -> dict[str, str]:
    """Opens the job's claim on every source's present snapshot, and returns those by source."""

    def claim(catalog: Catalog) -> dict[str, str]:
        snapshots = {name: published.snapshot for name, published in catalog.sources.items()}
        catalog.claims[job_id] = sorted(snapshots.values())
        return snapshots

    return update_catalog(store, claim)


def make_plan(
    reader: IndexReader, request: Request, claimed: dict[str, str], map_calls: Mapper
) -> tuple[Plan, list[Entry]]:
    """The entries are in no order, and each path has at most one."""
    snapshots = {name: reader.snapshot(snapshot) for name, snapshot in claimed.items()}
    own = snapshots.pop(request.source, None)
    kept: list[StoredFile] = []
    changed: list[InputFile] = []
    if request.kind == "reindex":
        if own is None:
            raise NotFoundError(unknown_source(request.source, Catalog()))
        plan, moved = _plan_reindex(reader, own, list(snapshots.values()))
    else:
        plan = Plan(excerpts=list(request.excerpts.items()), skipped=list(request.skipped), warnings=request.warnings)
        plan.removed = request.removed
        kept, changed = _compare(reader, request, own, list(snapshots.values()), plan, map_calls)
        staying = kept
        if own and request.kind == "add":
            replaced = {*request.files, *request.excerpts, *request.removed}
            staying = [*kept, *(file for file in own.files() if file.path not in replaced)]
        shared = {segment.id for snapshot in snapshots.values() for segment in snapshot.manifest.segments}
        # A new branch takes its segments as they are, so that it costs no more than its own changes.
        moved = files_to_move(staying, shared) if own else []
    plan.kept, plan.rebuilt = select(kept), [file.path for file in moved]
    return plan, [*changed, *(Rebuilt(file.path, file.size, file.segment, file.number) for file in moved)]


def _plan_reindex(reader: IndexReader, own: Snapshot, others: list[Snapshot]) -> tuple[Plan, list[StoredFile]]:
    """Branches that shared a file before an upgrade share it again afterwards."""
    files = own.files()
    stale = {file.path: file.digest for file in files if file.segment.analyser_version < ANALYSER_VERSION}
    versions = (file for found in _stored_versions(reader, stale, None, others).values() for file in reversed(found))
    borrowed = {file.path: file for file in versions if file.digest == stale[file.path]}
    return Plan(borrowed=select(borrowed.values())), [file for file in files if file.path not in borrowed]


def _compare(
    reader: IndexReader, request: Request, own: Snapshot | None, others: list[Snapshot], plan: Plan, map_calls: Mapper
) -> tuple[list[StoredFile], list[InputFile]]:
    """Sorts the files into stored and changed ones. Those that are skipped, and all stamps, go into the plan."""
    stored = _stored_versions(reader, request.files, own, others)
    if not stored:
        return [], list(request.files.values())
    earlier = load_stamps(reader.store, own.id) if own else Stamps()
    earlier_marks = earlier.text_marks()
    # In a tree that is mostly stored, the unknown paths are mostly binary files: weed them out before batches are cut.
    mostly_stored = 2 * len(stored) > len(request.files)
    kept, changed, marks = [], [], []
    questions: list[Question] = []
    for file in request.files.values():
        versions = stored.get(file.path, ())
        for version in versions if earlier_marks else ():
            if (seen := mark(stamp_of(file), version.digest)) in earlier_marks:
                kept.append(version)
                marks.append(seen)
                break
        else:
            if earlier.skipped and (reason := earlier.skipped.get(mark(stamp_of(file)))):
                _skip(plan, file, reason)
            elif versions or mostly_stored:
                questions.append((file, [version.digest for version in versions]))
            else:
                changed.append(file)

    in_parallel = sum(file.size for file, _ in questions) > _PARALLEL_BYTES
    calls = by_count(questions, _FILES_PER_CALL)
    answers = (answer for part in (map_calls if in_parallel else map)(_examine, calls) for answer in part)
    for (file, digests), answer in zip(questions, answers, strict=True):
        if answer is None:
            changed.append(file)
        elif isinstance(answer, Skipped):
            _skip(plan, file, answer.reason)
        else:
            kept.append(stored[file.path][digests.index(answer)])
            marks.append(mark(stamp_of(file), answer))
    plan.stamps.texts = b"".join(marks)
    return kept, changed


def _stored_versions(
    reader: IndexReader, paths: Collection[str], own: Snapshot | None, others: list[Snapshot]
) -> dict[str, list[StoredFile]]:
    """The usable stored files of each of these paths. The source's own segments and then large ones come first."""
    if not paths:
        return {}
    foreign = (segment for snapshot in others for segment in snapshot.manifest.segments)
    segments = [*(own.manifest.segments if own else ()), *sorted(foreign, key=lambda segment: -segment.bytes)]
    versions: dict[str, list[StoredFile]] = {}
    for segment in dict.fromkeys(segments):
        if segment.analyser_version == ANALYSER_VERSION:
            for file in reader.segment_files([segment]):
                if file.path in paths and not file.partial:
                    versions.setdefault(file.path, []).append(file)
    return versions


def _examine(questions: Sequence[Question]) -> list[Answer]:
    answers: list[Answer] = []
    for file, digests in questions:
        raw = read_input(file)
        if isinstance(raw, Skipped):
            # The batch tries again and reports it, so that a passing failure is not remembered under the stamp.
            answers.append(None)
        elif (digest := digest_of(raw)) in digests:
            answers.append(digest)
        else:
            document = load_document(file.path, raw)
            answers.append(document if isinstance(document, Skipped) else None)
    return answers


def _skip(plan: Plan, file: InputFile, reason: str) -> None:
    plan.skipped.append(Skipped(file.path, reason))
    if file.stamp is not None:
        plan.stamps.skipped[mark(stamp_of(file))] = reason
