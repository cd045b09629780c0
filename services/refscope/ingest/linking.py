"""Runs the linkers for a job's last step.

When a linker returns batches, the last step stores how far it has come, adds them to the job's tasks and steps back.
It runs again once they are done, and goes on from there.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import msgspec

from refscope.index.codec import pack, unpack
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.ingest import tasks
from refscope.ingest.records import JobRecord, Task, new_owner, update_job
from refscope.links.linker import Batching, Linked, Linker, LinkRequest, ParallelMap, Piece, Work
from refscope.links.registry import LINKERS
from refscope.store.protocol import Blob


@lru_cache(maxsize=4)
def _memo_of(source: str) -> dict[str, Any]:
    return {}


class SteppedBackError(Exception):
    """The last step has to wait for new tasks."""


class _Checkpoint(msgspec.Struct):
    """What the linkers gave, by name, for the files that the job had on top of the snapshot `base`."""

    base: str | None = None
    linked: dict[str, Linked] = {}


class LinkStep:
    """`job` is the record as it was when its last step was taken."""

    def __init__(self, reader: IndexReader, job: JobRecord, map_units: ParallelMap, *, is_watched: bool) -> None:
        self._reader, self._store, self._job, self._map = reader, reader.store, job, map_units
        self._memo = _memo_of(job.source) if is_watched else None
        key = job.checkpoint
        self._checkpoint = unpack(self._store.get_blobs([key])[key], _Checkpoint) if key else _Checkpoint()
        self._unjoined = [task for task in job.tasks.values() if task.work]

    def link(self, base: str | None, files: Sequence[StoredFile], known: Mapping[str, str]) -> Linked:
        """It is called again if another job changes the source meanwhile."""
        job = self._job
        owners = partial(new_owner, job.id)
        request = LinkRequest(
            self._reader, files, known, owners, self._map, afresh=job.kind == "reindex", memo=self._memo
        )
        if self._unjoined and self._unjoined[0].linker not in job.failed_linkers:
            self._join(request)
        if base != self._checkpoint.base:
            request = request._replace(known={**known, **self._so_far().derived})
            self._checkpoint.linked = {}
        self._checkpoint.base = base
        for linker in LINKERS:
            if linker.name in job.failed_linkers:
                reason = f"linking failed every time; the last time, {job.failed_linkers[linker.name]}"
                self._checkpoint.linked[linker.name] = Linked({}, [f"{linker.loss}: {reason}"])
            elif linker.name not in self._checkpoint.linked:
                self._run(linker, request._replace(derived=self._so_far().derived))
        self._blame("")
        return self._so_far()

    def _run(self, linker: Linker, request: LinkRequest) -> None:
        self._blame(linker.name)
        outcome = linker.link(request)
        if isinstance(outcome, Work):
            key = f"{request.new_owner()}/checkpoint"
            self._store.put_blobs([Blob(key, pack(self._checkpoint))])
            self._edit(lambda job: tasks.step_back(job, key, linker.name, outcome))
            raise SteppedBackError
        self._checkpoint.linked[linker.name] = outcome

    def _join(self, request: LinkRequest) -> None:
        done, self._unjoined = self._unjoined, []
        name, work = done[0].linker, done[0].work
        self._blame(name)
        reports = self._store.get_blobs([task.report for task in done if task.report])
        pieces: dict[Piece, bytes | str] = {_piece(task): task.poison or reports[task.report] for task in done}
        self._checkpoint.linked[name] = _batching(name).join(request, work, pieces)

    def _so_far(self) -> Linked:
        parts = self._checkpoint.linked.values()
        return Linked(
            {name: owner for part in parts for name, owner in part.derived.items()},
            [warning for part in parts for warning in part.warnings],
        )

    def _blame(self, linker: str) -> None:
        """If this process dies now, the record says which linker was at work."""
        self._edit(lambda job: setattr(job.tasks[tasks.FINISH], "linker", linker))

    def _edit(self, change: Callable[[JobRecord], None]) -> None:
        attempt = self._job.tasks[tasks.FINISH].attempt

        def change_if_ours(job: JobRecord) -> None:
            if job.live and job.tasks[tasks.FINISH].attempt == attempt:
                change(job)

        update_job(self._store, self._job.id, change_if_ours)


def run_link_batch(reader: IndexReader, job_id: str, task: Task) -> tuple[str, None]:
    """Returns the key of its report, and no segment. No two attempts share a blob."""
    report = _batching(task.linker).run(reader, task.work, _piece(task), new_owner(job_id))
    key = f"{new_owner(job_id)}/report"
    reader.store.put_blobs([Blob(key, report)])
    return key, None


def _piece(task: Task) -> Piece:
    return Piece(task.batch, task.first, task.end)


def _batching(name: str) -> Batching:
    (batching,) = (linker.batching for linker in LINKERS if linker.name == name and linker.batching)
    return batching
