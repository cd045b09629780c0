"""Says why a check that passes on the old base fails on the new one."""

import re
from collections import defaultdict
from functools import cache, cached_property

from msgspec import structs

from refscope.features.breaks.cpp_sides import CppSide
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.includes import include_name
from refscope.features.breaks.likeness import likeness, squashed
from refscope.features.breaks.quotes import Quote, Quotes, cause_of
from refscope.features.breaks.successors import Successors, last_of, scope_of
from refscope.features.breaks.types import Cause, Severity
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema.findings import Declaration, Finding

_MOST_NAMESAKES = 3


class CppCauses:
    def __init__(self, fork: Fork, old: CppSide, new: CppSide, new_quotes: Quotes) -> None:
        self._old, self._new = old, new
        self._was, self._now = Quotes(fork, old.tree), new_quotes
        self._successors = Successors(fork, old, new, self._was, self._now)
        self._in_sight = cache(new.in_sight)

    def missing(self, path: str, was: Declaration) -> Cause:
        """A name is not found from the file that has this path on the new base."""
        name, quote = was.qualified_name, self._was.of(was)
        if still := self._successors.still(name):
            if still.path not in self._in_sight(path):
                return self._not_included(was, still)
            return cause_of("moved", name, f"{name} is no longer found from here", quote, self._now.of(still), name)
        return self._gone(was)

    def _gone(self, was: Declaration) -> Cause:
        name, quote, successor = was.qualified_name, self._was.of(was), self._successors.of(was)
        if successor is None or isinstance(successor, str):
            return cause_of("renamed" if successor else "gone", name, f"{name} is gone", quote, None, successor)
        now = successor.qualified_name
        is_moved = last_of(now) == last_of(name) or (
            scope_of(now) != scope_of(name) and squashed(now) != squashed(name)
        )
        message = f"{name} is gone; {now} is the likely replacement"
        return cause_of("moved" if is_moved else "renamed", name, message, quote, self._now.of(successor), now)

    def incomplete(self, now: Declaration) -> Cause | None:
        was = self._old.declared.get(now.qualified_name)
        if not was:
            return None
        if still := self._successors.still(now.qualified_name):
            return self._not_included(was[0], still)
        name = now.qualified_name
        return cause_of(
            "gone", name, f"{name} is declared, but no longer defined", self._was.of(was[0]), self._now.of(now)
        )

    def _not_included(self, was: Declaration, now: Declaration) -> Cause:
        name, header = was.qualified_name, include_name(now.path)
        message = f"{name} is in {header}, which these files no longer get through other headers"
        if was.path != now.path:
            message = f"{name} moved to {header}, which these files do not include"
        was = self._old.declared.get(name, [was])[0]
        return cause_of("not-included", name, message, self._was.of(was), self._now.of(now), f'#include "{header}"')

    def inaccessible(self, was: Declaration, new: Finding) -> Cause:
        name, now = was.qualified_name, self._now.of(new.declarations[0])
        shown = now._replace(text=f"{new.subject}: {now.text}")
        return cause_of("access", name, f"{name} is now {new.subject}", self._was.of(was), shown)

    def deprecated(self, was: Declaration, now: Declaration) -> Cause | None:
        if self._was.is_deprecated(was):
            return None
        name, quote = now.qualified_name, self._now.of(now)
        return cause_of(
            "deprecated", name, f"{name} is deprecated", self._was.of(was), quote, quote.successor, "warning"
        )

    def _nearest(self, was: Quote | None, candidates: list[Declaration]) -> Quote | None:
        quotes = [self._now.of(each) for each in candidates]
        return max(quotes, key=lambda quote: likeness(was.text, quote.text) if was else 0, default=None)

    def refused_call(self, old: Finding, new: Finding) -> Cause | None:
        was = self._was.of(old.declarations[0]) if old.declarations else None
        now = self._nearest(was, new.declarations)
        name = new.subject or (old.declarations or new.declarations)[0].qualified_name
        is_same = was is not None and now is not None and was.text == now.text
        if (is_same or was is None) and old.types != new.types:
            return self.changed_type(old, new)
        what = f"constructor of {name}" if new.subject else f"overload of {name}"
        unchanged = [was, *(self._was.of(origin) for origin in old.origins if origin)] if was and is_same else []
        if changed := next(filter(None, map(self._changed_under, unchanged)), None):
            return structs.replace(changed, message=f"{changed.message}, so no {what} accepts these arguments")
        return cause_of("call", name, f"no {what} accepts these arguments any more", was, now)

    def changed_type(self, old: Finding, new: Finding) -> Cause | None:
        """None if the check may have passed only because a type was not known."""
        pairs = list(zip(old.types, new.types, strict=True))
        changed = [index for index, (before, after) in enumerate(pairs) if before != after]
        if any("?" in old.types[index] for index in changed):
            return None
        if not changed:
            message = f"{new.subject} no longer applies to {' and '.join(new.types)}"
            if new.subject in ("", "="):
                value, target = new.types[::-1] if new.subject else new.types
                message = f"{value} no longer converts to {target}"
            index = next((at for at, origin in enumerate(old.origins) if origin), 0)
            origin = old.origins[index]
            changed_class = self._changed_under(self._was.of(origin)) if origin else None
            if changed_class:
                return structs.replace(changed_class, message=f"{changed_class.message}, so {message}")
            return self._type_cause(old, new, index, message)
        before, after = pairs[index := changed[0]]
        origin = old.origins[index]
        if origin and origin.qualified_name in self._old.declared and not self._successors.still(origin.qualified_name):
            # Its name now finds something else.
            return self._gone(origin)
        subject = f"the type of {origin.qualified_name}" if origin else "a value's type"
        return self._type_cause(old, new, index, f"{subject} changed from {before} to {after}")

    @cached_property
    def _types(self) -> dict[str, list[str]]:
        """Those of both bases, by their last names."""
        found = defaultdict(list)
        for name, declarations in self._old.declared.items():
            if e.CLASS <= declarations[0].kind <= e.ALIAS and name in self._new.declared:
                found[last_of(name)].append(name)
        return found

    def _changed_under(self, unchanged: Quote) -> Cause | None:
        """A type that a declaration names, and whose own declaration changed: an alias, or a class's bases."""
        for word in reversed(re.findall(r"\w+", unchanged.text)):
            for name in self._types.get(word, ())[:_MOST_NAMESAKES]:
                was, now = self._was.of(self._old.declared[name][0]), self._now.of(self._new.declared[name][0])
                if was.text != now.text:
                    return cause_of("type", name, f"{name} changed", was, now)
        return None

    def _type_cause(self, old: Finding, new: Finding, index: int, message: str) -> Cause:
        before, after = old.origins[index], new.origins[index]
        was = self._was.of(before) if before else Quote(old.types[index], None)
        now = self._now.of(after) if after else Quote(new.types[index], None)
        return cause_of("type", before.qualified_name if before else old.types[index], message, was, now)

    def other_template(self, was: Declaration, now: Declaration) -> Cause:
        name = was.qualified_name
        return cause_of(
            "arguments", name, f"{name} takes other template arguments", self._was.of(was), self._now.of(now)
        )

    def lost_override(self, base: Declaration, new: Finding, severity: Severity) -> Cause:
        name, was = base.qualified_name, self._was.of(base)
        outcome = "overrides nothing" if severity == "error" else "still builds, but overrides nothing"
        if now := self._nearest(was, new.declarations):
            return cause_of(
                "override", name, f"{name} changed, so the fork's method {outcome}", was, now, None, severity
            )
        successor = self._successors.still(name) or self._successors.of(base)
        replacement = successor.qualified_name if isinstance(successor, Declaration) else successor
        now = self._now.of(successor) if isinstance(successor, Declaration) else None
        fate = "is no longer inherited" if replacement == name else "is gone"
        message = f"{name} {fate}, so the fork's method {outcome}"
        return cause_of("override", name, message, was, now, None if replacement == name else replacement, severity)

    def other_result(self, old: Finding, new: Finding) -> Cause:
        name, was, now = old.declarations[0].qualified_name, old.declarations[0], new.declarations[0]
        message = f"{name} now returns {new.types[0]}, and so must its overrides"
        return cause_of("override", name, message, self._was.of(was), self._now.of(now))

    def unimplemented(self, method: Declaration) -> Cause:
        name, now = method.qualified_name, self._now.of(method)
        earlier = [self._was.of(each) for each in self._old.declared.get(name, ())]
        was = max(earlier, key=lambda quote: likeness(quote.text, now.text), default=None)
        return cause_of(
            "pure-virtual", name, f"{name} is pure virtual, and the fork's class does not override it", was, now
        )
