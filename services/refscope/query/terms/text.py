"""`"some text"`, `full:text` and `/regex/`."""

import re
from collections.abc import Iterable, Sequence

from refscope.errors import QueryError
from refscope.index.globs import Glob
from refscope.matching.conditions import (
    Condition,
    HasText,
)
from refscope.query.mending import MendableError, as_text
from refscope.query.quoting import quote_text
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.values import read_regex

_SLASH_OR_ESCAPE = re.compile(r"\\.|/", re.DOTALL)


class TextTerm(TermType):
    name = "text"
    description = "contains this text, comments and strings too"
    details = "A value wholly in double quotes needs no `text:`. Only `text:a*b` takes wildcards"
    example = '"not yet implemented"'
    finds = True
    is_offered = False

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return [HasText(term.values, ignore_case)]

    def shorthand(self, values: tuple[Glob, ...]) -> str | None:
        is_literal = all(value.literal is not None for value in values)
        return "|".join(quote_text(str(value)) for value in values) if is_literal else None


class FullTerm(TermType):
    name = "full"
    description = "contains this text in any case"
    example = "full:fixme"
    finds = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return [HasText(term.values, ignore_case=True)]


class RegexTerm(TermType):
    name = "regex"
    description = "matches this RE2 expression"
    details = (
        r"It stands between slashes, with or without `regex:`, and `\/` is a slash. "
        "See [RE2's syntax](https://github.com/google/re2/wiki/Syntax)"
    )
    example = r"/add(Use|Def)\(/"
    finds = True
    is_offered = False

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return [HasText(term.values, ignore_case, is_regex=True)]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return [read_regex(value)]

    def missing_value(self, token: Token, value: Value) -> QueryError:
        edit = as_text(token.start, token.end, "-" * token.negated + '"//"')
        return MendableError("This regular expression is empty", value.start, 'Write "//" to find two slashes.', edit)

    def shorthand(self, values: tuple[Glob, ...]) -> str | None:
        return "/" + _SLASH_OR_ESCAPE.sub(lambda found: r"\/" if found[0] == "/" else found[0], str(values[0])) + "/"
