"""The first release, as a yardstick for what symbols and documents add to an ingest."""

import subprocess
from pathlib import Path

from bench.processes import Refscope
from bench.trees import Tree

RELEASE = "d41f6b4"


class Release:
    """Its code comes from this checkout's history."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)

    def embedded_seconds(self, tree: Tree) -> float:
        return Refscope(self._folder / "store", checkout=self._folder)("ingest", tree.folder).seconds

    def served_seconds(self, url: str, broker: str, tree: Tree) -> float:
        """With two workers."""
        release = Refscope(url, checkout=self._folder, broker=broker)
        # It must be the first to open the store, which then has its format.
        release("sources")
        with release.working(2):
            return release("ingest", tree.folder).seconds
