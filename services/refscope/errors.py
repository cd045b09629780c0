"""Every failure that a user can cause or meet. The message names the cause and holds no secret."""

from collections.abc import Sequence

from msgspec import Struct


class Mend(Struct, frozen=True):
    """A whole `query` to ask in place of the one that was asked, and a `message` that says why."""

    message: str
    query: str


class RefscopeError(Exception):
    """Shown to the user as it is: exit 2 on the command line, `status` over HTTP."""

    status = 400
    advice: Sequence[Mend] = ()  # the likeliest first


class QueryError(RefscopeError):
    """A query that cannot be run. `position` counts code points from 0."""

    def __init__(self, message: str, position: int = 0, hint: str = "", advice: Sequence[Mend] = ()) -> None:
        super().__init__(message)
        self.position = position
        self.hint = hint
        self.advice = advice


class InputError(RefscopeError):
    """An input or setting that cannot be used."""


class ForbiddenError(RefscopeError):
    status = 403


class NotFoundError(RefscopeError):
    """An unknown source, file or job."""

    status = 404


class ConflictError(RefscopeError):
    status = 409


class CursorExpiredError(RefscopeError):
    status = 410


class TooLargeError(RefscopeError):
    """An input past one of the documented size limits."""

    status = 413


class LimitError(RefscopeError):
    """A query that needs more work or time than the limits allow. `cause` names the limit."""

    status = 422

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


class UnavailableError(RefscopeError):
    """The store or the broker is unreachable, overloaded or answered in part. Trying again may help."""

    status = 503


class ContentGoneError(UnavailableError):
    """Stored content was collected while it was being read."""


class StoreFullError(UnavailableError):
    """The store's disk is full."""


class FormatError(UnavailableError):
    """The store was written in a format that this version cannot read, or is damaged."""


# From content that the catalog keeps alive, either of these means damage.
DAMAGE = (ContentGoneError, FormatError)
