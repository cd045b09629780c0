"""Works out which of a request's files need analysis, and which stored files to move while at it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from refscope.errors import DAMAGE, NotFoundError
from refscope.index import tables
from refscope.index.catalog import Catalog, update_catalog
from refscope.index.file_sets import undocumented
from refscope.index.manifest import SegmentInfo, StoredFile
from refscope.index.reader import IndexReader, Snapshot, unknown_source
from refscope.index.segment import decode_caveats
from refscope.ingest.batch import read_input
from refscope.ingest.compaction import files_to_move, share_of_a_save
from refscope.ingest.damage import Survey, readable_snapshots
from refscope.ingest.origins import check_update
from refscope.ingest.plan import Entry, Plan, Rebuilt, select
from refscope.ingest.records import job_of
from refscope.ingest.request import Request
from refscope.ingest.stamps import Stamps, load_stamps, mark, stamp_of
from refscope.inputs.documents import digest_of, load_document
from refscope.inputs.opening import InputFile
from refscope.languages.version import ANALYSER_VERSION
from refscope.model import Folder, Skipped
from refscope.store.batches import by_count
from refscope.store.protocol import Store

# Below this, starting processes costs more than hashing in one.
_PARALLEL_BYTES = 64 << 20
_FILES_PER_CALL = 2000
_JOBS_BEFORE_COMPACTING = 12

# A file, and the digests under which its path is stored.
Question = tuple[InputFile, list[bytes]]
# The stored digest that it has; else why it cannot be indexed; else None, as it needs analysis.
Answer = bytes | Skipped | None
Mapper = Callable[[Callable[[Sequence[Question]], list[Answer]], Iterable[Sequence[Question]]], Iterable[list[Answer]]]


class _Stored(NamedTuple):
    """What a job may use again: the snapshots of its own source and of the others, but for the damaged owners."""

    reader: IndexReader
    own: Snapshot | None
    others: list[Snapshot]
    damaged: set[str]
    unfit: set[SegmentInfo]  # their files are analysed again, to gain documents or to shed them
    stamped: list[str]  # the snapshots whose stamps may tell what the request's files hold

    def versions(self, paths: Collection[str]) -> dict[str, list[StoredFile]]:
        """The usable stored files of each of these paths. The source's own segments and then large ones come first."""
        if not paths:
            return {}
        foreign = (segment for snapshot in self.others for segment in snapshot.manifest.segments)
        segments = [*(self.own.manifest.segments if self.own else ()), *sorted(foreign, key=lambda s: -s.bytes)]
        versions: dict[str, list[StoredFile]] = {}
        for segment in dict.fromkeys(segments):
            is_current = segment.analyser_version == ANALYSER_VERSION and segment not in self.unfit
            if is_current and segment.id not in self.damaged:
                for file in self._files(segment):
                    if file.path in paths and not file.partial:
                        versions.setdefault(file.path, []).append(file)
        return versions

    def caveats(self, kept: Iterable[StoredFile]) -> Iterator[str]:
        """Of the stored files that are new to the source, as whoever ingests it has not been told."""
        by_segment: defaultdict[SegmentInfo, dict[int, StoredFile]] = defaultdict(dict)
        for file in kept:
            by_segment[file.segment][file.number] = file
        for segment, files in by_segment.items():
            try:
                caveats = self.reader.cache.get(f"{segment.id}/{tables.CAVEATS}", decode_caveats)
            except DAMAGE:
                # The survey of what is reused has the last word on damage.
                continue
            for file in (files[number] for number in caveats if number in files):
                if not self.own or self.own.find(file.path) != file:
                    yield from caveats[file.number].warnings(file.path)

    def _files(self, segment: SegmentInfo) -> list[StoredFile]:
        try:
            return self.reader.segment_files([segment])
        except DAMAGE:
            self.damaged.add(segment.id)
            return []


def claim_sources(store: Store, job_id: str) -> Catalog:
    """Opens the job's claim on every source's present snapshot, and returns the catalog that lists those."""

    def claim(catalog: Catalog) -> Catalog:
        catalog.claims[job_id] = sorted(published.snapshot for published in catalog.sources.values())
        return catalog

    return update_catalog(store, claim)


def make_plan(reader: IndexReader, request: Request, catalog: Catalog, map_calls: Mapper) -> tuple[Plan, list[Entry]]:
    """The entries are in no order, and each path has at most one."""
    if request.kind == "update":
        check_update(request.source, request.origin, catalog.sources.get(request.source))
    names = {published.snapshot: name for name, published in catalog.sources.items()}
    others = {names[snapshot.id]: snapshot for snapshot in readable_snapshots(reader, names)}
    own = others.pop(request.source, None)
    if own is None and request.source in catalog.sources and request.kind != "replace":
        # Only a tree can do without a damaged manifest.
        own = reader.snapshot(catalog.sources[request.source].snapshot)
    segments = {segment for each in (own, *others.values()) if each for segment in each.manifest.segments}
    unfit = _unfit(reader, request, segments)
    stored = _Stored(reader, own, list(others.values()), set(catalog.damaged), unfit, _stamped(request, catalog))
    plan, entries = _plan(request, stored, map_calls)
    # A watcher's first job looked for damage, and it would be most of an update's work.
    if request.kind != "update" and (found := _damage_in_reused(request, plan, stored)):
        stored.damaged.update(found)
        plan, entries = _plan(request, stored, map_calls)
    adds = request.kind in ("add", "update")
    for name, snapshot in (others | ({request.source: own} if own and adds else {})).items():
        if stored.damaged & snapshot.manifest.owners():
            plan.warnings.append(f"the source {name!r} is damaged; `refscope doctor` says what to do")
    return plan, entries


