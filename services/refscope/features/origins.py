"""What a client needs in order to find a source's folder, and to compare the two.

Every `find` asks, also as a client of a server, so this module must load neither NumPy nor the index.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.errors import NotFoundError
from refscope.features.feature import Feature
from refscope.model import Folder, TreeOptions

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader, Snapshot

_MOST_LANDMARKS = 64


class OriginParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]
    machine: Annotated[str, Meta(description="The id that refscope's command gives the machine it runs on.")] = ""


class SourceOrigin(Struct, frozen=True):
    """`folder` is there only if the source was read from one on the machine that asks.

    `options` is null for a source that an older version ingested, or that has only loose files and listings.
    """

    options: TreeOptions | None
    folder: Folder | None


def _origin(reader: "IndexReader", params: OriginParameters) -> SourceOrigin:
    from refscope.index.catalog import read_catalog
    from refscope.index.reader import unknown_source

    if params.source not in (catalog := read_catalog(reader.store)).sources:
        raise NotFoundError(unknown_source(params.source, catalog))
    origin = catalog.sources[params.source].origin
    is_theirs = origin.folder and origin.folder.machine == params.machine
    return SourceOrigin(origin.options, origin.folder if is_theirs else None)


ORIGIN = Feature(
    name="origin",
    summary="The options and the folder that a source was ingested from.",
    tag="Sources",
    parameters=OriginParameters,
    answer=SourceOrigin,
    run=_origin,
    # A folder's path is not for every reader, and a machine's id may be no more than a digest of its name.
    access="write",
)


class DigestsParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]
    paths: Annotated[bytes, Meta(description="The files' paths, one a line.")]


class Digests(Struct, frozen=True):
    """By path. What the source does not hold as a complete file is left out."""

    digests: dict[str, bytes]


def _digests(reader: "IndexReader", params: DigestsParameters) -> Digests:
    paths = params.paths.decode(errors="replace").splitlines()

    def read(snapshot: "Snapshot") -> Digests:
        return Digests({file.path: file.digest for file in snapshot.find_all(paths) if not file.partial})

    return reader.on_source(params.source, read)


DIGESTS = Feature(
    name="digests",
    summary="The digests of some files, as they were ingested.",
    tag="Sources",
    parameters=DigestsParameters,
    answer=Digests,
    run=_digests,
)


class LandmarksParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]


class Landmarks(Struct, frozen=True):
    """`encoding` is the one that its files were read in, if the ingest named one."""

    paths: list[str]
    encoding: str | None


def _spread_paths(snapshot: "Snapshot") -> list[str]:
    runs = snapshot.manifest.runs
    starts = [0, *accumulate(end - first for _, first, end in runs)]
    count, paths = min(starts[-1], _MOST_LANDMARKS), []
    for number in (each * starts[-1] // count for each in range(count)):
        run = bisect_right(starts, number) - 1
        segment, first, _ = runs[run]
        paths.append(snapshot.segments[segment].paths[first + number - starts[run]])
    return paths


def _landmarks(reader: "IndexReader", params: LandmarksParameters) -> Landmarks:
    options = _origin(reader, OriginParameters(params.source)).options
    return Landmarks(reader.on_source(params.source, _spread_paths), options.encoding if options else None)


LANDMARKS = Feature(
    name="landmarks",
    summary=f"Up to {_MOST_LANDMARKS} paths from all over a source, by which to recognise a checkout of it.",
    tag="Sources",
    parameters=LandmarksParameters,
    answer=Landmarks,
    run=_landmarks,
)
