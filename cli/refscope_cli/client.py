"""What the commands ask of a local store or of a server. They print the same whichever it is."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from refscope.features.feature import A, Feature, P
from refscope.model import Hit, PlainLines, Source, Total

if TYPE_CHECKING:
    from refscope.ingest.job import Job
    from refscope.inputs.types import Input, InputOptions


class HitResults(Protocol):
    """`warnings` is complete once the hits have been read or counted."""

    @property
    def query(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...

    def __iter__(self) -> Iterator[Hit]: ...

    def plain_lines(self) -> Generator[PlainLines, None, None]:
        """The same hits with only what grep prints. A file's may come in pieces. Close it before the client."""

    def count(self) -> Total:
        """Lines and files are always exact; `exact` is false if the functions are a lower bound."""


class Watcher(Protocol):
    def job(self, job: "Job") -> None: ...

    def transfer(self, label: str, size: int) -> Callable[[int], None]:
        """Begins a step of this many bytes, and gives the function that reports more of them done."""


class IndexClient(Protocol):
    def run(self, feature: Feature[P, A], params: P) -> A: ...

    def find(self, query: str, limit: int | None, context: int = 0) -> HitResults:
        """`limit` is a hint of how many hits will be read."""

    def sources(self) -> list[Source]: ...

    def remove(self, source: str) -> None: ...

    def remove_files(self, source: str, paths: Sequence[str], watcher: Watcher) -> "Job": ...

    def ingest(
        self, locations: Sequence[str], source: str | None, options: "InputOptions", watcher: Watcher, *, replace: bool
    ) -> "list[Job]":
        """Returns a job for each source, once all are over."""

    def ingest_watched(self, given: "Input", source: str, watcher: Watcher, *, replace: bool) -> "Job":
        """For a watcher's tree and each of its updates."""

    def reindex(self, source: str, watcher: Watcher) -> "Job": ...

    def jobs(self) -> "list[Job]": ...

    def job(self, job_id: str) -> "Job": ...

    def cancel(self, job_id: str) -> "Job": ...

    def retry(self, job_id: str, watcher: Watcher) -> "Job": ...

    def close(self) -> None: ...
