"""A job as users see it. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.model import Skipped

State = Literal["queued", "running", "done", "failed", "cancelled"]
Phase = Literal["reading", "analysing", "linking", "publishing"]
Kind = Literal["replace", "add", "update", "reindex"]
Effect = Literal["removed", "overwritten", "rows", "merged"]


class Progress(Struct, kw_only=True):
    """`files` and `bytes` are what must be analysed; they are final once the phase has left `reading`.

    `files_to_link` have their names resolved in the phase `linking`. Unchanged files may be among them.
    """

    phase: Phase = "reading"
    files: int = 0
    files_done: int = 0
    bytes: int = 0
    bytes_done: int = 0
    files_to_link: int = 0
    files_linked: int = 0


class Counts(Struct, kw_only=True):
    """Files, by what became of them. `rebuilt` ones were analysed again from stored text; `total` is the source's."""

    analysed: int = 0
    unchanged: int = 0
    rebuilt: int = 0
    removed: int = 0
    skipped: int = 0
    total: int = 0


class ReplacedFile(Struct, frozen=True):
    """`rows` is a listing that contradicts stored rows, and `merged` a path that several of the inputs have."""

    path: str
    effect: Effect


class Replacement(Struct, frozen=True):
    """What a refused write would have replaced: `total` files, of which `files` are the first."""

    source: str
    total: int
    counts: dict[Effect, int]
    files: list[ReplacedFile]


class Job(Struct, frozen=True, kw_only=True):
    """Times are in RFC 3339. `counts` and `skipped` are filled in when the job is done."""

    id: str
    source: str
    kind: Kind
    state: State
    progress: Progress
    counts: Counts
    skipped: list[Skipped]
    warnings: list[str]
    waiting: str | None  # why nothing is happening, if the cause is known
    interpreted: str | None = None  # why the process that finished it did not use the compiled C++ front end
    error: str | None
    replaces: Replacement | None = None  # if it failed because it may not replace anything
    retryable: bool
    created: str
    finished: str | None

    @property
    def over(self) -> bool:
        return self.state in ("done", "failed", "cancelled")
