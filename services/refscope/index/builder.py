"""Encodes a batch of analysed documents as one segment."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from refscope.index import tables
from refscope.index.analysis import AnalysedDocument
from refscope.index.arrays import distinct, pack_positions
from refscope.index.codec import Int64s, compress, pack, to_planes, to_steps
from refscope.index.collectors import (
    DeclarationCollector,
    FunctionCollector,
    Lines,
    OccurrenceCollector,
    StatementCollector,
    StretchCollector,
)
from refscope.index.crossings import CrossingCollector, CrossingsTable
from refscope.index.grams import build_grams
from refscope.index.manifest import SegmentInfo
from refscope.index.names import frame
from refscope.index.numbering import NumberedText, Numbering
from refscope.index.terms import build_terms
from refscope.index.text_words import with_ascii_twins
from refscope.model import LANGUAGES, Excerpt
from refscope.store.protocol import Blob

# Showing a hit decompresses one chunk, and a text search narrows to chunks.
_CHUNK_BYTES = 32 * 1024


class BuiltSegment(NamedTuple):
    info: SegmentInfo
    blobs: list[Blob]


def build_segment(segment_id: str, documents: Iterable[AnalysedDocument], analyser_version: int) -> BuiltSegment:
    """The documents come in path order."""
    builder = _Builder()
    for document in documents:
        builder.add(document)
    return builder.finish(segment_id, analyser_version)


class _Builder:
    def __init__(self) -> None:
        self._texts: list[bytes] = []
        self._bases = [0]
        self._paths: list[bytes] = []
        self._digests: list[bytes] = []
        self._sizes: list[int] = []
        self._languages = bytearray()
        self._excerpts: dict[int, tables.ExcerptRows] = {}
        self._symbols, self._qualified = OccurrenceCollector(tables.SYMBOLS), OccurrenceCollector(tables.QUALIFIED)
        self._opcodes, self._registered = OccurrenceCollector(tables.OPCODES), OccurrenceCollector(tables.REGISTERED)
        self._functions, self._statements = FunctionCollector(), StatementCollector()
        self._builders, self._arms = StretchCollector(), StretchCollector()
        self._supplies, self._demands = CrossingCollector(), CrossingCollector()
        self._includes: dict[int, tables.FileIncludes] = {}
        self._caveats: dict[int, tables.Caveats] = {}
        self._declarations = DeclarationCollector()

    def add(self, analysed: AnalysedDocument) -> None:
        document, language, analysis = analysed
        path = document.path.encode()
        if b"\n" in path or (self._paths and path <= self._paths[-1]):
            raise ValueError(f"paths must be single lines in ascending order: {document.path!r}")
        text = self._add_rows(document.content) if isinstance(document.content, Excerpt) else document.content
        self._paths.append(path)
        self._digests.append(document.digest)
        self._sizes.append(len(text))
        self._languages.append(LANGUAGES.index(language))

        base = self._bases[-1]
        self._texts.append(text if not text or text.endswith(b"\n") else text + b"\n")
        self._bases.append(base + len(self._texts[-1]))
        self._symbols.add(base, analysis.references, analysis.bindings)
        self._qualified.add(base, analysis.qualified)
        self._opcodes.add(base, analysis.opcodes)
        self._registered.add(base, analysis.registered)
        self._functions.add(base, analysis.functions)
        self._statements.add(base, analysis.statements)
        self._builders.add(base, analysis.builders)
        self._arms.add(base, analysis.arms)
        self._supplies.add(base, analysis.supplies)
        self._demands.add(base, analysis.demands)
        self._declarations.add(base, analysis.declarations)
        if analysis.includes or analysis.interface:
            self._includes[len(self._paths) - 1] = tables.FileIncludes(tuple(analysis.includes), analysis.interface)
        if document.caveats or analysis.problem:
            self._caveats[len(self._paths) - 1] = tables.Caveats(document.caveats, analysis.problem)

    def _add_rows(self, excerpt: Excerpt) -> bytes:
        """Returns their text."""
        rows = excerpt.rows
        self._excerpts[len(self._paths)] = tables.ExcerptRows(
            [row.line for row in rows], [row.function for row in rows], [row.tag for row in rows], excerpt.searched
        )
        return b"".join(row.text.encode() + b"\n" for row in rows)

    def finish(self, segment: str, analyser_version: int) -> BuiltSegment:
        text = b"".join(self._texts)
        self._texts.clear()
        lines = Lines(text)
        chunk_lines = distinct(lines.starts.searchsorted([*range(0, len(text), _CHUNK_BYTES), len(text)]))
        words = NumberedText(text, self._symbols.numbering)
        blobs = _text_blobs(segment, text, lines.starts[chunk_lines], words)
        blobs += self._symbols.finish(segment, lines, words)
        del text, words
        for occurrences in (self._qualified, self._opcodes, self._registered):
            blobs += occurrences.finish(segment, lines)

        functions, region_starts, region_functions = self._functions.finish(lines)
        layout = tables.LayoutTable(
            file_lines=to_steps(lines.starts.searchsorted(self._bases)),
            languages=bytes(self._languages),
            partial=bytes(number in self._excerpts for number in range(len(self._paths))),
            chunk_lines=to_steps(chunk_lines),
            region_starts=pack_positions(region_starts),
            region_owners=to_planes(region_functions + 1),
            file_functions=to_steps(np.array(self._functions.file_starts)),
        )
        packed = {
            tables.LAYOUT: pack(layout),
            tables.PATHS: compress(frame(self._paths)),
            tables.FILES: pack(tables.FilesTable(b"".join(self._digests), to_planes(np.array(self._sizes, np.int64)))),
            tables.EXCERPTS: pack(self._excerpts),
            tables.FUNCTIONS: pack(functions),
            tables.FUNCTION_NAMES: compress(self._functions.names(qualified=False)),
            tables.QUALIFIED_NAMES: compress(self._functions.names(qualified=True)),
            tables.STATEMENTS: pack(self._statements.finish(lines)),
            tables.LABELS: pack(tables.LabelsTable(self._builders.finish(lines), self._arms.finish(lines))),
            tables.CROSSINGS: pack(CrossingsTable(self._supplies.finish(lines), self._demands.finish(lines))),
            tables.INCLUDES: pack(self._includes),
            tables.CAVEATS: pack(self._caveats),
            tables.DECLARATIONS: pack(self._declarations.finish(lines)),
        }
        blobs += [Blob(f"{segment}/{name}", data) for name, data in packed.items()]
        unparsed = tuple(number for number, caveats in self._caveats.items() if caveats.problem)
        info = SegmentInfo(segment, len(self._paths), sum(self._sizes), analyser_version, unparsed)
        return BuiltSegment(info, blobs)


def _text_blobs(segment: str, text: bytes, cuts: Int64s, words: NumberedText) -> list[Blob]:
    """The text in chunks of whole lines, and the indexes of the grams and the words in each."""
    texts = [text[start:end] for start, end in pairwise(cuts.tolist())]
    blobs = [Blob(f"{segment}/{tables.TEXT}/{number}", compress(chunk)) for number, chunk in enumerate(texts)]
    blobs += build_grams(segment, texts)
    if (twinned := list(map(with_ascii_twins, texts))) != texts:
        words, cuts = NumberedText(b"".join(twinned), Numbering()), np.cumsum([0, *map(len, twinned)])
    del texts, twinned
    chunks, numbers = words.distinct_words(cuts)
    return blobs + build_terms(f"{segment}/{tables.WORDS}", words.numbering.terms(), numbers, (chunks,))
