"""What remarks are made with: another query like the one that was asked, and its count on the same content."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from refscope.errors import LimitError
from refscope.index.arrays import distinct
from refscope.index.reader import Snapshot
from refscope.languages.version import FIRST_MLIR_VERSION
from refscope.matching.found import Shared
from refscope.matching.plan import QueryPlan
from refscope.matching.run import Run
from refscope.query.planning import plan_of
from refscope.query.printer import unparse
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

if TYPE_CHECKING:
    from refscope.links.entities import Reading

# What a count that may be slow is allowed.
BRIEF_SECONDS = 0.25
# A remark leaves these out, as they would make it read the text again.
_TEXT_TERMS = ("text", "full", "regex")


class Remark(NamedTuple):
    """A warning, and the query that its text spells out, if any."""

    text: str
    query: str | None = None


class Count(NamedTuple):
    references: int
    lines: int
    exact: bool


def quoting(problem: str, query: Query, outcome: str) -> Remark:
    return Remark(f"{problem}; `{unparse(query)}` {outcome}", unparse(query))


def filtered_as(query: Query, *terms: Term, dropping: tuple[str, ...] = ()) -> Query:
    """These terms, with the query's filters."""
    others = (each for each in query.terms if each.field not in (*dropping, *_TEXT_TERMS))
    return Query((*terms, *(each for each in others if not TERMS_BY_NAME[each.field].finds_symbols)), query.ignore_case)


def count_beside(answer: Run, query: Query, seconds: float) -> Count:
    """Another query's hits in the content that an answer saw."""
    return count_plan(answer, plan_of(query), seconds)


def count_plan(answer: Run, plan: QueryPlan, seconds: float) -> Count:
    run, references, lines = answer.again(plan), 0, 0

    def add(shared: Shared) -> None:
        nonlocal references, lines
        references += shared.count(distinct(shared.found.occurrences.positions))
        lines += shared.count(shared.line_positions())

    run.observe = add
    try:
        exact = run.observe_the_rest(0, seconds)
    except LimitError:
        exact = False
    return Count(references, lines, exact)


def readings_of(run: Run, query: Query, term: Term) -> "Iterator[Reading]":
    from refscope.links.entities import readings  # a search by name never needs it

    for snapshot in run.reader.snapshots(list({snapshot for _, snapshot in run.targets})):
        yield from readings(snapshot, term.values, query.ignore_case)


def sources_before_mlir(run: Run) -> list[tuple[str, Snapshot]]:
    """Those that have MLIR as plain text, and no dotted names in plain text."""
    older = {
        source: snapshot
        for source, snapshot in run.targets
        if (published := run.catalog.sources.get(source)) and published.summary.analyser_version < FIRST_MLIR_VERSION
    }
    return list(zip(older, run.reader.snapshots(list(older.values())), strict=True))


def lines_of(count: Count) -> str:
    return f"{'' if count.exact else 'at least '}{counted(count.lines, 'line')}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
