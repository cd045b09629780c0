"""Seeded symbols for any C++ text, and a way to store them in layers that partly hide one another."""

import random
import uuid
from collections import defaultdict
from functools import cache

from refscope.index.analysis import DEF
from refscope.index.layer_builder import LayerFile, build_layer
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import FileResolution, build_table
from refscope.index.symbols import PASTED, FileSymbols, Inheritance, Symbol
from refscope.languages.analysing import analyse
from refscope.matching.keywords import keywords

# Each class with its ancestors, nearest first.
CLASSES = {"llvm::Base": [], "llvm::Toy": ["llvm::Base"], "llvm::MyToy": ["llvm::Toy", "llvm::Base"], "other::Toy": []}


def _class(qualified):
    return Symbol(qualified.rpartition("::")[2], qualified, "type", "include/Toy.h")


@cache
def _scopes_with(name):
    """So that some members are inherited, and others hide those of a base."""
    return [scope for scope in CLASSES if random.Random(scope + name).random() < 0.6] or ["llvm::Base"]


def _invent(rng, name):
    kind = rng.choice(["", "local", "method", "method", "field", "function", "enumerator"])
    if kind in ("", "local"):
        return Symbol(name, "" if kind else name, kind)
    scope = rng.choice(_scopes_with(name)) + "::" if kind in ("method", "field") else rng.choice(["", "llvm::"])
    return Symbol(name, scope + name, kind, rng.choice(["", "include/Toy.h", "lib/Öl/a.h"]), rng.randrange(-1, 2))


def invent_symbols(path, text, seed=0):
    rng, references = random.Random(f"{seed}{path}"), analyse(path, text)[1].references
    rows, inheritance = [], []
    places = zip(references.starts.tolist(), references.ends.tolist(), references.roles.tolist(), strict=True)
    for (start, end, role), name in sorted(zip(places, map(bytes.decode, references.names), strict=True)):
        if name in keywords():
            continue
        symbol = _invent(rng, name)
        rows.append((symbol, start, end, role, 0))
        if name == "Local":
            # As if a macro made the class's name from this one.
            symbol = _class(rng.choice(list(CLASSES)))
            rows.append((symbol, start, end, role, PASTED))
        if name.startswith("G_") and rng.random() < 0.2:
            rows.append((_invent(rng, name + "_ND"), start, end, role, PASTED))
        scope = symbol.qualified_name if name == "Local" else symbol.qualified_name.rpartition("::")[0]
        for depth, base in enumerate(CLASSES.get(scope, []) if role == DEF else [], 1):
            ancestor = _class(base) if name == "Local" else symbol._replace(qualified_name=f"{base}::{name}")
            inheritance.append(Inheritance(start, end, role, symbol, ancestor, depth))
    return file_symbols(rows, inheritance)


def file_symbols(rows, inheritance=()):
    """From rows of a symbol, its start, its end, its role and its marks."""
    numbering = {}
    numbers = [numbering.setdefault(row[0], len(numbering)) for row in rows]
    columns = ([row[column] for row in rows] for column in range(1, 5))
    return FileSymbols(list(numbering), numbers, *columns, list(inheritance))


def store_symbols(store, stored_files, symbols):
    """Returns a manifest's `derived`. `symbols` maps paths to FileSymbols; other files stay unlinked.

    A segment gets two layers. The first also has outdated symbols for the files of the second.
    """
    reader, by_segment, derived = IndexReader(store), defaultdict(list), {}
    for file in stored_files:
        if file.path in symbols:
            by_segment[file.segment].append(file)
    for info, files in by_segment.items():
        segment, owners = reader.segment(info), [uuid.uuid4().hex for _ in range(3)]
        layers, table = ([], []), {}
        for file in files:
            text, newer = segment.document(file).content, file.number % 3 == 1
            entry = LayerFile(file.number, segment.layout.file_lines.item(file.number), text, symbols[file.path])
            layers[newer].append(entry)
            if newer:
                layers[0].append(entry._replace(symbols=invent_symbols(file.path, text, "outdated")))
            table[file.number] = FileResolution(owners[newer], bytes(8), bytes(8))
        blob, entries = build_table(owners[2], info.id, info.files, table)
        store.put_blobs([blob, *build_layer(owners[0], layers[0][::-1]), *build_layer(owners[1], layers[1])])
        derived |= entries
    return derived
