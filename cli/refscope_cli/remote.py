"""The client of the server that `REFSCOPE_SERVER` names."""

import io
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec

from refscope.errors import ForbiddenError, RefscopeError, TooLargeError, UnavailableError
from refscope.features.feature import A, Feature, P
from refscope.ingest.job import Job
from refscope.model import PAGING_WARNINGS, Hit, Page, PlainLines, Source, Total
from refscope.settings import Settings
from refscope_api.schemas import JobList, Server, SourceList
from refscope_cli.client import HitResults, Watcher
from refscope_cli.connection import Connection, RequestBody

if TYPE_CHECKING:
    from refscope.ingest.request import Request
    from refscope.inputs.types import Input, InputOptions

_PAGE_HITS = 1000
_POLL_SECONDS = (0.05, 0.5)
_OUTAGE_SECONDS = 60


class _PagedHits:
    def __init__(self, connection: Connection, query: str, limit: int | None, context: int) -> None:
        self._connection, self._written_query, self._limit, self._context = connection, query, limit, context
        self._total: Total | None = None
        self.query = query
        self.warnings: list[str] = []

    def _page(self, **parameters: object) -> Page:
        asked = {"q": self._written_query, "context": self._context, "explain": False}
        page = self._connection.get("/search", Page, **asked, **parameters)
        self.query = page.query
        self.warnings = [warning for warning in page.warnings if warning not in PAGING_WARNINGS]
        return page

    def __iter__(self) -> Iterator[Hit]:
        size = _PAGE_HITS if self._limit is None else min(self._limit + 1, _PAGE_HITS)
        page = self._page(limit=size, exact=self._limit is None)
        lines = files = 0
        last_file = None
        while True:
            for hit in page.hits:
                lines += 1
                if (hit.source, hit.path) != last_file:
                    files += 1
                    last_file = hit.source, hit.path
                yield hit
            if page.next_cursor is None:
                break
            page = self._page(limit=size, cursor=page.next_cursor)
        self._total = Total(lines, page.total.functions, files, page.total.exact)

    def plain_lines(self) -> Generator[PlainLines, None, None]:
        for hit in self:
            column = hit.matches[0].start + 1 if hit.matches else 1
            yield PlainLines(hit.source, hit.path, f"{hit.line}:{column}:{hit.text}\n".encode())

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


def _path_segment(name: str) -> str:
    """A name as one part of a URL's path. Servers read `%2F` as a slash, and no valid name has one."""
    return quote(name.replace("/", "%2F") or " ", safe="")


class RemoteClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connection = Connection(settings)

    def find(self, query: str, limit: int | None, context: int = 0) -> HitResults:
        return _PagedHits(self._connection, query, limit, context)

    def run(self, feature: Feature[P, A], params: P) -> A:
        path = f"/{feature.name}"
        parameters = msgspec.to_builtins(params, builtin_types=[bytes])
        if not feature.upload:
            return self._connection.call("GET", path, feature.answer, parameters)
        body = RequestBody(io.BytesIO(parameters.pop(feature.upload)), "application/octet-stream")
        return self._connection.call("POST", path, feature.answer, parameters, body)

    def sources(self) -> list[Source]:
        return self._connection.get("/sources", SourceList).sources

    def remove(self, source: str) -> None:
        self._connection.send("DELETE", f"/sources/{_path_segment(source)}")

    def remove_files(self, source: str, paths: Sequence[str], watcher: Watcher) -> Job:
        job = self._connection.call("DELETE", f"/sources/{_path_segment(source)}/files", Job, {"path": paths})
        return self._wait(job, watcher)

    def ingest(
        self, locations: Sequence[str], source: str | None, options: "InputOptions", watcher: Watcher, *, replace: bool
    ) -> list[Job]:
        from refscope.ingest.replacing import check_request
        from refscope.ingest.request import gather
        from refscope.inputs.opening import open_input

        server = self._writable_server()
        with ExitStack() as stack:
            inputs = [stack.enter_context(open_input(location, options, self._settings)) for location in locations]
            requests = gather(inputs, source, replace=replace)
            # The server gets the inputs merged, so it cannot tell that they replace each other.
            for request in () if replace else requests:
                check_request(request, None)
            return [
                self._wait(self._upload(request, options.encoding, server, watcher), watcher) for request in requests
            ]

    def ingest_watched(self, given: "Input", source: str, watcher: Watcher, *, replace: bool) -> Job:
        from refscope.ingest.request import gather

        (request,) = gather([given], source, replace=replace)
        encoding = given.files[0].encoding if given.files else None
        return self._wait(self._upload(request, encoding, self._writable_server(), watcher), watcher)

    def _writable_server(self) -> Server:
        server = self._connection.get("/server", Server)
        if server.refusal:
            raise ForbiddenError(server.refusal)
        return server

    def _upload(self, request: "Request", encoding: str | None, server: Server, watcher: Watcher) -> Job:
        import tempfile

        from refscope_api.parcel import PARCEL_TYPE, write_parcel

        with tempfile.TemporaryFile() as parcel:
            write_parcel(request, parcel, watcher.transfer("packing", sum(f.size for f in request.files.values())))
            if (size := parcel.tell()) > server.max_upload_bytes:
                raise TooLargeError(
                    f"the upload would be {size:,} bytes, and the server takes {server.max_upload_bytes:,} "
                    "(REFSCOPE_MAX_UPLOAD_BYTES)"
                )
            body = RequestBody(parcel, PARCEL_TYPE, watcher.transfer("uploading", size))
            # An older server refuses a parameter that it does not know.
            parameters = {} if request.may_replace else {"replace": "false"}
            if encoding:
                parameters["encoding"] = encoding
            return self._connection.call("POST", "/ingest", Job, parameters, body)

    def _wait(self, job: Job, watcher: Watcher) -> Job:
        """Polls until the job is over. A job survives a restart of the server, so this retries through an outage."""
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
        return self._wait(self._connection.call("POST", f"/sources/{_path_segment(source)}/reindex", Job), watcher)

    def jobs(self) -> list[Job]:
        return self._connection.get("/jobs", JobList).jobs

    def job(self, job_id: str) -> Job:
        return self._connection.get(f"/jobs/{_path_segment(job_id)}", Job)

    def cancel(self, job_id: str) -> Job:
        return self._connection.call("DELETE", f"/jobs/{_path_segment(job_id)}", Job)

    def retry(self, job_id: str, watcher: Watcher) -> Job:
        return self._wait(self._connection.call("POST", f"/jobs/{_path_segment(job_id)}/retry", Job), watcher)

    def close(self) -> None:
        self._connection.close()
