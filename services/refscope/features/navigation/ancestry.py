"""A class's bases and subclasses, and a method's overrides."""

from collections.abc import Collection

from refscope.features.navigation.marks import Mark, in_order, of_reference, of_relation, warn, warn_as_for
from refscope.features.navigation.symbols import CppSymbol, may_be
from refscope.features.source_view import SourceView, literal_term
from refscope.features.symbol.describing import ancestors_of
from refscope.features.symbol.places import Places
from refscope.index.analysis import DEF
from refscope.index.globs import Glob, Wild
from refscope.index.layers import name_pattern
from refscope.index.names import Pattern
from refscope.index.resolution import Relation
from refscope.index.symbols import Symbol, is_unknown

# For more names than this, one pass over all the terms is quicker than a pass for each.
_MOST_PATTERNS = 32


def implementations(subject: CppSymbol) -> list[Mark]:
    """Subclasses or overrides, at any depth. An override is given where it is defined, if it is."""
    found = _descendants(subject)
    defined = {each.symbol for each in found if of_relation(subject.source, each).role == DEF}
    marks = ((each, of_relation(subject.source, each)) for each in found)
    return in_order(mark for each, mark in marks if mark.role == DEF or each.symbol not in defined)


def subclasses(subject: CppSymbol) -> list[Mark]:
    """The nearest stored ones: TableGen's classes, such as `X86GenInstrInfo`, stand between but are in no file."""
    found = _descendants(subject)
    heirs = {each.symbol for each in found}
    deeper = {each.symbol for each in found if each.depth > 1} - {each.symbol for each in found if each.depth == 1}
    indirect = {each.symbol for each in _ancestry(subject.source, deeper) if each.ancestor in heirs}
    return in_order(of_relation(subject.source, each) for each in found if each.symbol not in indirect)


def bases(subject: CppSymbol) -> list[Mark]:
    """Likewise."""
    source, placed = subject.source, {}
    for use in subject.uses:
        for ancestor in ancestors_of(source, next(iter(subject.declared(use)), use).symbol):
            if is_unknown(ancestor):
                warn(source, "a base stayed unresolved, so there may be more ancestors than are listed")
            elif ancestor.kind and (
                declared := Places(source, ancestor.name).declaration(use._replace(symbol=ancestor))
            ):
                placed[ancestor] = of_reference(source, declared)
            else:
                warn(source, f"its ancestor {ancestor.qualified_name} is in no file of {source.name}")
    direct = {each.ancestor for each in _ancestry(source, {use.symbol for use in subject.uses}) if each.depth == 1}
    indirect = {each.ancestor for each in _ancestry(source, placed)} - direct
    return [mark for symbol, mark in placed.items() if symbol not in indirect]


def _descendants(subject: CppSymbol) -> list[Relation]:
    resolution, symbols = subject.source.snapshot.resolution, {use.symbol for use in subject.uses}
    symbols |= {each.ancestor for each in resolution.aliases(_patterns(symbols), symbols.__contains__)}
    for field, kind in (("derives", "type"), ("overrides", "method")):
        if names := sorted(f"::{each.qualified_name}" for each in symbols if each.kind == kind):
            warn_as_for(subject.source, literal_term(field, names))
    return resolution.descendants(_patterns(symbols), lambda base: any(may_be(base, each) for each in symbols))


def _ancestry(source: SourceView, heirs: Collection[Symbol]) -> list[Relation]:
    return source.snapshot.resolution.ancestors(_patterns(heirs), heirs.__contains__) if heirs else []


def _patterns(symbols: Collection[Symbol]) -> list[Pattern]:
    names = {each.name for each in symbols}
    if len(names) > _MOST_PATTERNS:
        return [Pattern(Glob((Wild.ANY,)), accepts=lambda term: term.partition("\t")[0] in names)]
    return [name_pattern(Glob.of(name)) for name in names]
