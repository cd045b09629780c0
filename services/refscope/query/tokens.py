"""Cuts a query into its space-separated parts, and reads the quotes, escapes and wildcards in each."""

import re
from collections.abc import Iterator

from refscope.errors import QueryError
from refscope.index.globs import Glob, Wild, join_globs
from refscope.query.syntax import Token, Value
from refscope.query.terms import TERMS_BY_NAME

# `--flag` is no negation. `word::` begins a qualifier, but `call:::exit` can only be a term with `::exit`.
_HEAD = re.compile(r"(?P<sign>-(?!-)|\+(?=[\w\"/]))?(?:(?P<name>[A-Za-z_][\w-]*+):(?!:(?!:)))?")
_REGEX = re.compile(r"/((?:\\.|\[(?:\\.|[^\]\\])*+\]|[^/\\])*+)/", re.DOTALL)
_PIECE = re.compile(
    r'"(?P<quoted>(?:\\.|[^"\\])*+)"|\\(?P<escaped>.)|(?P<wild>[*?])|(?P<plain>[^\s"\\*?|]+)', re.DOTALL
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\])')
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_NOT_SPACE = re.compile(r"\S")


def scan(text: str) -> Iterator[Token]:
    position = 0
    while first := _NOT_SPACE.search(text, position):
        token = _token(text, first.start())
        position = token.end
        yield token


def _token(text: str, start: int) -> Token:
    head = _HEAD.match(text, start)
    assert head is not None
    name = head["name"]
    if name in (None, "regex") and text.startswith("/", head.end()):
        name, values = "regex", [_regex(text, head.end())]
    elif name == "regex":
        raise QueryError("A regular expression stands between slashes", head.end(), r"Write it like /add(Use|Def)/.")
    else:
        values = [_value(text, head.end())]
        while text.startswith("|", values[-1].end):
            values.append(_value(text, _past_repeated_head(text, values[-1].end + 1, name)))
    return Token(text[start : values[-1].end], start, head["sign"] == "-", name, tuple(values))


def _past_repeated_head(text: str, start: int, name: str | None) -> int:
    """Reads `path:a|path:b` as `path:a|b`. Any other term there would be taken for a value that matches nothing."""
    head = _HEAD.match(text, start)
    assert head is not None
    term_type = TERMS_BY_NAME.get(head["name"])
    if term_type is None:
        return start
    if head["sign"] or term_type is not TERMS_BY_NAME.get(name or "ref"):
        hint = f'| joins values of one term, as in path:a|b. If it is part of the value, write "{head[0]}".'
        raise QueryError("An alternative cannot be another term", start, hint)
    return head.end()


def _regex(text: str, start: int) -> Value:
    found = _REGEX.match(text, start)
    if not found:
        hint = "End it with /. To find a slash as text, put it in double quotes; to filter by path, use path:."
        raise QueryError("This regular expression is never closed", start, hint)
    if text[found.end() : found.end() + 1].strip():
        hint = r"Write \/ for a slash inside it, and start it with (?i) to ignore case."
        raise QueryError("A space must follow the slash that ends a regular expression", found.end(), hint)
    source = _ESCAPE.sub(lambda escape: "/" if escape[0] == r"\/" else escape[0], found[1])
    return Value(Glob.of(source), start, found.end())


def _value(text: str, start: int) -> Value:
    pieces: list[str | Wild] = []
    position = start
    while piece := _PIECE.match(text, position):
        position = piece.end()
        if piece["wild"]:
            pieces.append(Wild(piece["wild"]))
        elif piece["quoted"] is not None:
            pieces.append(_ESCAPE_IN_QUOTES.sub(r"\1", piece["quoted"]))
        else:
            pieces.append(piece["escaped"] or piece["plain"])
    if text.startswith('"', position):
        raise QueryError("This quote is never closed", position, r'End it with ", or write \" for the character.')
    if text.startswith("\\", position):
        raise QueryError("Nothing follows this backslash", position, r"Write \\ for the character.")
    return Value(join_globs(*pieces), start, position, quoted=len(pieces) == 1 and text[start] == '"')
