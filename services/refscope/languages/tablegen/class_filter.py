"""Tells, without running a statement, whether it may make a record of certain classes."""

from collections.abc import Callable

from refscope.languages.tablegen.hierarchy import ClassHierarchy
from refscope.languages.tablegen.outline import RecordDefinition, Statement


class ClassFilter:
    """A statement that uses an unknown multiclass passes, and so does an anonymous def of an unknown class."""

    def __init__(
        self,
        classes: frozenset[str],
        hierarchy: ClassHierarchy,
        find_multiclass: Callable[[str], RecordDefinition | None],
    ) -> None:
        self._classes, self._hierarchy, self._find_multiclass = classes, hierarchy, find_multiclass
        self._known: dict[Statement, bool] = {}

    def passes(self, statement: Statement) -> bool:
        if (known := self._known.get(statement)) is None:
            known = self._known[statement] = self._may_make(statement)
        return known

    def _may_make(self, statement: Statement) -> bool:
        if not isinstance(statement, RecordDefinition):
            return any(map(self.passes, (*statement.statements, *getattr(statement, "otherwise", ()))))
        if statement.keyword == "def":
            ancestry = self._hierarchy.of(statement)
            is_unknown = statement.is_anonymous and ancestry.unknown_parent is not None
            return is_unknown or not self._classes.isdisjoint(ancestry.ancestors)
        for call in statement.parents:
            multiclass = self._find_multiclass(call.name)
            if self.passes(multiclass) if multiclass else not self._hierarchy.find_class(call.name):
                return True
        return any(map(self.passes, statement.statements))
