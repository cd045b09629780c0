"""The index as the commands see it: a local store, or a server. They print the same whichever it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, Protocol

from refscope.errors import InputError
from refscope.model import Hit, Source, Total
from refscope.settings import Settings
from refscope_cli.staged_numpy import load_core_first

if TYPE_CHECKING:
    from refscope.features.calls.types import CallGraph, Direction
    from refscope.features.diff.types import Diff
    from refscope.features.locate.types import Located
    from refscope.features.suggest.answers import Advice
    from refscope.ingest.job import Job
    from refscope.inputs.types import InputOptions


class Hits(Protocol):
    """`warnings` is complete once the hits have been read or counted."""

    @property
    def query(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...

    def __iter__(self) -> Iterator[Hit]: ...

    def count(self) -> Total:
        """Lines and files are always exact; `exact` is false if the functions are a lower bound."""


class Watcher(Protocol):
    def job(self, job: "Job") -> None: ...

    def transfer(self, label: str, size: int) -> Callable[[int], None]:
        """Begins a step of this many bytes, and gives the function that reports more of them done."""


class Walk(NamedTuple):
    """Where a call graph starts, and how far it goes."""

    name: str
    depth: int
    source: str | None
    path: str | None
    line: int | None
    limit: int


class Index(Protocol):
    def find(self, query: str, limit: int | None) -> Hits:
        """`limit` is a hint of how many hits will be read."""

    def explain(self, query: str) -> "list[Advice]": ...

    def diff(self, old: str, new: str, query: str) -> "Diff": ...

    def calls(self, direction: "Direction", walk: Walk) -> "CallGraph": ...

    def locate(self, listing: bytes, name: str, sources: Sequence[str], limit: int) -> "Located": ...

    def sources(self) -> list[Source]: ...

    def remove(self, source: str) -> None: ...

    def ingest(
        self, locations: Sequence[str], source: str | None, options: "InputOptions", watcher: Watcher
    ) -> "list[Job]":
        """Returns a job for each source, once all are over."""

    def reindex(self, source: str, watcher: Watcher) -> "Job": ...

    def jobs(self) -> "list[Job]": ...

    def job(self, job_id: str) -> "Job": ...

    def cancel(self, job_id: str) -> "Job": ...

    def retry(self, job_id: str, watcher: Watcher) -> "Job": ...

    def close(self) -> None: ...


def local_settings(command: str) -> Settings:
    """The settings, for a command that works on the store itself."""
    settings = Settings.from_environment()
    if settings.server:
        raise InputError(f"`refscope {command}` needs the store itself: unset REFSCOPE_SERVER and set REFSCOPE_STORE")
    return settings


def open_index(*, only_to_find: bool = False) -> "closing[Index]":
    settings = Settings.from_environment()
    if settings.server:
        from refscope_cli.remote import RemoteIndex

        return closing(RemoteIndex(settings))
    if only_to_find:
        load_core_first()
    from refscope_cli.local import LocalIndex

    return closing(LocalIndex(settings))
