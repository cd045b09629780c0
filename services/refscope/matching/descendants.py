"""Finds what derives from a class and what overrides a method, by any name that the class or the method has."""

from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.resolution import Relation
from refscope.index.searchable import Searchable
from refscope.index.symbols import Symbol
from refscope.matching.qualified import QualifiedName, aliased_classes, bases_of_scope, distinct_patterns


def subclasses(snapshot: Searchable, value: QualifiedName) -> list[Relation]:
    aliases = aliased_classes(snapshot, value.identifier, value.ignore_case, value.matches)
    aliased = {each.ancestor.qualified_name for each in aliases}
    return snapshot.resolution.descendants(
        distinct_patterns([value.pattern(), *(name_pattern(Glob.of(each.ancestor.name)) for each in aliases)]),
        lambda base: base.kind == "type" and (value.matches(base) or base.qualified_name in aliased),
    )


def overrides(snapshot: Searchable, value: QualifiedName) -> list[Relation]:
    """A method that the named class inherits counts where a subclass of that class overrides it."""
    bases = {base for depths in bases_of_scope(snapshot, value).values() for base in depths}

    def is_inherited(method: Symbol) -> bool:
        scope, _, name = method.qualified_name.rpartition("::")
        return scope in bases and value.name.matches(name)

    found = snapshot.resolution.descendants(
        [name_pattern(value.identifier, value.ignore_case) if bases else value.pattern()],
        lambda method: method.kind == "method" and (value.matches(method) or is_inherited(method)),
    )
    own = [each for each in found if value.matches(each.ancestor)]
    others = [each for each in found if not value.matches(each.ancestor)]
    if not others or value.qualifier is None:
        return own
    named_class = QualifiedName(value.qualifier, value.ignore_case)
    heirs = {each.symbol.qualified_name for each in subclasses(snapshot, named_class)}
    return own + [each for each in others if each.symbol.qualified_name.rpartition("::")[0] in heirs]
