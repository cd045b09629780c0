"""What every kind of entity offers, and the helpers that they share."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.index.symbols import Symbol
from refscope.links.tablegen.facts import Entity, Generated
from refscope.links.tablegen.lookup import entities

CPP, MIR, TABLEGEN = frozenset({"cpp"}), frozenset({"mir"}), frozenset({"tablegen"})
_FEW_NAMES = 4


class EntitySpelling(NamedTuple):
    """References that match `symbol`, in these languages (None: all), and whose unqualified name `accepts` takes."""

    symbol: Glob
    languages: frozenset[str] | None = None
    accepts: Callable[[str], bool] | None = None
    role: str | None = None


class CppName(NamedTuple):
    """A class or function, by the end of its qualified name and, where that is not enough, the file that declares it.

    `is_only` says that TableGen gives nothing else its plain name, so a reference that stayed unresolved means it.
    """

    qualified: str
    is_only: bool
    path: str = ""

    @property
    def plain(self) -> str:
        return self.qualified.rpartition("::")[2]

    @property
    def usual(self) -> str:
        """With the innermost namespace alone."""
        return "::".join(self.qualified.split("::")[-2:])

    def is_meant_by(self, symbol: Symbol) -> bool:
        """An unresolved symbol has its name as it is written."""
        own, other = f"::{self.qualified}", f"::{symbol.qualified_name.removeprefix('::')}"
        if symbol.kind:
            return other.endswith(own) and self.path in ("", symbol.path)
        is_telling = self.is_only or "::" in symbol.qualified_name
        return is_telling and not self.path and (own.endswith(other) or other.endswith(own))


class Reading:
    """A name from a query, read as one kind of entity. A name that is not of that kind gives nothing."""

    def __init__(self, snapshot: Searchable, name: Glob, ignore_case: bool) -> None:
        self.snapshot, self.name, self.ignore_case = snapshot, name, ignore_case
        self.qualifier, self.plain = name.split_qualifier()

    def spellings(self) -> Iterable[EntitySpelling]:
        """For `entity:`, every spelling of what the link step knows by this name."""
        return ()

    def defined_as(self) -> Iterable[Glob]:
        """For `def:`, the names of the records that define it."""
        return ()

    def products(self) -> Iterable[Glob]:
        """For `selects:`, the names of its records, qualified where another namespace may have one too."""
        return self.defined_as()

    def opcodes(self) -> Iterable[Glob]:
        """For `builds:`, the names by which C++ builds it."""
        return ()

    def definitions(self) -> Iterable[Generated]:
        """For `def:` and `entity:`, where its records are made, if their names alone would find others too."""
        return ()

    def cpp_names(self) -> Iterable[CppName]:
        """For `entity:`, what is found by its resolved symbol. Subclasses count too."""
        return ()

    def built_classes(self) -> Iterable[CppName]:
        """The same for `builds:`."""
        return ()

    def implemented_bases(self) -> Iterable[CppName]:
        """For `def:`, the classes whose subclasses define it."""
        return ()

    def same(self, left: str, right: str) -> bool:
        return left.lower() == right.lower() if self.ignore_case else left == right

    def after(self, prefix: str) -> Glob | None:
        """The rest of the unqualified name, if it starts so."""
        first = self.plain.prefix
        if not self.same(first[: len(prefix)], prefix):
            return None
        rest = join_globs(first[len(prefix) :], *self.plain.pieces[1:])
        return rest if rest.pieces else None

    def before(self, suffix: str) -> Glob | None:
        """The rest of the unqualified name, if it ends so."""
        *others, last = self.plain.pieces or ("",)
        if not isinstance(last, str) or not self.same(last[-len(suffix) :], suffix):
            return None
        rest = join_globs(*others, last[: -len(suffix)])
        return rest if rest.pieces else None

    def known(self, spelling: Glob, part: Callable[[Entity], str]) -> list[Entity]:
        """The entities of any kind in which that part is spelt so."""
        pattern = Pattern(spelling, self.ignore_case)
        return [entity for entity in entities(self.snapshot, [spelling]) if pattern.matches(part(entity))]


def any_of(
    names: Collection[str], languages: frozenset[str] | None = None, qualifier: str = ""
) -> list[EntitySpelling]:
    """Many names become one wildcard and a test, which is far quicker to look up."""
    if len(names) <= _FEW_NAMES:
        return [EntitySpelling(Glob.of(qualifier + name), languages) for name in sorted(names)]
    return [EntitySpelling(join_globs(qualifier, common_prefix(names), Wild.ANY), languages, names.__contains__)]


def common_prefix(names: Collection[str]) -> str:
    """What all share is what the lowest and the highest share."""
    lowest, highest = min(names), max(names)
    return lowest[
        : next((at for at, pair in enumerate(zip(lowest, highest, strict=False)) if len(set(pair)) > 1), None)
    ]
