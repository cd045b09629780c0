"""Clues from the opcodes, intrinsics, operations and options that the touched code names, as tests spell them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.layout import Layout
from refscope.features.impact.likely.mentions import Mentions, Strengths
from refscope.features.impact.likely.passes import Passes
from refscope.features.impact.likely.suite import Hits, Suite
from refscope.features.symbol.places import records
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.links.entities import spellings
from refscope.links.tablegen.facts import Kind
from refscope.links.tablegen.lookup import entities

_MOST_NAMES, _MOST_ASKED, _MOST_OPTIONS = 32, 400, 12
_INTRINSIC = re.compile(r"(?:\w+::)*Intrinsic::\w+|int_\w+")
_RECORD = re.compile(r"[A-Z]\w*[A-Z0-9]|[a-z]\d?[A-Z]{2}")
_GENERIC = "TargetOpcode"
_OPERATION = re.compile(r"(?:\w+::)*[A-Z]\w*Op")
_BUILTIN = re.compile(r"(?:\w+::)*(?:BI(?=__builtin_)|LibFunc_)(\w+)")
_DRIVER_OPTION = re.compile(r"(?:\w+::)*OPT_(\w+)")
# A string that could be a flag, an attribute or a mnemonic.
_SYMBOL = re.compile(r"[-+]{0,2}([A-Za-z_][\w.-]{2,}\w)=?")
_LEAST_ADMITTING = 0.5


def name_clues(suite: Suite, layout: Layout, passes: Passes, mentions: Mentions) -> Iterator[Clue]:
    flags = Strengths(mentions.registered)
    options = Strengths(
        {found[1]: s for name, s in mentions.names.items() if (found := _DRIVER_OPTION.fullmatch(name))}
    )
    for record, strength in options.strongest(_MOST_OPTIONS):
        for site in records(suite.source, record)[:1]:
            for flag in passes.in_lines(site.path, site.line, site.line):
                flags.note(flag, strength)
    for flag, strength in flags.strongest(_MOST_NAMES):
        hits = suite.running(flag)
        yield Clue(Family.NAME, f"has {flag} on a RUN line", hits, strength, strength >= _LEAST_ADMITTING)

    for name, strength, hits in islice(_spelt(suite, layout, mentions), _MOST_NAMES):
        yield Clue(Family.NAME, f"names {name}", hits, strength, strength >= _LEAST_ADMITTING)

    symbols = Strengths({found[1]: s for text, s in mentions.strings.items() if (found := _SYMBOL.fullmatch(text))})
    for symbol, strength in symbols.strongest(_MOST_NAMES):
        if symbol not in flags:
            yield Clue(Family.NAME, f"names {symbol}", suite.naming(symbol), strength * 0.7, False)


def _spelt(suite: Suite, layout: Layout, mentions: Mentions) -> Iterator[tuple[str, float, Hits]]:
    """The names that tests can have, strongest first, with the tests that have them."""
    snapshot, names = suite.source.snapshot, mentions.names.strongest(_MOST_ASKED)
    plain = {name.rpartition("::")[2] for name, _ in names}
    known = entities(snapshot, [Glob.of(name) for name in plain if _RECORD.match(name)])
    instructions: defaultdict[str, set[str]] = defaultdict(set)
    for each in known:
        if each.kind is Kind.INSTRUCTION:
            instructions[each.record].add(each.detail)
    for name, strength in names:
        *_, scope, last = f"::{name}".split("::")
        if _INTRINSIC.fullmatch(name) or _OPERATION.fullmatch(name):
            found = [each for each in spellings(snapshot, Glob.of(name)) if "." in str(each.symbol)]
            if patterns := [Pattern(each.symbol, accepts=each.accepts) for each in found]:
                written = [each.symbol.literal for each in found if each.symbol.literal]
                yield " or ".join(written) or name, strength, suite.matching(patterns)
        elif builtin := _BUILTIN.fullmatch(name):
            yield builtin[1], strength, suite.naming(builtin[1])
        elif _GENERIC in instructions[last]:
            yield last, strength, suite.naming(last)
        else:
            namespaces = instructions[last]
            for namespace in sorted(filter(partial(_is_meant, scope, mentions.tablegen.get(name)), namespaces)):
                tests, counts = suite.naming(*{last, *_mnemonics(last)})
                is_own = np.isin(tests, layout.target_tests(namespace).tests)
                yield f"{namespace}::{last}", strength, Hits(tests[is_own], counts[is_own])


def _is_meant(written: str, path: str | None, namespace: str) -> bool:
    """TableGen writes no namespace, but its file lies with the target."""
    return namespace == written or f"/{namespace.lower()}" in (path or "").lower()


def _mnemonics(record: str) -> list[str]:
    """A guess at the assembly: `FMV_W_X` is `fmv.w.x`, `S_MOV_B32` is `s_mov_b32`, and `PSHUFBrr` is `pshufb`."""
    record = record.removeprefix("Pseudo")
    stem = re.match(r"[A-Z0-9_]*", record)
    return [
        each.lower() for each in (record, record.replace("_", "."), stem[0].rstrip("_") if stem else "") if each[2:]
    ]
