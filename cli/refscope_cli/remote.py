"""The index behind the server that `REFSCOPE_SERVER` names."""

import io
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from refscope.errors import ForbiddenError, RefscopeError, TooLargeError, UnavailableError
from refscope.features.calls.types import CallGraph, Direction
from refscope.features.diff.types import Diff
from refscope.features.locate.types import Located
from refscope.features.suggest.answers import Advice
from refscope.ingest.job import Job
from refscope.model import Hit, Page, Source, Total
from refscope.settings import Settings
from refscope_api.schemas import Explanation, JobList, Server, SourceList
from refscope_cli.client import Hits, Walk, Watcher
from refscope_cli.connection import Body, Connection

if TYPE_CHECKING:
    from refscope.ingest.request import Request
    from refscope.inputs.types import InputOptions

_PAGE_HITS = 1000
_POLL_SECONDS = (0.05, 0.5)
_OUTAGE_SECONDS = 60
# Warnings about a page, which say nothing of a stream that reads every page.
_PAGING_WARNINGS = ("counting stopped early", "the query's time ran out")


class _RemoteHits:
    def __init__(self, connection: Connection, query: str, limit: int | None) -> None:
        self._connection, self._asked, self._limit = connection, query, limit
        self._total: Total | None = None
        self.query = query
        self.warnings: list[str] = []

    def _page(self, **parameters: object) -> Page:
        page = self._connection.get("/search", Page, q=self._asked, **parameters)
        self.query = page.query
        self.warnings = [warning for warning in page.warnings if not warning.startswith(_PAGING_WARNINGS)]
        return page

    def __iter__(self) -> Iterator[Hit]:
        size = _PAGE_HITS if self._limit is None else min(self._limit + 1, _PAGE_HITS)
        page = self._page(limit=size, exact=self._limit is None)
        lines = files = 0
        file = None
        while True:
            for hit in page.hits:
                lines += 1
                files += file != (file := (hit.source, hit.path))
                yield hit
            if page.next_cursor is None:
                break
            page = self._page(limit=size, cursor=page.next_cursor)
        self._total = Total(lines, page.total.functions, files, page.total.exact)

    def count(self) -> Total:
        if self._total is None and (total := self._page(limit=0, exact=True).total).exact:
            return total
        if self._total is None:
            # The server ran out of time to count, but paging has no such limit.
            self._limit = None
            for _ in self:
                pass
        assert self._total is not None
        return self._total


def _segment(name: str) -> str:
    """A name as one part of a URL's path. Servers read `%2F` as a slash, and no valid name has one."""
    return quote(name.replace("/", "%2F") or " ", safe="")


class RemoteIndex:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connection = Connection(settings)

    def find(self, query: str, limit: int | None) -> Hits:
        return _RemoteHits(self._connection, query, limit)

    def explain(self, query: str) -> list[Advice]:
        return self._connection.get("/explain", Explanation, q=query).advice

    def diff(self, old: str, new: str, query: str) -> Diff:
        return self._connection.get("/diff", Diff, old=old, new=new, q=query)

    def calls(self, direction: Direction, walk: Walk) -> CallGraph:
        return self._connection.get(f"/{direction}", CallGraph, **walk._asdict())

    def locate(self, listing: bytes, name: str, sources: Sequence[str], limit: int) -> Located:
        body = Body(io.BytesIO(listing), "application/octet-stream")
        return self._connection.call(
            "POST", "/locate", Located, {"name": name, "source": sources, "limit": limit}, body
        )

    def sources(self) -> list[Source]:
        return self._connection.get("/sources", SourceList).sources

    def remove(self, source: str) -> None:
        self._connection.send("DELETE", f"/sources/{_segment(source)}")

    def ingest(
        self, locations: Sequence[str], source: str | None, options: "InputOptions", watcher: Watcher
    ) -> list[Job]:
        from refscope.ingest.request import gather
        from refscope.inputs.opening import open_input

        server = self._connection.get("/server", Server)
        if server.refusal:
            raise ForbiddenError(server.refusal)
        with ExitStack() as stack:
            inputs = [stack.enter_context(open_input(location, options, self._settings)) for location in locations]
            return [self._follow(self._upload(each, server, watcher), watcher) for each in gather(inputs, source)]

    def _upload(self, request: "Request", server: Server, watcher: Watcher) -> Job:
        from refscope_api.parcel import PARCEL_TYPE, write_parcel

        with tempfile.TemporaryFile() as parcel:
            write_parcel(request, parcel, watcher.transfer("packing", sum(f.size for f in request.files.values())))
            if (size := parcel.tell()) > server.max_upload_bytes:
                raise TooLargeError(
                    f"the upload would be {size:,} bytes, and the server takes {server.max_upload_bytes:,} "
                    "(REFSCOPE_MAX_UPLOAD_BYTES)"
                )
            body = Body(parcel, PARCEL_TYPE, watcher.transfer("uploading", size))
            return self._connection.call("POST", "/ingest", Job, body=body)

    def _follow(self, job: Job, watcher: Watcher) -> Job:
        """Returns the job when it is over. Like the job, it outlasts a restart of the server."""
        pause, answered = _POLL_SECONDS[0], time.monotonic()
        try:
            while not job.over:
                watcher.job(job)
                time.sleep(pause)
                pause = min(pause * 1.2, _POLL_SECONDS[1])
                try:
                    job, answered = self.job(job.id), time.monotonic()
                except UnavailableError as error:
                    if time.monotonic() > answered + _OUTAGE_SECONDS:
                        raise UnavailableError(f"{error}; `refscope jobs {job.id}` will tell how it ended") from None
        except KeyboardInterrupt:
            with suppress(RefscopeError):
                self.cancel(job.id)
            raise
        return job

    def reindex(self, source: str, watcher: Watcher) -> Job:
        return self._follow(self._connection.call("POST", f"/sources/{_segment(source)}/reindex", Job), watcher)

    def jobs(self) -> list[Job]:
        return self._connection.get("/jobs", JobList).jobs

    def job(self, job_id: str) -> Job:
        return self._connection.get(f"/jobs/{_segment(job_id)}", Job)

    def cancel(self, job_id: str) -> Job:
        return self._connection.call("DELETE", f"/jobs/{_segment(job_id)}", Job)

    def retry(self, job_id: str, watcher: Watcher) -> Job:
        return self._follow(self._connection.call("POST", f"/jobs/{_segment(job_id)}/retry", Job), watcher)

    def close(self) -> None:
        self._connection.close()
