import numpy as np

from refscope.index.arrays import COLUMN_BITS, holding, in_chosen
from refscope.index.region_ranks import RegionRanks


def test_joining_like_stretches_changes_no_verdict():
    rng = np.random.default_rng(17)
    for _ in range(300):
        starts = np.sort(rng.integers(0, 40, rng.integers(1, 30)))
        chosen, values = rng.random(len(starts)) < rng.random(), rng.integers(starts[0], 45, rng.integers(50))
        for some in values, np.sort(values):
            assert in_chosen(starts, chosen, some).tolist() == chosen[holding(starts, some)].tolist()


def test_ranks_give_the_region_that_a_search_gives():
    rng = np.random.default_rng(17)
    for _ in range(300):
        line_count, count = int(rng.choice([1, 63, 64, 65, 128, 700])), rng.integers(300)
        within_lines = rng.integers(0, 6, count) * (rng.random(count) < rng.random())
        starts = np.unique([0, *(rng.integers(0, line_count + 1, count) << COLUMN_BITS | within_lines)])
        positions = rng.integers(0, line_count + 130, 500) << COLUMN_BITS | rng.integers(0, 7, 500)
        assert RegionRanks(starts, line_count).holding(positions).tolist() == holding(starts, positions).tolist()
