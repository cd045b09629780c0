"""The fuzzer's targets on seeded inputs, so that every test run checks what `make fuzz` checks."""

import pytest

from fuzz.seeds import seeds, spliced
from fuzz.targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_seeds_and_spliced_fragments_keep_the_contract(target):
    assert seeds(target)
    for data in (*seeds(target), *spliced(target, {"query": 3000, "resolver": 40}.get(target, 150))):
        try:
            TARGETS[target](data)
        except Exception as error:
            error.add_note(f"input: {data!r}")
            raise
