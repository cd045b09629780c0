import pytest

from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.masking import read_directives


def graph(files: dict[str, str]) -> IncludeGraph:
    return IncludeGraph({path: read_directives(text.encode()) for path, text in files.items()})


@pytest.mark.parametrize(
    ("name", "paths", "expected"),
    [
        ("A.td", ["p/lib/T/A.td", "p/include/A.td"], "p/lib/T/A.td"),
        ("../U/A.td", ["p/lib/U/A.td", "p/lib/T/A.td"], "p/lib/U/A.td"),
        ("x/A.td", ["q/include/x/A.td", "p/include/x/A.td", "p/test/x/A.td", "p/ax/A.td"], "p/include/x/A.td"),
        ("llvm/IR/A.td", ["IR/A.td"], "IR/A.td"),
        ("x/A.td", ["p/y/A.td"], None),
    ],
)
def test_an_include_resolves_to_the_nearest_file(name, paths, expected):
    assert graph(dict.fromkeys(paths, "")).resolve("p/lib/T/Root.td", name) == expected


def test_only_live_includes_are_followed():
    root = '// include "b.td"\n#ifdef X\ninclude "b.td"\n#endif\ndef A { code c = [{\n#include "b.td"\n}]; }\n'
    files = graph({"a.td": root + 'include "c.td" include "gone.td"', "b.td": "", "c.td": ""})
    assert [visit.path for visit in files.visits("a.td")] == ["c.td", "a.td"]
    assert files.missing == {"gone.td": "a.td"}


def test_cycles_and_diamonds_end_quickly():
    files = graph({f"{n}.td": f'include "{(n + 1) % 50}.td"\n' * 2 for n in range(50)})
    assert len(files.visits("0.td")) == 50
