"""Sources that follow a git branch. The schedule lives in the store, so any worker's beat may keep it."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from refscope.errors import ConflictError, InputError, NotFoundError, RefscopeError
from refscope.ingest.job import Job
from refscope.ingest.leases import Lease
from refscope.ingest.records import claimed_jobs, find_job, rfc3339
from refscope.ingest.request import check_source_name
from refscope.inputs import git as repositories
from refscope.inputs.decoding import checked_encoding
from refscope.inputs.opening import InputOptions
from refscope.settings import Settings
from refscope.store.protocol import Record, Store

Submit = Callable[[str, str, InputOptions], Job]

DEFAULT_SECONDS = 900.0

_PREFIX = "follows/"
_RESEND_AFTER = 4  # in leases

_log = logging.getLogger(__name__)


class Follow(msgspec.Struct, kw_only=True):
    """`job` is the latest ingest that it started; `error` says why the latest check failed."""

    source: str
    git: str
    rev: str
    seconds: float
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    checked: str | None = None
    job: str | None = None
    error: str | None = None


class _Schedule(msgspec.Struct):
    follow: Follow
    due: float = 0
    state: str = ""  # what the ref was when `follow.job` was submitted
    sent: float = 0  # when a check was queued, if it has not started
    checker: Lease | None = None  # so that slow checks of one branch do not pile up

    @property
    def is_due(self) -> bool:
        return self.due <= time.time() and (self.checker is None or self.checker.lapsed())


def follow(
    store: Store,
    source: str,
    git: str,
    rev: str | None = None,
    seconds: float = DEFAULT_SECONDS,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    encoding: str | None = None,
) -> Follow:
    """Replaces what the source followed before. `git` is a URL, or a folder that workers can read."""
    check_source_name(source)
    if not 1 <= seconds < float("inf"):
        raise InputError("the time between checks must be at least one second")
    location = git if repositories.is_url(git) else os.path.abspath(git)
    wanted = Follow(
        source=source,
        git=location,
        rev=rev or "HEAD",
        seconds=seconds,
        include=(*include,),
        exclude=(*exclude,),
        encoding=checked_encoding(encoding),
    )
    earlier = store.get_record(_PREFIX + source)
    if not _save(store, _Schedule(wanted), earlier):
        raise ConflictError(f"what {source!r} follows was changed at the same moment; try again")
    return _shown(wanted)


def unfollow(store: Store, source: str) -> None:
    """The source keeps its content."""
    if not forget(store, source):
        raise NotFoundError(f"the source {source[:200]!r} follows no branch")


def forget(store: Store, source: str) -> bool:
    """Says whether the source followed anything."""
    known = _PREFIX + source in store.list_records(_PREFIX)
    if known:
        store.delete_record(_PREFIX + source)
    return known


def follows(store: Store) -> list[Follow]:
    return [_shown(_decode(record).follow) for _, record in sorted(store.list_records(_PREFIX).items())]


def take_due(store: Store, settings: Settings) -> Iterator[str]:
    """The sources to send a check for. Each goes to one caller, and again later if its check has not started."""
    for record in store.list_records(_PREFIX).values():
        schedule = _decode(record)
        if schedule.is_due and schedule.sent < time.time() - _RESEND_AFTER * settings.lease_seconds:
            schedule.sent = time.time()
            if _save(store, schedule, record):
                yield schedule.follow.source


def check(store: Store, settings: Settings, source: str, submit: Submit) -> None:
    """Starts an ingest if the source's branch is due and has moved, or if its last ingest did not succeed."""
    record = store.get_record(_PREFIX + source)
    if not record or not (schedule := _decode(record)).is_due:
        return
    wanted, lease = schedule.follow, Lease.take(settings.task_seconds)
    schedule.due, schedule.sent, schedule.checker = time.time() + wanted.seconds, 0, lease
    # Of the workers that get here together, one wins.
    if not _save(store, schedule, record):
        return
    wanted.checked = rfc3339(time.time())
    wanted.error = f"the check was interrupted, or took more than {settings.task_seconds:g} seconds"
    try:
        _ingest_if_moved(store, settings, submit, schedule)
        wanted.error = None
    except RefscopeError as error:
        wanted.error = str(error)
        _log.warning("cannot follow a branch", extra={"source": source, "error": wanted.error})
    finally:
        schedule.checker, latest = None, store.get_record(_PREFIX + source)
        if latest and _decode(latest).checker == lease:
            _save(store, schedule, latest)


def _ingest_if_moved(store: Store, settings: Settings, submit: Submit, schedule: _Schedule) -> None:
    wanted = schedule.follow
    if any(job.live and job.source == wanted.source for job in claimed_jobs(store)):
        return
    last = find_job(store, wanted.job or "")
    if last and last.state != "done":
        schedule.state = ""
    state = repositories.ref_state(wanted.git, wanted.rev, settings)
    if not state or state != schedule.state:
        options = InputOptions(
            include=wanted.include, exclude=wanted.exclude, rev=wanted.rev, kind="tree", encoding=wanted.encoding
        )
        wanted.job, schedule.state = submit(wanted.git, wanted.source, options).id, state


def _save(store: Store, schedule: _Schedule, earlier: Record | None) -> bool:
    key = _PREFIX + schedule.follow.source
    return store.put_record(key, msgspec.json.encode(schedule), earlier.version if earlier else None)


def _decode(record: Record) -> _Schedule:
    return msgspec.json.decode(record.data, type=_Schedule)


def _shown(wanted: Follow) -> Follow:
    return msgspec.structs.replace(wanted, git=repositories.without_credentials(wanted.git))
