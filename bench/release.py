"""The first release, as a yardstick for what symbols and documents add to an ingest."""

import subprocess
from pathlib import Path

from bench.processes import Refscope
from bench.trees import Tree

RELEASE = "d41f6b4"


def time_release(url: str, broker: str, tree: Tree, folder: Path) -> float:
    """The seconds in which two of its workers ingest the tree. Its code comes from this checkout's history."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    release = Refscope(url, checkout=folder, broker=broker)
    # It must be the first to open the store, which then has its format.
    release("sources")
    with release.working(2):
        return release("ingest", tree.folder).seconds
