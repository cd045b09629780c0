"""Makes a source's jobs end as if they had run in the order submitted, whichever finishes first.

Each job takes a turn when it is submitted. A snapshot keeps a list of the recent changes that it reflects, with their
turns. A job that finds later turns there was overtaken, and must slip its own change in before them:

- A later tree leaves nothing of it.
- A path that a later job wrote whole or removed stays as it is now, since nothing earlier bears on it.
- On any other path, the job's change is made and the later listings are merged once more. That they were merged
  before does no harm, as merging them again overwrites exactly the rows that they wrote.

So no job has to wait for one that is slow or suspended.
"""

import math
import time
from collections.abc import Sequence

import msgspec

from refscope.index.catalog import Published, read_catalog
from refscope.index.codec import pack, unpack
from refscope.ingest.records import claimed_jobs
from refscope.model import Excerpt
from refscope.store.protocol import Blob, Store

# A job has its turn, but no record, while its input is being fetched and unpacked.
_OPENING_SECONDS = 3600


class Change(msgspec.Struct):
    """What one job did. `paths` were written whole or removed. A tree needs neither list."""

    turn: float
    is_tree: bool
    paths: list[str] = []
    excerpts: list[tuple[str, Excerpt]] = []


def take_turn(store: Store) -> float:
    """The time, unless a clock elsewhere is ahead: a turn follows all that the store has seen."""
    turns = [job.submitted for job in claimed_jobs(store)]
    turns += [published.turn for published in read_catalog(store).sources.values()]
    return max(time.time(), math.nextafter(max(turns, default=0), math.inf))


def load_changes(store: Store, published: Published | None) -> list[Change]:
    """In the order of their turns."""
    if not published or not published.turn:
        return []
    key = changes_key(published.snapshot)
    return unpack(store.get_blobs([key])[key], list[Change])


def changes_blob(store: Store, snapshot: str, changes: Sequence[Change]) -> Blob:
    """Keeps only those that can still have overtaken a job."""
    oldest = min([time.time() - _OPENING_SECONDS, *(job.submitted for job in claimed_jobs(store) if job.live)])
    kept = sorted((change for change in changes if change.turn >= oldest), key=lambda change: change.turn)
    return Blob(changes_key(snapshot), pack(kept))


def changes_key(snapshot: str) -> str:
    return f"{snapshot}/changes"
