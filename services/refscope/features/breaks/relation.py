"""Warns of sources that do not stand to each other as a fork, its base and a later base do."""

import re
from collections.abc import Iterator

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.sides import CHECKED_LANGUAGES, Side
from refscope.features.breaks.wording import some_of

# Where LLVM's releases say which they are.
_VERSION_FILES = ("cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt", "CMakeLists.txt")
_MAJOR = re.compile(rb"set\(LLVM_VERSION_MAJOR (\d{1,4})\)")
# A fork edits a small part of its base's files, and a release a larger one. A few files say nothing.
_MOST_EDITED_SHARE, _FEW_FILES = 0.25, 20


def release_of(fork: Fork, side: Side) -> int | None:
    texts = (fork.contents.of(side.files[path]).content for path in _VERSION_FILES if path in side.files)
    return next((int(found[1]) for text in texts if (found := _MAJOR.search(text))), None)


def relation_warnings(fork: Fork, mended: int, broken: int, read: set[str]) -> Iterator[str]:
    """`mended` counts the lines that build only on the new base, and `broken` those that build only on the old one.

    `read` has the files that the fork's own code has in sight on the old base.
    """
    source, old, new = fork.source, fork.old, fork.new
    if old is new:
        yield f"the old and the new base are both {old.name}, so nothing can break"
        return
    shared = len(old.files.keys() & new.files.keys())
    if 2 * shared < min(len(old.files), len(new.files)) or not shared:
        yield (
            f"{old.name} and {new.name} seem unrelated: they have {shared:,} paths in common, "
            f"of {len(old.files):,} and {len(new.files):,}; were both ingested from the same folder of the tree?"
        )
    if fork.own and old.files.keys().isdisjoint(read - fork.whole):
        yield f"{source.name} seems unrelated to {old.name}: its own code includes nothing from there"
    if reason := _why_swapped(fork, mended, broken):
        yield f"the bases may be swapped, as {reason}; the order is FORK OLD NEW"
    elif reason := _why_not_its_base(fork):
        yield f"{old.name} may not be the base of {source.name}, as {reason}; the order is FORK OLD NEW"


def _why_swapped(fork: Fork, mended: int, broken: int) -> str | None:
    """A swap hides an error only on a line that builds on the new base alone, so those are the last evidence."""
    source, old, new = fork.source, fork.old, fork.new
    in_all = source.files.keys() & old.files.keys() & new.files.keys()
    unlike_old, unlike_new = fork.differing & in_all, fork.unlike(new, in_all)
    as_new, as_old = len(unlike_old - unlike_new), len(unlike_new - unlike_old)
    if as_new > as_old:
        return f"the fork has {as_new:,} files as they are only in {new.name}, and {as_old:,} as only in {old.name}"
    before, after = release_of(fork, old), release_of(fork, new)
    if before and after and before != after:
        return f"{old.name} is LLVM {before} and {new.name} is LLVM {after}" if before > after else None
    if mended > broken:
        return f"{mended:,} of the fork's lines would build only on {new.name} (which is also so once it is ported)"
    return None


def _why_not_its_base(fork: Fork) -> str | None:
    source, old = fork.source, fork.old
    ours, theirs = release_of(fork, source), release_of(fork, old)
    if ours and theirs and ours != theirs:
        return f"they are LLVM {theirs} and {ours}"
    shared = source.files.keys() & old.files.keys()
    # A source that holds only the fork's own files says nothing of its base.
    if 2 * len(shared) < len(old.files):
        return None
    if len(fork.edited) > max(_FEW_FILES, _MOST_EDITED_SHARE * len(shared)):
        return f"{len(fork.edited):,} of the {len(shared):,} files that they share differ"
    added = old.files.keys() - shared - fork.new.files.keys()
    added = {path for path in added if old.files[path].language in CHECKED_LANGUAGES}
    if added and len(shared) == len(source.files) and fork.edited:
        return f"it alone has files of its own ({some_of(sorted(added))})"
    return None
