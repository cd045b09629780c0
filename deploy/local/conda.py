"""`python -P conda.py PREFIX PACKAGE_CACHE REQUIREMENT...` installs from conda-forge.

It has a process of its own, because rattler's threads can crash an interpreter that shuts down after an install.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(prefix: str, packages: str, *requirements: str) -> None:
    records = await rattler.solve(["conda-forge"], requirements, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=Path(packages), show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:  # rattler's errors share no base class
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
