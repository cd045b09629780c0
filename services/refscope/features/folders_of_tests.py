"""Which files count as tests, for the features that rank or choose by it."""

from refscope.index.globs import Wild, join_globs
from refscope.index.names import Pattern

# The page's queries list the same names, in `names/queries.js`.
_NAMES = ("test", "tests", "unittests")
# The same rule as `in_tests`, for a whole list of paths at once.
TEST_PATHS = [Pattern(join_globs(*start, f"{name}/", Wild.ANY)) for name in _NAMES for start in ((), (Wild.ANY, "/"))]


def in_tests(path: str) -> bool:
    """Whether the file is below a folder of tests, at any depth."""
    return any(folder in _NAMES for folder in path.split("/")[:-1])
