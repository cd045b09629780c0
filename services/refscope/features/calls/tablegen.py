"""Counts the calls of a name in TableGen's `[{ }]` blocks. Only a build could say which functions they end up in.

It gives the total of `call:NAME lang:tablegen`. Every walk asks, and nearly always there is none, so this decodes only
the lines of a name's postings until one lies in such a file.
"""

import numpy as np

from refscope.features.source_view import SourceView, literal_term
from refscope.index import tables
from refscope.index.analysis import CALL
from refscope.index.arrays import Bools, holding
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.languages.version import OLDEST_SOUND_VERSION
from refscope.model import LANGUAGES
from refscope.query.syntax import Query

_TABLEGEN = LANGUAGES.index("tablegen")


def tablegen_calls(source: SourceView, name: str) -> int:
    """In lines."""
    snapshot = source.snapshot
    if any(info.unparsed or info.analyser_version < OLDEST_SOUND_VERSION for info in snapshot.manifest.segments):
        # The query also warns of the files that it may misread.
        return sum(1 for _ in source.hits(Query((literal_term("call", [name]), literal_term("lang", ["tablegen"])))))
    files = _tablegen_files(snapshot)
    keys = {index: snapshot.segments[index].key(tables.SYMBOLS) for index in files}
    search, count = source.reader.term_search(list(keys.values()), [Pattern(Glob.of(name))]), 0
    for index, key in keys.items():
        if search.may_match(key) and (postings := search.postings(key)).terms:
            lines = postings.column(0)
            if np.count_nonzero(is_there := files[index][holding(snapshot.segments[index].layout.file_lines, lines)]):
                count += len(set(lines[is_there & (postings.column(2) & tables.ROLE_MASK == CALL)].tolist()))
    return count


def _tablegen_files(snapshot: Snapshot) -> dict[int, Bools]:
    """For each segment that has any."""

    def choose() -> tuple[dict[int, Bools], int]:
        chosen = {}
        for index, layout in snapshot.layouts(range(len(snapshot.segments))).items():
            files, live = layout.languages == _TABLEGEN, snapshot.live_files(index)
            if (files := files if live is None else files & live).any():
                chosen[index] = files
        return chosen, sum(files.nbytes for files in chosen.values())

    assert snapshot.id, "unpublished snapshots would share one entry"
    return snapshot.reader.cache.computed(f"TableGen files of {snapshot.id}", choose)
