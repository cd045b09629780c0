"""Says which code is the fork's own, and lays the fork over each base."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from refscope.features.breaks.merging import Merged, edits, merge
from refscope.features.breaks.moves import Moves
from refscope.features.breaks.sides import CHECKED_LANGUAGES, Side, open_sides
from refscope.features.breaks.tree import Contents, Text, Tree
from refscope.features.breaks.types import Place
from refscope.index.reader import IndexReader
from refscope.links.cpp.fragments import GENERATED


class Fork:
    """A file is wholly the fork's if it is under a path that was asked for, or else if the old base lacks it.

    It then hides the new base's file of that path. Any other file that differs from the old base's is an edited
    upstream file. It is merged with the new base's, and only the lines that the fork wrote are its own.
    """

    def __init__(self, reader: IndexReader, names: tuple[str, str, str], paths: Sequence[str]) -> None:
        self.reader, self.contents = reader, Contents(reader)
        self.source, self.old, self.new = open_sides(reader, names)
        self._folders = tuple(folder for path in paths for folder in self.source.folders_named(path))
        files = self.source.files
        self.differing = self.unlike(self.old, files)
        # What the fork has taken from the new base is upstream's code already.
        changed = self.unlike(self.new, self.differing)
        self.whole = {path for path in changed if path not in self.old.files} | set(filter(self.is_asked, files))
        self.edited = changed - self.whole
        own = filter(self.is_asked, files) if self._folders else changed
        self.own = sorted(path for path in own if files[path].language in CHECKED_LANGUAGES)
        self.merged, self._own_lines = cache(self._merge), cache(self._find_own_lines)
        self._moves = Moves(self.old.files, self.new.files, self.contents)
        laid_over = {path: file for path, file in files.items() if path in self.differing or path in self.whole}
        self.old_tree = Tree(self.old.name, self.old.files | laid_over, {}, self.contents)
        self.new_tree = self._rebased()

    def unlike(self, base: Side, paths: Iterable[str]) -> set[str]:
        """Those of these files of the fork that a base lacks, or has with other text.

        A digest is of the bytes as they were saved, so it differs for every file of a checkout with CRLF.
        """
        ours, theirs = self.source.files, base.files
        found = {path for path in paths if not base.has(path, ours[path].digest)}
        pairs = {path: (ours[path], theirs[path]) for path in found if path in theirs}
        pairs = {path: pair for path, pair in pairs.items() if abs(pair[0].size - pair[1].size) <= 1}
        self.contents.fetch(file for pair in pairs.values() for file in pair)
        for path, pair in pairs.items():
            if len({self.contents.of(file).content.removesuffix(b"\n") for file in pair}) == 1:
                found.remove(path)
        return found

    def is_asked(self, path: str) -> bool:
        return f"/{path}/".startswith(self._folders)

    def is_generated_from_own(self, path: str) -> bool:
        return path.startswith(GENERATED) and posixpath.dirname(path.removeprefix(GENERATED)) in self._own_targets

    @cached_property
    def _own_targets(self) -> set[str]:
        """The folders whose TableGen files are all the fork's."""
        paths = {path for path, file in self.old_tree.files.items() if file.language == "tablegen"}
        return set(map(posixpath.dirname, paths)) - set(map(posixpath.dirname, paths - self.whole))

    def _rebased(self) -> Tree:
        files = {path: file for path, file in self.new.files.items() if not self.is_asked(path)}
        files |= {path: self.source.files[path] for path in self.whole}
        made = {now: partial(self._merged_text, path) for path in self.edited if (now := self.path_now(path))}
        return Tree(self.new.name, files, made, self.contents)

    def path_now(self, path: str) -> str | None:
        """Where a file is after the rebase."""
        if path in self.whole or path in self.new.files:
            return path
        return self._moves.new_path(path) if path in self.old.files else None

    def _merge(self, path: str) -> Merged:
        now = self.path_now(path)
        assert now is not None
        files = self.old.files[path], self.source.files[path], self.new.files[now]
        return merge(*(self.contents.of(file).content for file in files))

    def _merged_text(self, path: str) -> bytes:
        return self.merged(path).text

    def text(self, path: str) -> Text:
        return self.contents.of(self.source.files[path])

    def _find_own_lines(self, path: str) -> set[int]:
        if self.path_now(path):
            return set(self.merged(path).origins.values())
        old, edited = self.contents.of(self.old.files[path]), self.text(path)
        return {
            line for edit in edits(old.content.split(b"\n"), edited.content.split(b"\n"), True) for line in edit.lines
        }

    def owns(self, path: str, offset: int) -> bool:
        """Of an offset in the fork's file."""
        return path in self.whole or (path in self.edited and self.text(path).line_of(offset) in self._own_lines(path))

    def offset_before_rebase(self, path: str, offset: int) -> int | None:
        """Of an offset in what the rebase makes of the fork's file. None on a line that the fork did not write."""
        if path in self.whole:
            return offset
        text = self.new_tree.text(self.path_now(path) or path)
        line = text.line_of(offset)
        origin = self.merged(path).origins.get(line)
        return None if origin is None else self.text(path).start_of(origin) + offset - text.start_of(line)

    def place(self, tree: Tree, path: str, offset: int) -> Place | None:
        """None in a file that no source holds as it is."""
        if path not in tree.files or path in tree.made:
            return None
        base = self.old if tree is self.old_tree else self.new
        source = base if base.has(path, tree.files[path].digest) and path not in self.whole else self.source
        return Place(source.name, path, tree.text(path).line_of(offset) + 1)