def _stamped(request: Request, catalog: Catalog) -> list[str]:
    """The source's own snapshot, and the latest that was read from the same folder, as another branch may have been."""
    if request.kind == "update":
        # Its files have just been touched.
        return []
    alike = [each for each in catalog.sources.values() if _is_same_folder(each.origin.folder, request.origin.folder)]
    latest = max(alike, key=lambda published: published.updated, default=None)
    return list({each.snapshot for each in (catalog.sources.get(request.source), latest) if each})


def _is_same_folder(one: Folder | None, other: Folder | None) -> bool:
    return one is not None and other is not None and (one.machine, one.path) == (other.machine, other.path)


def _unfit(reader: IndexReader, request: Request, segments: set[SegmentInfo]) -> set[SegmentInfo]:
    """Those that do not match the setting for documents. With it off, only a reindex minds."""
    if reader.settings.documents == "off":
        return {segment for segment in segments if request.kind == "reindex" and segment.documents is not None}
    if reader.store.documents:
        reader.store.documents.require_shards()
    return undocumented(reader.store, segments)


def _damage_in_reused(request: Request, plan: Plan, stored: _Stored) -> Collection[str]:
    segments = {segment for segment, _ in (*plan.kept, *plan.borrowed)}
    sharing = [snapshot for snapshot in stored.others if not segments.isdisjoint(snapshot.manifest.segments)]
    if stored.own and (segments or request.kind == "replace"):
        sharing.insert(0, stored.own)
    survey = Survey(stored.reader)
    survey.of_reused(segments, sharing, whole=request.verify)
    if survey.damaged:
        survey.record()
    return survey.damaged


def _plan(request: Request, stored: _Stored, map_calls: Mapper) -> tuple[Plan, list[Entry]]:
    own = stored.own
    kept: list[StoredFile] = []
    changed: list[InputFile] = []
    if request.kind == "reindex":
        if own is None:
            raise NotFoundError(unknown_source(request.source, Catalog()))
        plan, moved = _plan_reindex(own, stored)
    else:
        plan = Plan(
            excerpts=list(request.excerpts.items()),
            removed=request.removed,
            skipped=list(request.skipped),
            warnings=list(request.warnings),
            origin=request.origin,
        )
        kept, changed = _compare(request, stored, plan, map_calls)
        plan.warnings += stored.caveats(kept)
        # A new branch takes its segments as they are, so that it costs no more than its own changes.
        moved = _compacted(request, stored, own, kept) if own else []
    plan.kept, plan.rebuilt = select(kept), [file.path for file in moved]
    return plan, [*changed, *(Rebuilt(file.path, file.size, file.segment, file.number) for file in moved)]


def _compacted(request: Request, stored: _Stored, own: Snapshot, kept: list[StoredFile]) -> list[StoredFile]:
    is_save = request.kind == "update" and bool(request.files or request.removed)
    # Each save adds a segment, which is named after its job. Until there are some, a large source need not be listed.
    if is_save and len({job_of(segment.id) for segment in own.manifest.segments}) < _JOBS_BEFORE_COMPACTING:
        return []
    staying = kept
    if request.kind != "replace":
        replaced = {*request.files, *request.excerpts, *request.removed}
        sound = (file for file in own.files() if file.segment.id not in stored.damaged)
        staying = [*kept, *(file for file in sound if file.path not in replaced)]
    shared = {segment.id for snapshot in stored.others for segment in snapshot.manifest.segments}
    moved = files_to_move(staying, shared)
    return share_of_a_save(moved, sum(file.size for file in request.files.values())) if is_save else moved


def _plan_reindex(own: Snapshot, stored: _Stored) -> tuple[Plan, list[StoredFile]]:
    """Branches that shared a file before an upgrade, or before documents were turned on or off, share it afterwards."""
    files = own.files()
    is_outdated = any(
        each in stored.unfit or each.analyser_version < ANALYSER_VERSION for each in own.manifest.segments
    )
    # Its files that are up to date are looked for too, or it would stop sharing those.
    digests = {file.path: file.digest for file in files if is_outdated}
    versions = (file for found in stored._replace(own=None).versions(digests).values() for file in reversed(found))
    borrowed = {file.path: file for file in versions if file.digest == digests[file.path]}
    return Plan(borrowed=select(borrowed.values())), [file for file in files if file.path not in borrowed]


def _compare(
    request: Request, usable: _Stored, plan: Plan, map_calls: Mapper
) -> tuple[list[StoredFile], list[InputFile]]:
    """Sorts the files into stored and changed ones. Those that are skipped, and all stamps, go into the plan."""
    stored = usable.versions(request.files)
    if not stored:
        return [], list(request.files.values())
    earlier = Stamps.join(load_stamps(usable.reader.store, snapshot) for snapshot in usable.stamped)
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


def _examine(questions: Sequence[Question]) -> list[Answer]:
    answers: list[Answer] = []
    for file, digests in questions:
        raw = read_input(file)
        if isinstance(raw, Skipped):
            # The batch tries again and reports it, so that a passing failure is not remembered under the stamp.
            answers.append(None)
        elif (digest := digest_of(raw, file.encoding)) in digests:
            answers.append(digest)
        elif digests:
            # It was text, so it most likely still is, and decoding it is left to the batch.
            answers.append(None)
        else:
            document = load_document(file.path, raw, encoding=file.encoding)
            answers.append(document if isinstance(document, Skipped) else None)
    return answers


def _skip(plan: Plan, file: InputFile, reason: str) -> None:
    plan.skipped.append(Skipped(file.path, reason))
    if file.stamp is not None:
        plan.stamps.skipped[mark(stamp_of(file))] = reason
