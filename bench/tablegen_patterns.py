"""Compares what `selects:` finds with the patterns in `llvm-tblgen --dump-json`.

    python -m bench.tablegen_patterns LLVM_SOURCE PATTERN... [--source S] [--tblgen llvm-tblgen-19]

The store is as for `tablegen_records`. llvm-tblgen lists some of the lines that make each pattern. A pair of an
instruction and such a pattern is *found* if one of that instruction's chains has all those lines. A chain is *invented*
if it has all the lines of no pattern of its instruction.
"""

import posixpath
import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import msgspec

from bench.tablegen_records import Tally, command_line, matching_paths, open_files, run_tblgen
from refscope.features.record.files import TableGenFiles
from refscope.index.globs import Glob, Wild
from refscope.languages.tablegen.outline import SourceText
from refscope.links.tablegen.facts import Generated, Place
from refscope.links.tablegen.selections import selecting

Lines = frozenset[str]
_COLUMNS = ("pairs", "not found", "chains", "invented")
_KEYWORD = re.compile(r"\b(?:defm?|multiclass)\b")


class Dumped(msgspec.Struct):
    classes: list[str] = msgspec.field(name="!superclasses")
    lines: list[str] = msgspec.field(name="!locs")
    results: Any = msgspec.field(name="ResultInstrs", default=None)
    operations: Any = msgspec.field(name="resultPatterns", default=None)
    applied: Any = msgspec.field(name="Apply", default=None)
    own: Any = msgspec.field(name="Pattern", default=None)
    fragments: Any = msgspec.field(name="Fragments", default=None)


def names_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from names_in(item)
    elif isinstance(value, dict):
        yield from [value["def"]] if value["kind"] == "def" else names_in([value.get("operator"), value.get("args")])


def products(value: Any, records: dict[str, Dumped]) -> Iterator[str]:
    for name in names_in(value):
        if {"Instruction", "Op"} & set(records[name].classes):
            yield name
        elif "PatFrags" in records[name].classes:
            yield from products(records[name].fragments, records)


def true_patterns(dump: bytes) -> defaultdict[str, set[Lines]]:
    raw = msgspec.json.decode(dump, type=dict[str, msgspec.Raw])
    records = {name: msgspec.json.decode(data, type=Dumped) for name, data in raw.items() if name[:1] != "!"}
    found: defaultdict[str, set[Lines]] = defaultdict(set)
    for name, record in records.items():
        if "Instruction" in record.classes and record.own and "null_frag" not in names_in(record.own):
            found[name].add(frozenset(record.lines))
        if {"Pattern", "GICombineRule"} & set(record.classes):
            for product in products([record.results, record.operations, record.applied], records):
                found[product].add(frozenset(record.lines))
    return found


def our_patterns(files: TableGenFiles, chains: Iterable[Generated]) -> defaultdict[str, set[Lines]]:
    @cache
    def keywords(path: str) -> tuple[SourceText, list[int]]:
        source = files.outline(path).source
        return source, [found.start() for found in _KEYWORD.finditer(source.syntax)]

    @cache
    def lines_of(link: Place) -> Lines:
        """Its own, and that of its statement, which may start above it."""
        source, starts = keywords(link.path)
        first, _ = source.locate(starts[bisect_right(starts, source.offset(link.line, link.start)) - 1])
        return frozenset(f"{posixpath.basename(link.path)}:{line}" for line in (first, link.line))

    found: defaultdict[str, set[Lines]] = defaultdict(set)
    for name, chain in chains:
        found[name].add(frozenset().union(*map(lines_of, chain)))
    return found


def compare(truth: defaultdict[str, set[Lines]], ours: defaultdict[str, set[Lines]]) -> Iterator[tuple[str, str]]:
    for name in sorted({*truth, *ours}):
        for lines in truth[name]:
            yield "pairs", ""
            if not any(lines <= chain for chain in ours[name]):
                yield "not found", f"{name} at {sorted(lines)}"
        for chain in ours[name]:
            yield "chains", ""
            if not any(lines <= chain for lines in truth[name]):
                yield "invented", f"{name} at {sorted(chain)}"


def main() -> int:
    options = command_line(__doc__).parse_intermixed_args()
    files, tally = open_files(options.source), Tally(_COLUMNS)
    every = selecting(files.source.snapshot, Glob((Wild.ANY,)), ignore_case=False)
    for path in matching_paths(files, options.patterns):
        if (dump := run_tblgen(options.tblgen, "--dump-json", options.tree, path)) is None:
            print(f"{path}: llvm-tblgen rejects it")
            continue
        root = files.roots_reading(path)[0][1]
        position = next(visit.position for visit in root.visits if visit.path == path)
        included = {visit.path for visit in root.visits if visit.position[: len(position)] == position}
        ours = our_patterns(files, (each for each in every if each.chain[0].path in included))
        tally.add(path, compare(true_patterns(dump), ours))
    total = tally.finish()
    return 0 if total["pairs"] and not total["not found"] + total["invented"] else 1


if __name__ == "__main__":
    sys.exit(main())
