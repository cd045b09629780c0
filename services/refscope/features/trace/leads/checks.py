"""Finds the check that FileCheck quotes, or the test that lit names."""

from itertools import islice

from refscope.features.source_view import literal_term
from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, function_of, nowhere, of_rivals
from refscope.features.trace.leads.tree import Tree, shared_ending
from refscope.features.trace.reading.clues import Check
from refscope.query.syntax import Query

# A shorter check could be in any test.
_DISTINCTIVE_CHARACTERS = 24


def follow_check(tree: Tree, clue: Check) -> Outcome:
    paths = [path for path in tree.files(clue.path)[:MOST_RIVALS] if tree.source.file(path).stored.lines]
    if not clue.directive:
        paths = [path for path in paths if shared_ending(path, clue.path) > min(clue.path.count("/"), 1)]
        hits = [tree.whole_line(path, 1) for path in paths]
        findings = [Finding(hit, "check", clue.path, "test") for hit in hits]
        return Outcome(findings) if findings else nowhere("no such test is here")
    # FileCheck quotes the line with its spaces collapsed.
    words = clue.text.split()
    rows = [(path, line, text) for path in paths for line, text in enumerate(tree.source.file(path).rows, 1)]
    if same := [(path, line) for path, line, text in rows if words and words[-1] in text and text.split() == words]:
        same = [each for each in same if each[1] == clue.line] or sorted(
            same, key=lambda each: abs(each[1] - clue.line)
        )
        return of_rivals([_finding(tree, *each) for each in same[:MOST_RIVALS]], len(same))
    prefix = clue.directive.partition("-")[0]
    if there := [_finding(tree, path, line) for path, line, text in rows if line == clue.line and prefix in text]:
        return Outcome(there, "it was found by its line number alone")
    if paths and shared_ending(paths[0], clue.path) > min(clue.path.count("/"), 1):
        hit = tree.whole_line(paths[0], 1)
        return Outcome([Finding(hit, "check", clue.path, "test")], "the test has no such check here")
    if len(clue.text) >= _DISTINCTIVE_CHARACTERS and prefix in clue.text:
        query = Query((literal_term("text", [clue.text[clue.text.index(prefix) :]]),))
        if 0 < len(hits := list(islice(tree.source.hits(query), MOST_RIVALS + 1))) <= MOST_RIVALS:
            findings = [Finding(hit, "check", function_of(hit), "line") for hit in hits]
            return Outcome(findings, "the test is not here, but another has the same check")
    return nowhere("no such test is here")


def _finding(tree: Tree, path: str, line: int) -> Finding:
    hit = tree.whole_line(path, line)
    return Finding(hit, "check", function_of(hit), "line")
