"""The one list of families of headers."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from refscope.links.tablegen.backends import (
    calling_conventions,
    clang_attribute_lists,
    clang_attributes,
    clang_builtins,
    clang_comments,
    clang_diagnostics,
    clang_nodes,
    directives,
    instructions,
    intrinsics,
    ir_attributes,
    mlir,
    options,
    registers,
    searchable_tables,
    subtargets,
    value_types,
)
from refscope.links.tablegen.backends.inputs import UNKNOWABLE, Input, RootRecords
from refscope.links.tablegen.backends.text import Header

Backend = Callable[[Input], Iterable[Header]]

BACKENDS: tuple[Backend, ...] = (
    instructions.headers,
    registers.headers,
    subtargets.headers,
    calling_conventions.headers,
    searchable_tables.headers,
    intrinsics.headers,
    ir_attributes.headers,
    value_types.headers,
    directives.headers,
    options.headers,
    clang_diagnostics.headers,
    clang_nodes.headers,
    clang_attribute_lists.headers,
    clang_attributes.headers,
    clang_builtins.headers,
    clang_comments.headers,
    mlir.headers,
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
