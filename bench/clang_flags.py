"""The flags with which Clang compiles a file of an LLVM tree that has not been built.

Configured and generated headers come from the installed release of the same version (on Debian, `llvm-19-dev`,
`libclang-19-dev` and `libmlir-19-dev`). A target's own are not installed, so `llvm-tblgen` writes them.
"""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.generating import tablegen_steps
from refscope.ingest.pool import usable_cores

INSTALLED = Path("/usr/lib/llvm-19")
_PROJECTS = ("llvm", "clang", "mlir")
_TARGET = re.compile(r"llvm/lib/Target/[^/]+(?=/)")


def flags_for(path: str, tree: Path, installed: Path, scratch: Path) -> list[str]:
    folders = [tree / project / "include" for project in _PROJECTS] + [installed / "include"]
    if target := _TARGET.match(path):
        folders += [tree / target[0], _generate(tree, target[0], installed, scratch)]
    return ["-xc++", "-std=c++17", "-w", *(f"-I{folder}" for folder in folders)]


def _generate(tree: Path, target: str, installed: Path, scratch: Path) -> Path:
    """Runs each TableGen step of the target's CMakeLists.txt that has not been run."""
    folder = scratch / Path(target).name
    folder.mkdir(parents=True, exist_ok=True)
    program, includes = installed / "bin/llvm-tblgen", ["-I.", f"-I{tree}/llvm/include"]
    commands = [
        [program, *options, "-o", folder / output, *includes, definitions]
        for definitions, output, options in tablegen_steps(tree / target)
        if not (folder / output).exists()
    ]
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(lambda command: subprocess.run(command, cwd=tree / target, check=True), commands))
    return folder
