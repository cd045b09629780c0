"""Finds where a C++ symbol of the old base is in the new one, or what most likely took its place.

The old declaration is believed first: it may be deprecated in favour of another, or only forward to it. Next comes a
name that differs only in `_`, `::` or case. Then one of the same name that is new in another scope, if the scopes or
the declarations are alike. Last, the members of its own scope and of new scopes inside that are ranked by how alike
their names are, with credit for being new, for having the same signature, and for standing in the same place. Below a
threshold, none is offered.
"""

from collections import defaultdict
from functools import cache, cached_property

from refscope.features.breaks.cpp_sides import CppSide
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.likeness import WordIndex, likeness, squashed, words
from refscope.features.breaks.quotes import MACRO, Quotes
from refscope.features.search import search
from refscope.links.cpp.fragments import is_compiled_alone
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema.findings import Declaration
from refscope.query.quoting import quote as quoted

_KINDS = {"method": e.FUNCTION, "function": e.FUNCTION, "type": e.CLASS, "macro": MACRO, "namespace": e.NAMESPACE}
_MOST_HITS = 200
_MOST_RANKED = 5
_CREDIT = 0.18
_LEAST_SCORE, _LEAST_MOVE_SCORE = 0.85, 0.5


def scope_of(name: str) -> str:
    return name.rpartition("::")[0]


def last_of(name: str) -> str:
    return name.rpartition("::")[2]


def _family(kind: int) -> int:
    """An alias may replace a class, and a constant an enumerator."""
    return e.CLASS if e.CLASS <= kind <= e.ALIAS else e.VARIABLE if kind == e.ENUMERATOR else kind


