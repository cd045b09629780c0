"""Warns of sources that do not stand to each other as a fork, its base and a later base do."""

import re
from collections.abc import Iterator

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.sides import Side

# Where LLVM's releases say which they are.
_VERSION_FILES = ("cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt", "CMakeLists.txt")
_MAJOR = re.compile(rb"set\(LLVM_VERSION_MAJOR (\d{1,4})\)")
# With this many, it is no accident that the fork fits the new base better.
_LEAST_EVIDENCE = 3


def release_of(fork: Fork, side: Side) -> int | None:
    texts = (fork.contents.of(side.files[path]).content for path in _VERSION_FILES if path in side.files)
    return next((int(found[1]) for text in texts if (found := _MAJOR.search(text))), None)


def relation_warnings(fork: Fork, mended: int, broken: int, uses_base: bool) -> Iterator[str]:
    """`mended` counts the names that only the new base declares, and `broken` those that only the old one does."""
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
    if not uses_base and fork.own:
        yield f"{source.name} seems unrelated to {old.name}: its own code includes nothing from there"
    if reason := _why_swapped(fork, mended, broken):
        yield f"the bases may be swapped, as {reason}; the order is FORK OLD NEW"


def _why_swapped(fork: Fork, mended: int, broken: int) -> str | None:
    source, old, new = fork.source, fork.old, fork.new
    as_new = sum(new.has(path, source.files[path].digest) for path in fork.differing if path in old.files)
    as_old = sum(
        old.has(path, file.digest) and path in new.files and not new.has(path, file.digest)
        for path, file in source.files.items()
    )
    if as_new > as_old:
        return f"the fork has {as_new:,} files as they are only in {new.name}, and {as_old:,} as only in {old.name}"
    before, after = release_of(fork, old), release_of(fork, new)
    if before and after and before != after:
        return f"{old.name} is LLVM {before} and {new.name} is LLVM {after}" if before > after else None
    if mended >= _LEAST_EVIDENCE and mended > broken:
        return f"{mended:,} of the fork's names are declared only in {new.name} (which is also so once it is ported)"
    return None
