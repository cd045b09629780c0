"""Goes through a paste once, and finds the clue in each line that has one."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from refscope.cost import need
from refscope.features.trace.reading.clues import Check, Clue, Frame, Message, Unreachable
from refscope.features.trace.reading.crashes import read_crash
from refscope.features.trace.reading.diagnostics import read_bare_message, read_diagnostic
from refscope.features.trace.reading.frames import read_frame

# A paste of so few lines may be messages alone, as from a bug's title.
_FEW_LINES = 3
_LINES_BETWEEN_CHECKS = 4096
# FileCheck prints its whole input between these, with numbers before the lines. The stars end a test in lit's log.
_DUMP_START, _DUMP_ENDS = "<<<<<<", (">>>>>>", "*" * 10)
# The IR verifier prints a sentence, and below it the values that it is about.
_SENTENCE = re.compile(r"[A-Za-z][\w.-]*+ \S++ [^=;{}]{4,200}+")
_VALUE = re.compile(
    r"  (?:%\S++ = |(?:tail |musttail )?call |store |ret |br |invoke )|(?:ptr|label|i\d++) [@%]|!\d++ = "
)
_WORDS = re.compile(r"[A-Za-z]{2}\S*+ \S")


def read_clues(lines: Sequence[str]) -> list[tuple[int, Clue]]:
    """Each with its line's number, from 1."""
    if clues := list(_marked(lines)):
        return clues
    written = [(number, line.strip()) for number, line in enumerate(lines, 1) if line]
    if len(written) > _FEW_LINES:
        return []
    return [(number, read_bare_message(line)) for number, line in written if _WORDS.search(line)]


def _marked(lines: Sequence[str]) -> Iterator[tuple[int, Clue]]:
    above: Clue | None = None
    skipped_to, dumps = 0, _dumps(lines)
    for number, written in enumerate(lines, 1):
        if not number % _LINES_BETWEEN_CHECKS:
            need()
        skipped_to = dumps.get(number, skipped_to)
        if not written or number <= skipped_to:
            above = None
            continue
        line, following = written.strip(), lines[number] if number < len(lines) else ""
        clue = read_frame(line) or read_crash(line) or read_diagnostic(line, following)
        if isinstance(clue, Frame) and isinstance(above, Frame):
            clue = replace(clue, callee=above.symbol)
        elif isinstance(clue, Unreachable) and not clue.message and number > 1:
            # `llvm_unreachable` prints its message on the line before.
            clue = replace(clue, message=lines[number - 2].strip())
        elif isinstance(clue, Check) and clue.text:
            skipped_to = number + 1
        elif not clue and isinstance(below := _unreachable(following), Unreachable):
            clue = Unreachable(message=line, path=below.path, line=below.line, is_tentative=True)
        elif not clue and (line.endswith("!") or _VALUE.match(following)) and _SENTENCE.fullmatch(written):
            clue = Message(text=line, is_tentative=True)
        if clue:
            yield number, clue
        above = clue


def _dumps(lines: Sequence[str]) -> dict[int, int]:
    """The last line of each of FileCheck's dumps, by its first. One that was cut off must not hide what follows."""
    dumps, start = {}, 0
    for number, line in enumerate(lines, 1):
        if line == _DUMP_START:
            start = number
        elif start and line.startswith(_DUMP_ENDS):
            dumps[start], start = number, 0
    return dumps


def _unreachable(line: str) -> Clue | None:
    return read_crash(line.strip()) if line.lstrip().startswith("UNREACHABLE executed") else None
