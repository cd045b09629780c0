"""What a job makes of its source's origin."""

from collections.abc import Collection

from msgspec.structs import replace

from refscope.errors import ConflictError
from refscope.index.catalog import Published
from refscope.model import Origin

# They are kept in the catalog, which every query reads.
_MOST_ADDED = 100


def amended(origin: Origin, written: Collection[str]) -> Origin:
    """After a change that did not come from the tree: these complete files, a listing or a removal."""
    folder = origin.folder
    if folder:
        added = tuple(sorted({*folder.added, *written}))
        folder = replace(folder, added=added) if len(added) <= _MOST_ADDED else None
    return replace(origin, modified=origin.revision is not None, folder=folder, watcher=None)


def check_update(source: str, origin: Origin, present: Published | None) -> None:
    """An update says what has changed since its watcher's last write, so it fits nothing else."""
    if not (present and origin.watcher and present.origin.watcher == origin.watcher):
        raise ConflictError(f"{source!r} was changed or removed by something other than its watcher")
