"""Warns of the printed files that are no longer on disk as they were ingested."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from refscope.errors import RefscopeError
from refscope.features.origins import (
    DIGESTS,
    LANDMARKS,
    ORIGIN,
    DigestsParameters,
    LandmarksParameters,
    OriginParameters,
)
from refscope.inputs.disk import this_machine, touched
from refscope.model import Folder, Hit, PlainLines
from refscope_cli.client import IndexClient
from refscope_cli.terminal import some_of

if TYPE_CHECKING:
    from refscope.features.counting.types import FileCount
    from refscope.inputs.drift import Drift
    from refscope_cli.checkout import Checkout

Row = TypeVar("Row", bound="Hit | FileCount | PlainLines")


class PrintedFiles:
    def __init__(self) -> None:
        self._paths: dict[str, dict[str, None]] = {}

    @property
    def sources(self) -> list[str]:
        return list(self._paths)

    def note(self, source: str, path: str) -> None:
        self._paths.setdefault(source, {})[path] = None

    def noting(self, hits: Iterable[Row]) -> Iterator[Row]:
        source = path = None
        for hit in hits:
            if hit.path != path or hit.source != source:
                source, path = hit.source, hit.path
                self.note(source, path)
            yield hit

    def warnings(self, client: IndexClient, checkouts: "Iterable[Checkout]" = ()) -> Iterator[str]:
        """Where the rows led into `checkouts`, those are compared in place of the ingested folders."""
        roots = {checkout.source: os.fsencode(checkout.root) for checkout in checkouts}
        for source, paths in self._paths.items():
            # The hits stand, even if the source has gone since or the server is too old to say.
            with suppress(RefscopeError):
                yield from _warnings(client, source, paths, roots.get(source))


def _warnings(client: IndexClient, source: str, paths: Collection[str], root: bytes | None) -> Iterator[str]:
    folder = options = None
    # A server tells only those who may write to it.
    with suppress(RefscopeError):
        origin = client.run(ORIGIN, OriginParameters(source, this_machine()))
        folder, options = origin.folder, origin.options
    if root and not (folder and os.path.realpath(folder.path) == root):
        encoding = client.run(LANDMARKS, LandmarksParameters(source)).encoding
        found = _drift(client, source, Folder(this_machine(), root, inode=0, listed=0), paths, encoding)
        if said := _describe(found, ("differs", "differ"), ("is missing", "are missing")):
            yield f"{os.fsdecode(root)} is not quite {source}, so rows may open at the wrong line: {said}"
    elif folder and options and (suspects := touched(folder, paths)):
        found, shown = _drift(client, source, folder, suspects, options.encoding), os.fsdecode(folder.path)
        if found.gone and not os.path.isdir(shown):
            yield f"{source} was ingested from {shown}, which is gone"
        elif said := _describe(found, ("has changed", "have changed"), ("is gone", "are gone")):
            yield f"in {shown}, {said} since {source} was ingested; `refscope watch` keeps it up to date"


def _drift(client: IndexClient, source: str, folder: Folder, paths: Iterable[str], encoding: str | None) -> "Drift":
    from refscope.inputs.drift import drift

    return drift(folder, client.run(DIGESTS, DigestsParameters(source, "\n".join(paths).encode())).digests, encoding)


def _describe(found: "Drift", changed: tuple[str, str], gone: tuple[str, str]) -> str:
    """Each verb is given for one file and for several."""
    groups = (found.changed, changed), (found.gone, gone)
    return ", and ".join(f"{some_of(group)} {verbs[len(group) > 1]}" for group, verbs in groups if group)
