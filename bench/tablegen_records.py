"""Compares what `record` says with `llvm-tblgen --print-records`: the classes, and the fields' order and values.

    python -m bench.tablegen_records LLVM_SOURCE PATTERN... [--sample N] [--seed N] [--tblgen llvm-tblgen-19]

The store of REFSCOPE_STORE must hold the tree's `.td` files as its only source, or as `--source`. Each file whose path
matches a pattern is given to llvm-tblgen, and a sample is drawn from its named records. A null is *anonymous* where
llvm-tblgen's value has an anonymous record's number, and *missed* otherwise.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from refscope.features.record.describing import describe
from refscope.features.record.files import STEPS, TableGenFiles
from refscope.features.source_view import open_sources
from refscope.index.reader import IndexReader
from refscope.languages.tablegen.inspection import inspect
from refscope.languages.tablegen.program import Program
from refscope.settings import Settings
from refscope.store.opening import open_store

_HEAD = re.compile(rb"^def (\S+) \{(?:\t// (.*))?\n(?=  |\})", re.MULTILINE)
_DECLARED = r"  (?:field )?([\w<>]+) (\w+) = "
# Strings are printed with no escapes, so a value ends only where it closes as it opened and another field follows.
_FIELD = re.compile(
    _DECLARED + r'(\[\{.*?\}\]|".*?"|\[.*?\]|\(.*?\)|[^\n]*?);\n(?=  (?:field )?[\w<>]+ \w+ = |\}\n\Z)', re.DOTALL
)
_COLUMNS = ("records", "wrong records", "fields", "right", "anonymous", "missed", "wrong")
_MOST_SHOWN = 6


def run_tblgen(tblgen: str, action: str, tree: Path, path: str) -> bytes | None:
    """None if it rejects the file."""
    folders = [(tree / path).parent, tree / path.split("/")[0] / "include", *sorted(tree.glob("*/include"))]
    command = [tblgen, action, *(f"-I{folder}" for folder in folders), str(tree / path)]
    done = subprocess.run(command, capture_output=True, check=False)
    return None if done.returncode else done.stdout


def printed_records(dump: bytes) -> dict[str, tuple[list[str], memoryview]]:
    """Each named record's classes, and the text of its fields."""
    heads = list(_HEAD.finditer(dump, dump.find(b"------------- Defs")))
    ends = [*(head.start() for head in heads[1:]), len(dump)]
    return {
        head[1].decode(): ((head[2] or b"").decode().split(), memoryview(dump)[head.end() : end])
        for head, end in zip(heads, ends, strict=False)
        if b"anonymous_" not in head[1]
    }


def printed_fields(text: memoryview) -> dict[str, tuple[str, str]]:
    """Each field's type and value."""
    return {found[2]: (found[1], found[3]) for found in _FIELD.finditer(bytes(text).decode(errors="replace"))}


def compare(program: Program, name: str, classes: list[str], text: memoryview) -> Iterator[tuple[str, str]]:
    """A column for each thing that is counted, with what to show of it."""
    yield "records", ""
    program.steps_left = STEPS
    if not (record := program.record(name)):
        yield "wrong records", f"{name} is not found"
        return
    got, wanted = describe(record, inspect(program, record), "", ""), printed_fields(text)
    if got.classes != classes or list(got.fields) != list(wanted):
        yield "wrong records", f"{name}: {got.classes} {list(got.fields)} for {classes} {list(wanted)}"
    for field, (type_name, value) in wanted.items():
        yield "fields", ""
        ours, detail = got.fields.get(field), got.details.get(field)
        if ours is None:
            column = "anonymous" if "anonymous_" in value else "missed"
            yield column, f"{name}.{field}: {detail and detail.reason}; {value[:300]}" * (column == "missed")
        elif detail and (detail.type, ours) != (type_name, value):
            yield "wrong", f"{name}.{field}: {detail.type} {ours[:400]} for {type_name} {value[:400]}"
        else:
            yield "right", ""


def open_files(source: str | None) -> TableGenFiles:
    settings = Settings.from_environment()
    (view,) = open_sources(IndexReader(open_store(settings), settings), [source] if source else [])
    return TableGenFiles(view)


def matching_paths(files: TableGenFiles, patterns: list[str]) -> list[str]:
    paths = {visit.path for unit in files.units for root in unit.roots for visit in root.visits}
    return sorted(path for path in paths if any(fnmatch(path, pattern) for pattern in patterns))


class Tally:
    """Counts comparisons by column, and prints each file's counts with the first few of its differences."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._total = columns, Counter[str]()

    def add(self, path: str, outcomes: Iterable[tuple[str, str]]) -> None:
        counts = Counter[str]()
        for column, shown in outcomes:
            counts[column] += 1
            if shown and counts[column] <= _MOST_SHOWN:
                print(f"  {column}: {shown}")
        self._print(path, counts)
        self._total += counts

    def finish(self) -> Counter[str]:
        self._print("all", self._total)
        return self._total

    def _print(self, title: str, counts: Counter[str]) -> None:
        print(f"{title}: " + ", ".join(f"{counts[column]:,} {column}" for column in self._columns), flush=True)


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("patterns", nargs="+")
    parser.add_argument("--source")
    parser.add_argument("--tblgen", default="llvm-tblgen-19")
    return parser


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--sample", type=int, default=500, help="records of each file")
    parser.add_argument("--without", metavar="CLASS", help="leaves its records out; each target has every Intrinsic")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_intermixed_args()
    files, tally = open_files(options.source), Tally(_COLUMNS)
    for path in matching_paths(files, options.patterns):
        if (dump := run_tblgen(options.tblgen, "--print-records", options.tree, path)) is None:
            print(f"{path}: llvm-tblgen rejects it")
            continue
        records = printed_records(dump)
        program = files.program(*files.roots_reading(path)[0])
        names = sorted(name for name, (classes, _) in records.items() if options.without not in classes)
        sample = random.Random(options.seed).sample(names, min(options.sample, len(names)))
        tally.add(path, (outcome for name in sample for outcome in compare(program, name, *records[name])))
    total = tally.finish()
    return 0 if total["records"] and not total["wrong"] + total["wrong records"] else 1


if __name__ == "__main__":
    sys.exit(main())
