"""The rules by which a job's tasks are taken, finished and tried again. They only edit the job's record."""

import time
from itertools import pairwise

import msgspec

from refscope.index.manifest import SegmentInfo
from refscope.ingest.records import Attempt, JobRecord, Task
from refscope.links.linker import Work

FINISH = "finish"
# After this many deaths the last step goes on without the linker that was at work. With none to blame, the job fails.
_DEATHS_OF_LAST_STEP = 3
_DEATHS_BEFORE_SPLIT = 2
_DEATHS_OF_POISON = 3
_PIECES = 8
# So many deaths point to the machine, not to a few files.
_MOST_DEATHS = 120


def ready(job: JobRecord) -> list[str]:
    """The tasks that may be taken now, the heaviest first so that the job does not end on one."""
    if not job.live or not job.tasks:
        return []
    batches = [name for name, task in job.tasks.items() if name != FINISH and not task.finished]
    free = [name for name in batches or [FINISH] if job.tasks[name].attempt is None]
    return sorted(free, key=lambda name: -job.tasks[name].weight)


def take(job: JobRecord, name: str, attempt: Attempt) -> bool:
    """False for a task that is finished or running, so a second delivery does nothing. A retry may take over."""
    task = job.tasks.get(name)
    if task and task.attempt and task.attempt.id == attempt.id:
        task.attempt = None
    if name not in ready(job):
        return False
    job.tasks[name].attempt, job.state = attempt, "running"
    if job.progress.phase != "publishing":
        job.progress.phase = "linking" if name == FINISH or job.tasks[name].work else "analysing"
    return True


def complete(job: JobRecord, name: str, report: str, segment: SegmentInfo | None) -> None:
    """The first result counts, even from a holder that was thought dead: every attempt gives the same content."""
    task = job.tasks.get(name)
    if task and not task.finished:
        task.report, task.segment = report, segment
        _settle(job, task)


def step_back(job: JobRecord, checkpoint: str, linker: str, work: Work) -> None:
    """Frees the last step, which now has to wait for a linker's batches. They take the place of any earlier ones."""
    job.tasks = {name: task for name, task in job.tasks.items() if not task.work}
    job.tasks[FINISH], job.checkpoint = Task(), checkpoint
    # Named after the work, so that a late result of earlier work matches no task.
    prefix = f"link-{work.owner.rpartition('-')[2]}"
    for number, (files, size) in enumerate(work.batches):
        job.tasks[f"{prefix}-{number}"] = Task(number, 0, files, size, linker=linker, work=work.owner)
        job.progress.files_to_link += files


def died(job: JobRecord, name: str, reason: str) -> None:
    """Counts a lost attempt. A batch that keeps dying is cut up until the file that causes it stands alone."""
    if not job.live:
        return
    task = job.tasks[name]
    # The last step was the body of this task's chord, which will not fire.
    task.attempt, task.queued, job.tasks[FINISH].queued = None, False, False
    task.deaths += 1
    job.deaths += 1
    is_hopeless = job.deaths >= _MOST_DEATHS or (name == FINISH and task.deaths >= _DEATHS_OF_LAST_STEP)
    if is_hopeless and not task.linker:
        job.end("failed", f"its processes keep dying; the last time, {reason}")
    elif name == FINISH:
        if is_hopeless:
            job.failed_linkers[task.linker], task.deaths = reason, 0
        task.linker = ""
    elif not is_hopeless and task.end - task.first > 1 and task.deaths >= _DEATHS_BEFORE_SPLIT:
        _split(job, name)
    elif is_hopeless or task.deaths >= _DEATHS_OF_POISON:
        task.poison = reason
        _settle(job, task)


def restart(job: JobRecord, turn: float) -> None:
    """Finished batches are kept."""
    job.state, job.error, job.finished, job.submitted = "queued", None, None, turn
    job.deaths, job.failed_linkers = 0, {}
    for task in job.tasks.values():
        if task.poison:
            _count(job, task, -1)
        task.attempt, task.deaths, task.queued, task.poison = None, 0, False, ""


def _settle(job: JobRecord, task: Task) -> None:
    task.attempt, job.active = None, time.time()
    _count(job, task, 1)


def _count(job: JobRecord, task: Task, sign: int) -> None:
    if task.work:
        job.progress.files_linked += sign * (task.end - task.first)
    else:
        job.progress.files_done += sign * (task.end - task.first)
        job.progress.bytes_done += sign * task.bytes


def _split(job: JobRecord, name: str) -> None:
    task = job.tasks.pop(name)
    count = task.end - task.first
    cuts = sorted({count * piece // _PIECES for piece in range(_PIECES + 1)})
    for piece, (first, end) in enumerate(pairwise(cuts)):
        share = task.bytes * end // count - task.bytes * first // count
        job.tasks[f"{name}.{piece}"] = msgspec.structs.replace(
            task, first=task.first + first, end=task.first + end, bytes=share, deaths=_DEATHS_BEFORE_SPLIT - 1
        )
