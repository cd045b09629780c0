"""Reads a place as people and tools write it, and finds the source that has its file."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from refscope.errors import InputError, NotFoundError
from refscope.features.viewing import FILE, FileParameters
from refscope_cli.checkout import Checkout, find_checkout
from refscope_cli.client import IndexClient
from refscope_cli.freshness import PrintedFiles

LAST_LINE = 2**31 - 1

# The numbers are only looked at, so that each colon gets its turn.
_AFTER_PATH = re.compile(r":(?=([0-9]{1,18})(?:-([0-9]{1,18})|:([0-9]{1,18}))?(?::|\Z))")
# Any later colons are in a grep row's text.
_MOST_SPLITS = 8


class Place(NamedTuple):
    """A file, a position in it, or its lines from `line` to `last`. `column` counts from 1, as in a grep row.

    `checkout` is the one on this machine that the path led into, if it was such a path.
    """

    path: str
    line: int | None = None
    column: int | None = None
    last: int | None = None
    checkout: Checkout | None = None

    @property
    def location(self) -> str:
        """The path, read as one on this machine."""
        return os.fsdecode(self.path.encode())

    @property
    def is_on_disk(self) -> bool:
        return os.path.isfile(self.location)

    def checked(self) -> "Place":
        if any(number is not None and not 1 <= number <= LAST_LINE for number in (self.line, self.column, self.last)):
            raise InputError(f"lines and columns count from 1, up to {LAST_LINE:,}")
        if self.line and self.last and self.last < self.line:
            raise InputError(f"the range {self.line}-{self.last} ends before it starts")
        return self


def readings(text: str) -> list[Place]:
    """What PATH, PATH:LINE, PATH:FIRST-LAST, PATH:LINE:COLUMN or a whole grep row may mean, longest path first.

    A path may hold colons and numbers too, so only the stored paths can tell which is meant.
    """
    places = []
    for found in islice(_AFTER_PATH.finditer(text), _MOST_SPLITS):
        line, last, column = (int(number) if number else None for number in found.groups())
        places.append(Place(text[: found.start()], line, column, last))
    return [Place(text), *reversed(places)]


def source_names(client: IndexClient, source: str | None) -> list[str]:
    """That source, or else all of them."""
    names = [each.name for each in client.sources()]
    if not names:
        raise NotFoundError("nothing is ingested yet; start with `refscope ingest FOLDER`")
    if source is not None and source not in names:
        raise NotFoundError(f"there is no source named {source!r}; the sources are {', '.join(names)}")
    return names if source is None else [source]


def has_file(client: IndexClient, source: str, path: str) -> bool:
    with suppress(NotFoundError):
        client.run(FILE, FileParameters(source, path, start=LAST_LINE, outline=False))
        return True
    return False


def stored_place(client: IndexClient, text: str, sources: Sequence[str]) -> tuple[list[str], Place]:
    """The first reading that is a stored path, with those of the sources that have it."""
    for place in readings(text.removeprefix("./")):
        if holders := [source for source in sources if has_file(client, source, place.path)]:
            return holders, place.checked()
    owner = f"{sources[0]} has no" if len(sources) == 1 else "no source has a"
    raise NotFoundError(f"{owner} file {place.path!r}")


def in_checkouts(client: IndexClient, places: Sequence[Place], sources: Sequence[str]) -> dict[str, Place]:
    """For each source, the first of these places on this machine that is a stored file of its checkout."""
    found: dict[str, Place] = {}
    if not places:
        return found
    # An absolute path may be in a clone that the current folder is not in.
    shortest = places[-1].location
    folder = os.path.dirname(shortest) if os.path.isabs(shortest) else None
    for source in sources:
        with suppress(InputError):
            checkout = find_checkout(client, source, folder)
            for place in places:
                if (path := checkout.stored_path(place.location)) and has_file(client, source, path):
                    found.setdefault(source, place._replace(path=path, checkout=checkout))
    return found


def changes_on_disk(client: IndexClient, source: str, place: Place) -> list[str]:
    """Warnings. The place's line was most likely counted in the file on disk, and we count in the stored one."""
    printed = PrintedFiles()
    printed.note(source, place.path)
    return list(printed.warnings(client, [place.checkout] if place.checkout else []))


def only_source(holders: Sequence[str], place: Place, option: str) -> str:
    if len(holders) > 1:
        raise InputError(f"{place.path} is in several sources; say which with {option}: {', '.join(holders)}")
    return holders[0]
