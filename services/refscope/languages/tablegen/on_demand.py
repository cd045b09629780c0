"""A program that runs only the statements that one record needs, since running a whole target takes seconds."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from refscope.languages.tablegen.outline import FileOutline, RecordDefinition, SourceText, Statement
from refscope.languages.tablegen.program import Declarations, IncludedFile, Program
from refscope.languages.tablegen.values import EvaluationError

# For a generated name, the path, line and column of the outermost statement that makes each record of that name.
Origins = Callable[[str], Iterable[tuple[str, int, int]]]


class OnDemandProgram(Program):
    """Ask it for a `record`. `origins` tells it what the link step learnt when it ran everything."""

    def __init__(
        self, files: Sequence[IncludedFile], neighbours: Callable[[], Declarations], steps: int, origins: Origins
    ) -> None:
        super().__init__(files, neighbours, steps)
        self._origins = origins
        self._started: set[Statement] = set()
        self._outlines: dict[str, list[FileOutline]] = {}
        for file in files:
            self._outlines.setdefault(file.outline.source.path, []).append(file.outline)

    def guess_past(self, unknown: str) -> None:
        raise EvaluationError(f"{unknown} is unknown")

    def _may_generate(self, name: str) -> Iterator[tuple[SourceText, list[Statement]]]:
        for source, statement in chain(self._conditional_defs.get(name, ()), self._statements_generating(name)):
            if statement not in self._started:
                self._started.add(statement)
                yield source, [statement]

    def _statements_generating(self, name: str) -> Iterator[tuple[SourceText, Statement]]:
        for path, line, column in self._origins(name):
            for outline in self._outlines.get(path, ()):
                offset = outline.source.offset(line, column)
                if after := bisect_right(outline.statements, offset, key=lambda statement: statement.start):
                    yield outline.source, outline.statements[after - 1]

    @cached_property
    def _conditional_defs(self) -> dict[str, list[tuple[SourceText, Statement]]]:
        """The names that are written out inside a top-level `if` or `foreach`, and so not listed as generated."""
        found: dict[str, list[tuple[SourceText, Statement]]] = {}
        for file in self._files:
            for statement in file.outline.statements:
                for definition in () if isinstance(statement, RecordDefinition) else written_defs(statement):
                    found.setdefault(definition.name or "", []).append((file.outline.source, statement))
        return found


def written_defs(statement: Statement) -> Iterator[RecordDefinition]:
    """The defs of a top-level statement whose whole names are written out."""
    if not isinstance(statement, RecordDefinition):
        for inner in (*statement.statements, *getattr(statement, "otherwise", ())):
            yield from written_defs(inner)
    elif statement.keyword == "def" and statement.name:
        yield statement
