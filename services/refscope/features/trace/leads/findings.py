"""What following a clue gives."""

from typing import NamedTuple

from refscope.features.trace.types import Relation, What
from refscope.model import Hit

# Of places that fit a clue equally well, this many are listed.
MOST_RIVALS = 5


class Finding(NamedTuple):
    hit: Hit
    what: What
    name: str
    relation: Relation


class Outcome(NamedTuple):
    """`findings` come best first. `remark` says why there are none, or what is doubtful or left out in them."""

    findings: list[Finding]
    remark: str | None = None

    def remarking(self, more: str) -> "Outcome":
        return Outcome(self.findings, f"{self.remark}; {more}" if self.remark else more)


def nowhere(reason: str) -> Outcome:
    return Outcome([], reason)


def of_rivals(findings: list[Finding], count: int) -> Outcome:
    """For the first `MOST_RIVALS` of `count` places."""
    return Outcome(findings, f"{count - MOST_RIVALS:,} more places fit as well" if count > MOST_RIVALS else None)


def function_of(hit: Hit) -> str:
    """What a line is named by: its function, or else its file."""
    return hit.qualified_function or hit.path.rpartition("/")[2]
