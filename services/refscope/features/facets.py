"""Counts a query's lines by function, file, symbol and so on."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from heapq import merge, nsmallest
from operator import itemgetter

import numpy as np

from refscope.cost import keep
from refscope.errors import RefscopeError
from refscope.features.narrowing import Narrower
from refscope.features.remarks import advice_of, remarks, texts_of
from refscope.features.suggest.explanation import explained
from refscope.index.arrays import COLUMN_BITS, distinct
from refscope.index.codec import Int64s
from refscope.index.reader import IndexReader
from refscope.index.symbols import Symbol
from refscope.index.views import Stretches
from refscope.matching.found import Found, Shared
from refscope.matching.occurrences import spelling
from refscope.matching.plan import QueryPlan
from refscope.matching.run import Run, on_present_content
from refscope.model import FACETS, LANGUAGES, ROLES, Facet, FacetValue
from refscope.query.parser import parse
from refscope.query.planning import plan_of
from refscope.query.syntax import Query

_VALUE_BYTES = 150
_Counts = Iterable[tuple[str, int]]


def _counted(numbers: Int64s, name: Callable[[int], str]) -> _Counts:
    counts = np.bincount(numbers)
    present = np.flatnonzero(counts)
    return zip(map(name, present.tolist()), counts[present].tolist(), strict=True)


def _line_positions(found: Found) -> Int64s:
    return found.occurrences.positions[found.occurrences.line_heads()]


def _files(found: Found) -> Int64s:
    return found.segment.layout.files_at(_line_positions(found))


def _by_function(found: Found) -> _Counts:
    functions = found.segment.layout.functions_at(_line_positions(found))
    return _counted(functions[functions >= 0], found.segment.function_names().__getitem__)


def _by_match(found: Found, numbers: Int64s, values: Sequence[str]) -> _Counts:
    """Each line counts once for each distinct value among its symbols' matches."""
    occurrences = found.occurrences
    is_symbol = np.array([name is not None for name in occurrences.names])[occurrences.name_numbers]
    pairs = distinct(np.sort((numbers << COLUMN_BITS | occurrences.lines)[is_symbol]))
    return _counted(pairs >> COLUMN_BITS, values.__getitem__)


def _by_symbol(found: Found) -> _Counts:
    return _by_name(found, [spelling(name) or "" for name in found.occurrences.names])


def _by_name(found: Found, values: list[str]) -> _Counts:
    """`values` are parallel to the occurrences' names."""
    numbering: dict[str, int] = {}
    numbers = np.array([numbering.setdefault(value, len(numbering)) for value in values])
    return _by_match(found, numbers[found.occurrences.name_numbers], list(numbering))


def _by_meaning(found: Found, value_of: Callable[[Symbol], str]) -> _Counts:
    named = found.meanings.named_by_symbol(found.segment_index, found.occurrences)
    values = [value_of(name) if isinstance(name, Symbol) and name.kind else "" for name in named.names]
    return (count for count in _by_name(found._replace(occurrences=named), values) if count[0])


def _by_label(found: Found, *tables: Stretches) -> _Counts:
    positions, heads = found.occurrences.positions, found.occurrences.line_heads()
    lines: Counter[str] = Counter()
    # Stretches overlap, and they come in the order of their starts.
    counted_to: dict[str, int] = {}
    for first, end, labels in merge(*(each.line_spans(positions, heads) for each in tables), key=itemgetter(0)):
        for label in labels:
            if (fresh := end - max(first, counted_to.get(label, 0))) > 0:
                lines[label] += fresh
                counted_to[label] = end
    return lines.items()


def _by_opcode(found: Found) -> _Counts:
    return _by_label(found, found.segment.labels.builders, found.helper_opcodes.builders)


# For each of FACETS. Each counts one source's lines.
_COUNTERS: dict[str, Callable[[Found], _Counts]] = {
    "function": _by_function,
    "path": lambda found: _counted(_files(found), found.segment.paths.__getitem__),
    "directory": lambda found: _counted(_files(found), lambda file: found.segment.paths[file].rpartition("/")[0]),
    "symbol": _by_symbol,
    "role": lambda found: _by_match(found, found.occurrences.roles, ROLES),
    "language": lambda found: _counted(
        found.segment.layout.languages[_files(found)].astype(int), LANGUAGES.__getitem__
    ),
    "source": lambda found: [(found.source, len(found.occurrences.line_heads()))],
    "builds": _by_opcode,
    "under": lambda found: _by_label(found, found.segment.labels.arms),
    "qualified_symbol": lambda found: _by_meaning(found, lambda symbol: symbol.qualified_name),
    "kind": lambda found: _by_meaning(found, lambda symbol: symbol.kind),
}


def facet_counts(found: Found, by: str) -> _Counts:
    """A value may come more than once."""
    return _COUNTERS[by](found)


def _counts(shared: Shared, by: str) -> _Counts:
    if by == "source":
        return shared.lines_by_source()
    return ((value, lines * times) for found, times in shared.by_copies() for value, lines in facet_counts(found, by))


def facet_plan(query: Query, by: str) -> QueryPlan:
    if by not in FACETS:
        raise RefscopeError(f"there is no facet {by!r}; choose one of {', '.join(FACETS)}")
    plan = plan_of(query)
    if by in ("qualified_symbol", "kind"):
        plan.needs_symbols.append(f"the facet {by}")
    return plan


def facet(
    reader: IndexReader, text: str, by: str, limit: int = 100, exact: bool = False, narrow: bool = False
) -> Facet:
    """The values with the most lines first. Lines with no value, such as those outside functions, are left out."""
    query = parse(text, reader.settings)
    plan, settings = facet_plan(query, by), reader.settings

    def count(run: Run) -> Facet:
        totals: Counter[str] = Counter()
        all_lines = 0

        def add(shared: Shared) -> None:
            nonlocal all_lines
            all_lines += shared.count(shared.line_positions())
            known = len(totals)
            for value, lines in _counts(shared, by):
                totals[value] += lines
            keep((len(totals) - known) * _VALUE_BYTES)

        run.observe = add
        in_full = exact or run.plan.is_always_counted
        seconds = settings.query_seconds if in_full else settings.count_seconds
        is_exact = run.observe_the_rest(0, seconds)
        top = nsmallest(limit, totals.items(), key=lambda item: (-item[1], item[0]))
        narrower = Narrower(run, query, by, all_lines, is_exact, seconds)
        values = [FacetValue(value, lines, narrower.to(value, lines) if narrow else None) for value, lines in top]
        said = remarks(run, query)
        warnings = run.warnings + texts_of(said)
        counted = Facet(plan.query, by, values, is_exact, len(totals) > limit, warnings, advice_of(said))
        return explained(reader, text, counted) if is_exact and not all_lines else counted

    return on_present_content(reader, plan, settings.query_seconds, count)
