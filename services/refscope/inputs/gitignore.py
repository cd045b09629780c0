"""The rules of one .gitignore file, compiled so that a path costs two matches however many rules there are.

This is not left to a library, because each fails a test in `tests/inputs/test_folders.py`. pathspec 1.1 with RE2
refuses `[[:alpha:]]` and an unclosed `[`, and even without them disagrees with git on some generated rules. Git 2.39
takes exponential time on a rule with many `**`, and refuses a checkout that another user owns. So git is asked only
which files it tracks.

Each rule becomes a regex. A rule with a `/` is anchored, and is matched against the path; any other against the name
alone. The rules of each kind are joined into one alternation, last rule first, and each alternative ends in an empty
group whose number tells which rule matched. Of the two kinds' winners, the later rule decides.
"""

import re
from typing import NamedTuple

_PIECE = re.compile(r"\\.|\[[!^]?+\]?+(?>\[:[a-z]+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_CLASS_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NAMED_CLASSES = {
    "alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f", "digit": "0-9",
    "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r" \t\n\r", "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}  # fmt: skip
_NEVER = "(?!)"
_MAX_RULE_LENGTH = 4096


class Rule(NamedTuple):
    text: str
    negated: bool
    folders_only: bool
    anchored: bool
    expression: str


class IgnoreFile:
    def __init__(self, label: str, text: str) -> None:
        self.label = label
        self._rules = [rule for line in text.split("\n") if (rule := _parse(line))]
        self._for_files = self._compile(folders=False)
        self._for_folders = self._compile(folders=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IgnoreFile) and (self.label, self._rules) == (other.label, other._rules)

    def _compile(self, *, folders: bool) -> list[tuple[bool, re.Pattern[str], list[int]]]:
        compiled = []
        for anchored in (False, True):
            # Git obeys the last rule that matches, and a regex its first alternative.
            numbers = [
                number
                for number, rule in reversed(list(enumerate(self._rules)))
                if rule.anchored == anchored and (folders or not rule.folders_only)
            ]
            if numbers:
                pattern = "|".join(rf"{self._rules[number].expression}\Z()" for number in numbers)
                compiled.append((anchored, re.compile(pattern, re.DOTALL), numbers))
        return compiled

    def deciding_rule(self, path: str, name: str, is_folder: bool) -> Rule | None:
        """`path` is relative to this file's folder, and ends in `name`."""
        last = -1
        for anchored, pattern, numbers in self._for_folders if is_folder else self._for_files:
            if (found := pattern.match(path if anchored else name)) and found.lastindex:
                last = max(last, numbers[found.lastindex - 1])
        return self._rules[last] if last >= 0 else None


def _parse(line: str) -> Rule | None:
    text = line.rstrip(" ")
    if (len(text) - len(text.rstrip("\\"))) % 2 and text != line:
        text += " "
    glob = text.removeprefix("!").removesuffix("/")
    if not glob or text.startswith("#") or len(text) > _MAX_RULE_LENGTH:
        return None
    return Rule(text, text.startswith("!"), text.endswith("/"), "/" in glob, _translate(glob.removeprefix("/")))


def _translate(glob: str) -> str:
    """Cuts the glob into runs of names at each `**`, as `_translate_name` cuts a name at each `*`."""
    runs = [""]
    parts = [""]
    for piece in _PIECE.findall(glob):
        if piece == "/":
            parts.append("")
        else:
            parts[-1] += piece
    *folders, name = parts
    for folder in folders:
        if _is_any_depth(folder):
            runs.append("")
        else:
            runs[-1] += _translate_name(folder) + "/"
    runs[-1] += ".+" if _is_any_depth(name) else _translate_name(name)
    return _join(runs, "(?:[^/]+/)*")


def _is_any_depth(part: str) -> bool:
    return len(part) > 1 and not part.strip("*")


def _translate_name(glob: str) -> str:
    runs = [""]
    for piece in _PIECE.findall(glob):
        if piece == "*":
            runs.append("")
        elif piece in ("[", "\\"):
            return _NEVER
        elif piece == "?":
            runs[-1] += "[^/]"
        else:
            runs[-1] += _translate_class(piece[1:-1]) if piece[0] == "[" else re.escape(piece[-1])
    return _join(runs, "[^/]*")


def _join(runs: list[str], gap: str) -> str:
    """Joins the runs between wildcards, with `gap` as the wildcard's regex.

    The earliest match of a middle run leaves the most room for the rest, so no later one need be tried. An atomic
    group says so, and rules out exponential backtracking. Only the last run must reach the end.
    """
    first, *others = runs
    return first + "".join(f"(?>{gap}?{middle})" for middle in others[:-1]) + (gap + others[-1] if others else "")


def _translate_class(body: str) -> str:
    negated = body.startswith(("!", "^"))
    members = ""
    for name, low, high in _CLASS_MEMBER.findall(body[negated:]):
        if name and name not in _NAMED_CLASSES:
            return _NEVER
        members += _NAMED_CLASSES[name] if name else f"{re.escape(low)}-{re.escape(max(low, high))}"
    return f"(?!/)[{'^' * negated}{members}]" if members else _NEVER
