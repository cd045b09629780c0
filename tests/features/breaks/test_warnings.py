"""Sources that do not say which release they are, and reports that may be short."""

import pytest

from refscope.features.breaks.report import find_breaks


def base(header, parameters, name, inline):
    return {
        f"include/kit/{header}": "struct Arena;\n",
        "include/kit/Kit.h": f"void copy({parameters});\nvoid {name}();\n",
        "include/kit/Kit.td": f"class Copy<{parameters}>;\n",
        "include/kit/Inline.h": f"inline int {name}Width() {{ return {inline}; }}\n",
        **{f"include/kit/Part{number}.h": f"int {name}{number};\n" for number in range(24)},
    }


OLD = base("Arena.h", "int To", "start", 1)
NEW = base("Memory.h", "int To, int From", "begin", 1)
FOLDERS = {
    "name/a.cpp": '#include "kit/Kit.h"\nvoid run() { start(); }\n',
    "call/a.cpp": '#include "kit/Kit.h"\nvoid run() { copy(1); }\n',
    "header/a.cpp": '#include "kit/Kit.h"\n#include "kit/Arena.h"\n',
    "record/a.td": 'include "kit/Kit.td"\ndef a : Copy<1>;\n',
    "lonely/a.cpp": "int main() { return 0; }\n",
    "conflict/a.cpp": '#include "kit/Inline.h"\nint width = startWidth();\n',
    "include/kit/Inline.h": base("", "", "start", 2)["include/kit/Inline.h"],
}


@pytest.fixture(scope="module")
def reader(index):
    return index(old=OLD, new=NEW, fork=FOLDERS, later=base("Arena.h", "int To", "open", 1))


@pytest.mark.parametrize("folder", ["name", "call", "header", "record"])
def test_a_swap_that_hides_one_error_gets_a_warning(reader, folder):
    right, swapped = (find_breaks(reader, "fork", *bases, [folder]) for bases in (("old", "new"), ("new", "old")))
    assert (right.error_lines, right.warnings) == (1, [])
    assert "may be swapped, as 1 of the fork's lines would build only on old" in swapped.warnings[0]


@pytest.mark.parametrize(
    ("sources", "paths", "warning"),
    [
        (("later", "old", "new"), ["Arena.h"], "old may not be the base of later, as 26 of the 28 files"),
        (("old", "old", "fork"), ["Arena.h"], "old and fork seem unrelated"),
        (("fork", "old", "new"), ["lonely"], "fork seems unrelated to old"),
        (("fork", "old", "new"), ["conflict"], "conflicts with the fork's edits: in include/kit/Inline.h"),
    ],
)
def test_a_report_says_why_it_may_be_short(reader, sources, paths, warning):
    assert warning in "\n".join(find_breaks(reader, *sources, paths).warnings)
