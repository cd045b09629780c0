"""Makes a segment's readable documents, from its own text and postings, so that they agree with a query's hits."""

from collections.abc import Iterator

import numpy as np

from refscope.index import tables
from refscope.index.analysis import CALL
from refscope.index.arrays import COLUMN_BITS, distinct
from refscope.index.codec import Int64s
from refscope.index.lookups import Postings, postings_by_name
from refscope.index.passages import Passage, Passages
from refscope.index.ranked_words import Splitter
from refscope.index.segment import Segment
from refscope.store.documents import LONGEST_NAME, FunctionDocument, file_key

# A document must fit a request. Its text and each of its lists of names are cut at this size.
MOST_BYTES = 4 << 20
_TERM_BITS = 32


class _NamesByPassage:
    def __init__(self, terms: list[str], pairs: Int64s, end_number: int) -> None:
        """Each pair is a passage's number, and below it a term's index."""
        pairs = distinct(np.sort(pairs[pairs >= 0]))
        self._names = np.array(terms, object)[pairs & (1 << _TERM_BITS) - 1].tolist()
        self._bounds = pairs.searchsorted(np.arange(end_number + 1) << _TERM_BITS).tolist()

    def __getitem__(self, number: int) -> list[str]:
        names: list[str] = self._names[self._bounds[number] : self._bounds[number + 1]]
        return names


def ranked_text(passage: Passage) -> bytes:
    return passage.comment + passage.text[:MOST_BYTES]


def make_documents(segment: Segment, passages: Passages, warnings: list[str]) -> Iterator[tuple[int, FunctionDocument]]:
    symbols, calls, builds = _names(segment, passages)
    names, qualified = segment.function_names().all(), segment.function_names(qualified=True).all()
    files, file_lines, splitter = segment.files(), segment.layout.file_lines.tolist(), Splitter()
    for passage in passages:
        number, file = passage.number, files[passage.file]
        rows = segment.excerpts[file.number].lines if file.partial else range(1, file.lines + 1)
        document = FunctionDocument(
            path=file.path,
            language=file.language,
            first_line=rows[min(passage.first_line - file_lines[file.number], len(rows) - 1)],
            last_line=rows[min(passage.last_line - file_lines[file.number], len(rows) - 1)],
            partial=file.partial,
            text=passage.text[:MOST_BYTES].decode(errors="ignore"),
            symbols=symbols[number],
            calls=calls[number],
            builds=builds[number],
            segment=segment.info.id,
            file=file_key(segment.info.id, file.number),
        )
        if number < len(names):
            document.function, document.qualified_function = names[number], qualified[number]
            document.name_words = splitter.name_words(names[number][:LONGEST_NAME].encode()).decode()
            document.words = splitter.words(ranked_text(passage)).decode()
        if max(len(passage.text), len(document.qualified_function or "")) > LONGEST_NAME:
            warnings.extend(_fit(document, len(passage.text)))
        yield number, document


def _names(segment: Segment, passages: Passages) -> tuple[_NamesByPassage, _NamesByPassage, _NamesByPassage]:
    """Each passage's symbols, calls and built opcodes."""

    def pairs(postings: Postings, indexes: Int64s) -> Int64s:
        numbers = passages.numbers_at(postings.column(0) << COLUMN_BITS | postings.column(1))
        return numbers << _TERM_BITS | indexes.repeat(postings.counts)

    keys = segment.key(tables.SYMBOLS), segment.key(tables.OPCODES)
    symbols, opcodes = map(postings_by_name(segment.store, segment.cache, dict.fromkeys(keys)).__getitem__, keys)
    used = pairs(symbols, np.arange(len(symbols.terms)))
    # One opcode may be written with several qualifiers.
    built, indexes = np.unique(np.array([term.partition("\t")[0] for term in opcodes.terms], object), False, True)
    return (
        _NamesByPassage(symbols.terms, used, passages.end_number),
        _NamesByPassage(symbols.terms, used[symbols.column(2) & tables.ROLE_MASK == CALL], passages.end_number),
        _NamesByPassage(built.tolist(), pairs(opcodes, indexes), passages.end_number),
    )


def _fit(document: FunctionDocument, size: int) -> Iterator[str]:
    """Cuts what the server could not take, and says what a search of the document will miss."""
    place = f"the search server's document for {document.path}:{document.first_line}"
    if max(map(len, (document.qualified_function or "", *document.symbols))) > LONGEST_NAME:
        yield f"{place} cannot be found by a name of over {LONGEST_NAME:,} characters; refscope's queries find it"
    if document.function and document.qualified_function:
        document.function = document.function[:MOST_BYTES]
        document.qualified_function = document.qualified_function[:MOST_BYTES]
    if size > MOST_BYTES:
        document.truncated = True
        for names in (document.symbols, document.calls, document.builds):
            del names[np.cumsum(list(map(len, names))).searchsorted(MOST_BYTES, "right") :]
        yield f"{place} is cut at {MOST_BYTES >> 20} MiB; refscope's queries search all of it"
