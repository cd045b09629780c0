"""Turns what the front end finds in a file, or in a listing's rows, into an Analysis."""

import re
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from refscope.garbage import collector_paused
from refscope.index.analysis import DEF, NO_REFERENCES, Analysis, References, Statements
from refscope.index.arrays import array_of
from refscope.index.written import as_written
from refscope.languages.cpp.building import add_builders
from refscope.languages.cpp.syntax.facts import FileFacts, Occurrences
from refscope.languages.density import check_density
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import overlay
from refscope.languages.lit.script import read_script
from refscope.languages.references import spans_of

_CUT = re.compile(rb"\s*(?:\.\.\.|\xe2\x80\xa6)")
_COMMENT_TAIL = re.compile(rb'(?:(?!/\*|//)[^"])*?\*/|\s*\*+(?:\s[^;(){}=]*)?\Z')
_UNESCAPED_QUOTE = re.compile(rb"""\\.|'\\?"'|(")|//.*""")


def analyse_files(texts: Sequence[bytes]) -> list[Analysis]:
    return overlay(texts, list(map(read_script, texts)), list(map(analyse, texts)), by_position=True)


def analyse_listing(rows: Sequence[bytes]) -> Analysis:
    text = b"\n".join(rows)
    return overlay([text], [guess_script(text, strict=True)], [analyse_rows(rows)], by_position=True)[0]


@collector_paused()
def analyse(text: bytes) -> Analysis:
    check_density(text)
    facts = FileFacts(text)
    facts.read_file()
    facts.finish()
    analysis = _analysis(facts, _statements(facts.statement_starts, facts.resumptions), text)
    analysis.functions = sorted(facts.outline.functions, key=attrgetter("start"))
    analysis.declarations = sorted(facts.outline.declarations)
    analysis.includes, analysis.interface = facts.includes, facts.interface
    facts.lexer.recycle()
    return analysis


def analyse_rows(rows: Sequence[bytes]) -> Analysis:
    """Analyses a listing's rows, each alone. Offsets are into the rows joined by newlines."""
    text = b"\n".join(rows)
    facts, starts = FileFacts(text), np.cumsum([0, *(len(row) + 1 for row in rows[:-1])])
    for start, row in zip(starts.tolist(), rows, strict=False):
        facts.read_row(start + _start_of_code(row), start + len(row))
    facts.finish()
    analysis = _analysis(facts, Statements(starts, np.arange(len(starts))), text)
    analysis.statements = None
    return analysis


def _start_of_code(row: bytes) -> int:
    """A row may begin inside a comment, or inside a string that was cut open."""
    if tail := _COMMENT_TAIL.match(row):
        return tail.end()
    if not (cut := _CUT.match(row)):
        return 0
    quotes = [found.end() for found in _UNESCAPED_QUOTE.finditer(row, cut.end()) if found[1]]
    # An odd quote closes such a string, unless it reads as the start of one.
    return quotes[0] if len(quotes) % 2 and row[quotes[0] :].lstrip()[:1] in b",);<" else cut.end()


def _analysis(facts: FileFacts, statements: Statements, text: bytes) -> Analysis:
    registered = NO_REFERENCES
    if facts.registered:
        starts, ends, names = zip(*facts.registered, strict=True)
        registered = References(list(names), np.array(starts), np.array(ends), np.full(len(names), DEF, np.uint8))
    analysis = Analysis(
        as_written(text, *spans_of(_references(facts.references))),
        qualified=_references(facts.qualified),
        opcodes=_references(facts.opcodes),
        registered=registered,
        arms=facts.arms,
        statements=statements,
    )
    add_builders(analysis, facts, statements, len(text))
    return analysis


def _references(occurrences: Occurrences) -> References:
    if not occurrences.starts:
        return NO_REFERENCES
    roles = np.frombuffer(bytes(occurrences.roles), np.uint8)
    return References(occurrences.names, array_of(occurrences.starts), array_of(occurrences.ends), roles)


def _statements(starts: list[int], resumptions: list[tuple[int, int]]) -> Statements:
    """A resumption is an offset at which a statement goes on, and an offset in that statement's earlier part."""
    resumed = dict(resumptions)
    # An odd key is a resumption, which gives way to a new statement at the same offset.
    keys = np.concatenate((array_of(starts) * 2, np.fromiter(resumed, np.intp, len(resumed)) * 2 + 1))
    keys.sort()
    keys = keys[np.concatenate(((True,), keys[1:] >> 1 != keys[:-1] >> 1))]
    offsets, heads = keys >> 1, np.arange(len(keys))
    if len(pieces := (keys & 1).nonzero()[0]):
        earlier = offsets.searchsorted([resumed[offset] for offset in offsets[pieces].tolist()], "right") - 1
        for piece, interrupted in zip(pieces.tolist(), earlier.tolist(), strict=True):
            heads[piece] = heads[interrupted]
    return Statements(offsets, heads)
