"""Takes off what a terminal, a CI service, lit or a mail program has added to a compiler's lines."""

import re

from refscope.errors import InputError
from refscope.inputs.decoding import decode

LONGEST_LINE = 16_000

_ESCAPES = re.compile(
    # Jenkins hides its notes in concealed text, and Buildkite its time stamps in a control string.
    rb"\x1b\[8mha:[\w+/=]*+|\x1b[_\]][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b\(B|\x1b\[[0-9;?]*+[A-Za-z]"
    # A browser or a pager has replaced the escape character with a sign for it.
    rb"|(?:\^\[|\xe2\x90\x9b|\xef\xbf\xbd)\[[0-9;]*+[mK]"
)
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d| UTC)?"
_PREFIXES = re.compile(
    "(?>"
    # `gh run view --log` puts the job and the step first, and GitLab the stream's number after.
    rf"(?:[^\t]*+\t[^\t]*+\t)?\ufeff?(?:\[{_TIME}\]|{_TIME}(?: \d\d[OE]\+?)?)(?:\s|$)"
    r"|##\[\w++\]|(?:Error|Warning): (?=\S+: (?:fatal error|error|warning): )"
    # lit's internal shell, quoted mail, CTest, MSBuild, Docker's builder, and a tag such as an editor's `[build]`.
    r"| *+# \|(?: |$)|>(?: |(?=>++ ++\S))|\d++: | *+\d++>|#\d++ \d++\.\d++(?: |$)|\[[\w.-]++\](?: |$)"
    "){0,8}+"
)


def log_lines(raw: bytes) -> list[str]:
    """One for each line of the paste, so that their numbers hold."""
    # Escapes go first: a log that is full of them looks like a binary file. In UTF-16 they show only when decoded.
    if (text := decode(_ESCAPES.sub(b"", raw))) is None:
        raise InputError("the paste is not text")
    lines = _ESCAPES.sub(b"", text).decode().replace("\xa0", " ").split("\n")
    return list(map(_bare, lines))


def _bare(line: str) -> str:
    # A progress report is overwritten by what follows a carriage return.
    line = line.rpartition("\r")[2][:LONGEST_LINE]
    prefixes = _PREFIXES.match(line)
    return line[prefixes.end() if prefixes else 0 :].rstrip()
