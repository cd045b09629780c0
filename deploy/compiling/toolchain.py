"""Runs mypyc and the C compiler, as a process of its own: `python toolchain.py OUTPUT GROUP FILE...`.

setuptools would compile the library and its many small modules one after another, so the compiler is called from here.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_OPTIMISATION = "2"
# With these, and all modules in one C file, calls can be inlined.
_INLINING = ["-fvisibility=hidden", "-fno-plt"]
# Only the files that are in the folder count, so the result does not depend on what else is installed.
_MYPY_OPTIONS = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", "--no-site-packages"]


def why_missing() -> str:
    """Empty if C can be compiled against this Python."""
    if not shutil.which(program := _compiler()[0]):
        return f"there was no C compiler ({program}) when it was installed"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Python's headers were missing when it was installed"
    return ""


def _configured(name: str) -> list[str]:
    return shlex.split(sysconfig.get_config_var(name) or "")


def _compiler() -> list[str]:
    own = _configured("CC")
    return shlex.split(os.environ.get("CC", "")) or (own if own and shutil.which(own[0]) else ["cc"])


def _compile_c(source: str, extension: Any) -> None:
    # The group's headers lie beside its first C file, and mypyc does not list that folder.
    folders = {*extension.include_dirs, *map(os.path.dirname, extension.sources)}
    folders |= {sysconfig.get_path("include"), sysconfig.get_path("platinclude")}
    # A newer compiler's warnings about generated code must not fail the build.
    flags = [*_configured("CFLAGS"), *_configured("CCSHARED"), *extension.extra_compile_args, "-Wno-error", "-w"]
    flags += [*_INLINING, *shlex.split(os.environ.get("CFLAGS", "")), *(f"-I{folder}" for folder in sorted(folders))]
    subprocess.run([*_compiler(), *flags, "-c", source, "-o", f"{source}.o"], check=True)


def _link(extension: Any, library: Path) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    flags = [*_configured("LDSHARED")[len(_configured("CC")) :], *shlex.split(os.environ.get("LDFLAGS", ""))]
    subprocess.run([*_compiler(), *flags, *(f"{source}.o" for source in extension.sources), "-o", library], check=True)


def main(output: str, group: str, *files: str) -> None:
    from mypyc.build import mypycify

    extensions = mypycify([*_MYPY_OPTIONS, *files], opt_level=_OPTIMISATION, debug_level="0", group_name=group)
    steps = [(source, extension) for extension in extensions for source in extension.sources]
    steps.sort(key=lambda step: os.path.getsize(step[0]), reverse=True)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda step: _compile_c(*step), steps))
    for extension in extensions:
        # The group's own library lies at the top, since the output folder becomes its package.
        name = extension.name.removeprefix(group.rpartition(".")[0] + ".")
        _link(extension, Path(output, name.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX")))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.cmd[0]} ended with status {failure.returncode}")
