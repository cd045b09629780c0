import random

import numpy as np
import pytest

from refscope.index.line_bits import rows_and_columns


@pytest.mark.parametrize("longest", [0, 3, 63, 64, 65, 500])
def test_every_place_has_its_line_and_column(longest):
    rng = random.Random(longest)
    for _ in range(20):
        text = b"".join(b"\xff" * rng.choice([longest, rng.randint(0, longest)]) + b"\n" for _ in range(30))
        offsets = sorted(rng.choices(range(len(text)), k=rng.choice([1, 5, 300])))
        rows, columns = rows_and_columns(text, np.array(offsets))
        assert rows.tolist() == [text.count(b"\n", 0, at) for at in offsets]
        assert columns.tolist() == [at - text.rfind(b"\n", 0, at) - 1 for at in offsets]
