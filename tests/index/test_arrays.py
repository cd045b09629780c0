import numpy as np

from refscope.index.arrays import holding, in_chosen


def test_joining_like_stretches_changes_no_verdict():
    rng = np.random.default_rng(17)
    for _ in range(300):
        starts = np.sort(rng.integers(0, 40, rng.integers(1, 30)))
        chosen, values = rng.random(len(starts)) < rng.random(), rng.integers(0, 45, 50)
        assert in_chosen(starts, chosen, values).tolist() == chosen[holding(starts, values)].tolist()
