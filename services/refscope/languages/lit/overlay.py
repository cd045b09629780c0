"""Adds the RUN and check lines of lit tests to the analysis of the language that they are written in."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from refscope.index.analysis import NO_REFERENCES, USE, Analysis, References
from refscope.index.written import as_written
from refscope.languages import words
from refscope.languages.dotted import dotted_names
from refscope.languages.lit.checks import find_checks
from refscope.languages.lit.credit import credit_checks
from refscope.languages.lit.pieces import Bytes, Pieces
from refscope.languages.lit.script import Script
from refscope.languages.lit.statements import with_test_lines
from refscope.languages.lit.symbols import IGNORED, Host, Symbols, find_symbols
from refscope.languages.references import Spans, concatenate, spans_of


class LitTests:
    """The RUN lines and check lines of some files."""

    def __init__(self, pieces: Pieces, scripts: Sequence[Script]) -> None:
        self._pieces, self._scripts = pieces, scripts
        self._runs = pieces.spans([script.lines for script in scripts])
        self.checks = find_checks(pieces, scripts, self._runs[0])

    def symbols(self, roles: Bytes, host: Host) -> Symbols:
        """The references of the pieces: in their `roles`, unless they are on a RUN or check line."""
        return find_symbols(self._pieces, roles, self._scripts, self._runs, self.checks, host)

    def complete(self, analyses: list[Analysis], symbols: Symbols, *, by_position: bool) -> list[Analysis]:
        """Adds each file's symbols to its analysis, and extends its functions and statements to the test lines."""
        pieces, checks = self._pieces, self.checks
        functions = credit_checks(pieces, checks, [each.functions for each in analyses], by_position=by_position)
        statements = with_test_lines(
            [each.statements for each in analyses], pieces, self._scripts, self._runs[0], checks
        )
        found = concatenate([*self._code_off_test_lines(analyses), *symbols.parts, symbols.variables])
        order = found.starts.argsort(kind="stable")
        starts, ends, roles = (column.take(order) for column in found)
        unbound = np.full(len(order) - len(symbols.bindings), -1)
        bindings = np.concatenate((unbound, symbols.bindings)).take(order)
        files, variables = pieces.by_file(starts), pieces.by_file(symbols.variables.starts)
        for number, (analysis, text, rows) in enumerate(zip(analyses, pieces.files, files, strict=True)):
            base = pieces.bases[number]
            analysis.references = as_written(text, starts[rows] - base, ends[rows] - base, roles[rows])
            analysis.functions, analysis.statements = functions[number], statements[number]
            if variables[number].start < variables[number].stop:
                analysis.bindings = bindings[rows]
        return analyses

    def _code_off_test_lines(self, analyses: list[Analysis]) -> list[Spans]:
        """A test can hold bare RUN and check lines, in `#if 0` or in a part that is split off, which look like code."""
        pieces, run_starts = self._pieces, self._runs[0]
        if not any(len(analysis.references.starts) for analysis in analyses):
            return []
        starts, ends, roles = concatenate([spans_of(analysis.references) for analysis in analyses])
        bases = np.repeat(pieces.bases[:-1], [len(analysis.references.starts) for analysis in analyses])
        starts, ends = starts + bases, ends + bases
        limits = pieces.line_ends.copy()
        limits[pieces.lines_of(run_starts)], limits[self.checks.lines] = run_starts, self.checks.starts
        kept = starts < limits[pieces.lines_of(starts)]
        return [Spans(starts[kept], ends[kept], roles[kept])]


def analyse_texts(files: Sequence[bytes], scripts: Sequence[Script]) -> list[Analysis]:
    """For languages with no analyser."""
    plain = [Analysis(_in_text(text) if s.is_empty else NO_REFERENCES) for text, s in zip(files, scripts, strict=True)]
    return _complete_tests(files, scripts, plain, Host.TEXT, by_position=False)


def _in_text(text: bytes) -> References:
    found = words.analyse(text).references
    return as_written(text, *concatenate([spans_of(found), dotted_names(text, found.starts, found.ends)]))


def overlay(
    files: Sequence[bytes], scripts: Sequence[Script], code: list[Analysis], *, by_position: bool
) -> list[Analysis]:
    """For C++ and TableGen, whose comments hold no other references, and whose names are all as written."""
    for text, analysis in zip(files, code, strict=True):
        analysis.references = as_written(text, *spans_of(analysis.references))
    return _complete_tests(files, scripts, code, Host.SOURCE, by_position=by_position)


def _complete_tests(
    files: Sequence[bytes], scripts: Sequence[Script], analyses: list[Analysis], host: Host, *, by_position: bool
) -> list[Analysis]:
    if any(is_test := [not script.is_empty for script in scripts]):
        pieces = Pieces(list(compress(files, is_test)))
        tests = LitTests(pieces, list(compress(scripts, is_test)))
        roles = np.full(len(pieces), USE if host is Host.TEXT else IGNORED, np.uint8)
        symbols = tests.symbols(roles, host)
        if host is Host.TEXT:
            is_plain = roles == USE
            symbols.parts.append(dotted_names(pieces.text, pieces.starts[is_plain], pieces.ends[is_plain]))
        tests.complete(list(compress(analyses, is_test)), symbols, by_position=by_position)
    return analyses
