"""Adds the RUN and check lines of a lit test to the analysis of the language that it is written in."""

import re
from itertools import compress

import numpy as np

from refscope.languages import words
from refscope.languages.analysis import USE, Analysis, References
from refscope.languages.lit.checks import Checks, declared_by, find_checks
from refscope.languages.lit.credit import credit_checks
from refscope.languages.lit.pieces import Bytes, Pieces
from refscope.languages.lit.script import Script, read_script
from refscope.languages.lit.statements import with_test_lines
from refscope.languages.lit.symbols import IGNORED, Host, concatenate, find_symbols

# A listing does not show the RUN lines, so there a check line is known by its looks.
_COMMENT_HEADING = re.compile(
    rb"^[^\w\n]*?(?://|[;#!@])[^\w\n]*+(?P<word>[A-Z0-9][\w-]*+)(?:\{LITERAL\})?:(?!:)", re.MULTILINE
)
_SUFFIXED = re.compile(rb"(.+)-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+)")
_REMARKS = frozenset(
    b"ALLOW_RETRIES COM DEFINE FIXME HACK NB NOTE REDEFINE REQUIRES RUN TODO UNSUPPORTED XFAIL XUN XXX".split()
)


class LitTest:
    """A file's RUN lines and check lines."""

    def __init__(self, pieces: Pieces, script: Script) -> None:
        self.pieces, self.script = pieces, script
        self.checks: Checks | None = find_checks(pieces, script, declared_by(script)) if script.checkers else None

    def complete(self, code: Analysis, roles: Bytes, host: Host, *, by_position: bool = True) -> Analysis:
        """Adds the references of the pieces: in their `roles`, unless they are on a RUN or check line."""
        references, bindings = find_symbols(self.pieces, roles, self.script, self.checks, host)
        own = self._outside_test_lines(code.references)
        if bindings is not None and own.names:
            bindings = np.concatenate((bindings, np.full(len(own.names), -1)))
        code.references, code.bindings = concatenate([references, own]), bindings
        code.statements = with_test_lines(code.statements, self.pieces, self.script, self.checks)
        if self.checks is not None:
            code.functions = credit_checks(self.pieces, self.checks, code.functions, by_position=by_position)
        return code

    def _outside_test_lines(self, references: References) -> References:
        if not references.names:
            return references
        limits = self.pieces.line_ends.copy()
        run_starts = np.array([start for start, _ in self.script.lines], np.intp)
        limits[self.pieces.lines_of(run_starts)] = run_starts
        if self.checks is not None:
            limits[self.checks.lines] = self.checks.starts
        kept = references.starts < limits[self.pieces.line_ends.searchsorted(references.starts)]
        if kept.all():
            return references
        names, starts, ends, roles = references
        return References(list(compress(names, kept.tolist())), starts[kept], ends[kept], roles[kept])


def analyse_text(text: bytes, script: Script) -> Analysis:
    """For a language with no analyser."""
    if not script.lines and not script.checkers:
        return words.analyse(text)
    pieces = Pieces(text)
    return LitTest(pieces, script).complete(empty_analysis(), np.full(len(pieces), USE, np.uint8), Host.TEXT)


def overlay(text: bytes, script: Script, code: Analysis, *, by_position: bool) -> Analysis:
    """For C++ and TableGen, whose comments hold no other references."""
    if not script.lines and not script.checkers:
        return code
    pieces = Pieces(text)
    roles = np.full(len(pieces), IGNORED, np.uint8)
    return LitTest(pieces, script).complete(code, roles, Host.SOURCE, by_position=by_position)


def empty_analysis() -> Analysis:
    return Analysis(words.split_words(b""))


def guess_script(rows: bytes, *, strict: bool) -> Script:
    """The script of a listing. If `strict`, a heading such as `// GFX9:` needs more than capitals to be a prefix."""
    script = read_script(rows)
    script.continued.clear()
    for word in sorted(set(_COMMENT_HEADING.findall(rows)) - _REMARKS):
        if suffixed := _SUFFIXED.fullmatch(word):
            script.checkers.append({suffixed[1]})
        elif word.startswith(b"CHECK") or (not strict and word.isupper()):
            script.checkers.append({word})
    return script
