"""The corpora, as folders of hard links in which files can be changed without touching the originals."""

import os
import random
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from refscope.inputs.disk import SETTLING_SECONDS

_CORE_FOLDERS = ("llvm/lib/", "llvm/include/")
_CORE_SUFFIXES = (".c", ".cpp", ".h", ".inc", ".def")


class Corpus:
    def __init__(self, folder: Path, paths: Sequence[str]) -> None:
        self.folder, self.paths = folder, paths
        # Reading them also puts them in the page cache, for refscope and its peers alike.
        self.bytes = sum(len((folder / path).read_bytes()) for path in paths)


class Tree(Corpus):
    """A copy made of hard links, whose files may be edited.

    Linking moves the originals' times too, so `find` on an earlier ingest of those would read each file again.
    """

    def __init__(self, origin: Path, paths: Sequence[str], folder: Path) -> None:
        self._origin, self.folder = origin, folder
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            self._link(path)
        # An ingest does not trust the times of files that have only just changed.
        time.sleep(SETTLING_SECONDS)
        super().__init__(folder, paths)

    def _link(self, path: str) -> None:
        try:
            os.link(self._origin / path, self.folder / path)
        except OSError:
            shutil.copyfile(self._origin / path, self.folder / path)

    def changed(self, count: int, seed: int, suffix: str = "") -> AbstractContextManager[None]:
        """Adds a line at the top of this many files, drawn evenly from all with the suffix."""
        chosen = random.Random(seed).sample([path for path in self.paths if path.endswith(suffix)], count)
        return self.edited(chosen, lambda text: b"// change %d\n" % seed + text)

    @contextmanager
    def edited(self, chosen: Sequence[str], edit: Callable[[bytes], bytes]) -> Iterator[None]:
        """The files are put back afterwards."""
        try:
            for path in chosen:
                text = edit((self.folder / path).read_bytes())
                (self.folder / path).unlink()
                (self.folder / path).write_bytes(text)
            yield
        finally:
            for path in chosen:
                (self.folder / path).unlink(missing_ok=True)
                self._link(path)


def regular_files(root: Path) -> list[str]:
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    return sorted(
        path.relative_to(root).as_posix() for path in paths if not path.is_symlink() and ".git" not in path.parts
    )


def core_corpus(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if path.startswith(_CORE_FOLDERS) and path.endswith(_CORE_SUFFIXES)]
