"""Which source the editor's workspace stands for, and which of its files a URI names."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from refscope.errors import InputError, NotFoundError
from refscope.features.origins import LANDMARKS, LandmarksParameters
from refscope.inputs.paths import printable
from refscope_cli.checkout import Checkout, find_checkout, ingested_folder
from refscope_cli.client import IndexClient


def location_of(uri: str) -> Path | None:
    with suppress(ValueError):
        parts = urlsplit(uri)
        raw = unquote_to_bytes(parts.path)
        if parts.scheme == "file" and parts.netloc in ("", "localhost") and raw.startswith(b"/") and b"\0" not in raw:
            return Path(os.path.normpath(os.fsdecode(raw)))
    return None


class Workspace(NamedTuple):
    """`root` is spelt as the editor spells it. `encoding` is the one that the source's ingest named."""

    source: str
    root: Path
    encoding: str | None

    def path_of(self, uri: str) -> str | None:
        """Its path in the source, if it is below the root. Either may be named through a symbolic link."""
        if not (location := location_of(uri)):
            return None
        # An ingest follows no link, so a file's real path is the stored one.
        for file, root in ((Path(os.path.realpath(location)), os.path.realpath(self.root)), (location, self.root)):
            if file.is_relative_to(root):
                return printable(file.relative_to(root).as_posix())
        return None

    def location(self, path: str) -> Path:
        return Checkout(self.source, self.root).location(path)


def open_workspace(client: IndexClient, root_uri: str | None, source: str | None) -> Workspace:
    """An editor finds no root in an unpacked release, which has no `.git`. The current folder then leads to it."""
    root = location_of(root_uri) if root_uri else None
    source = source or _source_of(client, root or Path("."), or_above=not root)
    root = root or find_checkout(client, source).root
    return Workspace(source, root, client.run(LANDMARKS, LandmarksParameters(source)).encoding)


def _source_of(client: IndexClient, folder: Path, *, or_above: bool) -> str:
    """The only one, or the one that was ingested from this folder or, with `or_above`, from the nearest around it.

    Branches cannot be told apart by their paths.
    """
    names = [each.name for each in client.sources()]
    if not names:
        raise NotFoundError("nothing is ingested yet; start with `refscope ingest FOLDER`")
    real = Path(os.path.realpath(folder))
    fitting = names
    if len(names) > 1:
        ingested = {name: ingested_folder(client, name) for name in names}
        real = next((each for each in (real, *real.parents) if or_above and each in ingested.values()), real)
        fitting = [name for name in names if ingested[name] == real]
    if len(fitting) != 1:
        how_many = "several sources were" if fitting else "no source is known to have been"
        choices = ", ".join(fitting or names)
        raise InputError(f"{how_many} ingested from {real}; start `refscope lsp --source NAME` with one of {choices}")
    return fitting[0]
