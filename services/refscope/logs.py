"""Logs as one JSON object a line, with the ids of the request and job at hand, and with no secret."""

import json
import logging
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from types import MappingProxyType
from urllib.parse import unquote

from refscope.settings import Settings

_HIDDEN = "***"
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*(?=@)")
_AUTHORIZATION = re.compile(r"(?i)\b((?:bearer|basic|apikey) )[\w.~+/=-]{8,}")
_PARAMETER = re.compile(r"(?i)([?&]\w*(?:token|password|secret|api_key)=)[^&\s\"']+")
_SECRET_SETTING = re.compile(r"(token|password|secret|api_key)$")
# Hiding a shorter secret wherever it occurs would mangle ordinary words, and so reveal it.
_SHORTEST_SECRET = 6
# These log every request to the search server, or a traceback for a failure that refscope reports itself.
_NOISY_LIBRARIES = ("opensearch", "elasticsearch", "elastic_transport", "urllib3")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}

_ids: ContextVar[Mapping[str, str]] = ContextVar("log_ids", default=MappingProxyType({}))


def configure(settings: Settings) -> None:
    """Sends the whole process's logs to stderr. Calling it again replaces the earlier call's handler."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(settings))
    root = logging.getLogger()
    root.handlers = [other for other in root.handlers if not isinstance(other.formatter, JsonFormatter)] + [handler]
    root.setLevel(settings.log_level.upper())
    for name in _NOISY_LIBRARIES:
        logging.getLogger(name).setLevel(logging.ERROR)


@contextmanager
def bound(**ids: str) -> Iterator[None]:
    """Adds these fields, such as `request_id` or `job_id`, to all that this thread logs inside the block."""
    token = _ids.set({**_ids.get(), **ids})
    try:
        yield
    finally:
        _ids.reset(token)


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


class JsonFormatter(logging.Formatter):
    """Whatever a call passes as `extra` becomes a field."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **_ids.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps({name: self._clean(value) for name, value in fields.items()})

    def _clean(self, value: object) -> object:
        return value if value is None or isinstance(value, int | float) else redact(str(value), self._settings)
