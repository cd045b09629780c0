"""Seeded properties of the mapping between stored and edited text."""

import random
import re
from itertools import count

import pytest
from lsprotocol import types

from refscope_cli.lsp.alignment import Alignment
from refscope_cli.lsp.matching import pair_up
from refscope_cli.lsp.text import Columns, split_lines

FILLERS = ["(", ");", "{", "}", "if", "x", "é", "😀", "\f", "\t", "\u2028"]
CODECS = {"utf-8": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


def random_lines(draw, numbers, how_many):
    """Each name that starts with `n` is used once, so a search says where it has gone."""
    words = ([f"n{next(numbers)}", *draw.choices(FILLERS, k=draw.randrange(5))] for _ in range(how_many))
    return [" ".join(draw.sample(each, len(each))) if draw.random() < 0.8 else draw.choice(["", "}"]) for each in words]


def edit(draw, numbers, lines):
    at = draw.randrange(len(lines))
    words = lines[at].split(" ")
    cut = draw.randrange(len(words) + 1)
    head, tail = " ".join(words[:cut]), " ".join(words[cut:])
    lines[at : at + 1] = draw.choice(
        [
            [*random_lines(draw, numbers, 3), lines[at]],
            [],
            [f"    {lines[at]}"],
            [head, tail],
            [f"{head} 😀 n{next(numbers)} {tail}"],
            [head],
        ]
    )


def names(lines):
    return {each[0]: (line, each.start()) for line, text in enumerate(lines) for each in re.finditer(r"n\d+", text)}


@pytest.mark.parametrize("seed", range(4))
def test_each_name_is_followed_both_ways(seed):
    draw, numbers = random.Random(seed), count()
    for _ in range(100):
        stored = random_lines(draw, numbers, 30)
        present = list(stored)
        for _ in range(draw.randrange(12)):
            edit(draw, numbers, present)
        alignment, then, now = Alignment(stored, present), names(stored), names(present)
        for name, (line, column) in then.items():
            assert alignment.span_to_present(line, column, column + len(name)) == now.get(name)
        for name, place in now.items():
            line, column = alignment.to_stored(*place)
            assert (line, column) == then[name] if name in then else column is None and 0 <= line < len(stored)


def test_a_block_that_moved_is_followed():
    stored = [f"n{number}" for number in range(20)]
    present = stored[:2] + stored[8:] + stored[2:8]
    alignment = Alignment(stored, present)
    assert [alignment.span_to_present(line, 0, 2) for line in range(20)] == [(present.index(x), 0) for x in stored]


def test_pairs_are_equal_and_in_order():
    draw = random.Random(0)
    for _ in range(300):
        old, new = (draw.choices("abcdefgh", k=draw.randrange(20)) for _ in range(2))
        pairs = sorted(pair_up(old, new).items())
        assert all(old[one] == new[other] for one, other in pairs)
        assert [other for _, other in pairs] == sorted({other for _, other in pairs})


@pytest.mark.parametrize("encoding", CODECS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_changes_leave_the_editors_text(encoding, line_end):
    draw, columns, codec = random.Random(1), Columns(encoding), CODECS[encoding]
    pieces, lines = [], [""]

    def position(offset):
        before = "".join(pieces[:offset]).split(line_end)
        units = len(before[-1].encode(codec)) // len("a".encode(codec))
        assert columns.to_units(lines[len(before) - 1], len(before[-1])) == units
        return types.Position(len(before) - 1, units)

    for _ in range(300):
        start = draw.randint(0, len(pieces))
        end = min(start + draw.randrange(4), len(pieces))
        typed = draw.choices([*FILLERS, line_end, line_end], k=draw.randrange(5))
        where = types.Range(position(start), position(end))
        lines = columns.edited(lines, types.TextDocumentContentChangePartial(where, "".join(typed)))
        pieces[start:end] = typed
        assert lines == "".join(pieces).split(line_end) == split_lines("".join(pieces))
