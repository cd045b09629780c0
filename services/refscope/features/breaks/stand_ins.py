"""Gives a tree its stand-ins for generated headers: the base's own, and those of the fork's TableGen on that base."""

from collections.abc import Iterator
from functools import partial
from itertools import compress
from posixpath import dirname

from refscope.cost import need
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.sides import Side
from refscope.features.breaks.tablegen_trees import MOST_STEPS, TableGenTree
from refscope.languages.tablegen.program import Declarations, IncludedFile, Program
from refscope.links.cpp.fragments import GENERATED
from refscope.links.tablegen.backends.inputs import RootRecords
from refscope.links.tablegen.backends.registry import write_headers
from refscope.links.tablegen.headers import generated_headers, read_header
from refscope.links.tablegen.units import Root

# What expanding takes for each byte that it reads.
_BYTES_A_BYTE = 25


def add_stand_ins(fork: Fork, tablegen: TableGenTree, base: Side) -> None:
    tree, reader = tablegen.tree, fork.reader
    stored = generated_headers(reader, base.snapshot.manifest.derived)
    stored = {path: header for path, header in stored.items() if not fork.is_generated_from_own(GENERATED + path)}
    pending = [root for root in tablegen.roots if not _is_as_ingested(fork, tablegen, root)]
    ready = (root for root in tablegen.roots if root not in pending)
    folders = {dirname(visit.path) for root in ready for visit in compress(root.visits, root.with_headers)}
    ours = generated_headers(reader, fork.source.snapshot.manifest.derived) if folders else {}
    stored |= {path: header for path, header in ours.items() if dirname(path) in folders}
    tree.made |= {GENERATED + path: partial(read_header, reader, header) for path, header in stored.items()}
    # A file that is read with different macros can give a path twice. The fuller text wins.
    written = [header for root in pending for header in _written(tablegen, root)]
    for path, text in sorted(written, key=lambda header: len(header[1])):
        tree.made[GENERATED + path] = partial(bytes, text)


def _written(tablegen: TableGenTree, root: Root) -> Iterator[tuple[str, bytes]]:
    visits = zip(root.visits, root.wanted, strict=True)
    files = [IncludedFile(tablegen.outline(visit), visit.position, wanted) for visit, wanted in visits]
    need(_BYTES_A_BYTE * sum(len(file.outline.source.text) for file in files))
    program = Program(files, lambda: Declarations(()), MOST_STEPS)
    for header in write_headers(RootRecords(program, files, program.run()), root.with_headers):
        need()
        yield header


def _is_as_ingested(fork: Fork, tablegen: TableGenTree, root: Root) -> bool:
    """Then the fork's ingest has expanded it already."""
    tree = tablegen.tree
    return all(
        visit.path not in tree.made and fork.source.has(visit.path, tree.files[visit.path].digest)
        for visit in root.visits
    )
