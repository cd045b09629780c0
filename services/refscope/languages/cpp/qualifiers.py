"""Spells out the references that are written with a qualifier, without spaces or template arguments."""

import numpy as np

from refscope.index.analysis import NO_REFERENCES, References
from refscope.languages.cpp.kinds import IDENTIFIER
from refscope.languages.cpp.tree import Tree

# Only the end of a longer qualifier is kept, so that one absurd chain stays linear.
_LONGEST = 1000


def spell_qualified(tree: Tree) -> dict[int, bytes]:
    """The full spelling of each qualified name, by its index in `tree.names`."""
    kinds, words, names = tree.kinds, tree.words, tree.names
    scopes = (kinds == ord("Q")).nonzero()[0]
    if not len(scopes):
        return {}
    right = scopes + 1
    right += (kinds[right] == ord("~")) | (kinds[right] == ord("T"))
    left = scopes - 1
    after_arguments = kinds[left] == ord(">")
    left -= after_arguments
    is_named = kinds[left] == IDENTIFIER
    # What follows `decltype(x)::` has a qualifier that no name spells.
    wanted = ((kinds[right] == IDENTIFIER) | (kinds[right] == ord("o"))) & (is_named | ~after_arguments)
    spelled: dict[int, bytes] = {}
    for owner, word in zip(
        np.where(is_named, words[left], -1)[wanted].tolist(), words[right[wanted]].tolist(), strict=True
    ):
        if owner < 0:
            spelled[word] = b"::" + names[word]
        elif owner in spelled:
            qualifier = spelled[owner]
            spelled[word] = (qualifier if len(qualifier) < _LONGEST else names[owner]) + b"::" + names[word]
        else:
            spelled[word] = names[owner] + b"::" + names[word]
    return spelled


def select(references: References, spelled: dict[int, bytes]) -> References:
    """Some of the references, under other names."""
    if not spelled:
        return NO_REFERENCES
    chosen = np.fromiter(spelled, np.intp, len(spelled))
    return References(
        list(spelled.values()), references.starts[chosen], references.ends[chosen], references.roles[chosen]
    )
