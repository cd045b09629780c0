"""`selects:I`: the TableGen patterns that produce an instruction."""

from collections.abc import Sequence

from refscope.index.globs import Glob
from refscope.index.searchable import Searchable
from refscope.links.entities import readings
from refscope.links.tablegen.facts import Unevaluated
from refscope.links.tablegen.selections import selecting, unevaluated
from refscope.matching.conditions import Condition, Finder, HasSymbol, Target
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued
from refscope.query.terms.entity_finders import chain_finder
from refscope.query.terms.old_links import warn_of_old_links


class SelectsTerm(SymbolValued):
    name = "selects"
    description = "makes a TableGen pattern that produces this instruction"
    details = "Each `defm` on the way to the pattern is a hit too. See [Patterns](records.md#patterns)"
    example = "selects:SH1ADD"
    finds = finds_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        def finder(target: Target) -> Finder:
            snapshot = target.snapshot
            spelt = [_record_names(snapshot, value, ignore_case) for value in term.values]
            warn_of_old_links(target, "selects: finds nothing there")
            _warn_of_unevaluated(target, {problem for names in spelt for problem in unevaluated(snapshot, names)})
            patterns = {each for names in spelt for name in names for each in selecting(snapshot, name, ignore_case)}
            return chain_finder(target, sorted(patterns), "use")

        return [HasSymbol(finder)]


def _record_names(snapshot: Searchable, name: Glob, ignore_case: bool) -> list[Glob]:
    return [name, *(each for reading in readings(snapshot, [name], ignore_case) for each in reading.products())]


def _warn_of_unevaluated(target: Target, problems: set[Unevaluated]) -> None:
    """Only of those that could add a hit in a file that the query looks at."""
    in_scope = _paths_in_scope(target, {path for each in problems for path in (each.path, *each.other_paths)})
    problems = {each for each in problems if not in_scope.isdisjoint((each.path, *each.other_paths))}
    if not problems:
        return
    # Tests hold malformed files on purpose, so theirs are the last to be named.
    path, line, reason, _ = min(problems, key=lambda problem: ("/test/" in f"/{problem.path}", problem))
    more = len({(problem.path, problem.line) for problem in problems}) - 1
    others = f" and {more:,} more" * bool(more)
    for member, source in enumerate(target.sources):
        target.warn(
            member,
            f"in {source}, selects: may miss patterns: the statement at {path}:{line} ({reason}){others} "
            "could not be evaluated",
        )


def _paths_in_scope(target: Target, paths: set[str]) -> set[str]:
    places = [(path, index, file) for path in paths for index, file in target.snapshot.places(path)]
    masks = target.files_in_scope(sorted({index for _, index, _ in places}))
    return {path for path, index, file in places if index in masks and ((mask := masks[index]) is None or mask[file])}
