"""Compares the names that refscope's TableGen expander finds with the records that llvm-tblgen makes.

    python bench/tablegen_accuracy.py LLVM_SOURCE [--tblgen llvm-tblgen-19] [--cache FOLDER] [PATTERN]...

Every root file whose path matches a pattern (default: all outside the test folders) is given to both.
A record is *traced* if the expander names it and its chain holds the line that llvm-tblgen gives last.
A name is *invented* if the expander gives it and llvm-tblgen does not, and *misspelt* if its IR name or C++
namespace differs. A root that llvm-tblgen rejects is left out, and counted.
"""

import argparse
import hashlib
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatch
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np

from refscope.index.analysis import DEF
from refscope.languages.tablegen.analyser import analyse
from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.masking import read_directives
from refscope.links.tablegen.expansion import expand
from refscope.links.tablegen.facts import Kind, Place
from refscope.links.tablegen.units import find_roots, plan_units


class Dumped(msgspec.Struct):
    anonymous: bool = msgspec.field(name="!anonymous", default=True)
    sites: list[str] = msgspec.field(name="!locs", default=[])
    ir_name: object = msgspec.field(name="LLVMName", default=None)
    namespace: object = msgspec.field(name="Namespace", default=None)


def dump(tblgen: str, tree: Path, root: str, cache: Path | None) -> dict[str, Dumped] | None:
    """The named records of one root, or None if llvm-tblgen rejects it."""
    saved = cache and cache / hashlib.sha256(f"{tblgen} {tree} {root}".encode()).hexdigest()[:16]
    if saved and saved.exists():
        return msgspec.json.decode(saved.read_bytes(), type=dict[str, Dumped] | None)
    folders = [(tree / root).parent, tree / root.split("/")[0] / "include", *sorted(tree.glob("*/include"))]
    command = [tblgen, "--dump-json", *(f"-I{folder}" for folder in folders), str(tree / root)]
    done = subprocess.run(command, capture_output=True, check=False)
    records = None
    if done.returncode == 0:
        raw = msgspec.json.decode(done.stdout, type=dict[str, msgspec.Raw])
        every = {name: msgspec.json.decode(data, type=Dumped) for name, data in raw.items() if name[:1] != "!"}
        records = {name: record for name, record in every.items() if not record.anonymous and "anonymous_" not in name}
    if saved:
        saved.write_bytes(msgspec.json.encode(records))
    return records


def read_tree(tree: Path) -> dict[str, bytes]:
    return {path.relative_to(tree).as_posix(): path.read_bytes() for path in tree.rglob("*.td") if path.is_file()}


class Found:
    """What the expander says about the selected roots, with the tree cut into units as an ingest cuts it."""

    def __init__(self, texts: dict[str, bytes], is_selected: Callable[[str], bool]) -> None:
        graph = IncludeGraph({path: read_directives(text) for path, text in texts.items()})
        roots = find_roots(graph, texts)
        self.roots = {root: visits for root, visits in roots.items() if is_selected(root)}
        needed = {visit.path for visits in self.roots.values() for visit in visits}
        self.chains: defaultdict[str, list[tuple[Place, ...]]] = defaultdict(list)
        self.details: defaultdict[str, set[tuple[Kind, str]]] = defaultdict(set)
        for unit in plan_units(roots, {path: len(text) for path, text in texts.items()}):
            if needed.isdisjoint(visit.path for root in unit.roots for visit in compress(root.visits, root.wanted)):
                continue
            expansion = expand(unit, texts)
            for name, chain in expansion.generated:
                self.chains[name].append(chain)
            for (kind, name, detail), _ in expansion.entities:
                self.details[name].add((kind, detail))
        # A name that stands after `def` is the analyser's to find.
        self.written: defaultdict[str, list[tuple[Place, ...]]] = defaultdict(list)
        for path in needed:
            text = texts[path]
            names, starts, _, roles = analyse(text).references
            newlines = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
            for index in np.flatnonzero(roles == DEF):
                line = int(np.searchsorted(newlines, starts[index])) + 1
                self.written[names[index].decode()].append((Place(path, line, 0, 0),))

    def traces(self, name: str, record: Dumped, paths: set[str]) -> bool:
        file, _, line = record.sites[-1].rpartition(":")
        places = (place for chain in self.chains.get(name, []) + self.written.get(name, []) for place in chain)
        return any(p.path in paths and Path(p.path).name == file and p.line == int(line) for p in places)

    def misspells(self, name: str, record: Dumped) -> bool:
        """Whether it knows an entity of this name, but not with the record's IR name or namespace."""
        usual = "llvm." + name.removeprefix("int_").replace("_", ".")
        wanted = (record.ir_name or usual) if isinstance(record.ir_name, str) else record.namespace
        details = {detail for _, detail in self.details.get(name, ())}
        return bool(details) and isinstance(wanted, str) and wanted not in details


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--tblgen", default="llvm-tblgen-19")
    parser.add_argument("--cache", type=Path, help="keeps llvm-tblgen's answers, which take minutes")
    options = parser.parse_intermixed_args()
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)

    def is_selected(root: str) -> bool:
        return any(fnmatch(root, each) for each in options.patterns) if options.patterns else "/test/" not in root

    found = Found(read_tree(options.tree), is_selected)
    # Each is a set of (name, place), so that a file which many roots share counts once.
    results: defaultdict[str, defaultdict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    rejected = []
    for root, visits in found.roots.items():
        if (records := dump(options.tblgen, options.tree, root, options.cache)) is None:
            rejected.append(root)
            continue
        paths = {visit.path for visit in visits}
        parts = root.split("/")
        for counts in results[parts[3] if root.startswith("llvm/lib/Target/") else parts[0]], results["all"]:
            for name, record in records.items():
                entry = name, record.sites[-1]
                counts["records"].add(entry)
                if not found.traces(name, record, paths):
                    counts["untraced"].add(entry)
                if found.misspells(name, record):
                    counts["misspelt"].add(entry)
            for name, chains in found.chains.items():
                if name not in records and (own := [chain for chain in chains if chain[0].path in paths]):
                    counts["invented"].add((name, f"{own[0][0].path}:{own[0][0].line}"))

    columns = ("records", "untraced", "invented", "misspelt")
    print(f"{'':20}" + "".join(f"{column:>10}" for column in columns))
    for group, counts in sorted(results.items(), key=lambda item: (item[0] == "all", item[0])):
        print(f"{group:20}" + "".join(f"{len(counts[column]):10,}" for column in columns))
    print(f"llvm-tblgen rejected {len(rejected)} roots:", *(Path(root).name for root in rejected))
    for column in columns[1:]:
        for name, site in sorted(results["all"][column], key=lambda entry: entry[::-1])[:20]:
            print(f"{column}: {name} at {site}")
    return 0 if results["all"]["records"] else 1


if __name__ == "__main__":
    sys.exit(main())
