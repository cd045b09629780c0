"""What may have been meant by an English phrase with a slip in it, or by a `path:` that matches no file."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from refscope.errors import QueryError
from refscope.features.suggest.spelling import near_spellings
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.query.english import PHRASE_WORDS
from refscope.query.parser import parse
from refscope.query.syntax import Query, Term
from refscope.query.values import nearest
from refscope.query.vocabulary import Vocabulary

_MOST_SPELLINGS = 2
_WORD = re.compile(r"(?<!\S)[A-Za-z]{4,}(?!\S)")
_SIGN_OF_REGEX = re.compile(r"^\^|\$$|\.[*+]")
_ANY_RUN = re.compile(r"\.?\*|\.\+")


def respelled_phrases(text: str) -> Iterator[tuple[str, Query]]:
    """Where mending one word makes it part of a phrase, and so no longer a symbol."""
    terms = len(parse(text).terms)
    for word in _WORD.finditer(text):
        if near := nearest(word[0], PHRASE_WORDS):
            try:
                query = parse(text[: word.start()] + near + text[word.end() :])
            except QueryError:
                continue
            if len(query.terms) < terms:
                yield f"Did you mean {near}? {word[0]} was read as a symbol.", query


def other_paths(term: Term, vocabulary: Vocabulary) -> Iterator[tuple[str, Term]]:
    for value in term.values:
        for message, other in _readings(value, vocabulary):
            yield message, replace(term, values=tuple(other if each == value else each for each in term.values))


def _readings(value: Glob, vocabulary: Vocabulary) -> Iterator[tuple[str, Glob]]:
    written, anywhere = str(value), join_globs(Wild.ANY, value, Wild.ANY)
    if _SIGN_OF_REGEX.search(written):
        yield "path: takes * and ?, and no regular expression.", _from_regex(written)
    if not vocabulary.paths(Pattern(anywhere), 1):
        yield from ((f"Did you mean {near}?", near) for near in _respelled(value, vocabulary))
    elif value.literal is None:
        ending = join_globs(Wild.ANY, value)
        wider = ending if vocabulary.paths(Pattern(ending), 1) else anywhere
        yield "With a wildcard, path: must match the whole path or the file's name.", wider


def _from_regex(expression: str) -> Glob:
    first, *others = _ANY_RUN.split(expression.removeprefix("^").removesuffix("$"))
    before = [Wild.ANY] * (not expression.startswith("^"))
    after = [Wild.ANY] * (not expression.endswith("$"))
    return join_globs(*before, first, *(piece for other in others for piece in (Wild.ANY, other)), *after)


def _respelled(value: Glob, vocabulary: Vocabulary) -> list[Glob]:
    def parts(pattern: Pattern, limit: int) -> Counter[str]:
        found = vocabulary.path_parts(Pattern(pattern.glob, ignore_case=True), limit)
        return found if str(value).endswith("/") else Counter({name.rstrip("/"): n for name, n in found.items()})

    return near_spellings(value, parts, _MOST_SPELLINGS)
