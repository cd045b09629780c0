"""Ways to a file other than a search: through its folders, or by part of its name."""

from typing import Annotated

from msgspec import Meta, Struct

from refscope.features.browse.paths import FoundPaths, find_paths
from refscope.features.browse.tree import Entry, Tree, list_folder
from refscope.features.feature import Feature

__all__ = [
    "PATHS",
    "TREE",
    "Entry",
    "FoundPaths",
    "PathsParameters",
    "Tree",
    "TreeParameters",
    "find_paths",
    "list_folder",
]


class TreeParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]
    path: Annotated[str, Meta(description="The folder's path in it; the root by default.")] = ""
    limit: Annotated[int, Meta(ge=1, le=10_000, description="The most entries in a page.")] = 1000
    cursor: Annotated[str, Meta(description="The `next_cursor` of the page before.")] = ""
    recursive: Annotated[bool, Meta(description="List every file below the folder, and no folders.")] = False


TREE = Feature(
    name="tree",
    summary="A folder's entries: its folders and then its files, by name.",
    tag="Files",
    parameters=TreeParameters,
    answer=Tree,
    run=lambda reader, p: list_folder(reader, p.source, p.path, p.limit, p.cursor, p.recursive),
    rows=lambda tree: tree.entries,
    narrowing="lower the limit",
)


class PathsParameters(Struct):
    q: Annotated[
        str,
        Meta(max_length=1000, description="Parts of a path, and perhaps `:LINE`.", examples=["x86 isellow:120"]),
    ] = ""
    source: Annotated[str | None, Meta(description="The source to look in; all by default.")] = None
    folder: Annotated[str, Meta(description="Only the files below this folder.")] = ""
    limit: Annotated[int, Meta(ge=0, le=1000, description="The most paths.")] = 50
    near: Annotated[str, Meta(description="A file or a folder. Among equal fits, the closest to it is first.")] = ""


PATHS = Feature(
    name="paths",
    summary="The files whose paths fit what was typed, the best first.",
    tag="Files",
    parameters=PathsParameters,
    answer=FoundPaths,
    run=lambda reader, p: find_paths(reader, p.q, p.source, p.folder, p.limit, p.near),
    rows=lambda found: found.paths,
    narrowing="lower the limit",
)
