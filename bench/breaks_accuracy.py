"""Compares `breaks` with what `bench.breaks_truth` printed. A line counts if the other side has one within two lines.

REFSCOPE_STORE must hold both releases' `llvm/include`, and the earlier one's targets.
"""

import argparse
import json
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from refscope.features.breaks.report import find_breaks
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store

_NEAR = 2

Line = tuple[str, int]


def _unmatched(lines: Collection[Line], others: Collection[Line]) -> list[Line]:
    near = {(path, line + step) for path, line in others for step in range(-_NEAR, _NEAR + 1)}
    return sorted(set(lines) - near)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", help="the earlier release's source")
    parser.add_argument("new", help="the later release's source")
    parser.add_argument("truth", type=Path, nargs="+")
    given = parser.parse_args()
    with closing(open_store(Settings.from_environment())) as store:
        for target in (json.loads(line) for file in given.truth for line in file.read_text().splitlines()):
            found = find_breaks(IndexReader(store), given.old, given.old, given.new, [target["folder"]])
            for language, key in (("cpp", "errors"), ("tablegen", "tablegen_errors")):
                truth = {(path, line): message for path, line, message in target.get(key, ())}
                errors = (row for row in found.rows if row.severity == "error" and row.language == language)
                ours = {(row.path, row.line): row.message for row in errors}
                missed, others = _unmatched(truth, ours), _unmatched(ours, truth)
                for label, lines, messages in (("missed", missed, truth), ("other", others, ours)):
                    print("".join(f"  {label} {path}:{line}: {messages[path, line]}\n" for path, line in lines), end="")
                figures = f"{len(truth) - len(missed)} of {len(truth)} lines found, and {len(others)} others"
                print(f"{target['folder']}, {language}: {figures}", flush=True)


if __name__ == "__main__":
    main()
