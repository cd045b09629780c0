"""Puts together the references that several readings of one text give."""

import numpy as np

from refscope.index.analysis import NO_REFERENCES, References


def concatenate(parts: list[References]) -> References:
    """Extends the first part's list of names: copying a long one is slow."""
    if len(parts) <= 1:
        return parts[0] if parts else NO_REFERENCES
    (names, *more_names), starts, ends, roles = zip(*parts, strict=True)
    for more in more_names:
        names += more
    return References(names, np.concatenate(starts), np.concatenate(ends), np.concatenate(roles))
