"""Reads assertions, fatal errors, the lines that name a pass, and lit's verdicts."""

import re
from collections.abc import Callable

from refscope.features.trace.reading.clues import Assertion, Check, Clue, Diagnostic, Message, Pass, Unreachable

Found = dict[str, str]

_PATH = r"(?P<path>(?:[A-Za-z]:)?[^:]++):(?P<line>\d{1,9}+)"
# The number of an entry in a stack dump, behind any prefix but a comment's.
_ENTRY = r"(?:(?![;#]|//)(?:.*\s)?\d++\.\s++)?"
_CLASS = re.compile(r"(?>\w++::)*+(?:[A-Z]\w*+)(?:<.*)?")


def _assertion(found: Found) -> Clue:
    path, line = found.get("path", "").strip(), int(found.get("line", 0))
    return Assertion(expression=found["expression"], function=found.get("function", ""), path=path, line=line)


def _unreachable(found: Found) -> Clue:
    return Unreachable(
        message=found.get("text", "").strip(), path=found.get("path", ""), line=int(found.get("line", 0))
    )


def _pass(found: Found) -> Clue:
    if flag := found.get("flag"):
        return Pass(name=flag, form="flag")
    name = found.get("title") or found["name"]
    return Pass(name=name, form="class" if "name" in found and _CLASS.fullmatch(name) else "title")


# Text that the line must hold, which is quick to look for; the line's form; and what it gives.
_FORMS: tuple[tuple[str, str, Callable[[Found], Clue]], ...] = (
    # glibc, even if its line was broken, then macOS and the BSDs, then MSVC, then musl, then any of them cut short.
    (
        "Assertion ",
        rf"(?>(?:.*?: )??{_PATH}: )(?>(?P<function>.*?): Assertion [`'])(?P<expression>.*(?=' failed)|.*)",
        _assertion,
    ),
    (
        "Assertion failed: ",
        r"(?>.*?Assertion failed: \()(?>(?P<expression>.*)\), function )(?P<function>[^,]*+), file (?P<path>[^,]++), "
        r"line (?P<line>\d{1,9})",
        _assertion,
    ),
    (
        "Assertion failed: ",
        r"(?>.*?Assertion failed: )(?P<expression>.*), file (?P<path>[^,]++), line (?P<line>\d{1,9})",
        _assertion,
    ),
    (
        "Assertion failed: ",
        r"(?>.*?Assertion failed: )(?P<expression>.*) \((?P<path>[^\s:]++): (?P<function>\S+): (?P<line>\d{1,9})\)$",
        _assertion,
    ),
    ("Assertion ", r"(?>.*?\bAssertion (?:[`']|failed: ))(?P<expression>.+?)(?:' failed\.?)?$", _assertion),
    ("UNREACHABLE executed", rf"(?>(?P<text>.*?)UNREACHABLE executed)(?: at {_PATH})?!?$", _unreachable),
    ("LLVM ERROR: ", r"(?!\d++\s|[;#]|//)(?>.*?LLVM ERROR: )(?P<text>.+)", lambda found: Message(text=found["text"])),
    ("*** Bad machine", r"\*\*\* Bad machine code: (?P<text>.+) \*\*\*$", lambda found: Message(text=found["text"])),
    ("Running pass '", rf"{_ENTRY}Running pass '(?P<title>.+?)'(?: on |\.?$)", _pass),
    ('Running pass "', rf'{_ENTRY}Running pass "(?P<flag>[^"]++)"', _pass),
    ("Running ", r"Running (?:pass|analysis): (?P<name>.+?)(?: on |$)", _pass),
    ("BISECT: ", r"BISECT: (?:NOT )?running pass \(\d++\) (?P<name>.+?)(?: on |$)", _pass),
    (
        "IR Dump ",
        r"(?:[#;] )?(?:\*\*\*|// -----//) IR Dump (?:After|Before) .* \((?P<flag>[\w.-]++)\) (?:\*\*\*|//-)",
        _pass,
    ),
    ("IR Dump ", r"(?:[#;] )?\*\*\* IR Dump (?:After|Before) (?P<name>.+?)(?: on | \*\*\*)", _pass),
    (" :: ", r"(?:FAIL|XPASS|TIMEOUT|UNRESOLVED): [^:]+ :: (?P<path>\S++)", lambda found: Check(path=found["path"])),
    # What `clang -verify` did not expect, or did not see.
    (
        "Line ",
        r"(?:File \S++ )?Line \d++(?: \(directive at [^()]*+\))?(?: '[\w-]++')?: (?P<text>.+)",
        lambda found: Diagnostic(text=found["text"], is_tentative=True),
    ),
)
_COMPILED = [(mark, re.compile(form), make) for mark, form, make in _FORMS]


def read_crash(line: str) -> Clue | None:
    for mark, form, make in _COMPILED:
        if mark in line and (match := form.match(line)):
            return make({name: value for name, value in match.groupdict().items() if value is not None})
    return None
