"""The values that could follow what has been typed, for each kind of value that terms take."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.matching.finders import written_pattern
from refscope.matching.qualified import QualifiedName
from refscope.model import ValueKind
from refscope.query.values import SIGILS, is_symbol
from refscope.query.vocabulary import Vocabulary

# Many of the most used names are keywords and locals, which have no qualified name.
_CANDIDATES_A_PLACE = 3


class Completion(NamedTuple):
    value: str
    kind: ValueKind
    uses: int = 0
    description: str = ""


def ranked(counts: Mapping[str, int], kind: ValueKind, typed: Glob) -> list[Completion]:
    """The most used first, and among equals the very name that was typed."""
    names = sorted(counts, key=lambda name: (-counts[name], name != typed.literal, len(name), name))
    return [Completion(name, kind, counts[name]) for name in names]


def choices(descriptions: Mapping[str, str], kind: ValueKind, typed: Glob) -> list[Completion]:
    matches = Pattern(join_globs(typed, Wild.ANY), ignore_case=True).matches
    return [Completion(name, kind, 0, description) for name, description in descriptions.items() if matches(name)]


def symbols(vocabulary: Vocabulary, typed: Glob, limit: int) -> Counter[str]:
    start = _start_of_symbol(typed)
    if start.split_qualifier()[0] is not None:
        return qualified_symbols(vocabulary, tables.QUALIFIED, typed, limit)
    lookup = vocabulary.terms if start.prefix else vocabulary.popular
    found = lookup(tables.SYMBOLS, Pattern(start), limit)
    return found or vocabulary.popular(tables.SYMBOLS, Pattern(start, ignore_case=True), limit)


def operations(vocabulary: Vocabulary, typed: Glob, limit: int) -> dict[str, int]:
    """Once a dialect and its dot have been typed."""
    start = _start_of_symbol(typed)
    names = vocabulary.operations(start) if "." in start.prefix else set()
    uses = vocabulary.terms(tables.SYMBOLS, Pattern(start), limit) if names else Counter()
    return {name: uses[name] for name in names}


def symbols_and_operations(vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
    return ranked({**operations(vocabulary, typed, limit), **symbols(vocabulary, typed, limit)}, "symbol", typed)


def qualified_symbols(vocabulary: Vocabulary, index: str, typed: Glob, limit: int) -> Counter[str]:
    """From an index of qualified names. Each keeps the qualifier that was typed, unless that has a wildcard."""
    start = _start_of_symbol(typed)
    qualifier = start.split_qualifier()[0]
    lead = "" if qualifier is None else f"{qualifier.literal}::"
    counts = Counter[str]()
    pattern = written_pattern(start, ignore_case=False)
    terms = vocabulary.terms(index, pattern, limit)
    if index == tables.OPCODES:
        terms += vocabulary.helper_opcodes(pattern)
    for term, count in terms.items():
        symbol, _, written = term.partition("\t")
        counts[(written if qualifier is not None and qualifier.literal is None else lead) + symbol] += count
    return Counter({symbol: count for symbol, count in counts.items() if is_symbol(symbol)})


def resolved_symbols(vocabulary: Vocabulary, typed: Glob, limit: int, kind: str = "") -> Counter[str]:
    """Qualified names of C++ symbols. Each keeps the qualifier that was typed, unless that has a wildcard."""
    start = _start_of_symbol(typed)
    qualifier = start.split_qualifier()[0]
    if qualifier is None:
        # Layers have no list of their most used names, so the written names give the candidates.
        written = symbols(vocabulary, typed, _CANDIDATES_A_PLACE * limit)
        values = [Glob.of(choice.value) for choice in ranked(written, "symbol", typed)[: _CANDIDATES_A_PLACE * limit]]
        values += [typed] * bool(typed.literal and typed not in values)
    else:
        values = [start]
    counts = Counter[str]()
    names = [QualifiedName(value, ignore_case=False) for value in values]
    for symbol, count in vocabulary.resolved(names, limit).items() if names else ():
        if kind in ("", symbol.kind):
            name = symbol.qualified_name
            if qualifier is not None and qualifier.literal is not None:
                name = f"{qualifier.literal}::{name.rpartition('::')[2]}"
            counts[name] += count
    return counts


def _start_of_symbol(typed: Glob) -> Glob:
    if typed.prefix:
        typed = join_globs(typed.prefix.lstrip(SIGILS), *typed.pieces[1:])
    return join_globs(typed, Wild.ANY)


def functions(vocabulary: Vocabulary, typed: Glob, limit: int) -> Counter[str]:
    start = join_globs(typed, Wild.ANY)
    qualified = "::" in start.prefix
    if found := vocabulary.functions(Pattern(start), limit, qualified=qualified):
        return found
    other_case = (
        join_globs(start.prefix[:1].swapcase() + start.prefix[1:], *start.pieces[1:]) if start.prefix else start
    )
    return vocabulary.functions(Pattern(other_case), limit, qualified=qualified)


def paths(vocabulary: Vocabulary, typed: Glob, limit: int) -> Counter[str]:
    start = join_globs(typed, Wild.ANY)
    found = vocabulary.path_parts(Pattern(start), limit)
    if found and not start.prefix.endswith("/"):
        return found
    found.update(vocabulary.paths(Pattern(join_globs(Wild.ANY, start)), limit))
    return found or vocabulary.path_parts(Pattern(join_globs(Wild.ANY, start), ignore_case=True), limit)
