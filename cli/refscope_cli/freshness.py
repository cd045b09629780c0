"""Warns of the printed files that are no longer on disk as they were ingested."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from refscope.errors import RefscopeError
from refscope.features.origins import DIGESTS, ORIGIN, DigestsParameters, OriginParameters
from refscope.inputs.disk import this_machine, touched
from refscope.model import Hit
from refscope_cli.client import IndexClient
from refscope_cli.terminal import some_of


class PrintedFiles:
    def __init__(self) -> None:
        self._paths: dict[str, dict[str, None]] = {}

    @property
    def sources(self) -> list[str]:
        return list(self._paths)

    def note(self, source: str, path: str) -> None:
        self._paths.setdefault(source, {})[path] = None

    def noting(self, hits: Iterable[Hit]) -> Iterator[Hit]:
        source = path = None
        for hit in hits:
            if hit.path != path or hit.source != source:
                source, path = hit.source, hit.path
                self.note(source, path)
            yield hit

    def warnings(self, client: IndexClient) -> Iterator[str]:
        for source, paths in self._paths.items():
            # The hits stand, even if the source has gone since or the server is too old to say.
            with suppress(RefscopeError):
                yield from _warnings(client, source, paths)


def _warnings(client: IndexClient, source: str, paths: Collection[str]) -> Iterator[str]:
    origin = client.run(ORIGIN, OriginParameters(source, this_machine()))
    if not (origin.folder and origin.options and (suspects := touched(origin.folder, paths))):
        return
    from refscope.inputs.drift import drift

    stored = client.run(DIGESTS, DigestsParameters(source, "\n".join(suspects).encode())).digests
    found = drift(origin.folder, stored, origin.options.encoding)
    folder = os.fsdecode(origin.folder.path)
    if found.gone and not os.path.isdir(folder):
        yield f"{source} was ingested from {folder}, which is gone"
    elif found.changed or found.gone:
        groups = (found.changed, "has changed", "have changed"), (found.gone, "is gone", "are gone")
        said = ", and ".join(f"{some_of(group)} {many if group[1:] else one}" for group, one, many in groups if group)
        yield f"in {folder}, {said} since {source} was ingested; `refscope watch` keeps it up to date"
