"""A request's body, raw or multipart, as files on disk."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

from flask import request
from werkzeug.exceptions import ClientDisconnected
from werkzeug.sansio.multipart import NEED_DATA, Data, Epilogue, Field, File, MultipartDecoder

from refscope.errors import InputError, TooLargeError

# How the OpenAPI description shows such a body.
UPLOAD_BODY = {
    "application/octet-stream": bytes,
    "multipart/form-data": {
        "type": "object",
        "properties": {"file": {"type": "string", "format": "binary"}},
        "required": ["file"],
    },
}

_CHUNK_BYTES = 1 << 18
_MAX_PARTS = 1000


class Upload(NamedTuple):
    """`name` is the file name that the client gave, if any. It never names a file here."""

    location: str
    name: str | None


def body_chunks(limit: int, limit_name: str) -> Iterator[bytes]:
    """The body as it was sent. Its content type is not consulted, since `curl --data-binary` calls all bodies forms."""
    too_large = TooLargeError(f"the request's body is larger than {limit:,} bytes ({limit_name})")
    declared, received = request.content_length, 0
    if declared is not None and declared > limit:
        raise too_large
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise InputError("a body with a Content-Encoding is not read; send a compressed archive as it is")
    cut_short = InputError("the request's body was cut short")
    while True:
        try:
            chunk = request.stream.read(_CHUNK_BYTES)
        except (OSError, ClientDisconnected):
            raise cut_short from None
        if not chunk:
            break
        received += len(chunk)
        if received > limit:
            raise too_large
        yield chunk
    if declared is not None and received < declared:
        raise cut_short
    if not received:
        raise InputError("the request has no body; send the file as the body, as curl --data-binary @FILE does")


def _parts(chunks: Iterator[bytes]) -> Iterator[File | Field | Data]:
    boundary = request.mimetype_params.get("boundary", "")
    if not boundary:
        raise InputError("the multipart body's Content-Type names no boundary")
    decoder = MultipartDecoder(boundary.encode(errors="replace"), max_form_memory_size=4 * _CHUNK_BYTES)
    try:
        while not isinstance(event := decoder.next_event(), Epilogue):
            if event is NEED_DATA:
                decoder.receive_data(next(chunks, None))
            elif isinstance(event, File | Field | Data):
                yield event
    except ValueError:
        raise InputError("the multipart body is malformed or cut short") from None


def _write_parts(chunks: Iterator[bytes], folder: str) -> list[Upload]:
    uploads: list[Upload] = []
    with ExitStack() as current:
        output: IO[bytes] = io.BytesIO()
        for event in _parts(chunks):
            if isinstance(event, Data):
                output.write(event.data)
                continue
            if isinstance(event, Field) and event.name != "file":
                raise InputError(f"the form field {event.name!r} is not a file; parameters go in the URL")
            if len(uploads) == _MAX_PARTS:
                raise TooLargeError(f"more than {_MAX_PARTS:,} files in one form; send them as an archive")
            current.close()
            uploads.append(Upload(f"{folder}/{len(uploads)}", event.filename if isinstance(event, File) else None))
            output = current.enter_context(open(uploads[-1].location, "wb"))
    if not uploads:
        raise InputError("the multipart body holds no file")
    return uploads


@contextmanager
def received_uploads(limit: int, limit_name: str) -> Iterator[list[Upload]]:
    """The files last as long as the block."""
    chunks = body_chunks(limit, limit_name)
    with tempfile.TemporaryDirectory(prefix="refscope-upload-") as folder:
        if request.mimetype == "multipart/form-data":
            yield _write_parts(chunks, folder)
        else:
            with open(f"{folder}/0", "wb") as output:
                output.writelines(chunks)
            yield [Upload(output.name, None)]
