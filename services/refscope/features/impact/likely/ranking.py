"""Lists a patch's tests: those that it changes, and then those that the clues point to."""

from typing import NamedTuple

from refscope.errors import LimitError
from refscope.features.impact.likely.clues import Clue
from refscope.features.impact.likely.gathering import Evidence, Gatherer
from refscope.features.impact.likely.layout import Layout, project_of
from refscope.features.impact.likely.scoring import ranked
from refscope.features.impact.likely.suite import Suite, hits_of, kind_of_changed
from refscope.features.impact.types import LikelyTest
from refscope.features.source_view import SourceView
from refscope.matching.budget import Budget


class Ranking(NamedTuple):
    """`tests` are the likeliest of `total`."""

    tests: list[LikelyTest]
    total: int
    warnings: list[str]


def likely_tests(source: SourceView, evidence: Evidence, limit: int, budget: Budget) -> Ranking:
    suite, clues, warnings = Suite(source), list[Clue](), []
    layout = Layout(suite)
    kinds = {file.path: kind for file in evidence.files if (kind := kind_of_changed(file))}
    code = evidence._replace(
        files=[file for file in evidence.files if file.path not in kinds],
        edits=[edit for edit in evidence.edits if edit.file.path not in kinds],
    )
    if not suite.paths:
        warnings.append(f"{source.name} holds no tests; ingest its test and unittests folders with it")
    try:
        for clue in Gatherer(suite, layout).clues(code) if suite.paths else ():
            clues.append(clue)
            budget.check_time()
    except LimitError as error:
        warnings.append(f"the tests are ranked on only some of the clues, since {error.cause}")

    tests = [file for file in evidence.files if file.path in kinds]
    listed = {file.path for file in tests} | {file.old_path for file in tests if file.status == "renamed"}
    own = hits_of(map(layout.tests_of, {project_of(file.path) for file in evidence.files})).tests
    likely, total = ranked(suite, clues, own, listed, limit)
    top = likely[0].score + 1 if likely else 1.0
    changed = [
        LikelyTest(file.path, kinds[file.path], top, [f"is {file.status} by the patch"], file.path in suite.by_path)
        for file in tests
        if file.status != "deleted"
    ]
    return Ranking(changed + likely, len(changed) + total, warnings)
