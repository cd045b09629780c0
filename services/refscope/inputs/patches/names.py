"""The paths in a diff's headers."""

import posixpath
import re

from refscope.inputs.paths import printable, unquoted

NO_FILE = "/dev/null"
_QUOTED = r'"(?>[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*+"'
# A paste may have turned the tab before a time into spaces.
_TIME = re.compile(r"\t.*| +\d{4}-\d\d-\d\d \d\d:\d\d.*| \((?:revision \d+|working copy)\)$")


def header_path(text: str) -> str:
    """What follows `---`, `+++` or `rename to`."""
    if quoted := re.match(_QUOTED, text):
        return printable(unquoted(quoted[0].encode()).decode(errors="surrogateescape"))
    return _TIME.sub("", text).rstrip()


def git_paths(text: str) -> tuple[str, str]:
    """What follows `diff --git`. Spaces are not quoted, but where the names differ, other headers repeat them."""
    text = text.rstrip()
    if quoted := re.fullmatch(f"({_QUOTED}) (.+)", text) or re.fullmatch(f'([^"]+) ({_QUOTED})', text):
        return header_path(quoted[1]), header_path(quoted[2])
    words = text.split(" ")
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def without_prefixes(old: str, new: str) -> tuple[str, str]:
    """Drops first folders that only tell the sides apart: `a/` and `b/`, or `llvm.orig/` and `llvm/`."""
    if NO_FILE in (old, new):
        path = posixpath.normpath(re.sub("^[ab]/", "", new if old == NO_FILE else old))
        return path, path
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if old_rest and old_top != new_top and (old_rest == new_rest or {old_top, new_top} == {"a", "b"}):
        old, new = old_rest, new_rest
    return posixpath.normpath(old), posixpath.normpath(new)
