"""Puts together the references that several readings of one text give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.analysis import Ints, References


class Spans(NamedTuple):
    """References without their names, which are the text that they span."""

    starts: Ints
    ends: Ints
    roles: Ints


def spans_of(references: References) -> Spans:
    return Spans(references.starts, references.ends, references.roles)


def concatenate(parts: Sequence[Spans]) -> Spans:
    return parts[0] if len(parts) == 1 else Spans(*map(np.concatenate, zip(*parts, strict=True)))
