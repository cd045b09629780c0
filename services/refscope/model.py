"""The types that inputs, the index, the API and the command line share. Field names are the JSON names."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from refscope.errors import Mend

# In both lists, a name's position is its stored code: only append. Each language has a folder in `languages/`.
LANGUAGES = ("cpp", "tablegen", "llvm", "mir", "text", "mlir")
ROLES = ("use", "def", "decl", "call", "case", "write", "run", "check")
KINDS = ("method", "function", "field", "variable", "enumerator", "type", "namespace", "macro", "local")
# What a completion is.
ValueKind = Literal["symbol", "function", "path", "source", "role", "language", "term", "value"]
FACETS = (
    "function", "path", "directory", "symbol", "role", "language", "source", "builds", "under",
    "qualified_symbol", "kind",
)  # fmt: skip
MAX_CONTEXT = 100


class Row(Struct, frozen=True):
    """One row of a listing. `tag` is OpenGrok's `kind` or `kind in Class`."""

    line: int
    text: str
    function: str | None = None
    tag: str | None = None


class Excerpt(Struct, frozen=True):
    """All that listings tell of one file: rows in line order, and the symbols that were searched for."""

    rows: tuple[Row, ...]
    searched: tuple[str, ...] = ()


class Document(Struct, frozen=True):
    """A file ready for analysis: valid UTF-8 with LF line ends, or a listing's excerpt.

    `digest` is 16 bytes that change whenever the content does. `caveats` are warnings that it may be misread.
    """

    path: str
    digest: bytes
    content: bytes | Excerpt
    caveats: tuple[str, ...] = ()


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class Site(Struct, frozen=True):
    path: str
    line: int


class Match(Struct, frozen=True, omit_defaults=True):
    """An occurrence on a hit's line, in code points from 0. Text and regex matches have no symbol or role."""

    symbol: str | None
    start: int
    end: int
    role: str | None
    definition: int | None = None  # the line that defines this FileCheck variable
    chain: tuple[Site, ...] | None = None  # for a name that TableGen generates, outermost first
    qualified_symbol: str | None = None  # in C++, where it is known; a local has none
    kind: str | None = None  # one of KINDS, likewise


class Line(Struct, frozen=True):
    line: int
    text: str


class PlainLines(Struct, frozen=True):
    """Hits of one file, in UTF-8. A row is `line:column:text` and a newline, with the first match's column from 1."""

    source: str
    path: str
    rows: bytes


class Copy(Struct, frozen=True):
    """Where another source has a hit's line, in the file of the same path."""

    source: str
    line: int


class Hit(Struct, frozen=True, omit_defaults=True):
    source: str
    path: str
    line: int
    text: str
    language: str
    partial: bool
    function: str | None
    qualified_function: str | None
    matches: tuple[Match, ...]
    builds: tuple[str, ...] = ()  # the opcodes that the hit's statement builds
    under: tuple[str, ...] = ()  # the labels of the switch arms around it
    before: tuple[Line, ...] | None = None
    after: tuple[Line, ...] | None = None
    also: tuple[Copy, ...] = ()  # only where sources are merged


class Total(Struct, frozen=True):
    """When `exact` is false, the figures are lower bounds."""

    lines: int
    functions: int
    files: int
    exact: bool


# These warn that one page is incomplete, which does not matter to whoever reads them all.
TOTALS_ARE_BOUNDS = "counting stopped early, so the totals are lower bounds; paging still reaches every hit"
PAGE_TIMED_OUT = "the query's time ran out, so this page may be short; the next one carries on"
PAGE_IS_FULL = "this page is short, as its hits are large; the next one carries on"
PAGING_WARNINGS = TOTALS_ARE_BOUNDS, PAGE_TIMED_OUT, PAGE_IS_FULL


class Page(Struct, frozen=True):
    """On a first page, `advice` has each warning that spells out a query again, with that query."""

    query: str
    total: Total
    hits: list[Hit]
    next_cursor: str | None
    warnings: list[str]
    took_ms: float
    advice: tuple[Mend, ...] = ()


class Narrowing(Struct, frozen=True):
    """The `query` that keeps a facet value's lines, with its own count, and one `without` them if that leaves any."""

    query: str
    lines: int
    exact: bool
    without: str | None


class FacetValue(Struct, frozen=True, omit_defaults=True):
    value: str
    lines: int
    narrowing: Narrowing | None = None


class Facet(Struct, frozen=True):
    query: str
    by: str
    values: list[FacetValue]
    exact: bool
    truncated: bool
    warnings: list[str]
    advice: tuple[Mend, ...] = ()


class OutlineEntry(Struct, frozen=True):
    """A function, with its first line, its last line and the line of its name."""

    name: str
    qualified_name: str
    start: int
    end: int
    line: int
    file_local: bool = False


class FileView(Struct, frozen=True):
    """Some or all lines of a file. A partial file has only the lines that listings gave."""

    source: str
    path: str
    language: str
    partial: bool
    last_line: int
    lines: list[Line]
    outline: list[OutlineEntry]


class Extent(Struct, frozen=True):
    """The first and last lines of the statement and of the function around a place."""

    statement: tuple[int, int]
    function: tuple[int, int] | None


class TreeOptions(Struct, frozen=True):
    """The options of an ingest that say which files of a tree are read, and how."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    no_ignore: bool = False
    encoding: str | None = None


class Folder(Struct, frozen=True):
    """A folder on one machine. No file in it was read before the time `listed`.

    `added` are the paths that the source has been given since, from elsewhere.
    """

    machine: str
    path: bytes
    inode: int
    listed: float
    added: tuple[str, ...] = ()


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a source's tree came from. `modified` says that its content is not quite that of the commit `revision`.

    `watcher` is the id of the watcher that wrote it, until anything else changes the content.
    """

    options: TreeOptions | None = None  # unknown for what an older version ingested
    revision: Annotated[str, Meta(pattern="^[0-9a-f]{40,64}$")] | None = None
    modified: bool = False
    folder: Folder | None = None
    watcher: str | None = None


class Source(Struct, frozen=True):
    """A published source. `updated` is in RFC 3339; `stale` says that `reindex` would improve it.

    `revision` is its git commit, if it has one, and `modified` says that it has changes which that commit lacks.
    """

    name: str
    files: int
    partial_files: int
    lines: int
    bytes: int
    functions: int
    languages: dict[str, int]
    updated: str
    stale: bool
    revision: str | None = None
    modified: bool = False