class Successors:
    def __init__(self, fork: Fork, old: CppSide, new: CppSide, old_quotes: Quotes, new_quotes: Quotes) -> None:
        self._fork, self._old, self._new = fork, old, new
        self._old_quotes, self._new_quotes = old_quotes, new_quotes
        self._by_word = cache(lambda scope: WordIndex(self._members.get(scope, ()), len(scope)))
        self._indexed, self.of = cache(self._search), cache(self._successor)

    def _search(self, side: CppSide, name: str) -> list[Declaration]:
        """The declarations in the headers that the fork does not reach are only known to the index."""
        query = f"{name} role:def|decl -kind:local lang:cpp source:{quoted(side.tree.base)}"
        hits = search(self._fork.reader, query, _MOST_HITS).hits if name.isidentifier() and name.isascii() else []
        tree, found = side.tree, []
        ours = self._fork.whole | self._fork.edited | tree.made.keys()
        hits = [
            hit for hit in hits if hit.path in tree.files and hit.path not in ours and not is_compiled_alone(hit.path)
        ]
        for hit in sorted(hits, key=lambda hit: "/include/" not in f"/{hit.path}"):
            for match in hit.matches:
                kind = _KINDS.get(match.kind or "", e.VARIABLE)
                if match.qualified_symbol and (kind != e.CLASS or match.role == "def"):
                    offset = tree.text(hit.path).start_of(hit.line - 1) + len(hit.text[: match.start].encode())
                    found.append(Declaration(match.qualified_symbol, kind, hit.path, offset))
        return found

    def still(self, name: str) -> Declaration | None:
        """The new base's declaration of this qualified name, whether or not the fork includes it."""
        found = self._new.declared.get(name) or self._indexed(self._new, last_of(name))
        return next((each for each in found if each.qualified_name == name), None)

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        """By scope. What a new scope holds is also listed under the scope around that."""
        members = defaultdict(list)
        for name in self._new.declared:
            members[scope := scope_of(name)].append(name)
            if scope in self._new.declared and scope not in self._old.declared and "::" in scope:
                members[scope_of(scope)].append(name)
        return members

    @cached_property
    def _old_members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for name in self._old.declared:
            members[scope_of(name)].append(name)
        return members

    @cached_property
    def _respellings(self) -> dict[str, str]:
        return {squashed(name): name for name in self._new.declared}

    def _successor(self, was: Declaration) -> Declaration | str | None:
        """A string is a name that the old declaration advises, but that is not found."""
        name, advised = was.qualified_name, self._old_quotes.of(was).successor
        if advised and advised != last_of(name):
            scope = name
            while scope:
                scope = scope_of(scope)
                if found := self._new.declared.get(f"{scope}::{advised}".removeprefix("::")):
                    return self._best_overload(was, found)
            quote = self._old_quotes.of(was)
            if quote.is_deprecated or (advised.startswith("std::") and quote.text.startswith("template")):
                return advised
        respelled = self._new.declared.get(self._respellings.get(squashed(name), ""), [])
        if respelled and _family(respelled[0].kind) == _family(was.kind):
            return self._best_overload(was, respelled)
        return self._moved(was) or self._renamed(was)

    def _signature(self, quotes: Quotes, declaration: Declaration) -> str:
        return quotes.of(declaration).text.replace(last_of(declaration.qualified_name), "", 1)

    def _best_overload(self, was: Declaration, overloads: list[Declaration]) -> Declaration:
        signature = self._signature(self._old_quotes, was)
        return max(overloads[:20], key=lambda each: likeness(signature, self._signature(self._new_quotes, each)))

    def _moved(self, was: Declaration) -> Declaration | None:
        name, scope = last_of(was.qualified_name), scope_of(was.qualified_name)
        nearby = (
            self._new.declared[each][0] for each in self._by_word(scope).sharing_most(name) if last_of(each) == name
        )
        if not (namesakes := [*nearby, *self._indexed(self._new, name)]):
            return None
        earlier = {each.qualified_name for each in self._indexed(self._old, name)}
        arrivals = {
            each.qualified_name: each
            for each in reversed(namesakes)
            if each.qualified_name not in earlier and each.qualified_name not in self._old.declared
            if _family(each.kind) == _family(was.kind)
        }
        siblings = set(map(last_of, self._old_members.get(scope, ())))

        def score(each: Declaration) -> float:
            there = scope_of(each.qualified_name)
            is_same = self._old_quotes.of(was).text == self._new_quotes.of(each).text
            is_related = (
                each.path == was.path or scope == scope_of(there) or there == scope_of(scope) or len(words(name)) > 1
            )
            # An enumerator moves with the rest of its enum, and a member with others of its class.
            members = self._members.get(there, [])
            followed = sum(last_of(member) in siblings for member in members)
            together = followed / len(members) if followed > 1 else 0
            return likeness(last_of(scope), last_of(there)) + (is_same + is_related) / 2 + together

        best = max(sorted(arrivals.values()), key=score, default=None)
        return best if best and score(best) >= _LEAST_MOVE_SCORE else None

    def _renamed(self, was: Declaration) -> Declaration | None:
        name, scope = last_of(was.qualified_name), scope_of(was.qualified_name)
        scores: dict[str, float] = {}
        for member in self._by_word(scope).sharing_most(name):
            is_fit = _family(self._new.declared[member][0].kind) == _family(was.kind) and member != was.qualified_name
            is_fit = is_fit and last_of(member) != last_of(scope_of(member))
            if is_fit and (alike := likeness(name, member[len(scope) :].removeprefix("::"))):
                is_longer = last_of(member).startswith(name) and len(words(name)) > 1
                scores[member] = alike + (_CREDIT if is_longer or member not in self._old.declared else -_CREDIT / 2)
        ranked: dict[Declaration, float] = {}
        for member in sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_RANKED]:
            now = self._best_overload(was, self._new.declared[member])
            ranked[now] = scores[member]
            if (
                member not in self._old.declared
                and was.kind == e.FUNCTION
                and scores[member] + 2 * _CREDIT >= _LEAST_SCORE
            ):
                is_same = self._signature(self._old_quotes, was) == self._signature(self._new_quotes, now)
                is_in_place = self._follows(was, self._old) == self._follows(now, self._new)
                ranked[now] += _CREDIT * (is_same + is_in_place)
        best = max(ranked, key=ranked.__getitem__, default=None)
        return best if best and ranked[best] >= _LEAST_SCORE else None

    def _follows(self, declaration: Declaration, side: CppSide) -> str:
        """The nearest member before it in its file that both bases have."""
        kept = (
            name
            for name in self._old_members.get(scope_of(declaration.qualified_name), ())
            if name in self._new.declared
        )
        before = [
            (each.offset, name)
            for name in kept
            for each in side.declared[name]
            if each.path == declaration.path and each.offset < declaration.offset
        ]
        return max(before)[1] if before else declaration.path
