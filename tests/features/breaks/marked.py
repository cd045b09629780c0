"""Forks whose lines say what is expected of them: `// !gone` for an error, and `// ?deprecated` for a warning."""

import re

_MARK = re.compile(r"// ((?:[!?][\w-]+ ?)+)")


def expected(files):
    return {
        (path, number, "error" if mark[0] == "!" else "warning", mark[1:])
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for marks in _MARK.findall(line)
        for mark in marks.split()
    }


def reported(found):
    return {(row.path, row.line, row.severity, row.change) for row in found.rows}


def cause(found, symbol, change=None):
    (only,) = [each for each in found.causes if each.symbol == symbol and change in (None, each.change)]
    return only
