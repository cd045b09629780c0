"""Cuts a query into its space-separated parts, and reads the quotes, escapes and wildcards in each."""

import re
from collections.abc import Iterator

from refscope.errors import QueryError
from refscope.index.globs import Glob, Wild, join_globs
from refscope.query.mending import MendableError, as_text, splice
from refscope.query.quoting import quote_text
from refscope.query.syntax import Token, Value
from refscope.query.terms import TERMS_BY_NAME

# `--flag` is no negation. `word::` begins a qualifier, but `call:::exit` can only be a term with `::exit`.
_HEAD = re.compile(r"(?P<sign>-(?!-)|\+(?=[\w\"/]))?(?:(?P<name>[A-Za-z_][\w-]*+):(?!:(?!:)))?")
_REGEX = re.compile(r"/((?>\\.|\[(?>\\.|[^\]\\])*+\]|[^/\\])*+)/", re.DOTALL)
_PIECE = re.compile(
    r'"(?P<quoted>(?>\\.|[^"\\])*+)"|\\(?P<escaped>.)|(?P<wild>[*?])|(?P<plain>[^\s"\\*?|]+)', re.DOTALL
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\])')
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_NOT_SPACE = re.compile(r"\S")
_END_OF_WORD = re.compile(r"\s|\Z")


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
        first, end = head.end(), _end_of_word(text, head.end())
        edits = [splice(first, end, f"/{text[first:end]}/", "Between slashes.")] * (end > first)
        hint = r"Write it like /add(Use|Def)/."
        raise MendableError("A regular expression stands between slashes", first, hint, *edits)
    else:
        values = [_value(text, head.end())]
        while text.startswith("|", values[-1].end):
            values.append(_value(text, _past_repeated_head(text, values[-1].end + 1, name)))
    return Token(text[start : values[-1].end], start, head["sign"] == "-", name, tuple(values))


def _end_of_word(text: str, start: int) -> int:
    found = _END_OF_WORD.search(text, start)
    assert found is not None
    return found.start()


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
    end = _end_of_word(text, found.end() if found else start)
    if not found:
        hint = "End it with /. To find a slash as text, put it in double quotes; to filter by path, use path:."
        edits = [splice(end, end, "/", "With the closing slash."), as_text(start, end, quote_text(text[start:end]))]
        raise MendableError("This regular expression is never closed", start, hint, *edits)
    if end > found.end():
        hint = r"Write \/ for a slash inside it, and start it with (?i) to ignore case."
        if text[found.end() : end] == "i":
            edit = splice(start, end, f"/(?i){found[1]}/", "In any case.")
        else:
            edit = as_text(start, end, quote_text(text[start:end]))
        raise MendableError("A space must follow the slash that ends a regular expression", found.end(), hint, edit)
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
        hint, end = r'End it with ", or write \" for the character.', len(text.rstrip())
        edit = splice(end, end, '"', "With the closing quote.")
        raise MendableError("This quote is never closed", position, hint, edit)
    if text.startswith("\\", position):
        edit = splice(position, position, "\\", "With the backslash as a character.")
        raise MendableError("Nothing follows this backslash", position, r"Write \\ for the character.", edit)
    return Value(join_globs(*pieces), start, position, quoted=len(pieces) == 1 and text[start] == '"')
