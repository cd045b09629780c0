"""Splits what follows a row's number into the line's text, its function and its tag.

OpenGrok appends `in name()` and a tag such as `function in Class` to the line, with nothing but spaces to set them
apart. Current servers put two spaces there; older ones and the search page put one, and then a comment that ends in
`set in init()` looks the same. So the candidate suffix of every row is found first, the listing as a whole decides
which spacing it has, and only suffixes with that spacing are cut off.
"""

import re
from collections.abc import Sequence

from refscope.model import Row

_KINDS = "function|argument|local|member|macro|enumerator|enum|class|struct|union|typedef|variable|namespace"
_OTHER_KINDS = "method|field|interface|package|prototype|externvar|enumConstant|constant|property|module|label"
# An older server's tag gives the kind of its owner too, and may go on: `member in struct:Tank file:`.
_OLD_TAG = re.compile(
    rf" (?P<kind>{_KINDS}|{_OTHER_KINDS}) +in [a-z]+:(?!:)(?P<owner>\S+)(?: +(?:file:|typeref:\S+))*$"
)
# The class that a tag names. It holds a space only where C++ has one:
# `operator new`, `(anonymous namespace)::Pass`, `Map<K, V>`.
_OWNER = r"(?: in (?:[^\s,]|, |(?<=anonymous) )+)"
_NAME = r"operator\b(?:(?! in ).){1,200}?|\S+?"
_SCOPE = re.compile(rf" in (?P<name>{_NAME})\(\)(?: +(?P<tag>(?:{_KINDS}|{_OTHER_KINDS}){_OWNER}?))?")
_SCOPE_THEN_REMARK = re.compile(rf"{_SCOPE.pattern}(?=\s+(?P<arrow><[-=<]|←)?)")
# The names of IR functions and TableGen records, which our own output holds, can be anything.
_ANY_SCOPE = re.compile(r"  in (?P<name>(?:(?!  ).)+)\(\)")
_TAG = re.compile(rf" (?P<tag>(?:{_KINDS}|(?P<other>{_OTHER_KINDS})(?= in ))(?P<owner>{_OWNER})?)$")
_COMMENT = re.compile(r"//|/\*(?!.*\*/)|^\s*(?:[*;]|# (?! *(?:define|undef)\b))")
_WORD = re.compile(r"\w")
_MAX_TAG_LENGTH = 500
# A row may end in `in name()  function in Class`, so the function follows one of the last two ` in `.
_SCOPE_CANDIDATES = 2


def split_rows(numbered: Sequence[tuple[int, str]], *, collapsed: bool) -> list[Row]:
    """The rows of one listing. `collapsed` says that it is from the search page, where double spaces are lost."""
    numbered = [(line, _with_current_tag(text)) for line, text in numbered]
    scopes = [_find_scope(text.rstrip()) for _, text in numbered]
    single = collapsed or _is_single_spaced([text for _, text in numbered], scopes)
    rows = []
    for (line, raw), scope in zip(numbered, scopes, strict=True):
        text = raw.rstrip()
        if scope and (single or _is_double_spaced(scope)):
            function = None if single and scope["name"] == "global" else plain_name(scope["name"])
            rows.append(Row(line, text[: scope.start()].rstrip(), function, scope["tag"]))
        elif text.endswith("()") and (wide := _ANY_SCOPE.fullmatch(text, max(text.rfind("  in "), 0))):
            rows.append(Row(line, text[: wide.start()].rstrip(), wide["name"]))
        else:
            rows.append(_split_tag(line, text, collapsed))
    return rows


def split_remark(text: str) -> tuple[str, str]:
    """Cuts off what someone typed after a row's function and tag. A comment or a string may end alike, and is kept."""
    if "()" not in text or text.rstrip().endswith("()") or _find_scope(_with_current_tag(text).rstrip()):
        return text, ""
    for scope in _SCOPE_THEN_REMARK.finditer(text.rstrip(), max(len(text) - _MAX_TAG_LENGTH, 0)):
        before = text[: scope.start()].rstrip()
        is_set_apart = _is_double_spaced(scope) or before.endswith((";", "{", "}"))
        if scope["arrow"] or (before and is_set_apart and not _in_comment(before) and before.count('"') % 2 == 0):
            return text[: scope.end()], text[scope.end() :].strip()
    return text, ""


def _with_current_tag(text: str) -> str:
    """Writes an older server's tag as a current one does. Nothing else looks like it, so its spacing is no matter."""
    old = _OLD_TAG.search(text.rstrip(), max(len(text) - _MAX_TAG_LENGTH, 0)) if ":" in text else None
    if not old:
        return text
    return f"{text[: old.start()]}  {old['kind']} in {old['owner']}"


def plain_name(name: str) -> str:
    """ctags writes `operator ==` and `operator new []` for `operator==` and `operator new[]`."""
    return re.sub(r"^operator +(?=\W)|^(operator (?:new|delete)) +(?=\[)", lambda found: found[1] or "operator", name)


def _find_scope(text: str) -> re.Match[str] | None:
    start = len(text)
    for _ in range(_SCOPE_CANDIDATES):
        if (start := text.rfind(" in ", 0, start + 1)) < 0:
            break
        if scope := _SCOPE.fullmatch(text, start):
            return scope
    return None


def _is_double_spaced(scope: re.Match[str]) -> bool:
    return scope.start() == 0 or scope.string[scope.start() - 1] == " "


def _is_single_spaced(texts: list[str], scopes: list[re.Match[str] | None]) -> bool:
    """Tells an older server's rows from lines that happen to end like `// set in init()`."""
    singles = [scope for scope in scopes if scope and not _is_double_spaced(scope)]
    doubles = sum(scope is not None for scope in scopes) - len(singles)
    if len(singles) <= doubles:
        return False
    if any(scope["name"] == "global" or scope["tag"] for scope in singles):
        return True
    if any(text.endswith("() ") for text in texts) and not all(text.endswith(" ") for text in texts[1:-1] or [""]):
        return True
    return any(_ends_as_code(scope.string[: scope.start()]) for scope in singles) or len(singles) == len(texts) > 2


def _ends_as_code(text: str) -> bool:
    return not _in_comment(text) and not re.search(r"\b(?:for|if|while|not|assert) [\w, ]*$", text[-100:])


def _in_comment(text: str) -> bool:
    return bool(_COMMENT.search(text[-_MAX_TAG_LENGTH:]))


def _split_tag(line: int, text: str, collapsed: bool) -> Row:
    if found := _TAG.search(text, max(len(text) - _MAX_TAG_LENGTH, 0)):
        before = text[: found.start()]
        if collapsed:
            # `} // namespace` and `typedef struct` end in a kind by themselves.
            is_sure = found["owner"] and not found["other"]
            is_tag = is_sure or not (_in_comment(before) or before.split() in (["typedef"], ["enum"]))
        else:
            is_tag = before.endswith(" ")
        if is_tag and _WORD.search(before):
            return Row(line, before.rstrip(), None, found["tag"])
    return Row(line, text)
