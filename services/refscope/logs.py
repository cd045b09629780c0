"""Logs as one JSON object a line, with the ids of the request and job at hand, and with no secret."""

import logging
import re
import sys
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import lru_cache, partial
from urllib.parse import unquote

from structlog.contextvars import bound_contextvars, merge_contextvars
from structlog.processors import JSONRenderer, format_exc_info
from structlog.stdlib import ExtraAdder, ProcessorFormatter
from structlog.typing import EventDict

from refscope.settings import Settings

_HIDDEN = "***"
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*(?=@)")
_AUTHORIZATION = re.compile(r"(?i)\b((?:bearer|basic|apikey) )[\w.~+/=-]{8,}")
_PARAMETER = re.compile(r"(?i)([?&]\w*(?:token|password|secret|api_key)=)[^&\s\"']+")
_SECRET_SETTING = re.compile(r"(token|password|secret|api_key)$")
# A shorter secret is not hidden wherever it occurs: the gaps in ordinary words would give it away.
_SHORTEST_SECRET = 6
# These log every request to the search server, or a traceback for a failure that refscope reports itself.
_NOISY_LIBRARIES = ("opensearch", "elasticsearch", "elastic_transport", "urllib3")


def configure(settings: Settings) -> None:
    """Sends the whole process's logs to stderr. Calling it again replaces the earlier call's handler."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(settings))
    root = logging.getLogger()
    root.handlers = [other for other in root.handlers if not isinstance(other.formatter, JsonFormatter)] + [handler]
    root.setLevel(settings.log_level.upper())
    for name in _NOISY_LIBRARIES:
        logging.getLogger(name).setLevel(logging.ERROR)


def bound(**ids: str) -> AbstractContextManager[None]:
    """Adds these fields, such as `request_id` or `job_id`, to all that this thread logs inside the block."""
    return bound_contextvars(**ids)


def redact(text: str, settings: Settings | None = None) -> str:
    """Hides credentials in URLs and headers, and the settings' own secrets wherever they stand."""
    for secret in _secrets(settings) if settings else ():
        text = text.replace(secret, _HIDDEN)
    if "://" in text:
        text = _CREDENTIALS.sub(_HIDDEN, text)
    if " " in text:
        text = _AUTHORIZATION.sub(rf"\1{_HIDDEN}", text)
    return _PARAMETER.sub(rf"\1{_HIDDEN}", text) if "=" in text else text


@lru_cache(maxsize=4)
def _secrets(settings: Settings) -> list[str]:
    secrets = {getattr(settings, name) for name in settings.__struct_fields__ if _SECRET_SETTING.search(name)}
    for url in (settings.store, settings.broker, settings.server):
        password = url.partition("://")[2].rpartition("@")[0].partition(":")[2]
        secrets |= {password, unquote(password)}
    return sorted((secret for secret in secrets if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)


class JsonFormatter(ProcessorFormatter):
    """Formats the standard library's records, ours and other libraries'. What a call passes as `extra` is a field."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(
            foreign_pre_chain=[_add_standard_fields, merge_contextvars, ExtraAdder(), format_exc_info],
            processors=[self.remove_processors_meta, partial(_redact_fields, settings), JSONRenderer()],
        )


def _add_standard_fields(_logger: object, level: str, fields: EventDict) -> EventDict:
    record = fields["_record"]
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    message = fields.pop("event")
    return {"time": time, "level": level, "logger": record.name, "message": message, **fields}


def _redact_fields(settings: Settings, _logger: object, _level: str, fields: EventDict) -> EventDict:
    """Runs before rendering, since JSON's escapes would disguise a secret."""
    return {
        name: value if value is None or isinstance(value, int | float) else redact(str(value), settings)
        for name, value in fields.items()
    }
