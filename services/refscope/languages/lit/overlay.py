"""Adds the RUN and check lines of lit tests to the analysis of the language that they are written in."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from refscope.index.analysis import NO_REFERENCES, USE, Analysis, References
from refscope.languages import words
from refscope.languages.dotted import dotted_names
from refscope.languages.lit.checks import find_checks
from refscope.languages.lit.credit import credit_checks
from refscope.languages.lit.pieces import Bytes, Pieces
from refscope.languages.lit.script import Script
from refscope.languages.lit.statements import with_test_lines
from refscope.languages.lit.symbols import IGNORED, Host, Symbols, find_symbols
from refscope.languages.references import concatenate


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
        self._drop_code_on_test_lines(analyses)
        parts = [
            (part.names, pieces.local(part.starts), pieces.local(part.ends), part.roles, pieces.by_file(part.starts))
            for part in (*symbols.parts, symbols.variables)
        ]
        variable_rows = pieces.by_file(symbols.variables.starts)
        for number, analysis in enumerate(analyses):
            own = [
                References(names if len(analyses) == 1 else names[rows], starts[rows], ends[rows], roles[rows])
                for names, starts, ends, roles, files in parts
                if (rows := files[number]).start < rows.stop
            ]
            analysis.references = concatenate([analysis.references, *own] if analysis.references.names else own)
            analysis.functions, analysis.statements = functions[number], statements[number]
            if len(bindings := symbols.bindings[variable_rows[number]]):
                analysis.bindings = np.full(len(analysis.references.names), -1)
                analysis.bindings[-len(bindings) :] = bindings
        return analyses

    def _drop_code_on_test_lines(self, analyses: list[Analysis]) -> None:
        """A test can hold bare RUN and check lines, in `#if 0` or in a part that is split off, which look like code."""
        pieces, run_starts = self._pieces, self._runs[0]
        if not any(analysis.references.names for analysis in analyses):
            return
        limits = pieces.line_ends.copy()
        limits[pieces.lines_of(run_starts)], limits[self.checks.lines] = run_starts, self.checks.starts
        for base, analysis in zip(pieces.bases, analyses, strict=False):
            names, starts, ends, roles = analysis.references
            offsets = starts + np.intp(base)
            if not (kept := offsets < limits[pieces.lines_of(offsets)]).all():
                analysis.references = References(
                    list(compress(names, kept.tolist())), starts[kept], ends[kept], roles[kept]
                )


def analyse_texts(files: Sequence[bytes], scripts: Sequence[Script]) -> list[Analysis]:
    """For languages with no analyser."""
    plain = [Analysis(_in_text(text) if s.is_empty else NO_REFERENCES) for text, s in zip(files, scripts, strict=True)]
    return _complete_tests(files, scripts, plain, Host.TEXT, by_position=False)


def _in_text(text: bytes) -> References:
    found = words.analyse(text).references
    return concatenate([found, dotted_names(text, found.starts, found.ends)])


def overlay(
    files: Sequence[bytes], scripts: Sequence[Script], code: list[Analysis], *, by_position: bool
) -> list[Analysis]:
    """For C++ and TableGen, whose comments hold no other references."""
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
