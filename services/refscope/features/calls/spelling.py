"""Offers other names for one that no function has."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from refscope.features.calls.names import split_name
from refscope.features.calls.roots import find_roots, is_known
from refscope.features.calls.steps import Stepper
from refscope.features.suggest.spelling import near_spellings
from refscope.index import tables
from refscope.index.globs import Glob
from refscope.index.reader import IndexReader
from refscope.query.vocabulary import Vocabulary

_MOST_OFFERED, _MOST_TRIED = 3, 5


def other_names(reader: IndexReader, steppers: list[Stepper], name: str) -> list[str]:
    """The likeliest first. A walk can start from each: the vocabulary also has other languages' names and old ones."""
    vocabulary = Vocabulary(reader, [Glob.of(stepper.source.name) for stepper in steppers])
    for candidates in _candidates(vocabulary, name):
        known = (each for each in candidates if is_known(find_roots(steppers, each, None, None)))
        if found := list(islice(known, _MOST_OFFERED)):
            return found
    return []


def _candidates(vocabulary: Vocabulary, name: str) -> Iterator[list[str]]:
    """Groups of names, each further from what was typed than the one before."""
    scopes, plain = split_name(name)
    # The symbols have the functions that are only declared, but common variables may crowd a function out of them.
    lookups = vocabulary.functions, partial(vocabulary.terms, tables.SYMBOLS)
    spellings = (str(near) for lookup in lookups for near in near_spellings(Glob.of(plain), lookup, _MOST_TRIED))
    near_plain = list(dict.fromkeys(spellings))
    if scopes:
        yield ["::".join((*scopes, each)) for each in near_plain]
        methods = partial(vocabulary.functions, qualified=True)
        yield [str(near) for near in near_spellings(Glob.of(f"{scopes[-1]}::{plain}"), methods, _MOST_TRIED)]
        yield [plain]
    yield near_plain
