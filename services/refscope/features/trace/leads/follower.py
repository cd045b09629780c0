"""Hands each kind of clue to its finder."""

from collections.abc import Collection

from refscope.features.source_view import SourceView
from refscope.features.trace.leads.assertions import AssertionFinder
from refscope.features.trace.leads.checks import follow_check
from refscope.features.trace.leads.diagnostics import DiagnosticFinder
from refscope.features.trace.leads.findings import Outcome
from refscope.features.trace.leads.frames import follow_frame
from refscope.features.trace.leads.messages import MessageFinder
from refscope.features.trace.leads.passes import follow_pass
from refscope.features.trace.leads.tree import Tree
from refscope.features.trace.reading.clues import Assertion, Check, Clue, Diagnostic, Frame, Message, Pass, Unreachable

HURRIED = "the paste has too many messages to search for this one everywhere, so paste it alone"


class Follower:
    """For one source. `functions` are the plain names of those in the paste's frames."""

    def __init__(self, source: SourceView, functions: Collection[str]) -> None:
        self.source, self._tree = source, Tree(source)
        self._messages = MessageFinder(self._tree, functions)
        self._diagnostics = DiagnosticFinder(self._tree, self._messages)
        self._assertions = AssertionFinder(self._tree, self._messages)
        self._outcomes: dict[Clue, Outcome] = {}

    def follow(self, clue: Clue) -> Outcome:
        if clue not in self._outcomes:
            before = self._messages.effort.hurried
            outcome = self._follow(clue)
            self._outcomes[clue] = outcome.remarking(HURRIED) if self._messages.effort.hurried > before else outcome
        return self._outcomes[clue]

    def _follow(self, clue: Clue) -> Outcome:
        match clue:
            case Frame():
                return follow_frame(self._tree, clue)
            case Assertion():
                return self._assertions.follow_assertion(clue)
            case Unreachable():
                return self._assertions.follow_unreachable(clue)
            case Message():
                return self._messages.follow(clue)
            case Diagnostic():
                return self._diagnostics.follow(clue)
            case Pass():
                return follow_pass(self._tree, self._messages.chunks, clue)
            case Check():
                return follow_check(self._tree, clue)
        raise TypeError(f"no finder follows a {type(clue).__name__}")
