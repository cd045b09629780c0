"""What a build would have llvm-tblgen write for a target."""

import re
from collections.abc import Iterator
from pathlib import Path

_STEP = re.compile(r"set\(LLVM_TARGET_DEFINITIONS (\S+)\)|tablegen\(LLVM (\S+)([^)]*)\)")


def tablegen_steps(target: Path) -> Iterator[tuple[str, str, list[str]]]:
    """From the folder's CMakeLists.txt: each step's input, its output and its options."""
    definitions = ""
    for chosen, output, options in _STEP.findall((target / "CMakeLists.txt").read_text()):
        definitions = chosen or definitions
        if output:
            yield definitions, output, options.replace('"', "").split()
