"""The fuzzer's targets on seeded inputs, so that every test run checks what `make fuzz` checks."""

import random

import pytest

from fuzz.seeds import fragments, seeds
from fuzz.targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_seeds_and_spliced_fragments_keep_the_contract(target):
    chance, parts, whole = random.Random(target), fragments(target), seeds(target)
    assert whole
    for data in whole:
        TARGETS[target](data)
    for _ in range(3000 if target == "query" else 150):
        data = b"".join(chance.choices(parts, k=chance.randrange(8 if target == "query" else 40)))
        if chance.random() < 0.3:
            seed = chance.choice(whole)[:400]
            cut = chance.randrange(len(seed))
            data = seed[:cut] + data + seed[cut:]
        try:
            TARGETS[target](data)
        except Exception as error:
            error.add_note(f"input: {data!r}")
            raise
