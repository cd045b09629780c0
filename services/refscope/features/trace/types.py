"""What `trace` and `recognise` answer. Field names are the JSON names."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from refscope.model import Hit

What = Literal["frame", "assertion", "error", "diagnostic", "pass", "check"]
Relation = Literal[
    "line", "message", "definition", "call", "class", "use", "group", "operation", "constraint", "registration", "test"
]

_SHOWN_CHARACTERS = 200


class Lead(Hit, frozen=True, kw_only=True):
    """A line of source that a pasted line leads to.

    `name` is the function, diagnostic, operation or pass, and `relation` says what this line is to it.
    """

    pasted_line: int
    what: What
    name: str
    relation: Relation


class PastedLine(Struct, frozen=True):
    """A line that was recognised, without its colours and time stamp.

    `remark` says why it has no leads, or what is doubtful or left out in them. `same_as` is an earlier line that it
    repeats.
    """

    line: int
    text: str
    what: What
    remark: str | None
    same_as: int | None


class Traced(Struct, frozen=True):
    """Both lists are in the order of the paste. Each pasted line's leads come best first."""

    lines: list[PastedLine]
    leads: list[Lead]
    warnings: list[str]


class Recognised(Struct, frozen=True):
    """`kind` is the likelier reading. Unless it is `certain`, the text may be none of them, such as a query."""

    kind: Literal["listing", "output", "patch"]
    certain: bool


def as_text(traced: Traced) -> Iterator[str]:
    leads = defaultdict(list)
    for lead in traced.leads:
        leads[lead.pasted_line].append(lead)
    has_several_sources = len({lead.source for lead in traced.leads}) > 1
    for line in traced.lines:
        if line.same_as or not leads[line.line]:
            continue
        yield f"{line.line}: {line.text[:_SHOWN_CHARACTERS]}{'...' * (len(line.text) > _SHOWN_CHARACTERS)}"
        for lead in leads[line.line]:
            source = f"  ({lead.source})" * has_several_sources
            yield f"    {lead.path}:{lead.line}: {lead.relation}: {lead.name}{source}"
        if line.remark:
            yield f"    ({line.remark})"
