"""Has Clang and llvm-tblgen say which lines of a release's targets break on a later release. Prints a line a target.

The later release must be installed with its headers: on Debian, `llvm-19-dev` or `llvm-16-dev`. A header that is gone
is an error at each `#include`, and is then replaced by the header of the same name, if there is just one, so that Clang
goes on. The later llvm-tblgen writes the target's generated headers. If it refuses the target's TableGen files, its
errors are recorded, and it is given the later release's own copies of the files that it refused.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.generating import tablegen_steps

_INCLUDE = re.compile(r'\s*#\s*include "(llvm/[^"]+)"')
_DIAGNOSTIC = re.compile(r"^(\S+?):(\d+):\d+: (?:fatal )?(error|note): (.*)", re.MULTILINE)

Error = tuple[str, int, str]


def _stand_in_for_gone_headers(tree: Path, folder: str, installed: Path, scratch: Path) -> Iterator[Error]:
    for file in sorted([*(tree / folder).rglob("*.h"), *(tree / folder).rglob("*.cpp")]):
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1):
            if (include := _INCLUDE.match(line)) and not (installed / "include" / include[1]).exists():
                yield str(file.relative_to(tree)), number, f"'{include[1]}' file not found"
                stand_in = scratch / include[1]
                moved = list((installed / "include/llvm").resolve().rglob(stand_in.name))
                stand_in.parent.mkdir(parents=True, exist_ok=True)
                stand_in.write_text(f'#include "{moved[0]}"\n' if len(moved) == 1 else "")


def _errors(output: str, tree: Path, folder: str) -> Iterator[Error]:
    """One in a template of another folder counts where the target instantiates that."""
    unplaced = None
    for path, line, severity, message in _DIAGNOSTIC.findall(output):
        file = (tree / folder / path).resolve()
        is_own = file.is_relative_to(tree / folder)
        if severity == "error":
            unplaced = None if is_own else message
            if is_own:
                yield str(file.relative_to(tree)), int(line), message
        elif unplaced and is_own and message.endswith("requested here"):
            yield str(file.relative_to(tree)), int(line), unplaced
            unplaced = None


def _generate(given: argparse.Namespace, folder: str, scratch: Path) -> Iterator[Error]:
    copy = shutil.copytree(given.tree / folder, scratch / "tablegen" / folder)
    for definitions, output, options in tablegen_steps(copy):
        command = [given.installed / "bin/llvm-tblgen", *options, "-o", scratch / output, definitions]
        command += ["-I.", f"-I{given.installed}/include"]
        replaced: set[str] = set()
        while (ran := subprocess.run(command, cwd=copy, capture_output=True, text=True)).returncode:
            errors = list(_errors(ran.stderr, scratch / "tablegen", folder))
            yield from (error for error in errors if error[0] not in replaced)
            refused = {path for path, _, _ in errors} - replaced
            if not refused and folder in replaced:
                print(f"{output} is missing: {ran.stderr[:300]}", file=sys.stderr)
                break
            for path in refused:
                shutil.copy(given.later / path, scratch / "tablegen" / path)
            if not refused:
                shutil.copytree(given.later / folder, copy, dirs_exist_ok=True)
            replaced |= refused or {folder, *(f"{folder}/{each.name}" for each in copy.glob("*.td"))}


def truth(given: argparse.Namespace, folder: str, scratch: Path) -> dict[str, object]:
    in_tablegen = list(_generate(given, folder, scratch))
    errors = list(_stand_in_for_gone_headers(given.tree, folder, given.installed, scratch))
    command = ["clang++-19", "-std=c++17", "-fsyntax-only", "-ferror-limit=0", "-w", "-fno-caret-diagnostics"]
    command += [f"-I{each}" for each in (given.tree / folder, given.installed / "include", scratch)]
    for file in sorted((given.tree / folder).rglob("*.cpp")):
        ran = subprocess.run([*command, file], capture_output=True, text=True, errors="replace")
        errors += _errors(ran.stderr, given.tree, folder)
    return {"folder": folder, "errors": _one_a_line(errors), "tablegen_errors": _one_a_line(in_tablegen)}


def _one_a_line(errors: list[Error]) -> list[Error]:
    return sorted({error[:2]: error for error in reversed(errors)}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=lambda given: Path(given).resolve(), help="the earlier release's source")
    parser.add_argument("later", type=Path, help="the later release's source")
    parser.add_argument("targets", nargs="+", help="such as Lanai")
    parser.add_argument("--installed", type=Path, default=Path("/usr/lib/llvm-19"), help="the later release, built")
    given = parser.parse_args()
    for target in given.targets:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(truth(given, f"llvm/lib/Target/{target}", Path(scratch).resolve())), flush=True)


if __name__ == "__main__":
    main()
