"""Which files' documents a source or a question takes in, and whether those documents are all there."""

from collections.abc import Iterable, Mapping

from refscope.index.arrays import Bools, where
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import Snapshot
from refscope.store.documents import FileSet, file_key
from refscope.store.protocol import Store

# For each segment, which of its files count; None if all do.
Selection = Mapping[SegmentInfo, Bools | None]


def live_files(snapshot: Snapshot) -> Selection:
    return {info: snapshot.live_files(index) for index, info in enumerate(snapshot.manifest.segments)}


def file_set(selection: Selection) -> FileSet:
    """Of each segment it lists the files that count or those that do not, whichever are fewer."""
    files = FileSet([], [], [])
    for info, marks in selection.items():
        if not info.documents:
            continue
        if marks is not None and 2 * marks.sum() < len(marks):
            files.also.extend(file_key(info.id, number) for number in where(marks).tolist())
            continue
        files.segments.append(info.id)
        if marks is not None:
            files.without.extend(file_key(info.id, number) for number in where(~marks).tolist())
    return files


def undocumented(store: Store, segments: Iterable[SegmentInfo]) -> set[SegmentInfo]:
    """Those that were stored with no documents, and those that have lost some."""
    counts = store.documents.counts() if store.documents else None
    return {
        info
        for info in segments
        if info.documents is None or (counts is not None and counts.get(info.id, 0) != info.documents)
    }


def lacks_documents(source: str) -> str:
    return (
        f"the source {source!r} lacks documents, which `about`, `similar` and its alias need: it was stored with "
        f"REFSCOPE_DOCUMENTS=off or by an older refscope, or they were deleted; run `refscope reindex {source}` "
        "with REFSCOPE_DOCUMENTS=on"
    )
