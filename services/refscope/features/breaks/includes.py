"""Reports each `#include` of the fork whose header has moved or is gone."""

import posixpath
from collections.abc import Iterator

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.include_graph import IncludeGraph
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.types import Cause
from refscope.languages.cpp.syntax.lexer import lex
from refscope.links.cpp.fragments import GENERATED
from refscope.links.cpp.sema.files import directives_in


def include_name(path: str) -> str:
    """How a header is most likely spelled: from its `include/` folder, or else by its own name."""
    _, root, below = f"/{path.removeprefix(GENERATED)}".rpartition("/include/")
    return below if root else posixpath.basename(path)


def missing_file(fork: Fork, name: str, was: str, keyword: str) -> Cause:
    """`name` has its delimiters, and `was` is the path that it used to mean."""
    now, root = fork.path_now(was), was.removesuffix(name[1:-1])
    if now is None:
        return Cause(
            "error", "include", name[1:-1], f"{name[1:-1]} is gone", was, was_at=fork.place(fork.old_tree, was, 0)
        )
    spelled = now.removeprefix(root) if root and now.startswith(root) else include_name(now)
    places = fork.place(fork.old_tree, was, 0), fork.place(fork.new_tree, now, 0)
    message, replacement = f"{name[1:-1]} moved to {spelled}", f"{keyword} {name[0]}{spelled}{name[-1]}"
    return Cause("error", "include", name[1:-1], message, was, now, replacement, *places)


def broken_includes(fork: Fork, path: str, old: IncludeGraph, new: IncludeGraph) -> Iterator[Issue]:
    now = fork.path_now(path) or path
    # The stand-in for a header that the fork generates is lost with a break in its TableGen, which is reported.
    lost = {name: was for name, was in old.includes[path].items() if not new.find(now, name) and was in fork.old.files}
    for directive in directives_in(lex(fork.text(path).content).tokens) if lost else ():
        if directive.header in lost and fork.owns(path, (token := directive.operands[0]).start):
            cause = missing_file(fork, directive.header, lost[directive.header], "#include")
            yield Issue(path, token.start, token.end, cause)


def mended_includes(fork: Fork, path: str, old: IncludeGraph, new: IncludeGraph) -> int:
    """How many of a file's headers only the new base has."""
    lacking = (name for name in old.spelled_in(path) if name not in old.includes[path])
    return sum(new.find(fork.path_now(path) or path, name) in fork.new.files for name in lacking)
