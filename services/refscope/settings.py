"""Every `REFSCOPE_*` variable. A field `max_upload_bytes` is read from `REFSCOPE_MAX_UPLOAD_BYTES`."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Literal, get_args, get_origin

import msgspec

from refscope.errors import InputError

_PREFIX = "REFSCOPE_"
_MIB = 1 << 20
_GIB = 1 << 30
_Amount = Annotated[int, msgspec.Meta(ge=0)]
_Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e8)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    # Services
    store: str = ""
    broker: str = ""
    server: str = ""
    # The search server. Shards and replicas apply when the store is created; no replicas given: one if there is room.
    store_api_key: str = ""
    store_ca_file: str = ""
    store_shards: Annotated[int, msgspec.Meta(ge=1)] = 1
    store_replicas: Annotated[int, msgspec.Meta(ge=0)] | None = None
    store_timeout_seconds: Annotated[float, msgspec.Meta(gt=0)] = 30.0
    # Access
    token: str = ""
    read_token: str = ""
    cors_origins: tuple[str, ...] = ()
    ingest_roots: tuple[str, ...] = ()
    git_hosts: tuple[str, ...] = ()
    max_requests_per_minute: Annotated[int, msgspec.Meta(ge=0)] = 600_000  # from one address; 0: no limit
    # The search page
    links: tuple[str, ...] = ()
    # Ingest
    ingest_processes: Annotated[int, msgspec.Meta(ge=0)] = 0  # 0: one for each core
    batch_bytes: Annotated[int, msgspec.Meta(gt=0)] = 32 * _MIB
    lease_seconds: Annotated[float, msgspec.Meta(gt=0)] = 30.0
    task_seconds: Annotated[float, msgspec.Meta(gt=0)] = 1800.0
    documents: Literal["on", "off"] = "on"
    # Logs
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    # Limits of inputs
    max_upload_bytes: _Amount = 2 * _GIB
    max_unpacked_bytes: _Amount = 16 * _GIB
    max_files: _Amount = 2_000_000
    max_file_bytes: _Amount = 128 * _MIB
    # Limits of queries
    max_query_length: _Amount = 4096
    max_query_terms: _Amount = 64
    max_expansion: _Amount = 20_000_000
    max_diff_matches: _Amount = 1_000_000
    max_query_bytes: _Amount = 384 * _MIB
    max_answer_bytes: _Amount = 32 * _MIB
    query_seconds: _Seconds = 30.0
    count_seconds: _Seconds = 2.0
    cursor_seconds: _Seconds = 900.0
    cache_bytes: _Amount = 512 * _MIB

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        """An empty variable counts as unset, and a list is separated by commas."""
        values = {}
        for field in msgspec.structs.fields(cls):
            variable = _PREFIX + field.name.upper()
            if text := environment.get(variable, "").strip():
                is_list = isinstance(field.default, tuple)
                given = [item.strip() for item in text.split(",") if item.strip()] if is_list else text
                try:
                    values[field.name] = msgspec.convert(given, field.type, strict=False)
                except msgspec.ValidationError as error:
                    raise InputError(f"{variable} is not valid: {_in_plain_words(error, text, field.type)}") from None
        return cls(**values)

    def __repr__(self) -> str:
        # URLs and tokens must stay out of logs and tracebacks.
        return "Settings(...)"


def _in_plain_words(error: msgspec.ValidationError, text: str, wanted: object) -> str:
    """Only numbers and choices can be invalid, so the text is no secret."""
    if get_origin(wanted) is Literal:
        return f"{text!r} is not one of {', '.join(get_args(wanted))}"
    if expected := re.match(r"Expected `(int|float)[^`]*`( [<>]=? \S+)?", str(error)):
        kind = "a whole number" if expected[1] == "int" else "a number"
        return f"{text!r} is not {kind}{expected[2] or ''}"
    return str(error)
