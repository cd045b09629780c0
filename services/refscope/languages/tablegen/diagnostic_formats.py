"""The format strings of Clang's diagnostics: parses one, and finds how much of a printed message it accounts for.

A format is a sequence of text, arguments and choices. `%select`, `%plural`, `%diff` and `%s` are choices between
formats, and every other `%` is an argument, which may print anything. An argument's value is not known, so each choice
is taken on its own, even where two share an argument.
"""

import re
from itertools import chain
from typing import NamedTuple


class Choice(NamedTuple):
    options: "tuple[Format, ...]"


# None is an argument.
Format = tuple[str | Choice | None, ...]
# For each offset in the message that the format so far can reach: the most characters that its own text gave.
_Reach = dict[int, int]

_TOKEN = re.compile(
    r"%(?P<opens>[a-z_]+)(?:<\w+>)?\{|%(?P<modifier>[a-z]*)[0-9]|%(?P<escaped>[^\w\s])|(?P<mark>[|${}])|[^%|${}]+|%"
)
_CLOSING_NUMBERS = re.compile(r"[0-9](?:,[0-9])?|")
_PLURAL_CONDITION = re.compile(r"[0-9%=,\[\]]*:|")
_DEEPEST = 20


def parse_format(written: str) -> Format:
    """It ends at a line break, as the printed line does. A malformed one is read as far as it makes sense."""
    return _Parser(written.partition("\n")[0]).sequence("", 0, in_diff=False)


class _Parser:
    def __init__(self, written: str) -> None:
        self._written, self._at = written, 0

    def sequence(self, within: str, depth: int, in_diff: bool) -> Format:
        """Up to the `|` or `}` of the choice that it is `within`, or else to the end."""
        parts: list[str | Choice | None] = []
        braces = 0
        while token := _TOKEN.match(self._written, self._at):
            if within and not braces and token["mark"] in ("|", "}"):
                break
            self._at = token.end()
            braces += {"{": 1, "}": -1}.get(token["mark"], 0)
            if token["opens"] and depth < _DEEPEST:
                parts.append(self._choice(token["opens"], depth + 1, in_diff))
            elif token["modifier"] == "s":
                parts.append(Choice(((), ("s",))))
            elif token["modifier"] is not None or (in_diff and token["mark"] == "$"):
                parts.append(None)
            elif parts and isinstance(parts[-1], str):
                parts[-1] += token["escaped"] or token[0]
            else:
                parts.append(token["escaped"] or token[0])
        return tuple(parts)

    def _choice(self, modifier: str, depth: int, in_diff: bool) -> Choice:
        options = []
        while True:
            if modifier == "plural":
                self._skip(_PLURAL_CONDITION)
            options.append(self.sequence(modifier, depth, in_diff or modifier == "diff"))
            self._at += 1
            if not self._written.startswith("|", self._at - 1):
                break
        self._skip(_CLOSING_NUMBERS)
        return Choice(tuple(options))

    def _skip(self, pattern: re.Pattern[str]) -> None:
        if skipped := pattern.match(self._written, self._at):
            self._at = max(self._at, skipped.end())


def needles(parts: Format) -> list[str]:
    """Texts of which every message has one: the longest of its own, or a choice's. At worst, the empty text."""
    candidates = (
        [part] if isinstance(part, str) else sorted(set(chain.from_iterable(map(needles, part.options))))
        for part in parts
        if part is not None
    )
    return max(candidates, key=lambda texts: (min(map(len, texts)), -len(texts)), default=[""])


def explained(parts: Format, message: str) -> int | None:
    """The most characters of the message that can be the format's own text. None if it cannot give the message.

    The parts are taken from the left, with the offsets that they can reach. An offset is `exact` after text, and
    `loose` after an argument, where the next text may start there or anywhere later. A loose offset is dropped if an
    earlier one has explained as much, so few are left, and the work stays in proportion to the message's length.
    """
    exact, loose = _advance(parts, message, {0: 0}, {})
    return max([*loose.values(), *([exact[len(message)]] if len(message) in exact else [])], default=None)


def _advance(parts: Format, message: str, exact: _Reach, loose: _Reach) -> tuple[_Reach, _Reach]:
    for part in parts:
        if not (exact or loose):
            break
        if part is None:
            exact, loose = {}, _undominated(_merged([exact, loose]))
        elif isinstance(part, str):
            exact, loose = _after_text(part, message, exact, loose), {}
        else:
            ends = [_advance(option, message, exact, loose) for option in part.options]
            exact, loose = _merged([end[0] for end in ends]), _undominated(_merged([end[1] for end in ends]))
    return exact, loose


def _after_text(text: str, message: str, exact: _Reach, loose: _Reach) -> _Reach:
    reach = {at + len(text): count + len(text) for at, count in exact.items() if message.startswith(text, at)}
    for start, count in loose.items():
        at = message.find(text, start)
        while at >= 0:
            reach[at + len(text)] = max(reach.get(at + len(text), 0), count + len(text))
            at = message.find(text, at + 1)
    return reach


def _merged(reaches: list[_Reach]) -> _Reach:
    return dict(sorted(chain.from_iterable(reach.items() for reach in reaches)))


def _undominated(ascending: _Reach) -> _Reach:
    kept, best = {}, -1
    for at, count in ascending.items():
        if count > best:
            kept[at] = best = count
    return kept
