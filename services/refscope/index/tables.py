"""The stored shape of a segment: its blobs' names and their fields. Changing any of it changes the format."""

import msgspec

from refscope.index.arrays import PackedPositions
from refscope.model import ROLES

LAYOUT, PATHS, FILES, EXCERPTS, FUNCTIONS = "layout", "paths", "files", "excerpts", "functions"
STATEMENTS, LABELS, TEXT = "statements", "labels", "text"
# Segments of an analyser version before this one lack the next five.
FIRST_WITH_DECLARATIONS = 2
INCLUDES, DECLARATIONS, CAVEATS, CROSSINGS = "includes", "declarations", "caveats", "crossings"
GRAMS = "grams"
# Lists of names, by function. They are large, and most queries need only one of them.
FUNCTION_NAMES, QUALIFIED_NAMES = "function-names", "qualified-names"

# Term indexes of occurrences. Their columns are line, column, detail and binding.
SYMBOLS, REGISTERED = "symbols", "registered"
# The same, but a term is a name, a tab, and its qualifier as written (`ADD\tISD::`), so that names sort together.
QUALIFIED, OPCODES = "qualified", "opcodes"
# Every word of the text, with the chunks that hold it.
WORDS = "words"
# Only in the embedded store, and only if the segment has documents: see `word_index.py`.
RANKED, RANKED_LENGTHS = "ranked", "ranked-lengths"

# A detail is the role, and above it the occurrence's length in bytes if that is not its name's length.
# A binding is 0 for none, 2n + 1 for a definition n lines above, and 2n for one n lines below.
ROLE_BITS = 4
ROLE_MASK = (1 << ROLE_BITS) - 1
DEF_ROLE = ROLES.index("def")

DIGEST_BYTES = 16


def function_names(qualified: bool) -> str:
    return QUALIFIED_NAMES if qualified else FUNCTION_NAMES


def qualified_term(written: bytes) -> bytes:
    qualifier, separator, name = written.rpartition(b"::")
    return name + b"\t" + qualifier + separator


class LayoutTable(msgspec.Struct, array_like=True):
    """Where files, text chunks and regions start. A region's owner is 0, or 1 plus its function's number."""

    file_lines: bytes
    languages: bytes
    partial: bytes
    chunk_lines: bytes
    region_starts: PackedPositions
    region_owners: bytes
    file_functions: bytes


class FilesTable(msgspec.Struct, array_like=True):
    digests: bytes
    sizes: bytes


class ExcerptRows(msgspec.Struct, array_like=True):
    """What a partial file has beside its rows' texts."""

    lines: list[int]
    functions: list[str | None]
    tags: list[str | None]
    searched: tuple[str, ...]


class FunctionsTable(msgspec.Struct, array_like=True):
    """A name's length is 0 where the definition is not known, as in a listing."""

    name_lines: bytes
    name_columns: bytes
    name_lengths: bytes
    lines_above: bytes
    lines_below: bytes
    file_local: bytes


class StatementsTable(msgspec.Struct, array_like=True):
    """`back` is 0 where each line is a statement, or else 1 plus how many pieces earlier the statement began."""

    starts: PackedPositions
    back: bytes


class StretchesTable(msgspec.Struct, array_like=True):
    """Labelled stretches in the order of their starts. `counts` deals the labels out to them."""

    starts: PackedPositions
    end_lines_below: bytes
    end_columns: bytes
    counts: bytes
    labels: bytes


class FileIncludes(msgspec.Struct, array_like=True, frozen=True):
    """A file's `Analysis.includes` and `Analysis.interface`. They are stored by file number, unless both are empty."""

    includes: tuple[str, ...] = ()
    interface: bytes = b""


class Caveats(msgspec.Struct, array_like=True):
    """A file's `Document.caveats` and `Analysis.problem`. They are stored by file number, unless it has neither."""

    of_text: tuple[str, ...] = ()
    problem: str | None = None

    def warnings(self, path: str) -> list[str]:
        return [*self.of_text, *[f"{path} was {self.problem}"] * bool(self.problem)]


class DeclarationsTable(msgspec.Struct, array_like=True):
    """`lines` and `columns` each have a column for the start, the end, the comment's start and the comment's end.

    A line is 2n for n lines below the name's, and 2n - 1 for n lines above.
    """

    names: PackedPositions
    lines: list[bytes]
    columns: list[bytes]


class LabelsTable(msgspec.Struct, array_like=True):
    builders: StretchesTable
    arms: StretchesTable
