"""Ingest and its jobs."""

import tempfile
from contextlib import ExitStack
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from flask import Response, request
from msgspec import Meta, Struct, field

from refscope.errors import InputError
from refscope.ingest.job import Job
from refscope.inputs.decoding import checked_encoding
from refscope.inputs.opening import Input, InputOptions, open_input
from refscope.inputs.policy import allowed_folder, allowed_git
from refscope.settings import Settings
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes, json_response
from refscope_api.parcel import PARCEL_TYPE, read_parcel
from refscope_api.schemas import JobList, Location
from refscope_api.uploads import UPLOAD_BODY, Upload, received_uploads

routes = Routes("Ingest")

JOB_LOCATION = {"Location": "Where to follow the job."}

_LONGEST_JSON = 1 << 16


class IngestParameters(Struct):
    source: Annotated[
        str | None, Meta(description="By default a tree's top folder, and `listings` for loose files and listings.")
    ] = None
    path: Annotated[str | None, Meta(description="The path to store one file or listing under.")] = None
    name: Annotated[str | None, Meta(description="The file name of a raw body.")] = None
    kind: Annotated[
        Literal["tree", "file", "listing"] | None, Meta(description="Overrides what the input looks like.")
    ] = field(default=None, name="as")
    include: Annotated[tuple[str, ...], Meta(description="Takes only paths that match one of these globs.")] = ()
    exclude: Annotated[tuple[str, ...], Meta(description="Leaves out paths that match one of these globs.")] = ()
    encoding: Annotated[str | None, Meta(description="Reads all text in this encoding, such as `shift_jis`.")] = None
    no_ignore: Annotated[bool, Meta(description="Takes the files of a `folder` that .gitignore leaves out.")] = False
    replace: Annotated[
        bool, Meta(description="If false, a write that would replace anything gets 409, with `replaces`.")
    ] = True

    def options(self, name: str | None = None, rev: str | None = None) -> InputOptions:
        return InputOptions(self.include, self.exclude, rev, self.path, self.kind, name, self.no_ignore, self.encoding)


class JobParameters(Struct):
    id: Annotated[str, Meta(description="The job's id.")]


class JobListParameters(Struct):
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most jobs.")] = 100


def accepted(job: Job) -> Response:
    response = json_response(job, 202)
    response.headers["Location"] = f"{quote(request.script_root)}{API}/jobs/{job.id}"
    return response


def _named_location(upload: Upload, params: IngestParameters) -> Location | None:
    """A body with a path or a name is a file, even a JSON file. Plain `curl -d` does not label JSON as such."""
    if params.path or params.name or request.mimetype == "multipart/form-data":
        return None
    with open(upload.location, "rb") as body:
        start = body.read(_LONGEST_JSON)
    if request.mimetype != "application/json" and not start.lstrip().startswith(b"{"):
        return None
    try:
        return msgspec.json.decode(start, type=Location)
    except (msgspec.DecodeError, UnicodeError) as error:
        if request.mimetype != "application/json" and not isinstance(error, msgspec.ValidationError):
            return None
        raise InputError(f'a JSON body must be {{"git": ..., "rev": ...}} or {{"folder": ...}}: {error}') from None


def _permitted(location: Location, settings: Settings) -> tuple[str, str | None]:
    match location:
        case Location(git=str(git), folder=None):
            return allowed_git(git, settings), location.rev or "HEAD"
        case Location(git=None, rev=None, folder=str(folder)):
            return allowed_folder(folder, settings), None
    raise InputError('a JSON body must have either "git", with an optional "rev", or "folder"')


def _open(upload: Upload, params: IngestParameters, settings: Settings, stack: ExitStack) -> Input:
    if request.mimetype == PARCEL_TYPE:
        encoding = checked_encoding(params.encoding)
        with open(upload.location, "rb") as parcel:
            return read_parcel(parcel, stack.enter_context(tempfile.NamedTemporaryFile()), settings, encoding)
    if named := _named_location(upload, params):
        location, rev = _permitted(named, settings)
        return stack.enter_context(open_input(location, params.options(rev=rev), settings))
    return stack.enter_context(open_input(upload.location, params.options(params.name or upload.name or ""), settings))


@routes.add(
    "POST",
    f"{API}/ingest",
    access="write",
    status=202,
    answer=Job,
    headers=JOB_LOCATION,
    body={**UPLOAD_BODY, "application/json": Location},
)
def ingest(backend: Backend, params: IngestParameters) -> Response:
    """Starts a job that indexes a listing, a file, an archive, a folder or a git repository.

    A tree replaces its source's content; loose files and listings add to it. The input is safe in the store by the
    time of the answer.
    """
    settings = backend.settings
    turn = backend.ingest.begin(params.source)
    with received_uploads(settings.max_upload_bytes, "REFSCOPE_MAX_UPLOAD_BYTES") as uploads, ExitStack() as stack:
        inputs = [_open(upload, params, settings, stack) for upload in uploads]
        return accepted(backend.ingest.submit_opened(inputs, params.source, replace=params.replace, turn=turn))


@routes.add("GET", f"{API}/jobs")
def list_jobs(backend: Backend, params: JobListParameters) -> JobList:
    """Jobs, newest first, each with only the first of its skipped files."""
    return JobList(backend.ingest.jobs(params.limit))


@routes.add("GET", f"{API}/jobs/{{id}}")
def get_job(backend: Backend, params: JobParameters) -> Job:
    """A job's state and progress, and each file that it skipped."""
    return backend.ingest.job(params.id)


@routes.add("DELETE", f"{API}/jobs/{{id}}", access="write")
def cancel_job(backend: Backend, params: JobParameters) -> Job:
    """Cancels a job, leaving its source as it was."""
    return backend.ingest.cancel(params.id)


@routes.add("POST", f"{API}/jobs/{{id}}/retry", access="write", status=202, answer=Job, headers=JOB_LOCATION)
def retry_job(backend: Backend, params: JobParameters) -> Response:
    """Runs a failed job again, if it is `retryable`."""
    return accepted(backend.ingest.retry(params.id))
