"""What a name before `::` is, and what a class derives from, as far as the text tells."""

import re
from itertools import islice
from typing import NamedTuple

from refscope.features.source_view import SourceView, literal_term
from refscope.model import Hit
from refscope.query.syntax import Query

_DEFINITIONS_READ = 60
_HEAD_LINES = 8
_HEAD_CHARACTERS = 1000
_MAX_ANCESTORS = 50
_CLASS = re.compile(r"\b(?:class|struct|union)\b[^;{}<>,]*$")
_NAMESPACE = re.compile(r"\bnamespace\s+(?:\w+::)*$")
_ALIAS = re.compile(r"\s*=\s*(?:typename\s+)?(?:\w*::)*(\w+)\s*(?:;|<[^;]*>\s*;)")
_TYPEDEF = re.compile(r"\btypedef\s+(?:\w*::)*(\w+)\s*(?:<.*>)?\s*$")
_BASE_CLAUSE = re.compile(r"\s*(?:final\s*)?:(?!:)([^{;]*)")
_ARGUMENTS = re.compile(r"<[^<>]*>|\([^()]*\)")
# TableGen writes the class between a target's own and the common one, so the source does not hold it.
_GENERATED = re.compile(r"\w+Gen(InstrInfo|RegisterInfo|SubtargetInfo)")
_LAST_NAME = re.compile(r"(\w+)\s*(?:,|$)")


class Scope(NamedTuple):
    """All that is defined under one name. An alias counts as deriving from what it names.

    `opaque` means that it may stand for something unknown, as a macro or a template's parameter does.
    """

    is_class: bool = False
    is_namespace: bool = False
    opaque: bool = False
    bases: tuple[str, ...] = ()


class Classes:
    def __init__(self, source: SourceView) -> None:
        self._source = source
        self._scopes: dict[str, Scope] = {}

    def scope(self, name: str) -> Scope:
        if name not in self._scopes:
            terms = (literal_term("ref", [name]), literal_term("role", ["def"]), literal_term("lang", ["cpp"]))
            hits = islice(self._source.hits(Query(terms)), _DEFINITIONS_READ) if name else ()
            found = [self._read(hit) for hit in hits]
            if generated := _GENERATED.fullmatch(name):
                found.append(Scope(bases=("Target" + generated[1],)))
            self._scopes[name] = Scope(
                any(each.is_class for each in found),
                any(each.is_namespace for each in found),
                any(each.opaque for each in found),
                tuple(dict.fromkeys(base for each in found for base in each.bases)),
            )
        return self._scopes[name]

    def lineage(self, name: str) -> list[str]:
        """The class and its ancestors, nearest first."""
        names = [name]
        for each in names:
            if len(names) < _MAX_ANCESTORS:
                names += [base for base in self.scope(each).bases if base not in names]
        return names

    def _read(self, hit: Hit) -> Scope:
        match = hit.matches[0]
        before = hit.text[max(match.start - _HEAD_CHARACTERS, 0) : match.start]
        after = hit.text[match.end : match.end + _HEAD_CHARACTERS]
        if alias := _TYPEDEF.search(before) or (
            re.search(r"\b(?:using|namespace)\s+$", before) and _ALIAS.match(after)
        ):
            return Scope(bases=(alias[1],))
        if re.match(r"\s*#\s*define\b", before):
            return Scope(is_namespace=True, opaque=True)
        if _NAMESPACE.search(before):
            return Scope(is_namespace=True)
        if not _CLASS.search(before) or re.match(r"\s*[,>=]", after):
            return Scope(opaque=bool(re.search(r"\b(?:typename|class|using|typedef)\b", before)))
        if "{" not in after:
            file = self._source.file(hit.path)
            below = [(file.line(hit.line + step) or "")[:_HEAD_CHARACTERS] for step in range(1, _HEAD_LINES)]
            after = " ".join(line.partition("//")[0] for line in (after, *below))
        changes = 1
        while changes:
            after, changes = _ARGUMENTS.subn("", after)
        clause = _BASE_CLAUSE.match(after)
        return Scope(is_class=True, bases=tuple(_LAST_NAME.findall(clause[1])) if clause else ())
