"""Finds the folder on this machine that stands for a source's root, and turns paths from one into the other.

The folder that the source was ingested from is taken if it is in the same checkout as the current folder. Otherwise
the current folder may be in another clone, or the server may not know the folder, so it is recognised by a sample of
the source's paths: among the folders above the current one, then below the checkout's top, then under the source's name
beside those above. Failing that, the ingested folder will do wherever it is.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from refscope.errors import InputError, RefscopeError
from refscope.features.origins import LANDMARKS, ORIGIN, LandmarksParameters, OriginParameters
from refscope.inputs.disk import this_machine
from refscope_cli.client import IndexClient

# No other tree has this many of the sampled paths, and a sparse checkout or another release still does.
_CONVINCING = 8
_MOST_FOLDERS_SEARCHED = 5000


class Checkout(NamedTuple):
    """`root` holds no symbolic link. A stored path is UTF-8, whatever the locale."""

    source: str
    root: Path

    def location(self, path: str) -> Path:
        return self.root / os.fsdecode(path.encode())

    def relative(self, path: str) -> str:
        """From the current folder."""
        return os.fsencode(os.path.relpath(self.location(path))).decode(errors="surrogateescape")

    def stored_path(self, location: str | Path) -> str | None:
        """None for what lies outside the root. The source need not hold the file."""
        real = Path(os.path.realpath(location))
        if not real.is_relative_to(self.root):
            return None
        return os.fsencode(real.relative_to(self.root)).decode(errors="replace")


def find_checkout(client: IndexClient, source: str, folder: str | Path | None = None) -> Checkout:
    """As seen from `folder`, by default the current one. Raises InputError where it cannot be told."""
    written = Path(os.path.abspath(folder)) if folder else _current_folder()
    here = Path(os.path.realpath(written))
    above = [here, *here.parents]
    top = next((each for each in above if os.path.exists(each / ".git")), None)
    ingested = ingested_folder(client, source)
    if ingested and (ingested.is_relative_to(top or here) or (top is None and ingested in above)):
        return Checkout(source, ingested)

    landmarks = [os.fsdecode(path.encode()) for path in client.run(LANDMARKS, LandmarksParameters(source)).paths]
    above += [each for each in written.parents if each not in above]
    found = _recognise(landmarks, _candidates(above, top or here, source, landmarks))
    # A folder that was ingested as another source is that one's checkout.
    if ingested and (len(found) != 1 or found[0] in (ingested_folder(client, s.name) for s in client.sources())):
        return Checkout(source, ingested)
    if len(found) == 1:
        return Checkout(source, found[0])
    reason = f"both {found[0]} and {found[1]} hold its files" if found else f"no folder around {here} holds its files"
    raise InputError(f"cannot tell where {source} is checked out: {reason}")


def _current_folder() -> Path:
    """As the shell has it, which may be through a link that leads out of the checkout."""
    with suppress(OSError, KeyError):
        if os.path.samefile(os.environ["PWD"], "."):
            return Path(os.path.abspath(os.environ["PWD"]))
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise InputError("the current folder has been deleted") from None


def ingested_folder(client: IndexClient, source: str) -> Path | None:
    # A server tells only those who may write to it.
    with suppress(RefscopeError):
        folder = client.run(ORIGIN, OriginParameters(source, this_machine())).folder
        if folder and os.path.isdir(folder.path):
            return Path(os.path.realpath(os.fsdecode(folder.path)))
    return None


def _candidates(above: Sequence[Path], top: Path, source: str, landmarks: Sequence[str]) -> Iterator[list[Path]]:
    """The likeliest first, in groups whose members are as likely as each other."""
    yield from ([each] for each in above)
    yield from _levels(top, {path.partition("/")[0] for path in landmarks})
    yield from ([each / source] for each in above)


def _levels(top: Path, names: set[str]) -> Iterator[list[Path]]:
    """For each depth, the folders that have an entry of one of these names."""
    level, left = [str(top)], _MOST_FOLDERS_SEARCHED
    while level := level[:left]:
        left -= len(level)
        likely, deeper = list[Path](), list[str]()
        for folder in level:
            with suppress(OSError), os.scandir(folder) as listing:
                entries = list(listing)
                likely += [Path(folder)] * any(entry.name in names for entry in entries)
                deeper += (e.path for e in entries if e.is_dir(follow_symlinks=False) and not e.name.startswith("."))
        yield likely
        level = sorted(deeper)


def _recognise(landmarks: Sequence[str], groups: Iterator[list[Path]]) -> list[Path]:
    """The best of the first group that convinces. A small source may also be known by most of its files."""
    best, most = list[Path](), min(len(landmarks) // 2, _CONVINCING - 1)
    for group in groups:
        held = {folder: sum(os.path.isfile(folder / path) for path in landmarks) for folder in group}
        if max(held.values(), default=0) > most:
            most = max(held.values())
            best = [Path(os.path.realpath(folder)) for folder, count in held.items() if count == most]
        if most >= min(_CONVINCING, len(landmarks)):
            break
    return best
