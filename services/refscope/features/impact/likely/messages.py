"""Clues from the messages that the touched code prints: its own strings, and the diagnostics that it names."""

import re
from collections.abc import Iterator

from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.mentions import Mentions, Strengths, joined_literals
from refscope.features.impact.likely.suite import Suite
from refscope.features.source_view import SourceView
from refscope.features.symbol.places import records

_MOST_SEARCHES = 6
_DIAGNOSTIC = re.compile(r"(?:\w+::)*diag::(\w+)")
_INNERMOST_CHOICE = re.compile(r"%\w+\{[^{}]*\}[\d,]*")
_ARGUMENT = re.compile(r"\0|%\w*\d|%[a-z]|\\.|\{\d*\}|\$\w+")
# Tests often quote only part of a message, so only this many words are looked for.
_MOST_WORDS, _FEWEST_WORDS, _FEWEST_LETTERS = 6, 2, 12
_LONGEST_DEFINITION, _DEEPEST_CHOICE = 30, 4
_LEAST_ADMITTING = 0.25


def message_clues(suite: Suite, mentions: Mentions, project: str) -> Iterator[Clue]:
    phrases, diagnostics = Strengths(), dict[str, str]()
    named = Strengths({found[1]: s for name, s in mentions.names.items() if (found := _DIAGNOSTIC.fullmatch(name))})
    for name, strength in named.strongest(_MOST_SEARCHES):
        if phrase := _phrase(_message(suite.source, name)):
            phrases.note(phrase, strength)
            diagnostics[phrase] = name
    for text, strength in mentions.strings.items():
        if phrase := _phrase(text):
            phrases.note(phrase, strength)
    for phrase, strength in phrases.strongest(_MOST_SEARCHES):
        reason = f'expects "{phrase}"' + (f", from {diagnostics[phrase]}" if phrase in diagnostics else "")
        yield Clue(Family.NAME, reason, suite.quoting(phrase, project), strength, strength >= _LEAST_ADMITTING)


def _message(source: SourceView, diagnostic: str) -> str:
    for site in records(source, diagnostic):
        text = "\n".join(source.file(site.path).rows[site.line - 1 : site.line + _LONGEST_DEFINITION])
        if found := re.match(r'[^";]*+((?>"(?>[^"\\\n]|\\.)*+"\s*+)++)', text):
            return joined_literals(found[1].encode())
    return ""


def _phrase(message: str) -> str | None:
    """The start of the longest stretch that is printed the same every time."""
    for _ in range(_DEEPEST_CHOICE):
        message = _INNERMOST_CHOICE.sub("\0", message)
    words = max(_ARGUMENT.split(message), key=len).strip(" '\":;,.").split(" ")[:_MOST_WORDS]
    phrase = " ".join(words)
    return phrase if len(words) >= _FEWEST_WORDS and sum(map(str.isalpha, phrase)) >= _FEWEST_LETTERS else None
