"""Tells the reconciler how attempts failed. It runs in a worker's main process, which outlives the one that failed."""

from typing import Any

from billiard.einfo import ExceptionWithTraceback
from celery.exceptions import TimeLimitExceeded, WorkerLostError
from celery.worker.request import Request

from refscope.ingest.pool import CrashError
from refscope.ingest.records import Attempt

# How each crashed, or "" if it did not.
failures: dict[Attempt, str] = {}


class ReportingRequest(Request):  # type: ignore[misc]
    def on_failure(self, info: Any, *arguments: object, **options: object) -> None:
        error = info.exception.exc if isinstance(info.exception, ExceptionWithTraceback) else info.exception
        failures[Attempt(self.id, self.request_dict["retries"], self.hostname)] = _crash_reason(error)
        super().on_failure(info, *arguments, **options)


def _crash_reason(error: BaseException) -> str:
    if isinstance(error, TimeLimitExceeded):
        return f"it took more than {error.args[0]:g} seconds"
    if isinstance(error, WorkerLostError | SystemExit):
        return f"its process died ({error})"
    return str(error) if isinstance(error, CrashError) else ""
