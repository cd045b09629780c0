"""Finds which of Clang's diagnostics gives a message, and then its uses and its warning group."""

from functools import cache
from typing import NamedTuple

from propcache import cached_property

from refscope.features.folders_of_tests import in_tests
from refscope.features.trace.leads.alignment import prose_length
from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, nowhere
from refscope.features.trace.leads.messages import MessageFinder, missing_records
from refscope.features.trace.leads.tree import Tree
from refscope.features.trace.reading.clues import Diagnostic
from refscope.languages.tablegen.diagnostic_formats import explained, parse_format
from refscope.links.tablegen.facts import Place
from refscope.links.tablegen.messages import ClangDiagnostic, read_messages

MOST_USES = 30
# Each look-up of uses is a query, so a paste gets them for only this many diagnostics.
MOST_WITH_USES = 300
# A format that leaves more than this share of a message's prose to its arguments may fit by chance.
_CHANCE_SHARE = 0.4
_FEWEST_CHARACTERS = 4
_AGREEMENT_POINTS = 5
# A diagnostic that explains these shares of what the best one does is listed, or is listed with its uses.
_RIVAL_SHARE, _CLOSE_SHARE = 0.45, 0.8


class _Candidate(NamedTuple):
    """`agreement` says how well the severity and the flag fit."""

    has_flag: bool
    agreement: int
    explained: int
    diagnostic: ClangDiagnostic


class DiagnosticFinder:
    def __init__(self, tree: Tree, messages: MessageFinder) -> None:
        self._tree, self._messages = tree, messages
        self._parsed = cache(parse_format)
        self._findings: dict[Place, Outcome] = {}

    @cached_property
    def _needles(self) -> list[tuple[str, ClangDiagnostic]]:
        every = (each for messages in read_messages(self._tree.snapshot) for each in messages.diagnostics)
        return [(needle, each) for each in every for needle in each.needles]

    def follow(self, clue: Diagnostic) -> Outcome:
        """Other tools print their messages in the same form, so a weak fit must beat the string literals."""
        candidates, prose = self._candidates(clue), prose_length(clue.text)
        if candidates and (candidates[0].has_flag or candidates[0].explained >= prose * (1 - _CHANCE_SHARE)):
            return self._listed(candidates)
        printers = self._messages.printers(clue.text, clue.is_tentative) if " " in clue.text else []
        # A format that fails to fit whole is offered only if it is near, as another release's wording may be.
        printers = [each for each in printers if not each.place.path.endswith(".td") or 2 * each.fit.explained > prose]
        if clue.is_about_c and candidates:
            printers = [each for each in printers if each.place.path.startswith("clang")]
        if printers and (not candidates or printers[0].fit.explained > candidates[0].explained):
            ranked = self._messages.ranked(printers, project="clang" if clue.is_about_c else "")
            lacks_table = not self._needles and printers[0].place.path.endswith("Kinds.td")
            return ranked.remarking(missing_records("Clang's diagnostics", self._tree)) if lacks_table else ranked
        if candidates and not clue.is_tentative:
            listed = self._listed(candidates)
            return listed._replace(remark=listed.remark or "most of the message is left to its arguments")
        if not self._needles:
            return nowhere(missing_records("Clang's diagnostics", self._tree))
        return nowhere("no diagnostic and no string literals here make up that message")

    def _listed(self, candidates: list[_Candidate]) -> Outcome:
        least = candidates[0].explained * _CLOSE_SHARE
        outcomes = [
            self._with_uses(each.diagnostic)
            if each.explained >= least
            else Outcome([self._definition(each.diagnostic)])
            for each in candidates[:MOST_RIVALS]
        ]
        remarks = [outcome.remark for outcome in outcomes if outcome.remark]
        remarks += [f"{len(candidates) - MOST_RIVALS} more diagnostics fit"] * (len(candidates) > MOST_RIVALS)
        return Outcome([each for outcome in outcomes for each in outcome.findings], "; ".join(remarks) or None)

    def _candidates(self, clue: Diagnostic) -> list[_Candidate]:
        text, found = clue.text, []
        for diagnostic in {id(each): each for needle, each in self._needles if needle in text}.values():
            count = explained(self._parsed(diagnostic.format), text)
            has_flag = bool(clue.group) and clue.group == diagnostic.group
            if count is not None and (has_flag or count >= _FEWEST_CHARACTERS):
                found.append(_Candidate(has_flag, _agreement(clue, diagnostic), count, diagnostic))
        # Another release may give a diagnostic another severity or flag, so these only choose among good fits.
        most = max((each.explained for each in found), default=0)
        rivals = [each for each in found if each.explained >= most * _RIVAL_SHARE or each.has_flag]
        rivals = [each for each in rivals if each.has_flag] or [each for each in rivals if each.agreement] or rivals
        return sorted(rivals, key=lambda each: each.explained + each.agreement * _AGREEMENT_POINTS, reverse=True)

    def _definition(self, diagnostic: ClangDiagnostic) -> Finding:
        return Finding(self._tree.hit(diagnostic.place), "diagnostic", diagnostic.name, "definition")

    def _with_uses(self, diagnostic: ClangDiagnostic) -> Outcome:
        name = diagnostic.name
        if diagnostic.place not in self._findings:
            is_late = len(self._findings) >= MOST_WITH_USES
            uses = [] if is_late else self._tree.find(ref=name, lang="cpp")
            uses.sort(key=lambda hit: hit.function is None or in_tests(hit.path))
            findings = [self._definition(diagnostic)]
            findings += [Finding(hit, "diagnostic", name, "use") for hit in uses[:MOST_USES]]
            if diagnostic.group_place:
                findings.append(Finding(self._tree.hit(diagnostic.group_place), "diagnostic", name, "group"))
            more = f"{name} has {len(uses) - MOST_USES:,} more uses" if len(uses) > MOST_USES else None
            late = f"the paste has too many diagnostics to list the uses of {name}"
            self._findings[diagnostic.place] = Outcome(findings, late if is_late else more)
        return self._findings[diagnostic.place]


def _agreement(clue: Diagnostic, diagnostic: ClangDiagnostic) -> int:
    """A warning may be printed as an error, but then with its flag. A flag may have been left off in copying."""
    is_warning = diagnostic.kind in ("warning", "extension")
    if not clue.severity or clue.severity == diagnostic.kind or (is_warning and clue.severity == "warning"):
        return 1 if clue.group and diagnostic.kind == "error" else 2
    if is_warning and clue.severity == "error":
        return 2 if clue.group else 1
    return 0
