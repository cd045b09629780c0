"""The rules of one .gitignore file, compiled so that a path costs two matches however many rules there are."""

import re
from typing import NamedTuple

_PIECE = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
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
    """Each stretch between wildcards is matched once, at its first place, so no rule can take exponential time."""
    stretches = [""]
    parts = [""]
    for piece in _PIECE.findall(glob):
        if piece == "/":
            parts.append("")
        else:
            parts[-1] += piece
    *folders, name = parts
    for folder in folders:
        if _is_any_depth(folder):
            stretches.append("")
        else:
            stretches[-1] += _translate_name(folder) + "/"
    stretches[-1] += ".+" if _is_any_depth(name) else _translate_name(name)
    return _join(stretches, "(?:[^/]+/)*")


def _is_any_depth(part: str) -> bool:
    return len(part) > 1 and not part.strip("*")


def _translate_name(glob: str) -> str:
    stretches = [""]
    for piece in _PIECE.findall(glob):
        if piece == "*":
            stretches.append("")
        elif piece in ("[", "\\"):
            return _NEVER
        elif piece == "?":
            stretches[-1] += "[^/]"
        else:
            stretches[-1] += _translate_class(piece[1:-1]) if piece[0] == "[" else re.escape(piece[-1])
    return _join(stretches, "[^/]*")


def _join(stretches: list[str], gap: str) -> str:
    first, *others = stretches
    return first + "".join(f"(?>{gap}?{middle})" for middle in others[:-1]) + (gap + others[-1] if others else "")


def _translate_class(body: str) -> str:
    negated = body.startswith(("!", "^"))
    members = ""
    for name, low, high in _CLASS_MEMBER.findall(body[negated:]):
        if name and name not in _NAMED_CLASSES:
            return _NEVER
        members += _NAMED_CLASSES[name] if name else f"{re.escape(low)}-{re.escape(max(low, high))}"
    return f"(?!/)[{'^' * negated}{members}]" if members else _NEVER
