"""Finds an assertion or an `llvm_unreachable`: in the file that was printed, or else wherever its message is now."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, function_of, nowhere, of_rivals
from refscope.features.trace.leads.frames import find_functions
from refscope.features.trace.leads.literals import literal_text
from refscope.features.trace.leads.messages import MessageFinder
from refscope.features.trace.leads.tree import Tree
from refscope.features.trace.reading.clues import Assertion, Unreachable
from refscope.features.trace.reading.symbols import function_name
from refscope.features.trace.types import What

_STATEMENT = re.compile(
    r"//[^\n]*+|\b(?P<macro>assert|llvm_unreachable)\s*+\((?P<rest>(?>\"(?>[^\"\\\n]|\\.)*+\"|'.'|[^;\"]){0,2000}+)"
)
_NOT_CONDITION = re.compile(r'"(?>[^"\\]|\\.)*+"?|//[^\n]*+|/\*[^*]*+\*/|[\s\\()]|&&')
_ADJACENT_LITERALS = re.compile(r'(?>"(?>[^"\\]|\\.)*+"?\s*+)++')
_FILES_KEPT = 16


class _Statement(NamedTuple):
    """The `condition` has no spaces, parentheses or strings, and the `message` no spaces or backslashes."""

    macro: str
    condition: str
    message: str
    path: str = ""
    line: int = 0
    message_line: int = 0


def _statement(macro: str, code: str, path: str = "", line: int = 0) -> _Statement:
    literals = max(_ADJACENT_LITERALS.finditer(code), key=lambda found: len(found[0]), default=None)
    message_line = line + code.count("\n", 0, literals.start() if literals else 0)
    return _Statement(macro, _NOT_CONDITION.sub("", code), _squeezed(literal_text(code)), path, line, message_line)


def _squeezed(message: str) -> str:
    return re.sub(r"\\n|[\s\\]", "", message)


class AssertionFinder:
    def __init__(self, tree: Tree, messages: MessageFinder) -> None:
        self._tree, self._messages = tree, messages
        self._statements = lru_cache(_FILES_KEPT)(lambda path: list(self._read(path)))

    def _read(self, path: str) -> Iterator[_Statement]:
        text, line, counted_to = self._tree.source.file(path).text, 1, 0
        for found in _STATEMENT.finditer(text):
            if found["macro"]:
                line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
                yield _statement(found["macro"], found["rest"], path, line)

    def follow_assertion(self, clue: Assertion) -> Outcome:
        wanted, function = _statement("assert", clue.expression), function_name(clue.function)
        bodies = find_functions(self._tree, function, clue.path, clue.line) if function.name else []
        homes = [each.definition.path for each in bodies[:MOST_RIVALS] if each.definition]
        message = literal_text(max(_ADJACENT_LITERALS.findall(clue.expression), key=len, default=""))
        if found := self._matching(wanted, message, [*self._tree.files(clue.path)[:MOST_RIVALS], *homes]):
            return self._ranked(found, wanted, "assertion", clue.line, function.name)
        # Its message may have been reworded, or cut short in the paste.
        extents = [(self._tree.name_of(each).path, self._tree.extent(each)) for each in bodies[:MOST_RIVALS]]
        within = [each for path, lines in extents for each in self._statements(path) if each.line in lines]
        if alike := [each for each in within if each[:2] == wanted[:2]]:
            begun = [each for each in alike if each.message.startswith(wanted.message)]
            ranked = self._ranked(begun or alike, wanted, "assertion", clue.line, function.name)
            return ranked if begun else ranked.remarking("its message is another here")
        hits = [self._tree.hit(self._tree.name_of(each)) for each in bodies[:MOST_RIVALS]]
        findings = [Finding(hit, "assertion", function_of(hit), "definition") for hit in hits]
        return Outcome(findings, "its function has no such assertion here" if hits else "no such assertion is here")

    def follow_unreachable(self, clue: Unreachable) -> Outcome:
        wanted = _Statement("llvm_unreachable", "", _squeezed(clue.message))
        paths = self._tree.files(clue.path)[:MOST_RIVALS]
        if wanted.message and (found := self._matching(wanted, clue.message, paths)):
            return self._ranked(found, wanted, "error", clue.line, "")
        found = [each for path in paths for each in self._statements(path) if each.macro == wanted.macro]
        if not clue.is_tentative and (there := [each for each in found if 0 <= clue.line - each.line <= 2]):
            findings = self._ranked(there, wanted, "error", clue.line, "").findings
            return Outcome(findings, "it was found by its line number alone")
        return nowhere("no such llvm_unreachable is here")

    def _matching(self, wanted: _Statement, message: str, paths: list[str]) -> list[_Statement]:
        """With the same message, or if it has none, the same condition."""

        def within(paths: list[str]) -> list[_Statement]:
            every = (each for path in dict.fromkeys(paths) for each in self._statements(path))
            alike = (each for each in every if each.macro == wanted.macro and each.message == wanted.message)
            return [each for each in alike if wanted.message or each.condition == wanted.condition]

        if (found := within(paths)) or not wanted.message:
            return found
        printers = self._messages.printers(message.replace('\\"', '"').replace("\\n", " ").strip())
        return within([each.place.path for each in printers[:_FILES_KEPT]])

    def _ranked(self, found: list[_Statement], wanted: _Statement, what: What, line: int, function: str) -> Outcome:
        """The line number only orders those that the text and the function cannot tell apart."""
        found = [each for each in found if each.condition == wanted.condition] or found
        found.sort(key=lambda each: abs(each.line - line))
        hits = {each: self._tree.whole_line(each.path, each.line) for each in found}
        found = [each for each in hits if hits[each].function == function] or list(hits)
        found = [each for each in found if each.line <= line <= each.message_line] or found
        findings = []
        for each in found[:MOST_RIVALS]:
            name = function_of(hits[each])
            if each.message_line != each.line:
                findings.append(Finding(self._tree.whole_line(each.path, each.message_line), what, name, "message"))
            findings.append(Finding(hits[each], what, name, "line"))
        return of_rivals(findings, len(found))
