"""What every source of evidence gives."""

from enum import Enum, auto
from typing import NamedTuple

from refscope.features.impact.likely.suite import Hits


class Family(Enum):
    """Clues of one family tend to say the same thing, so they share one weight."""

    PASS = auto()
    TARGET = auto()
    FOLDER = auto()
    TOOL = auto()
    CALL = auto()
    NAME = auto()
    FILE_NAME = auto()
    WORD = auto()


class Clue(NamedTuple):
    """`strength`, up to 1, says how closely it is tied to the patch. One that does not `admit` tests only orders them.

    Of those with one `subject`, or else with one reason, the strongest alone counts.
    """

    family: Family
    reason: str
    hits: Hits
    strength: float
    admits: bool = True
    subject: str = ""
