"""Checks one of the fork's TableGen files against what its root declares on each base."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress

from refscope.features.breaks.issues import Issue
from refscope.features.breaks.tablegen_causes import TableGenCauses
from refscope.features.breaks.tablegen_names import UNCHECKABLE, RootNames, definitions_in
from refscope.features.breaks.types import Cause
from refscope.languages.tablegen.outline import (
    ANGLED,
    NAME,
    ClassRef,
    FileOutline,
    LexicalScope,
    RecordDefinition,
    Span,
)

# A word, with the mark or the `let` before it, and the mark after it. What is pasted may be only part of a name.
_WORD = re.compile(r"(?P<before>[$!.#]|\blet\b)?\s*+(?<!\w)(?P<word>\w++)(?=\s*+(?P<after>[<#=])?)", re.ASCII)
_CONVERTIBLE = ({"bit", "bits", "int"}, {"string", "code"})


class FileChecks:
    def __init__(self, outline: FileOutline, old: RootNames, new: RootNames, causes: TableGenCauses) -> None:
        self._outline, self._old, self._new, self._causes = outline, old, new, causes
        self._definitions = sorted(definitions_in(outline), key=lambda definition: definition.start)
        self._starts = [definition.start for definition in self._definitions]
        self.parents: dict[int, ClassRef] = {}
        for definition in self._definitions:
            with suppress(*UNCHECKABLE):
                self.parents.update((parent.start, parent) for parent in definition.parents)

    def issues(self) -> Iterator[Issue]:
        suspects = self._causes.suspects
        for word in _WORD.finditer(self._outline.source.syntax):
            if word["word"] in suspects and word["before"] not in ("$", "!", "#") and word["after"] != "#":
                with suppress(*UNCHECKABLE):
                    if cause := self._word(word):
                        yield self._issue(word.start("word"), word["word"], cause)
        for definition in self._definitions:
            with suppress(*UNCHECKABLE):
                yield from self._lets(definition)
        yield from self._redefinitions()

    def _issue(self, start: int, name: str, cause: Cause) -> Issue:
        return Issue(self._outline.source.path, start, start + len(name), cause)

    def _word(self, word: re.Match[str]) -> Cause | None:
        name, start, old, new = word["word"], word.start("word"), self._old, self._new
        latest = self._definitions[at - 1] if (at := bisect_right(self._starts, start)) else None
        around = latest if latest and start < max(latest.head_end, latest.body_end) else None
        if around and around.name_text[0] <= start < around.name_text[1]:
            return None
        # A multiclass's arguments are in sight between its definitions too.
        is_local = latest is not None and (around or latest).scope.find(name, len(word.string)) is not None
        is_field = word["before"] is not None or (word["after"] == "=" and start not in self.parents)
        if around and not is_field and not is_local and around.keyword in ("def", "class"):
            is_field = old.hierarchy.declaration(old.hierarchy.of(around), name) is not None
        if is_field and start not in self.parents and word["after"] != "<":
            if name not in old.fields or name in new.fields or (is_local and not word["before"]):
                return None
            return (
                self._causes.gone_field(name, self._owner(name, around)) if self._is_inherited(name, around) else None
            )
        is_class = start in self.parents or word["after"] == "<" or not old.has(False, name)
        if (is_local and start not in self.parents and word["after"] != "<") or (is_class, name) not in old.upstream:
            return None
        if not new.has(is_class, name):
            return self._causes.gone(is_class, name)
        if is_class and (call := self.parents.get(start) or self._instance(word, around)):
            return self._arguments(call, around)
        return None

    def _is_inherited(self, name: str, around: RecordDefinition | None) -> bool:
        """Otherwise the fork declares it here itself."""
        return around is None or name not in around.body.fields

    def _owner(self, field: str, around: RecordDefinition | None) -> str:
        owners = [owner for owner, _ in self._old.fields[field]]
        ancestors = self._old.hierarchy.of(around).ancestors if around else ()
        return next((owner for owner in owners if owner in ancestors), owners[0])

    def _instance(self, word: re.Match[str], around: RecordDefinition | None) -> ClassRef | None:
        """`Class<arguments>` in an expression."""
        angled = ANGLED.match(word.string, word.start("after")) if word["after"] == "<" else None
        scope = around.scope if around else LexicalScope(self._outline.source)
        return ClassRef(scope, word["word"], word.start("word"), angled.end()) if angled else None

    def _arguments(self, call: ClassRef, around: RecordDefinition | None) -> Cause | None:
        wants_multiclass = (
            call.start in self.parents and around is not None and around.keyword in ("defm", "multiclass")
        )
        was, now = (_named(names, call.name, wants_multiclass) for names in (self._old, self._new))
        if was and not now:
            now = _named(self._new, call.name, not wants_multiclass)
            return self._causes.other_arguments(was, now) if now else None
        if was and now and _takes(was, call) and not (_takes(now, call) and self._has_same_types(was, now, call)):
            return self._causes.other_arguments(was, now)
        return None

    def _has_same_types(self, was: RecordDefinition, now: RecordDefinition, call: ClassRef) -> bool:
        before, after = _types(was), _types(now)
        return all(self._fits(argument, before[key], after[key]) for key, argument in call.arguments().items())

    def _fits(self, argument: Span, was: str, now: str) -> bool:
        """Whether a value that had the first type may have the second."""
        written = argument.scope.source.syntax[argument.start : argument.end].strip()
        kinds = {was.partition("<")[0], now.partition("<")[0]}
        if was == now or written == "?" or any(kinds <= each for each in _CONVERTIBLE):
            return True
        classes = self._new.declarations.classes
        if kinds == {"list"}:
            return written == "[]" or self._fits(argument, was[5:-1], now[5:-1])
        if now not in classes or was not in self._old.declarations.classes:
            return not {was, now}.isdisjoint(self._new.declarations.types.keys() | self._old.declarations.types.keys())
        record = self._new.declarations.constants.get(written)
        return not isinstance(record, RecordDefinition) or now in self._new.hierarchy.of(record).ancestors

    def _lets(self, definition: RecordDefinition) -> Iterator[Issue]:
        """Of fields that other classes still have."""
        if definition.keyword not in ("def", "class"):
            return
        old, new = self._old.hierarchy, self._new.hierarchy
        for name, assignments in (definition.outer.lets() | definition.body.assignments).items():
            if name not in self._new.fields or name not in self._old.fields or new.of(definition).unknown_parent:
                continue
            if not new.declaration(new.of(definition), name) and old.declaration(old.of(definition), name):
                cause = self._causes.gone_field(name, self._owner(name, definition))
                yield from (self._issue(each.start, name, cause) for each in assignments)

    def _redefinitions(self) -> Iterator[Issue]:
        outline = self._outline
        for is_class, table in ((True, outline.classes), (True, outline.multiclasses), (False, outline.constants)):
            for name, definition in table.items():
                now = self._new.upstream.get((is_class, name))
                if not now or (is_class, name) in self._old.upstream or not isinstance(definition, RecordDefinition):
                    continue
                if not is_class or now.kind == definition.keyword:
                    yield self._issue(definition.name_text[0], name, self._causes.redefined(is_class, name))


def _named(names: RootNames, name: str, wants_multiclass: bool) -> RecordDefinition | None:
    """A defm's list may end in classes."""
    declarations = names.declarations
    return (declarations.multiclasses.get(name) if wants_multiclass else None) or declarations.classes.get(name)


def _types(definition: RecordDefinition) -> dict[int | str | None, str]:
    """Of its parameters, by position and by name."""
    parameters = [each for each in definition.scope.variables.values() if each is not NAME]
    return {key: each.type for each in parameters for key in (each.index, each.name)}


def _takes(definition: RecordDefinition, call: ClassRef) -> bool:
    required = (each for each in definition.scope.variables.values() if each is not NAME and not each.value)
    return call.arguments().keys() <= _types(definition).keys() and all(map(call.argument, required))
