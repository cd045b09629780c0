"""Compares `def:` of MLIR's operations, types, attributes and passes with the records that llvm-tblgen makes.

    python -m bench.ods_accuracy LLVM_SOURCE FOLDER...

The source's `.td` files must be in the store at REFSCOPE_STORE, and no other source.
A record is *missed* if no hit is on a line that llvm-tblgen gives for it.
It comes *with others* if there are more hits than such lines for that spelling.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store

_INCLUDES = ("mlir/include", "llvm/include", "flang/include")
# Where libmlir-19-dev has the `.td` files that a build generates.
_GENERATED = "/usr/lib/llvm-19/include"


def records_of(source: Path, path: Path) -> dict[str, Any]:
    """Nothing if llvm-tblgen rejects the file."""
    includes = [f"-I{folder}" for folder in (*path.parents[:2], *(source / each for each in _INCLUDES), _GENERATED)]
    done = subprocess.run(["llvm-tblgen-19", "--dump-json", *includes, path], capture_output=True, check=False)
    return {} if done.returncode else json.loads(done.stdout)


def spellings(records: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each with its kind and its record."""

    def instances(*classes: str) -> Iterator[dict[str, Any]]:
        names = (name for each in classes for name in records.get("!instanceof", {}).get(each, ()))
        return (records[name] for name in names if not records[name]["!anonymous"])

    def in_cpp(namespace: str, name: str) -> str:
        return f"{namespace.rpartition('::')[2]}::{name}"

    for record in instances("Op"):
        dialect = records[record["opDialect"]["def"]]
        yield "operation", f"{dialect['name']}.{record['opName']}", record
        yield "its class", in_cpp(record["cppNamespace"], record["!name"].split("_", 1)[-1]), record
    for record in instances("TypeDef", "AttrDef"):
        dialect = records[record["dialect"]["def"]]
        if record["mnemonic"]:
            yield "type or attribute", f"{dialect['name']}.{record['mnemonic']}", record
        yield "its class", in_cpp(dialect["cppNamespace"], record["cppClassName"]), record
    for record in instances("PassBase"):
        yield "pass", record["argument"], record


def main(source: str, *folders: str) -> None:
    truth: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    paths = sorted(path for folder in folders for path in Path(source, folder).rglob("*.td"))
    file_names = {path.name for path in paths}
    for path in paths:
        for kind, spelling, record in spellings(records_of(Path(source), path)):
            if record["!locs"][-1].partition(":")[0] in file_names:
                truth[kind, spelling].update(record["!locs"])
    every: defaultdict[str, set[str]] = defaultdict(set)
    for (_, spelling), places in truth.items():
        every[spelling] |= places
    counts = Counter[str]()
    with closing(open_store(Settings.from_environment())) as store:
        reader = IndexReader(store)
        for (kind, spelling), places in sorted(truth.items()):
            hits = [hit for hit in find(reader, f"def:{spelling} lang:tablegen") if hit.path.startswith(folders)]
            found = {f"{Path(hit.path).name}:{hit.line}" for hit in hits}
            # A def's name may stand on the line after its keyword.
            near = found | {f"{Path(hit.path).name}:{hit.line - 1}" for hit in hits}
            counts[kind] += 1
            if not near & places or (kind != "pass" and len(found) > len(every[spelling])):
                counts[f"{kind}, {'with others' if near & places else 'missed'}"] += 1
                print(f"{spelling}: want {sorted(places)}, got {sorted(found)}")
    print(dict(sorted(counts.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
