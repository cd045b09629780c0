"""What one root declares on one base: its classes, multiclasses, records and fields."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.quotes import Quote
from refscope.features.breaks.tablegen_trees import MOST_STEPS, TableGenTree
from refscope.languages.tablegen.includes import Visit
from refscope.languages.tablegen.outline import (
    Defset,
    FileOutline,
    RecordDefinition,
    SourceText,
    Statement,
    VariableDeclaration,
)
from refscope.languages.tablegen.program import FAILURES, Declarations, IncludedFile, Program
from refscope.languages.tablegen.values import OutOfStepsError

# Either means that a definition is malformed or past the bounds, and so cannot be checked.
UNCHECKABLE = (*FAILURES, OutOfStepsError)
_LONGEST_QUOTE = 600


class Declared(NamedTuple):
    """`kind` is class, multiclass, record, variable or field. `start` and `end` are of the text to show."""

    kind: str
    source: SourceText
    start: int
    end: int

    @property
    def written(self) -> str:
        return self.source.text[self.start : self.end]


def declared_by(definition: RecordDefinition) -> Declared:
    kind = definition.keyword if definition.keyword.endswith("class") else "record"
    return Declared(kind, definition.outer.source, definition.start, definition.head_end)


def _statement_at(kind: str, source: SourceText, offset: int) -> Declared:
    """It starts no earlier than the line of this offset, so that a comment above is left out."""
    start = max(source.syntax.rfind(mark, 0, offset) for mark in ";{}") + 1
    end = source.syntax.find(";", offset)
    return Declared(
        kind, source, max(start, source.text.rfind("\n", 0, offset) + 1), len(source.text) if end < 0 else end
    )


def definitions_in(outline: FileOutline) -> Iterator[RecordDefinition]:
    """Those in multiclasses and loops too."""
    pending: list[Statement] = [*outline.statements, *outline.classes.values(), *outline.multiclasses.values()]
    while pending:
        statement = pending.pop()
        pending += [*statement.statements, *getattr(statement, "otherwise", ())]
        if isinstance(statement, RecordDefinition):
            yield statement


class RootNames:
    """The files that are wholly the fork's are not run, so the records that they generate are not among the names."""

    def __init__(self, fork: Fork, tablegen: TableGenTree, visits: list[Visit]) -> None:
        self._fork, self._tree, self._generated = fork, tablegen.tree, tablegen.generated
        self._tree.fetch(visit.path for visit in visits)
        self._files = [
            IncludedFile(tablegen.outline(each), each.position, each.path not in fork.whole) for each in visits
        ]
        self.declarations = Declarations(file.outline for file in self._files)
        self._program = Program(self._files, lambda: Declarations(()), MOST_STEPS)
        self.hierarchy = self._program.hierarchy

    @cached_property
    def upstream(self) -> dict[tuple[bool, str], Declared]:
        """What the files that are not wholly the fork's declare. The key says whether it is a class or a multiclass."""
        # A target's roots mostly read the same files of the base.
        if (key := frozenset(file.outline for file in self._files if file.wanted)) not in self._generated:
            self._generated[key] = {each.name: each.layers()[0].definition for each in self._program.run()}
        found = {(False, name): declared_by(definition) for name, definition in self._generated[key].items()}
        for outline in (file.outline for file in self._files if file.outline.source.path not in self._fork.whole):
            for name, constant in outline.constants.items():
                if isinstance(constant, VariableDeclaration | Defset):
                    offset = constant.start if isinstance(constant, Defset) else constant.name_start
                    found[False, name] = _statement_at("variable", outline.source, offset)
                else:
                    found[False, name] = declared_by(constant)
            for name in outline.classes.keys() | outline.multiclasses.keys():
                found[True, name] = declared_by(self.declarations.classes.get(name) or outline.multiclasses[name])
        return found

    def has(self, is_class: bool, name: str) -> bool:
        declarations = self.declarations
        if is_class:
            return name in declarations.classes or name in declarations.multiclasses or name in declarations.types
        return name in declarations.constants or (False, name) in self.upstream

    @cached_property
    def fields(self) -> dict[str, list[tuple[str, Declared]]]:
        """Each with the classes that declare it."""
        found: dict[str, list[tuple[str, Declared]]] = {}
        for class_name, definition in self.declarations.classes.items():
            with suppress(*UNCHECKABLE):
                for name, field in definition.body.fields.items():
                    declared = _statement_at("field", definition.outer.source, field.name_start)
                    found.setdefault(name, []).append((class_name, declared))
        return found

    def quote(self, declared: Declared) -> Quote:
        source = declared.source
        lines = declared.written.encode("latin-1").decode(errors="replace").split("\n")
        text = " ".join(word for line in lines for word in line.partition("//")[0].split())
        return Quote(text[:_LONGEST_QUOTE], self._fork.place(self._tree, source.path, declared.start))
