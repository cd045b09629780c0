"""Turns what `syntax/builders.py` finds into labelled statements, and into crossings for the opcode linker."""

from collections import defaultdict

import numpy as np

from refscope.index.analysis import Analysis, Crossing, Labelled, Opcode, Statements
from refscope.languages.cpp.syntax.facts import FileFacts
from refscope.languages.cpp.syntax.opcodes import NAMED
from refscope.languages.cpp.syntax.tokens import Token

_Span = tuple[int, int]
_NO_STATEMENT = 0, 0


def add_builders(analysis: Analysis, facts: FileFacts, statements: Statements, size: int) -> None:
    found, spelled = facts.builders, facts.spelled
    offsets = {offset for offset, _ in found.built} | {offset for offset, _, _ in found.demands}
    offsets.update(helper.start for helper, slot, _ in found.supplies if slot >= 0)
    if not offsets and not found.supplies:
        return
    spans = _statements_at(list(offsets), facts, statements, size)

    labels: defaultdict[_Span, dict[str, None]] = defaultdict(dict)
    for offset, opcodes in sorted(found.built, key=lambda built: built[0]):
        labels[spans[offset]].update(dict.fromkeys(spelled.get(token.start, token.text) for token in opcodes))
    analysis.builders = [Labelled(*span, tuple(labels[span])) for span in sorted(labels)]

    def lambda_start(helper: Token) -> int | None:
        return found.lambdas[helper].start if helper in found.lambdas else None

    for helper, slot, origins in found.supplies:
        named = tuple(
            Opcode(spelled.get(token.start, token.text), token.start, token.role, traits)
            for token, way, traits in origins
            if way == NAMED
        )
        echoes = tuple(way for _, way, _ in origins if 0 <= way != NAMED)
        statement = spans[helper.start] if slot >= 0 else _NO_STATEMENT
        analysis.supplies.append(
            Crossing(helper.text, helper.start, slot, statement, lambda_start(helper), named, echoes)
        )
    analysis.demands = [
        Crossing(helper.text, helper.start, slot, spans[offset], lambda_start(helper), needs=needs)
        for offset, (helper, slot, _), needs in found.demands
    ]


def _statements_at(offsets: list[int], facts: FileFacts, statements: Statements, size: int) -> dict[int, _Span]:
    starts, heads = statements
    last_pieces = np.zeros(len(heads), np.intp)
    np.maximum.at(last_pieces, heads, np.arange(len(heads)))
    found = heads[starts.searchsorted(offsets, "right") - 1]
    limits = np.append(starts, size)[last_pieces[found] + 1]
    # A piece runs on to the next statement, over comments and the braces of blocks that end.
    return {
        offset: (start, facts.end_of_code(start, limit))
        for offset, start, limit in zip(offsets, starts[found].tolist(), limits.tolist(), strict=True)
    }
