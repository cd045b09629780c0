"""Follows opcodes through helpers, a name at a time, and stores what they build.

An ingest joins every name again, as few have both a supply and a demand. A save joins only those that it bears on.
"""

from collections.abc import Iterable, Iterator

from refscope.garbage import collector_paused
from refscope.index.helper_opcodes import blob_of, encode_files
from refscope.index.manifest import manifest_of
from refscope.index.reader import Snapshot
from refscope.links.linker import Linked, LinkRequest
from refscope.links.opcodes.joining import Found, by_segment, join
from refscope.links.opcodes.memo import Joined, Memo
from refscope.links.opcodes.sides import Crossings, helpers, read_meanings, that_may_meet


@collector_paused()
def link_opcodes(request: LinkRequest) -> Linked:
    snapshot = request.reader.unpublished(manifest_of(request.files, dict(request.derived)))
    crossings, earlier = Crossings(snapshot), (request.memo or {}).get("opcodes")
    joined = earlier.still_true(snapshot, crossings) if earlier else {}
    joined.update(_join_names(snapshot, crossings, crossings.names - joined.keys()))
    if request.memo is not None:
        request.memo["opcodes"] = Memo(snapshot, joined)
    derived, blobs = {}, []
    for segment, files in by_segment(joined[name].found for name in sorted(joined)).items():
        name, data = encode_files(segment, files)
        if name in request.known:
            derived[name] = request.known[name]
        else:
            derived[name] = request.new_owner()
            blobs.append(blob_of(derived[name], data))
    request.store.put_blobs(blobs)
    return Linked(derived, [])


def _join_names(snapshot: Snapshot, crossings: Crossings, names: Iterable[str]) -> Iterator[tuple[str, Joined]]:
    ids, meeting, files = [info.id for info in snapshot.manifest.segments], {}, {}
    for name in names:
        sides = crossings.sides(name)
        meeting[name], files[name] = that_may_meet(sides), {(ids[side.segment], side.file) for side in sides}
    for name, meanings in read_meanings(snapshot, meeting).items():
        found = Found(ids)
        for sides in helpers(meeting[name], meanings):
            join(sides, found)
        yield name, Joined(found, files[name], meanings.overrides)
