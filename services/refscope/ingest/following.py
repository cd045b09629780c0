"""Sources that follow a git branch. The schedule lives in the store, so any worker's beat may keep it."""

import logging
import os
import time
from collections.abc import Callable, Sequence

import msgspec

from refscope.errors import ConflictError, InputError, NotFoundError, RefscopeError
from refscope.ingest.job import Job
from refscope.ingest.records import claimed_jobs, find_job, rfc3339
from refscope.ingest.request import check_source_name
from refscope.inputs import git as repositories
from refscope.inputs.decoding import checked_encoding
from refscope.inputs.opening import InputOptions
from refscope.settings import Settings
from refscope.store.protocol import Record, Store

DEFAULT_SECONDS = 900.0

_PREFIX = "follows/"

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


def check_due(store: Store, settings: Settings, submit: Callable[[str, str, InputOptions], Job]) -> None:
    """Starts an ingest for each branch that is due and has moved, or whose last ingest did not succeed."""
    for key, record in store.list_records(_PREFIX).items():
        schedule = _decode(record)
        if schedule.due > time.time():
            continue
        schedule.due = time.time() + schedule.follow.seconds
        # Of the workers that get here together, one wins.
        if _save(store, schedule, record):
            _check(store, settings, submit, schedule)
            latest = store.get_record(key)
            if latest and _decode(latest).due == schedule.due:
                _save(store, schedule, latest)


def _check(
    store: Store, settings: Settings, submit: Callable[[str, str, InputOptions], Job], schedule: _Schedule
) -> None:
    wanted = schedule.follow
    wanted.checked, wanted.error = rfc3339(time.time()), None
    try:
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
    except RefscopeError as error:
        wanted.error = str(error)
        _log.warning("cannot follow a branch", extra={"source": wanted.source, "error": wanted.error})


def _save(store: Store, schedule: _Schedule, earlier: Record | None) -> bool:
    key = _PREFIX + schedule.follow.source
    return store.put_record(key, msgspec.json.encode(schedule), earlier.version if earlier else None)


def _decode(record: Record) -> _Schedule:
    return msgspec.json.decode(record.data, type=_Schedule)


def _shown(wanted: Follow) -> Follow:
    return msgspec.structs.replace(wanted, git=repositories.without_credentials(wanted.git))
