"""The route of each feature, derived from its declaration."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode

from flask import Response, request
from msgspec import Meta, Struct, defstruct, structs

from refscope.cost import keep, too_large
from refscope.errors import InputError
from refscope.features.feature import MAX_UPLOAD_BYTES, Feature
from refscope.features.registry import FEATURES
from refscope.index.reader import IndexReader
from refscope_api.backend import Backend
from refscope_api.connection import client_is_gone, spooled
from refscope_api.ignored import add_warning_headers, with_ignored
from refscope_api.operations import API, Operation, json_response
from refscope_api.uploads import UPLOAD_BODY, Upload, received_uploads

# An upload is decoded, and parsed into rows.
_UPLOAD_COPIES = 10


def _with_format(feature: Feature[Any, Any]) -> type[Struct]:
    """The feature's parameters, and `format` to choose among its renderings."""
    if not feature.renderings:
        return feature.parameters
    formats = Literal[("json", *feature.renderings)]  # type: ignore[valid-type]
    field: Any = Annotated[formats, Meta(description="Every format but `json` is plain text.")]
    return defstruct(feature.parameters.__name__, [("format", field, "json")], bases=(feature.parameters,))


def _with_upload(feature: Feature[Any, Any], field: str, params: Struct, uploads: list[Upload]) -> Struct:
    if len(uploads) > 1:
        raise InputError(f"send one {field} at a time")
    path = Path(uploads[0].location)
    keep(path.stat().st_size * _UPLOAD_COPIES)
    changes: dict[str, object] = {field: path.read_bytes()}
    if feature.file_name and not getattr(params, feature.file_name):
        changes[feature.file_name] = uploads[0].name or ""
    return structs.replace(params, **changes)


def _text_response(feature: Feature[Any, Any], rendering: str, answer: Struct) -> Response:
    response = Response("".join(f"{line}\n" for line in feature.renderings[rendering](answer)), mimetype="text/plain")
    add_warning_headers(response, getattr(answer, "warnings", []))
    if cursor := getattr(answer, "next_cursor", None):
        query = urlencode({**request.args.to_dict(flat=False), "cursor": cursor}, doseq=True)
        response.headers["Link"] = f'<{quote(request.script_root)}{request.path}?{query}>; rel="next"'
    return response


def _text_headers(feature: Feature[Any, Any]) -> dict[str, str]:
    """Describes the headers that `_text_response` sets."""
    headers = {}
    if "next_cursor" in feature.answer.__struct_fields__:
        headers["Link"] = 'With a text format, the next page, as `rel="next"`.'
    if "warnings" in feature.answer.__struct_fields__:
        headers["Refscope-Warning"] = "With a text format, each warning, percent-encoded."
    return headers


def _handle(feature: Feature[Any, Any], backend: Backend, params: Any) -> Response:
    reader = backend.reader
    if not (field := feature.upload):
        return backend.lanes.run(lambda: _answer(feature, reader, params), client_is_gone)
    with received_uploads(MAX_UPLOAD_BYTES, f"the limit on a {field} to {feature.name}") as uploads:
        return backend.lanes.run(
            lambda: _answer(feature, reader, _with_upload(feature, field, params, uploads)), client_is_gone
        )


def _answer(feature: Feature[Any, Any], reader: IndexReader, params: Any) -> Response:
    answer = with_ignored(feature.run(reader, params), type(params))
    is_text = feature.renderings and params.format != "json"
    response = _text_response(feature, params.format, answer) if is_text else json_response(answer)
    if (response.content_length or 0) > reader.settings.max_answer_bytes:
        raise too_large("the answer", reader.settings, feature.narrowing)
    return spooled(response)


def _operation(feature: Feature[Any, Any]) -> Operation:
    return Operation(
        name=feature.name,
        summary=feature.summary,
        tag=feature.tag,
        method="POST" if feature.upload else "GET",
        path=f"{API}/{feature.name}",
        handler=partial(_handle, feature),
        access=feature.access,
        parameters=_with_format(feature),
        answer=feature.answer,
        status=200,
        text_type="text/plain" if feature.renderings else None,
        headers=_text_headers(feature) if feature.renderings else {},
        body=UPLOAD_BODY if feature.upload else {},
    )


operations = [_operation(entry.load()) for entry in FEATURES]
