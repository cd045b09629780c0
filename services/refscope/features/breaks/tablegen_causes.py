"""Says what became of a TableGen name."""

import re
from functools import cache, cached_property

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.includes import include_name
from refscope.features.breaks.likeness import WordIndex, likeness, words
from refscope.features.breaks.quotes import Quote, cause_of
from refscope.features.breaks.tablegen_names import Declared, RootNames, declared_by
from refscope.features.breaks.types import Cause, Place
from refscope.features.search import search
from refscope.languages.tablegen.outline import RecordDefinition
from refscope.query.quoting import quote

_LEAST_LIKENESS = 0.6
_SAME_TEXT_CREDIT = 0.3
_MOST_RANKED = 5
_MOST_HITS = 50


class TableGenCauses:
    def __init__(self, fork: Fork, old: RootNames, new: RootNames) -> None:
        self._fork, self._old, self._new = fork, old, new
        self.gone, self.gone_field = cache(self._gone), cache(self._gone_field)
        self._arrivals = cache(self._find_arrivals)

    @cached_property
    def suspects(self) -> set[str]:
        """The names that are gone, and the classes and multiclasses whose heads changed."""
        old, new = self._old, self._new
        gone = {name for is_class, name in old.upstream if not new.has(is_class, name)}
        kept = (key for key in old.upstream if key[0] and key in new.upstream)
        changed = {key[1] for key in kept if old.upstream[key].written != new.upstream[key].written}
        return gone | changed | old.fields.keys() - new.fields.keys()

    def _gone(self, is_class: bool, name: str) -> Cause:
        declared = self._old.upstream[is_class, name]
        was = self._old.quote(declared)
        if elsewhere := self._elsewhere(name):
            assert elsewhere.place is not None
            file = include_name(elsewhere.place.path)
            message = f"the {declared.kind} {name} is in {file}, which is not included"
            return cause_of("not-included", name, message, was, elsewhere, f'include "{file}"')
        of_kind, index = self._arrivals(declared.kind)
        arrivals = {other: of_kind[other] for other in index.sharing_most(name)}
        return self._replaced(name, f"the {declared.kind} {name} is gone", was, arrivals)

    def _find_arrivals(self, kind: str) -> tuple[dict[str, Declared], WordIndex]:
        old, new = self._old.upstream, self._new.upstream
        found = {key[1]: each for key, each in new.items() if key not in old and each.kind == kind}
        return found, WordIndex(found)

    def _elsewhere(self, name: str) -> Quote | None:
        new = self._fork.new.name
        hits = search(
            self._fork.reader, f"def:{quote(name)} lang:tablegen path:include/ source:{quote(new)}", _MOST_HITS
        ).hits
        was_in = self._old.upstream.get((True, name)) or self._old.upstream[False, name]
        for hit in hits:
            is_near = hit.path.split("/")[:3] == was_in.source.path.split("/")[:3]
            if is_near and re.match(rf"(?:def|class|multiclass) {re.escape(name)}\b", hit.text):
                return Quote(hit.text.strip(), Place(new, hit.path, hit.line))
        return None

    def _gone_field(self, name: str, owner: str) -> Cause:
        was, symbol = self._old.quote(dict(self._old.fields[name])[owner]), f"{owner}.{name}"
        earlier = dict(self._old.fields[name])
        if moved := [(other, each) for other, each in self._new.fields.get(name, ()) if other not in earlier]:
            other, declared = moved[0]
            message = f"the field {name} moved from {owner} to {other}"
            return cause_of("moved", symbol, message, was, self._new.quote(declared), f"{other}.{name}")
        arrivals = {
            field: declared
            for field, owners in self._new.fields.items()
            for other, declared in owners
            if other == owner and owner not in dict(self._old.fields.get(field, ()))
        }
        return self._replaced(symbol, f"{owner} has no field {name} any more", was, arrivals)

    def _replaced(self, symbol: str, message: str, was: Quote, arrivals: dict[str, Declared]) -> Cause:
        name = symbol.rpartition(".")[2]
        # Names in a family, such as a target's intrinsics, are all alike but for their ends.
        end = words(name.rpartition("_")[2])
        scores = {other: likeness(name, other) if end & words(other) else 0 for other in arrivals}
        # One that is declared just as it was, but for its name, is likely whatever that is.
        rest = was.text.replace(name, "")
        twins = [other for other, each in arrivals.items() if self._new.quote(each).text.replace(other, "") == rest]
        for other in twins if len(twins) <= _MOST_RANKED else ():
            scores[other] += _SAME_TEXT_CREDIT * (2 if len(twins) == 1 and "." in symbol else 1)
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_LIKENESS:
            return cause_of("gone", symbol, message, was, None)
        message += f"; {best} is the likely replacement"
        return cause_of("renamed", symbol, message, was, self._new.quote(arrivals[best]), best)

    def other_arguments(self, was: RecordDefinition, now: RecordDefinition) -> Cause:
        name = was.name or ""
        quotes = self._old.quote(declared_by(was)), self._new.quote(declared_by(now))
        return cause_of("arguments", name, f"the {was.keyword} {name} takes other arguments", *quotes)

    def redefined(self, is_class: bool, name: str) -> Cause:
        declared = self._new.upstream[is_class, name]
        message = f"the base now defines the {declared.kind} {name} too"
        return cause_of("redefined", name, message, None, self._new.quote(declared))
