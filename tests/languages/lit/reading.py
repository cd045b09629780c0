"""Shows an analysis line by line, so that a test states what it expects in a few words."""

from textwrap import dedent

from refscope.languages.analysing import analyse, analyse_excerpt
from refscope.model import ROLES


class Reading:
    def __init__(self, text, language, analysis):
        assert analysis.problem is None
        self.text, self.language, self.analysis = text, language, analysis

    def line_at(self, offset):
        return self.text.count(b"\n", 0, offset) + 1

    def symbols(self, line):
        """In order, each as `name`, `name:role` or, if it is bound, `name>line`."""
        names, starts, ends, roles = self.analysis.references
        bindings = [-1] * len(names) if self.analysis.bindings is None else self.analysis.bindings
        return " ".join(
            name.decode() + (f":{ROLES[role]}" if role else "") + (f">{self.line_at(bound)}" if bound >= 0 else "")
            for start, _, name, role, bound in sorted(zip(starts, ends, names, roles, bindings, strict=True))
            if self.line_at(start) == line
        )

    def lines_of(self, name, role=None):
        names, starts, _, roles = self.analysis.references
        found = zip(names, starts, roles, strict=True)
        return sorted(self.line_at(s) for n, s, r in found if n == name.encode() and role in (None, ROLES[r]))

    def function_on(self, line):
        for function in self.analysis.functions:
            for start, end in ((function.start, function.end), *function.also):
                if self.line_at(start) <= line <= self.line_at(end - 1):
                    return function.name
        return None

    def statement_on(self, line):
        """That of the line's last character."""
        starts, heads = self.analysis.statements
        offset = len(b"\n".join(self.text.split(b"\n")[:line])) - 1
        return heads[starts.searchsorted(offset, "right") - 1]


def read(path, text):
    data = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
    return Reading(data, *analyse(path, data))


def read_rows(path, excerpt):
    return Reading("\n".join(row.text for row in excerpt.rows).encode(), *analyse_excerpt(path, excerpt))
