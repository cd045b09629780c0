"""Lists the published sources."""

import time

from refscope.index.catalog import Published, read_catalog
from refscope.index.reader import IndexReader
from refscope.languages.version import ANALYSER_VERSION
from refscope.model import Source


def list_sources(reader: IndexReader) -> list[Source]:
    return [_describe(name, published) for name, published in sorted(read_catalog(reader.store).sources.items())]


def _describe(name: str, published: Published) -> Source:
    summary = published.summary
    return Source(
        name=name,
        files=summary.files,
        partial_files=summary.partial_files,
        lines=summary.lines,
        bytes=summary.bytes,
        functions=summary.functions,
        languages=summary.languages,
        updated=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(published.updated)),
        stale=summary.analyser_version < ANALYSER_VERSION,
        revision=published.origin.revision,
        modified=published.origin.modified,
    )
