"""Work that is done ahead of its reader."""

from itertools import count, islice

import pytest

from refscope.matching.ahead import map_ahead


@pytest.mark.parametrize("size", [0, 1, 2, 3, 50])
def test_every_result_comes_in_order(size):
    assert list(map_ahead(str, range(size))) == list(map(str, range(size)))


def test_only_a_few_pieces_are_taken_early():
    pieces = count()
    assert list(islice(map_ahead(abs, pieces), 10)) == list(range(10))
    assert next(pieces) <= 13


def test_a_failure_comes_after_the_results_before_it():
    results = map_ahead(int, ["1", "2", "x", "4", "5"])
    assert list(islice(results, 2)) == [1, 2]
    with pytest.raises(ValueError):
        next(results)
