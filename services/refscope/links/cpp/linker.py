"""Decides which C++ files need resolving, and makes each segment's resolution table from what the batches report.

A segment starts from the known table, of any source, that has the right key for most of its files. Only the others are
resolved, and only those whose symbols then differ go into a new layer. So branches share what they have in common.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from refscope.garbage import collector_paused
from refscope.index.codec import unpack
from refscope.index.manifest import SegmentInfo, StoredFile
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import FileResolution, build_table, derived_entries, read_tables, table_owners
from refscope.index.tables import FIRST_WITH_DECLARATIONS
from refscope.links.cpp.keys import SourceGraph, is_resolvable
from refscope.links.cpp.work import Batch, Pending, Report, load_batches, load_settled, save_work, unresolved
from refscope.links.linker import Linked, LinkRequest, Piece, Work
from refscope.links.tablegen.headers import generated_headers

# A query reads every layer of a segment.
_MOST_LAYERS = 4
_LAYERS_SPARED_BY_FOLDING = 2
# After resolving no more than this of a watched source, a process keeps the headers that it has parsed.
_FEW_FILES = 50


@collector_paused()
def link_cpp(request: LinkRequest) -> Linked | Work:
    settled = Linked({}, _outdated(request.files))
    by_segment: dict[SegmentInfo, list[StoredFile]] = {}
    for file in filter(is_resolvable, request.files):
        by_segment.setdefault(file.segment, []).append(file)
    if not by_segment:
        return settled
    reader, memo = request.reader, {} if request.memo is None else request.memo
    graph = SourceGraph(reader, request.files, generated_headers(reader, request.derived), memo.get("C++"))
    known, batches = table_owners(request.known), []
    # One request brings them all into the cache.
    read_tables(reader.cache, [owner for segment in by_segment for owner in known.get(segment.id, ())])
    for segment, files in by_segment.items():
        batch = _plan_batch(reader, graph, files, known.get(segment.id, []))
        if batch.pending:
            batches.append(batch)
        else:
            settled.derived.update(batch.derived)
    memo["C++"] = graph
    if not batches:
        return settled
    owner = request.new_owner()
    pending = [file.path for batch in batches for file in batch.pending]
    table = graph.file_table(pending, is_lasting=request.memo is not None and len(pending) <= _FEW_FILES)
    save_work(request.store, owner, table, batches, settled)
    return Work(owner, [(len(batch.pending), sum(file.size for file in batch.pending)) for batch in batches])


def _outdated(files: Sequence[StoredFile]) -> list[str]:
    old = (file for file in files if file.segment.analyser_version < FIRST_WITH_DECLARATIONS)
    count = sum(file.language == "cpp" and not file.partial for file in old)
    advice = "names in them, or declared by them, stay unresolved until `refscope reindex`"
    return [f"an older version indexed {count:,} of the C++ files: {advice}"] if count else []


def _plan_batch(reader: IndexReader, graph: SourceGraph, files: list[StoredFile], owners: list[str]) -> Batch:
    """`files` are the source's in one segment, and `owners` those of that segment's known tables."""
    keys = {file.number: graph.key(file.path) for file in files}
    batch, current = Batch(files[0].segment, [], {}, {}), set[int]()
    for owner, table in zip(owners, read_tables(reader.cache, owners), strict=True):
        if table.has_keys(keys):
            return Batch(batch.segment, [], {}, derived_entries(owner, batch.segment.id, table.layers))
        rows = {number: row for number, row in table.files().items() if number in keys}
        matching = {number for number, row in rows.items() if row.key == keys[number]}
        if len(matching) > len(current) or not batch.derived:
            current, batch.before = matching, rows
            batch.derived = derived_entries(owner, batch.segment.id, table.layers)
    folded = _layers_to_fold(batch.before.values())
    for file in files:
        earlier = batch.before.get(file.number)
        if earlier and earlier.layer in folded:
            earlier = None
        if earlier is None or file.number not in current:
            includer = graph.includers.get(file.path)
            batch.pending.append(Pending(file.path, file.number, file.size, keys[file.number], includer, earlier))
    return batch


def _layers_to_fold(rows: Collection[FileResolution]) -> set[str]:
    """The smallest, if there is no room for another. Their files are resolved again, into the new layer."""
    layers = [layer for layer, _ in Counter(row.layer for row in rows).most_common()]
    return set(layers[_LAYERS_SPARED_BY_FOLDING:]) if len(layers) >= _MOST_LAYERS else set()


def join_batches(request: LinkRequest, work: str, reports: Mapping[Piece, bytes | str]) -> Linked:
    linked = load_settled(request.store, work)
    batches = load_batches(request.store, work, range(len({piece.batch for piece in reports})))
    results = [dict(batch.before) for batch in batches]
    for piece, data in sorted(reports.items()):
        pending, rows = batches[piece.batch].pending[piece.first : piece.end], results[piece.batch]
        if isinstance(data, str):
            report = Report(warnings=[unresolved(file.path, data) for file in pending])
        else:
            report = unpack(data, Report)
        # A file that failed has no row, so the next ingest tries it again.
        for file in pending:
            rows.pop(file.number, None)
        rows.update(report.files)
        linked.warnings.extend(report.warnings)
    blobs = []
    for batch, rows in zip(batches, results, strict=True):
        derived = batch.derived
        if rows != batch.before:
            blob, derived = build_table(request.new_owner(), batch.segment.id, batch.segment.files, rows)
            blobs.append(blob)
        linked.derived.update(derived)
    request.store.put_blobs(blobs)
    return linked
