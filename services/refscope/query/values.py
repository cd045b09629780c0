"""Checks and normalises a term's values, so that one which can match nothing is refused and not searched for."""

import re
from collections.abc import Collection, Iterable, Mapping

from refscope.errors import QueryError
from refscope.index.globs import Glob, Wild, join_globs
from refscope.query.mending import Edit, MendableError, as_text, replacing, splice
from refscope.query.quoting import quote, quote_text
from refscope.query.syntax import Token, Value

SIGILS = "@%$!#.-"
_NAME = r"\w++(?>[.-]++\w++)*+"
_SYMBOL = re.compile(rf"(?:::)?{_NAME}(?>::{_NAME})*+")
_NUMBERED_VALUE = re.compile(r"[@%$!#]\d+")
_SPECIAL_FUNCTION = re.compile(r"(?:::)?(?:\w+::)*(?:~\w+|operator\b.+)")
_OPERATOR = re.compile(r"\boperator\b")
_SPACE_BESIDE_PUNCTUATION = re.compile(r"(?<=\W) | (?=\W)")
_CONVERSION = re.compile(r"\boperator(?: (?!new\b|delete\b)\w|::)")
_BEFORE_POINTER = re.compile(r"(?<=[\w>])(?=[*&])")
_THIS_FOLDER = re.compile(r"^(?:\./)+")
_OTHER_QUOTES = re.compile("['\u2018\u201c](.*?)['\u2019\u201d](?!\\S)")
_NEGATED = re.compile(r"-(?!-)")
_CALL_PARENTHESES = re.compile(r"(?<=.)(?<!\boperator)\(\)\Z")


def is_symbol(name: str) -> bool:
    """Whether an analyser could emit this name, with or without a qualifier."""
    if not name.isascii():
        name = "".join(c if c.isascii() else "x" if ("_" + c).isidentifier() else " " for c in name)
    return _SYMBOL.fullmatch(name) is not None


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(known), n=1)), None)


def read_symbol(token: Token, value: Value) -> Glob:
    pieces = list(value.glob.pieces)
    if value is not token.values[0] and _NEGATED.match(token.written, value.start - token.start):
        hint = "A minus negates a whole term: -a|b is neither a nor b. To find a flag, leave its dash out."
        raise QueryError("An alternative cannot be negated", value.start, hint)
    if token.name is None and value.quoted:
        hint, unquoted = 'Write "a"|"b" or a|b.', replacing(value, str(value.glob), "As symbols.")
        raise MendableError("Text and symbols cannot be alternatives", value.start, hint, _as_text(token), unquoted)
    if isinstance(pieces[0], str):
        pieces[0] = pieces[0].lstrip(SIGILS)
    if token.name is not None and isinstance(pieces[-1], str):
        pieces[-1] = _CALL_PARENTHESES.sub("", pieces[-1])
    glob, written = join_globs(*pieces), str(value.glob)
    shape = "".join(piece if isinstance(piece, str) else "x" for piece in glob.pieces)
    if is_symbol(shape) and not _NUMBERED_VALUE.fullmatch(written):
        return glob
    edits = [_as_text(token)]
    if _SPECIAL_FUNCTION.fullmatch(written):
        hint = f"in:{quote(written)} lists the definitions of that function; {quote_text(written)} finds the text."
        if len(token.values) == 1:
            edits.insert(0, replacing(token, f"{'-' * token.negated}in:{quote(written)}", "As a function's name."))
    elif is_symbol(shape + "x") and shape.endswith(("::", ".", "-")):
        hint = f"{glob}* finds every symbol that starts so; {quote_text(written)} finds the text."
        edits.insert(0, splice(value.end, value.end, "*", "Every symbol that starts so."))
    elif written[0] in "'\u2018\u201c":
        hint = 'Text goes between plain double quotes: "some text".'
        edits = [Edit("In plain double quotes.", lambda text: _with_plain_quotes(text, value.start))]
    else:
        hint = f"To find it as text, put it in double quotes: {_quoted(token)}"
    raise MendableError(f"{written} cannot be a symbol", value.start, hint, *edits)


def _quoted(token: Token) -> str:
    """The term that finds these values as text. The minus of a bare word is part of it, as in `-mcpu=gfx900`."""
    if token.name is None and len(token.values) == 1:
        return quote_text(token.written)
    return "-" * token.negated + "|".join(quote_text(str(value.glob)) for value in token.values)


