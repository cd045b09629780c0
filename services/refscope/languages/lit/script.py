"""Reads a lit test's RUN lines: where they are, and what they tell FileCheck."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_KEYWORDS = (b"RUN:", b"DEFINE:")
# lit takes the keyword anywhere on a line. Sources and manuals mention it too, so here it must open a comment.
_LEAD = re.compile(
    rb"""(?: [^\w"'`]*+ | \s*+ (?>[^\w\s"'`]++ \s*+)++ (?:[A-Z]++ [:\s] [^\w"'`]*+)?
           | \s*+ (?:[Cc]|REM|rem|dnl) \s++ | [^"'`]* \s (?://|[;\#]) \s*+ )""",
    re.VERBOSE,
)
_LONGEST_LEAD = 256
_END = re.compile(rb"END\.[ \t]*\n")
_FILECHECK = re.compile(rb"(?i:filecheck)[^|;&]*+")
_PREFIX_OPTION = re.compile(rb"""-check-prefix(?:es)?(?:=|\s)[\s"']*+((?>[\w,%{}$-]|(?<=,)\s++)++)""")
_COMMENT_OPTION = re.compile(rb"""-comment-prefixes[=\s]++["']?([\w,-]++)""")
_DEFAULT_COMMENTS = frozenset({b"COM", b"RUN"})
_DEFINITION = re.compile(
    rb"""-(?<![^\s"',=]-)D[\s"']{0,4}+(?:\#(?:%[^,\s]{1,8}+,)?)?(?P<global>\$)?(?P<name>[A-Za-z_]\w*+)"""
)
_CHECKING_SUBSTITUTION = re.compile(rb"%[\w-]{0,80}check")
_PREFIX_WORD = re.compile(rb"[A-Z][\w-]*+")


class DefineOption(NamedTuple):
    """The name in a `-DNAME=` option. `checker` is the index of the FileCheck command that has it, or None."""

    start: int
    end: int
    is_global: bool
    checker: int | None


@dataclass(slots=True)
class Script:
    """`lines` runs from each keyword to its line's end, and `continued` lists those that continue the one before.

    `checkers` has the prefixes of each FileCheck command. One that ends in `*` is known only by its start.
    `own_comments` has the comment prefixes of those that were given some, by their index.
    """

    lines: list[tuple[int, int]] = field(default_factory=list)
    continued: list[int] = field(default_factory=list)
    checkers: list[set[bytes]] = field(default_factory=list)
    own_comments: dict[int, frozenset[bytes]] = field(default_factory=dict)
    definitions: list[DefineOption] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.lines and not self.checkers

    @property
    def comment_prefixes(self) -> frozenset[bytes]:
        """Those that hold for every command."""
        if not self.own_comments:
            return _DEFAULT_COMMENTS
        return frozenset.intersection(*map(self._comments_of, range(len(self.checkers))))

    def reads(self, prefix: bytes, earlier: set[bytes]) -> bool:
        """Whether some command reads a directive that has these words, each with a colon, before it on its line."""
        return not earlier or any(
            earlier.isdisjoint(self._comments_of(index))
            and any(each == prefix or (each.endswith(b"*") and prefix.startswith(each[:-1])) for each in prefixes)
            for index, prefixes in enumerate(self.checkers)
        )

    def _comments_of(self, checker: int) -> frozenset[bytes]:
        return self.own_comments.get(checker, _DEFAULT_COMMENTS)


def read_script(text: bytes) -> Script:
    script = Script(_run_lines(text))
    if not script.lines:
        return script
    commands = _commands(text, script)
    checker_spans: list[tuple[int, int]] = []
    for found in _FILECHECK.finditer(commands):
        checker_spans.append(found.span())
        script.checkers.append(_prefixes(found[0]) or {b"CHECK"})
    _add_indirect_checker(commands, script)
    if b"-comment-prefixes" in commands:
        _add_comment_prefixes(commands, script, checker_spans)
    if b"-D" in commands:
        script.definitions = list(_definitions(commands, script.lines, checker_spans))
    return script


def _run_lines(text: bytes) -> list[tuple[int, int]]:
    lines: dict[int, int] = {}
    limit = len(text)
    for keyword in _KEYWORDS:
        start = text.find(keyword, 0, limit)
        while start >= 0:
            end = text.find(b"\n", start) % (len(text) + 1)
            is_label = text.startswith(b":", start + len(keyword))
            if keyword == b"DEFINE:" and text.endswith(b"RE", 0, start):
                start -= 2
            lead = text[text.rfind(b"\n", 0, start) + 1 : start]
            if not is_label and len(lead) <= _LONGEST_LEAD and _LEAD.fullmatch(lead):
                lines.setdefault(end, start)
            start = text.find(keyword, end, limit)
        if not lines:
            return []
        limit = max(lines)
    spans = sorted((start, end) for end, start in lines.items())
    if stop := _END.search(text, spans[0][1], spans[-1][0]):
        return [span for span in spans if span[0] < stop.start()]
    return spans


def _commands(text: bytes, script: Script) -> bytes:
    """The RUN lines joined into one shell script. Also fills in `script.continued`.

    Each line keeps its length, so that offsets map back to the text. One byte follows it: `;` where a command ends.
    """
    parts = []
    for number, (start, end) in enumerate(script.lines):
        line = text[start:end]
        command = line[line.index(b":") + 1 :].rjust(len(line))
        if command.rstrip().endswith(b"\\"):
            script.continued.append(number + 1)
            parts.append(command.rstrip()[:-1].ljust(len(line) + 1))
        else:
            parts.append(command + b";")
    if script.continued and script.continued[-1] == len(script.lines):
        script.continued.pop()
    return b"".join(parts)


def _prefixes(command: bytes) -> set[bytes]:
    prefixes = set()
    for option in _PREFIX_OPTION.findall(command):
        for prefix in option.replace(b",", b" ").split():
            stem, substitution, _ = prefix.replace(b"$", b"%").lstrip(b"-").partition(b"%")
            prefixes.add(stem + b"*" if substitution else stem)
    return prefixes


def _add_indirect_checker(commands: bytes, script: Script) -> None:
    """Allows for FileCheck being run, or given its prefixes, through a substitution or a wrapper."""
    declared = set[bytes]().union(*script.checkers)
    indirect = _prefixes(commands) - declared
    if _CHECKING_SUBSTITUTION.search(commands):
        indirect.add(b"CHECK*")
    is_unknown = b"*" in declared or b"*" in indirect
    if is_unknown or (declared and b"%if" in commands):
        indirect.update(_PREFIX_WORD.findall(commands))
    if indirect:
        script.checkers.append({b"CHECK", *indirect})
    if is_unknown:
        for prefixes in script.checkers:
            prefixes.discard(b"*")


def _add_comment_prefixes(commands: bytes, script: Script, checker_spans: list[tuple[int, int]]) -> None:
    """An option outside every FileCheck command stands in a substitution, which any without its own may use."""

    def given(text: bytes) -> frozenset[bytes]:
        return frozenset(prefix for option in _COMMENT_OPTION.findall(text) for prefix in option.split(b","))

    indirect = given(_FILECHECK.sub(b"", commands))
    for index in range(len(script.checkers)):
        own = given(commands[slice(*checker_spans[index])]) if index < len(checker_spans) else None
        if prefixes := own or indirect:
            script.own_comments[index] = prefixes | {b"RUN"}


def _definitions(
    commands: bytes, lines: list[tuple[int, int]], checker_spans: list[tuple[int, int]]
) -> Iterator[DefineOption]:
    line = line_offset = checker = 0
    for found in _DEFINITION.finditer(commands):
        start, end = found.span("name")
        while start > line_offset + lines[line][1] - lines[line][0]:
            line_offset += lines[line][1] - lines[line][0] + 1
            line += 1
        while checker < len(checker_spans) and checker_spans[checker][1] <= start:
            checker += 1
        is_variable = checker < len(checker_spans) and checker_spans[checker][0] <= start
        if is_variable or found[0].startswith(b"-D" + found["name"]):
            shift = lines[line][0] - line_offset
            yield DefineOption(start + shift, end + shift, bool(found["global"]), checker if is_variable else None)
