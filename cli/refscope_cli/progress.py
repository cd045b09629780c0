"""How an ingest is going, and how it went. All of it goes to stderr."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from refscope.ingest.job import Job
from refscope_cli.terminal import counted, size_text, tell, warn

_QUIET_SECONDS = 10
_SHOWN_PER_REASON = 10


class LogProgress:
    """Progress for a log: a line now and then."""

    def __init__(self) -> None:
        self._last_shown = time.monotonic()
        self._waiting: str | None = None

    def _show(self, label: str, done: int, total: int, amount: str) -> None:
        if time.monotonic() > self._last_shown + _QUIET_SECONDS:
            self._last_shown = time.monotonic()
            tell(f"{label} {amount}".rstrip())

    def _bytes(self, label: str, done: int, size: int) -> None:
        self._show(label, done, size, f"{size_text(done)} of {size_text(size)}" if size else "")

    def files(self, label: str, done: int, total: int) -> None:
        self._show(label, done, total, f"{done:,} of {counted(total, 'file')}")

    def job(self, job: Job) -> None:
        if job.waiting and job.waiting != self._waiting:
            tell(job.waiting)
        self._waiting, progress = job.waiting, job.progress
        if progress.files_linked < progress.files_to_link and not job.waiting:
            self.files(f"{job.source}: {progress.phase}", progress.files_linked, progress.files_to_link)
            return
        size = progress.bytes if progress.phase in ("reading", "analysing") else 0
        self._bytes(f"{job.source}: {'waiting' if job.waiting else progress.phase}", progress.bytes_done, size)

    def transfer(self, label: str, size: int) -> Callable[[int], None]:
        done = 0

        def advance(more: int) -> None:
            nonlocal done
            done += more
            self._bytes(label, done, size)

        return advance


class _ProgressBar(LogProgress):
    """Progress for a terminal."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self.display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[amount]}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True, highlight=False),
            transient=True,
            refresh_per_second=5,
            redirect_stdout=False,
        )
        self._task = self.display.add_task("reading", total=None, amount="")

    def _show(self, label: str, done: int, total: int, amount: str) -> None:
        # Rich cannot be told through `update` that a total is no longer known.
        task = self.display.tasks[0]
        task.total, task.finished_time = total or None, None
        self.display.update(self._task, description=label, completed=done if total else 0, amount=amount)


@contextmanager
def watching() -> Iterator[LogProgress]:
    if not sys.stderr.isatty():
        yield LogProgress()
        return
    bar = _ProgressBar()
    with bar.display:
        yield bar


def _tell_skipped(job: Job) -> None:
    by_reason = defaultdict(list)
    for skipped in job.skipped:
        by_reason[skipped.reason].append(skipped.path)
    for reason, paths in by_reason.items():
        tell(f"skipped {len(paths):,}, {reason}:")
        for path in paths[:_SHOWN_PER_REASON]:
            tell(f"  {path}")
        if len(paths) > _SHOWN_PER_REASON:
            tell(f"  and {len(paths) - _SHOWN_PER_REASON:,} more; `refscope jobs {job.id}` lists them")


def outcome(job: Job) -> str:
    counts = job.counts
    amounts = {
        "analysed": counts.analysed + counts.rebuilt,
        "unchanged": counts.unchanged,
        "removed": counts.removed,
        "skipped": counts.skipped,
    }
    changes = ", ".join(f"{number:,} {label}" for label, number in amounts.items() if number)
    return f"{counted(counts.total, 'file')} ({changes or 'no change'})"


def report(job: Job) -> bool:
    """Tells how a job that is over went, and returns whether it published."""
    _tell_skipped(job)
    warn(job.warnings)
    if job.interpreted and (job.counts.analysed or job.counts.rebuilt):
        warn([f"the C++ front end is interpreted, and so slower, because {job.interpreted}"])
    if job.state == "done":
        tell(f"{job.source}: {outcome(job)}")
    else:
        retry = f"; `refscope jobs {job.id} --retry` tries again" if job.retryable else ""
        tell(f"{job.source}: {job.error or f'the job was {job.state}'}{retry}", "error")
    return job.state == "done"
