"""The bodies that only the API has. The command line decodes them too, so this module imports no Flask."""

from msgspec import Struct

from refscope.errors import Mend
from refscope.ingest.job import Job, Replacement
from refscope.model import Source


class Problem(Struct, frozen=True, omit_defaults=True):
    """An error, by RFC 9457. A bad query adds its `position`, in code points from 0, and a `hint`.

    `advice` has the queries to ask instead, likeliest first.
    A write that was refused because it would replace something adds `replaces`.
    """

    type: str
    title: str
    status: int
    detail: str
    request_id: str
    position: int | None = None
    hint: str | None = None
    advice: tuple[Mend, ...] = ()
    replaces: Replacement | None = None


class SourceList(Struct, frozen=True):
    sources: list[Source]


class JobList(Struct, frozen=True):
    jobs: list[Job]


class Server(Struct, frozen=True):
    """`writable` says whether this very request could have written; if not, `refusal` says why."""

    version: str
    writable: bool
    refusal: str | None
    needs_token: bool
    max_upload_bytes: int
    links: tuple[str, ...]


class Health(Struct, frozen=True):
    status: str


class Location(Struct, frozen=True, forbid_unknown_fields=True):
    """One of `git`, with an optional `rev`, and `folder`, within REFSCOPE_GIT_HOSTS and REFSCOPE_INGEST_ROOTS."""

    git: str | None = None
    rev: str | None = None
    folder: str | None = None
