"""The one list of families of headers."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from refscope.links.tablegen.backends import instructions, registers, subtargets
from refscope.links.tablegen.backends.inputs import UNKNOWABLE, Input, RootRecords
from refscope.links.tablegen.backends.text import Header

Backend = Callable[[Input], Iterable[Header]]

BACKENDS: tuple[Backend, ...] = (
    instructions.headers,
    registers.headers,
    subtargets.headers,
)


def write_headers(root: RootRecords, chosen: Sequence[bool]) -> Iterator[tuple[str, bytes]]:
    """Offers each chosen file of the root to every backend. Gives each header's path and text."""
    for file in compress(root.files, chosen):
        given = Input(root, file)
        for backend in BACKENDS:
            with suppress(*UNKNOWABLE):
                for name, lines in backend(given):
                    # TableGen's strings hold bytes as Latin-1.
                    yield (
                        posixpath.normpath(posixpath.join(given.folder, name)),
                        "\n".join([*lines, ""]).encode("latin-1"),
                    )
