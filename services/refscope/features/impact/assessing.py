"""Answers `impact`: fits the patch to a source, and asks each of the other modules in turn."""

from collections.abc import Iterator

from refscope.errors import LimitError
from refscope.features.calls.steps import Stepper
from refscope.features.impact.dependents import Dependents
from refscope.features.impact.fitting import fit
from refscope.features.impact.likely.gathering import Evidence
from refscope.features.impact.likely.ranking import likely_tests
from refscope.features.impact.likely.spreading import Spread
from refscope.features.impact.likely.suite import is_test_input
from refscope.features.impact.records import Records
from refscope.features.impact.touching import Edit, edits_of
from refscope.features.impact.types import Impact
from refscope.features.source_view import open_sources
from refscope.index.reader import IndexReader
from refscope.inputs.patches.parser import read_patch
from refscope.matching.budget import Budget


def assess(reader: IndexReader, raw: bytes, name: str | None, depth: int, limit: int, most_tests: int) -> Impact:
    try:
        return _assess(reader, raw, name, depth, limit, most_tests)
    except LimitError as error:
        raise LimitError(error.cause, "split the patch, or name its source") from None


def _assess(reader: IndexReader, raw: bytes, name: str | None, depth: int, limit: int, most_tests: int) -> Impact:
    budget, patch = Budget(reader.settings.query_seconds, 0), read_patch(raw)
    (source, _, files), misfits = fit(open_sources(reader, [name] if name else []), patch.diffs, budget)
    warnings = [*patch.warnings, *misfits]

    edits: list[Edit] = []
    for file in files:
        budget.check_time()
        if not is_test_input(file):
            found, problems = edits_of(file)
            edits += found
            warnings += problems
    stepper = Stepper(source, guesses_last=True)
    dependents = Dependents(stepper, edits, budget)
    warnings += dependents.find(depth, limit)
    try:
        records = Records(source, budget).fill(edits, limit)
    except LimitError as error:
        records = []
        warnings.append(f"TableGen's users and records are missing, since {error.cause}")

    spread = Spread(stepper, budget)
    reached = spread.run(edits, dependents)
    ranking = likely_tests(source, Evidence(files, edits, reached, records), most_tests, budget)
    touched = [edit.row for edit in edits]
    impact = Impact(source.name, depth, [file.row() for file in files], touched, ranking.tests, ranking.total, warnings)
    warnings += [*spread.warnings(), *ranking.warnings, *source.warnings, *_cuts(impact, limit)]
    return impact


def _cuts(impact: Impact, limit: int) -> Iterator[str]:
    lengths = [max(each.caller_count, each.user_count, each.record_count) for each in impact.touched]
    is_full = (each.callers_truncated and len(each.callers) == limit for each in impact.touched)
    cut = sum(length > limit or full for length, full in zip(lengths, is_full, strict=True))
    if cut:
        # Callers of callers are not counted, so there the limit that is enough is not known.
        is_known = impact.depth == 1 and max(lengths) > limit
        remedy = f"--limit {max(lengths)} gives all" if is_known else "raise --limit for more"
        yield f"callers, users or records are cut short for {cut:,} of {len(lengths):,} touched; {remedy}"
    if (total := impact.test_count) > len(impact.tests):
        yield f"these are the likeliest {len(impact.tests):,} of {total:,} tests; --tests {total} gives all"
