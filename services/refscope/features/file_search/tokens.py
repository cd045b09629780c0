"""Cuts text into OpenGrok's tokens, and finds those that a query asks for.

Tokenising every file would be slow. So a scanner looks for an anchor first: an expression that starts with literal
text, which `re` finds quickly, and that every match must hold. Only the tokens around an anchor are cut, from the
white space before it, and they decide. An anchor may thus be loose, but must never be too strict.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import re2

from refscope.errors import InputError
from refscope.features.file_search.query import Field, Phrase, Regex, TokenQuery, Wildcard
from refscope.index.names import Pattern
from refscope.matching.literals import AllOf, AnyOf, Need, required_text

_LETTER = r"[^\W\d]"
# A name may follow one of the other letters, which may belong to a hexadecimal number.
_LETTER_OF_A_NAME = r"[^\W\da-fx]"
_SIGNS = r"@$%^&+=?.:\-"
_TOKENS_BETWEEN_CHECKS = 5000


class Tokenizer(NamedTuple):
    """`gap` matches a character that may lie between two tokens."""

    token: re.Pattern[str]
    gap: str
    folds_case: bool

    def fold(self, text: str) -> str:
        """Offsets stay as they were: the dotted capital I alone would become two characters."""
        return text.replace("\u0130", "\u0131").lower() if self.folds_case else text

    def split(self, text: str) -> tuple[str, ...]:
        return tuple(self.token.findall(self.fold(text)))


_NAMES = Tokenizer(re.compile(rf"{_LETTER}\w*"), r"[\W\d]", folds_case=False)
TOKENIZERS: dict[Field, Tokenizer] = {
    "text": Tokenizer(
        re.compile(rf"{_LETTER}\w*|0x[\da-f]+|\d+(?:\.\d+)?|[{_SIGNS}]"), rf"[^\w{_SIGNS}]", folds_case=True
    ),
    # A dot is a token, unless it starts a name.
    "path": Tokenizer(re.compile(r"(?<=[^/\s])\.|[^/\s][^/.\s]*"), r"[/\s]", folds_case=True),
    "definitions": _NAMES,
    "references": _NAMES,
}


def token_test(query: TokenQuery) -> Callable[[str], bool]:
    """Whether a token, in its field's case, is the one asked for; of a phrase, its first."""
    if isinstance(query, Phrase):
        return query.tokens[0].__eq__
    if isinstance(query, Wildcard):
        return Pattern(query.glob).matches
    options = re2.Options()
    options.log_errors, options.case_sensitive = False, not TOKENIZERS[query.field].folds_case
    try:
        regex = re2.compile(query.source, options)
    except re2.error as error:
        raise InputError(f"RE2 refuses the expression: {error.args[0].decode(errors='replace')}") from None
    return lambda token: regex.fullmatch(token) is not None


class Scanner:
    """`needs` are what a file with a match holds, each on one line. `check` is called now and then, and may raise."""

    def __init__(self, query: TokenQuery, check: Callable[[], None]) -> None:
        self.tokenizer, self._check = TOKENIZERS[query.field], check
        self._accepts, self._verdicts = token_test(query), dict[str, bool]()
        self._following = query.tokens[1:] if isinstance(query, Phrase) else ()
        if isinstance(query, Phrase):
            # No letter follows a name, which lets the index of words be asked for those that end so.
            self.needs: list[Need] = [token + " " * _is_name(token) for token in dict.fromkeys(query.tokens)]
            self._literals = [max(query.tokens, key=len)]
            anchor = f"{self.tokenizer.gap}*+".join(map(_whole, query.tokens))
        else:
            self.needs = [_needed(query)]
            self._literals = list(map(self.tokenizer.fold, literals_of(query)))
            anchor = "|".join(map(re.escape, self._literals))
        self._anchor = re.compile(anchor)

    def rough_count(self, text: str) -> int:
        """0 if there is no match. Otherwise only good for ranking, as it counts parts of tokens too."""
        text = self.tokenizer.fold(text)
        if next(self._spans(text), None) is None:
            return 0
        return max(sum(text.count(literal) for literal in self._literals if literal), 1)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """In the order of the matches. A phrase has a span on each line that holds a token of it."""
        return self._spans(self.tokenizer.fold(text))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        tokens, done, seen = self.tokenizer.token.finditer, 0, 0
        while done < len(text) and (anchor := self._anchor.search(text, done)):
            at = anchor.start()
            start = max(done, text.rfind(" ", done, at), text.rfind("\n", done, at))
            done = len(text)
            for token in tokens(text, start):
                if (seen := seen + 1) % _TOKENS_BETWEEN_CHECKS == 0:
                    self._check()
                    self._verdicts.clear()
                if token.end() > at:
                    done = token.end()
                    if self._is_wanted(token[0]):
                        yield from self._rest_of_phrase(text, token) if self._following else (token.span(),)
                    break

    def _is_wanted(self, token: str) -> bool:
        if token not in self._verdicts:
            self._verdicts[token] = self._accepts(token)
        return self._verdicts[token]

    def _rest_of_phrase(self, text: str, first: re.Match[str]) -> Iterator[tuple[int, int]]:
        rest = list(islice(self.tokenizer.token.finditer(text, first.end()), len(self._following)))
        if tuple(token[0] for token in rest) == self._following:
            start = first.start()
            for token, following in pairwise([first, *rest]):
                if "\n" in text[token.end() : following.start()]:
                    yield start, token.end()
                    start = following.start()
            yield start, rest[-1].end()


def literals_of(query: Wildcard | Regex) -> list[str]:
    """Literals, as long as can be had, of which every match holds at least one. The empty one is in everything."""
    return _one_of(_needed(query))


def _needed(query: Wildcard | Regex) -> Need:
    if isinstance(query, Wildcard):
        return AllOf([piece for piece in query.glob.pieces if isinstance(piece, str)])
    return required_text(query.source)


def _one_of(need: Need) -> list[str]:
    if isinstance(need, str):
        return [need]
    choices = [_one_of(part) for part in need.needs]
    if isinstance(need, AnyOf):
        return [literal for choice in choices for literal in choice]
    return max(choices, key=lambda choice: min(map(len, choice)), default=[""])


def _is_name(token: str) -> bool:
    return _NAMES.token.fullmatch(token) is not None


def _whole(token: str) -> str:
    """The token, but not in most of the longer ones that hold it. Looking behind comes last, to keep `re` quick."""
    text = re.escape(token)
    if _is_name(token):
        return rf"{text}(?!\w)" + "".join(rf"(?<!{_LETTER_OF_A_NAME}\d{{{digits}}}{text})" for digits in range(3))
    return rf"{text}(?!\d)(?<!\w{text})" if token.isdecimal() else text
