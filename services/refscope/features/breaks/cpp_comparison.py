"""Picks, of the faults that a file has on the new base, those that it does not have on the old one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from refscope.features.breaks.cpp_causes import CppCauses
from refscope.features.breaks.cpp_sides import CppSide
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.quotes import MACRO
from refscope.features.breaks.successors import last_of
from refscope.features.breaks.types import Cause, Severity
from refscope.index.symbols import Symbol
from refscope.links.cpp.sema import findings as f
from refscope.links.cpp.sema.files import STANDARD
from refscope.links.cpp.sema.findings import Declaration, Finding

_TESTS_MACRO = re.compile(rb"\s*#\s*(?:el)?(?:if|undef)")
_INCLUDE = re.compile(rb'#\s*include\s*("[^"]+")')


class Outcome(NamedTuple):
    """What is kept of a file's check on one base, by offsets in the fork's file. Only the fork's own lines are in it.

    On the new base, `uses` are those of deprecated symbols. On the old one, they are those at the new one's faults and
    uses, `mended` are the faults that the new base does not have, and `macros` are those that it leaves unresolved.
    """

    checks: dict[tuple[int, str], Finding]
    uses: dict[int, Declaration]
    unresolved: set[int]
    mended: set[int]
    macros: dict[int, Symbol]


class Comparison:
    def __init__(self, fork: Fork, old: CppSide, new: CppSide, causes: CppCauses) -> None:
        self._fork, self._old, self._new, self._causes = fork, old, new, causes

    def issues(self, path: str, path_now: str, old: Outcome, new: Outcome) -> Iterator[Issue]:
        for (offset, check), fault in new.checks.items():
            before = old.checks.get((offset, check))
            if check in (f.IMPLEMENTATION, f.INSTANTIATION):
                causes = list(self._unimplemented(path, check, before, fault))
            elif before is None or not before.is_fault:
                causes = [self._cause(path_now, check, old.uses.get(offset), before, fault)]
            else:
                continue
            yield from (Issue(path, fault.start, fault.end, cause) for cause in causes if cause)
        for offset, now in new.uses.items():
            if offset in old.uses and (cause := self._causes.deprecated(old.uses[offset], now)):
                yield Issue(path, offset, offset + len(last_of(now.qualified_name)), cause)
        text = self._fork.text(path)
        for offset, macro in old.macros.items():
            if not _TESTS_MACRO.match(text.line(text.line_of(offset))):
                yield Issue(
                    path, offset, offset + len(macro.name), self._causes.missing(path_now, self._defined(macro))
                )

    def _defined(self, macro: Symbol) -> Declaration:
        definition = rb"#\s*define\s+(%s)\b" % re.escape(macro.name.encode())
        found = re.search(definition, self._old.tree.text(macro.path).content)
        return Declaration(macro.name, MACRO, macro.path, found.start(1) if found else 0)

    def _cause(self, path: str, check: str, was: Declaration | None, old: Finding | None, new: Finding) -> Cause | None:
        causes = self._causes
        if self._is_about_standard_library(check, was, new):
            return None
        if check == f.DEFINITION:
            return causes.incomplete(new.declarations[0])
        if check == f.LOOKUP:
            return self._missing(path, was, old, new) if was else None
        if check == f.ACCESS:
            return causes.inaccessible(was, new) if was and new.declarations else None
        # With no finding, the check could not be made on the old base.
        if old is None or new.is_doubtful:
            return None
        if check in (f.CALL, f.CONSTRUCTION):
            return causes.refused_call(old, new)
        if check == f.TEMPLATE:
            return causes.other_template(old.declarations[0], new.declarations[0]) if old.declarations else None
        if check in (f.OVERRIDE, f.SILENT_OVERRIDE):
            severity: Severity = "error" if check == f.OVERRIDE else "warning"
            return causes.lost_override(old.declarations[0], new, severity) if old.declarations else None
        if check == f.RESULT:
            return causes.other_result(old, new) if old.declarations and "?" not in old.types[0] else None
        return causes.changed_type(old, new)

    def _is_about_standard_library(self, check: str, was: Declaration | None, new: Finding) -> bool:
        """Our description of it is loose and partial. But none of its members has a capital."""
        if check == f.LOOKUP and was and new.types:
            return (
                f"std::{new.types[0].partition('<')[0]}" in self._new.declared and last_of(was.qualified_name).islower()
            )
        return check != f.DEFINITION and any(each.path == STANDARD for each in new.declarations)

    def _missing(self, path: str, was: Declaration, old: Finding | None, new: Finding) -> Cause | None:
        is_declared = was.qualified_name in self._new.declared
        if (new.is_doubtful and is_declared) or (not is_declared and self._is_lost_with_another(was)):
            return None
        is_of_other_class = old is not None and old.types and new.types and old.types != new.types
        changed = self._causes.changed_type(old, new) if old and is_of_other_class else None
        return changed or self._causes.missing(path, was)

    def _is_lost_with_another(self, was: Declaration) -> bool:
        """The fork declares it, or its TableGen does, so it is missing only because of a break that is reported."""
        if was.path in self._fork.whole:
            return True
        # A target lists the generic opcodes again, beside its own.
        generic = f"llvm::TargetOpcode::{last_of(was.qualified_name)}"
        is_generic = generic in self._old.declared and generic not in self._new.declared
        return self._fork.is_generated_from_own(was.path) and not is_generic

    def _unimplemented(self, path: str, check: str, old: Finding | None, new: Finding) -> Iterator[Cause | None]:
        """A class that is abstract on both bases is meant to be, or has members that are generated and unseen."""
        if old is None:
            return
        earlier = {each.qualified_name for each in old.declarations}
        for method, attempt in zip(new.declarations, new.origins, strict=True):
            # A method of that name is reported where it is declared, so the class need not be too.
            is_wanted = not old.is_fault and attempt is None
            if check == f.INSTANTIATION:
                is_wanted = not old.is_fault or attempt is not None
            if is_wanted and method.qualified_name not in earlier:
                cause = self._causes.unimplemented(method)
                if attempt is None and self._has_generated_members(path, new.subject):
                    message = f"{cause.message}, unless its generated members do"
                    cause = structs.replace(cause, severity="warning", message=message)
                yield cause

    def _has_generated_members(self, path: str, name: str) -> bool:
        """A file that is not there is included in the class's body. A class that no header has is in this file."""
        path = self._old.declared[name][0].path if name in self._old.declared else path
        text = self._old.tree.text(path).content
        body = re.search(rb"(?s)\b(?:class|struct) %s\b[^;]*?\{.*?\n\};" % re.escape(last_of(name).encode()), text)
        included = _INCLUDE.findall(body[0]) if body else []
        return any(each.decode() not in self._old.graph.includes[path] for each in included)
