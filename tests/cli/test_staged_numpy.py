import subprocess
import sys

import numpy as np
import pytest

import refscope
from refscope_cli.staged_numpy import _RELEASES_TRIED

START = "import sys; from refscope_cli.staged_numpy import load_core_first; load_core_first(); import numpy as np\n"


def run(program):
    done = subprocess.run([sys.executable, "-c", START + program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("print(np.arange(4).cumsum())", "[0 1 3 6]"),
        ("print(np.diff(np.arange(3)), np.bincount([1]))", "[1 1] [0 1]"),
        ("from numpy.typing import NDArray; print(np.union1d([2], [1]))", "[1 2]"),
        ("from numpy import linalg; print(linalg.norm([3, 4]))", "5.0"),
        ("print(hasattr(np, 'no_such_name'), np.isin(1, [1]))", "False True"),
    ],
)
def test_all_of_numpy_is_there_when_it_is_wanted(program, printed):
    assert run(program) == printed


@pytest.mark.skipif(not np.__version__.startswith(_RELEASES_TRIED), reason="this NumPy is loaded whole")
def test_a_symbol_query_needs_only_the_core(tmp_path):
    with refscope.Index(tmp_path) as index:
        index.ingest("examples/tree", "toy")
    program = f"""
from refscope_cli.local import LocalIndex
from refscope.settings import Settings
hits = LocalIndex(Settings(store={str(tmp_path)!r})).find("add* in:legalize* path:lib", None)
print(len(list(hits)) > 0, 'numpy.lib' in sys.modules)"""
    assert run(program) == "True False"
