"""What a write would replace. A write that may not replace is checked when it is submitted and when it publishes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from refscope.errors import ConflictError
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader, Snapshot
from refscope.ingest.batch import read_input
from refscope.ingest.job import Effect, Kind, ReplacedFile, Replacement
from refscope.ingest.request import Request
from refscope.inputs.documents import digest_of, excerpt_document, same_text
from refscope.model import Excerpt

_LISTED_FILES = 20
_NAMED_IN_MESSAGE = 3
_VERBS: dict[Effect, str] = {
    "removed": "remove",
    "overwritten": "overwrite",
    "rows": "overwrite rows of",
    "merged": "merge several inputs into",
}


class ReplacementError(ConflictError):
    def __init__(self, message: str, replaces: Replacement) -> None:
        super().__init__(message)
        self.replaces = replaces


def check_request(request: Request, present: Snapshot | None) -> None:
    """Raises ReplacementError if the request would replace anything in `present`, or any of its own inputs."""
    replaced = [ReplacedFile(path, "merged") for path in request.merged]
    if present:
        stored = {file.path: file for file in present.files()}
        contents = ((file, read_input(file)) for path, file in request.files.items() if path in stored)
        digests = {file.path: digest_of(raw, file.encoding) for file, raw in contents if isinstance(raw, bytes)}
        replaced += replaced_files(present.reader, stored, request.kind, digests, request.excerpts)
    refuse(request.source, replaced)


def replaced_files(
    reader: IndexReader,
    stored: Mapping[str, StoredFile],
    kind: Kind,
    digests: Mapping[str, bytes],
    excerpts: Mapping[str, Excerpt],
) -> Iterator[ReplacedFile]:
    """`digests` are those of the write's complete files."""
    for path, file in stored.items():
        if path in digests:
            if digests[path] != file.digest:
                yield ReplacedFile(path, "overwritten")
        elif kind == "replace":
            if path not in excerpts:
                yield ReplacedFile(path, "removed")
            elif excerpt_document(path, excerpts[path]).digest != file.digest:
                yield ReplacedFile(path, "overwritten")
        elif path in excerpts and file.partial:
            earlier = reader.document(file).content
            if isinstance(earlier, Excerpt) and overwritten_rows(earlier, excerpts[path]):
                yield ReplacedFile(path, "rows")


def overwritten_rows(earlier: Excerpt, later: Excerpt) -> int:
    rows = {row.line: row for row in earlier.rows}
    return sum(not same_text(rows.get(row.line, row), row) for row in later.rows)


def refuse(source: str, replaced: Iterable[ReplacedFile]) -> None:
    """Raises ReplacementError unless there are none."""
    if not (files := sorted(replaced, key=lambda file: file.path)):
        return
    counts = Counter(file.effect for file in files)
    clauses = [_clause(effect, [f.path for f in files if f.effect == effect]) for effect in _VERBS if counts[effect]]
    raise ReplacementError(
        f"this would {' and '.join(clauses)} in {source!r}, so nothing was changed",
        Replacement(source, len({file.path for file in files}), dict(counts), files[:_LISTED_FILES]),
    )


def _clause(effect: Effect, paths: list[str]) -> str:
    named = ", ".join(paths[:_NAMED_IN_MESSAGE]) + (", ..." if len(paths) > _NAMED_IN_MESSAGE else "")
    return f"{_VERBS[effect]} {len(paths):,} file{'s' if len(paths) > 1 else ''} ({named})"