def _as_text(token: Token) -> Edit:
    return as_text(token.start, token.end, _quoted(token))


def _with_plain_quotes(text: str, start: int) -> str:
    found = _OTHER_QUOTES.match(text, start)
    return text[:start] + quote_text(found[1]) + text[found.end() :] if found else text


def is_special_function(value: Value) -> bool:
    """A destructor or an operator."""
    return _SPECIAL_FUNCTION.fullmatch("".join(p if isinstance(p, str) else "x" for p in value.glob.pieces)) is not None


def read_function(value: Value) -> Glob:
    """The name with no `@` before it and no `()` after it."""
    written, pieces = str(value.glob), list(value.glob.pieces)
    if _OPERATOR.search(written):
        pieces = [_tidy(piece) if isinstance(piece, str) else piece for piece in pieces]
    if isinstance(pieces[0], str):
        pieces[0] = pieces[0].lstrip("@ ")
    while isinstance(last := pieces[-1], str) and (shorter := _CALL_PARENTHESES.sub("", last.rstrip(" "))) != last:
        pieces[-1] = shorter
    if len(pieces) > 1 and pieces[-2:] == [Wild.ANY, "()"]:
        pieces.pop()
    if not (glob := join_globs(*pieces)).pieces:
        raise QueryError(f"{written} cannot be a function's name", value.start, "For example: in:legalize*")
    if (name := str(glob)).endswith("::"):
        edit = replacing(value, f"{name}*", "Every function there.")
        raise MendableError(
            f"{name} lacks a function's name", value.start, f"in:{name}* is every function there.", edit
        )
    return not_a_regex(glob, value.start, "in:", "in:legalize*|select*")


def not_a_regex(glob: Glob, start: int, name: str, example: str) -> Glob:
    written = str(glob)
    if len(written) > 1 and written[0] == written[-1] == "/":
        raise QueryError(f"{name} takes no regular expression", start, f"Use *, ? and |, as in {example}")
    return glob


def read_path(value: Value) -> Glob:
    """A shell completes paths with `./`, which no stored path starts with."""
    first, *others = value.glob.pieces
    glob = join_globs(_THIS_FOLDER.sub("", first) if isinstance(first, str) else first, *others)
    return glob if glob.pieces else value.glob


def _tidy(stretch: str) -> str:
    return re.sub(r"(?<=\boperator) (?=\W)", "", re.sub(r"\s+", " ", stretch))


def operator_spellings(name: Glob) -> list[Glob]:
    """`operator==` and `operator new[]` have one spelling. A conversion keeps the spaces that its source has."""
    if not _OPERATOR.search(str(name)):
        return [name]
    tight = _replaced(_SPACE_BESIDE_PUNCTUATION, "", name)
    if not _CONVERSION.search(str(name)):
        return [tight]
    return [tight, _replaced(_BEFORE_POINTER, " ", tight), name]


def _replaced(pattern: re.Pattern[str], replacement: str, glob: Glob) -> Glob:
    return join_globs(*(pattern.sub(replacement, piece) if isinstance(piece, str) else piece for piece in glob.pieces))


def read_regex(value: Value) -> Glob:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(str(value.glob), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = r"Put \ before a sign that stands for itself. RE2 has no look-around and no back-references."
        raise QueryError(f"This regular expression is not valid: {reason}", value.start, hint) from None
    return value.glob


def read_choices(value: Value, noun: str, names: Collection[str], aliases: Mapping[str, str]) -> list[Glob]:
    written = str(value.glob)
    if value.glob.literal is None:
        from fnmatch import fnmatchcase

        chosen = [name for name in names if fnmatchcase(name, written.lower())]
    else:
        chosen = [name for name in names if name == aliases.get(written.lower(), written.lower())]
    if not chosen:
        near = nearest(written, names)
        hint = (f"Did you mean {near}? " if near else "") + f"The {noun}s are {', '.join(names)}."
        edits = [replacing(value, near, f"Changes {written} to {near}.")] if near else []
        raise MendableError(f"{written} is not a {noun}", value.start, hint, *edits)
    return [Glob.of(name) for name in chosen]
