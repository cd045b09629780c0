"""Stores a new segment with its documents. The embedded store gets only their ranked words."""

from collections.abc import Collection
from typing import cast

import msgspec

from refscope.garbage import collector_paused
from refscope.index.builder import BuiltSegment
from refscope.index.documents import make_documents
from refscope.index.manifest import SegmentInfo
from refscope.index.passages import Passages, covered_files
from refscope.index.reader import IndexReader
from refscope.index.word_index import build_word_index
from refscope.store.protocol import Store


class _UnwrittenBlobs:
    """All of a store that reading a segment needs. It spares fetching what has only just been made."""

    def __init__(self, built: BuiltSegment) -> None:
        self._data = {blob.key: blob.data for blob in built.blobs}

    def get_blobs(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: self._data[key] for key in keys}


@collector_paused()
def store_segment(reader: IndexReader, built: BuiltSegment, warnings: list[str]) -> SegmentInfo:
    """Returns its description, which counts its documents."""
    store = reader.store
    store.put_blobs(built.blobs)
    if reader.settings.documents == "off":
        return built.info
    segment = IndexReader(cast(Store, _UnwrittenBlobs(built))).segment(built.info)
    count = 0
    if (files := covered_files(segment)).any():
        passages = Passages(segment, files)
        if store.documents:
            count = store.documents.put(make_documents(segment, passages, warnings))
        else:
            listed = list(passages)
            store.put_blobs(build_word_index(segment, listed) if listed else [])
            count = len(listed)
    return msgspec.structs.replace(built.info, documents=count)
