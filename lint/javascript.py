"""Runs Biome and tsc on every JavaScript file that git knows or would add, except those in `exempt.txt`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
TOOLS = CHECKOUT / "node_modules/.bin"

# A diagnostic is one line, followed by indented lines of detail.
_DIAGNOSTIC = re.compile(r"^\S.*(?:\n[ \t].*)*", re.MULTILINE)
# TS1000 to TS1999 are syntax errors. After one, tsc checks no types at all, so they count in exempt files too.
_TYPE_ERROR = re.compile(r"(?P<path>.+?)\(\d+,\d+\): error TS(?!1\d{3}:)")


def javascript_files() -> set[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.js", "*.mjs", "*.cjs"]
    listed = subprocess.check_output(command, text=True).split("\0")
    return {path for path in listed if Path(path).is_file()}


def passes_biome(files: list[str]) -> bool:
    return subprocess.run([TOOLS / "biome", "check", "--error-on-warnings", *files]).returncode == 0


def passes_tsc(files: list[str], exempt: set[str]) -> bool:
    """tsc also checks whatever `files` import, and cannot be told not to, so errors in exempt files are dropped."""
    project = {"extends": str(CHECKOUT / "tsconfig.json"), "files": [str(Path(path).resolve()) for path in files]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tsconfig.json").write_text(json.dumps(project))
        command = [str(TOOLS / "tsc"), "--noEmit", "--pretty", "false", "--project", folder]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    diagnostics = _DIAGNOSTIC.findall(done.stdout)
    errors = [text for text in diagnostics if not ((found := _TYPE_ERROR.match(text)) and found["path"] in exempt)]
    for error in errors:
        print(error)
    crashed = done.returncode != 0 and not diagnostics
    return not errors and not crashed


def main() -> int:
    listed = (CHECKOUT / "lint/exempt.txt").read_text().splitlines()
    exempt = {line for line in listed if not line.startswith("#")}
    present = javascript_files()
    # Otherwise a new file could take the name, and go unchecked.
    if gone := exempt - present:
        print(f"Remove from lint/exempt.txt what no longer exists: {', '.join(sorted(gone))}")
        return 1
    files = sorted(present - exempt)
    if not files:
        return 0
    verdicts = [passes_biome(files), passes_tsc(files, exempt)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
