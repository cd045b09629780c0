"""Puts the outcomes of distinct clues back beside the pasted lines, within bounds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import asdict

from refscope.cost import keep
from refscope.features.trace.leads.findings import Outcome
from refscope.features.trace.reading.clues import Clue
from refscope.features.trace.types import Lead, PastedLine, Traced

MOST_LEADS = 20_000
MOST_REPEATS = 1000
NOTHING_RECOGNISED = (
    "nothing in the paste is recognisable as a compiler's output: a stack dump, an assertion, a fatal error, a pass, "
    "a diagnostic or a failed check"
)
_LONGEST_TEXT = 2000
_LINES_NAMED = 12
_LEAD_BYTES = 1000


def answer(
    lines: Sequence[str], clues: Sequence[tuple[int, Clue]], outcomes: Mapping[Clue, Outcome], warnings: list[str]
) -> Traced:
    """`outcomes` come most urgent first, and are given room in that order. Repeated lines get what is left."""
    numbers: defaultdict[Clue, list[int]] = defaultdict(list)
    for number, clue in clues:
        if clue in outcomes and (outcomes[clue].findings or not clue.is_tentative):
            numbers[clue].append(number)
    if not numbers and not warnings:
        return Traced([], [], [NOTHING_RECOGNISED])
    firsts = [(numbers[clue][0], clue) for clue in outcomes if clue in numbers]
    repeats = sorted(((number, clue) for clue in numbers for number in numbers[clue][1:]), key=lambda each: each[0])

    pasted: list[PastedLine] = []
    leads: list[Lead] = []
    for number, clue in firsts + repeats[:MOST_REPEATS]:
        findings, remark = outcomes[clue]
        if len(leads) + len(findings) > MOST_LEADS:
            break
        keep((1 + len(findings)) * _LEAD_BYTES)
        what, first = findings[0].what if findings else clue.what, numbers[clue][0]
        text = lines[number - 1].strip()[:_LONGEST_TEXT]
        pasted.append(PastedLine(number, text, what, remark, first if first != number else None))
        leads += [
            Lead(**asdict(each.hit), pasted_line=number, what=each.what, name=each.name, relation=each.relation)
            for each in findings
        ]
    if left := max(len(firsts) - len(pasted), 0):
        warnings.append(f"{left:,} distinct lines are left out, as the limit is {MOST_LEADS:,} leads")
    if left := len(firsts) + len(repeats) - len(pasted) - left:
        warnings.append(f"{left:,} lines that repeat earlier ones are left out")
    pasted.sort(key=lambda each: each.line)
    leads.sort(key=lambda each: each.pasted_line)
    return Traced(pasted, leads, _remarks(pasted, leads) + warnings)


def _remarks(pasted: list[PastedLine], leads: list[Lead]) -> list[str]:
    """As warnings, for a reader of the rows alone."""
    led, by_reason = {lead.pasted_line for lead in leads}, defaultdict(list)
    for each in pasted:
        if each.line not in led:
            by_reason[each.remark].append(each.line)
    warnings = [f"{named_lines(numbers)} led nowhere: {reason}" for reason, numbers in by_reason.items()]
    if doubtful := [each.line for each in pasted if each.remark and each.line in led and not each.same_as]:
        warnings.append(f"{named_lines(doubtful)} led to a doubtful or partial answer: see the remark on each")
    return warnings


def named_lines(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - _LINES_NAMED:,} more" if len(numbers) > _LINES_NAMED else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LINES_NAMED]))}{more}"
