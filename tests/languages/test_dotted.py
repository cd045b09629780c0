import pytest

from refscope.languages.analysing import analyse


def dotted(path, text):
    names, starts, ends, _ = analyse(path, text.encode())[1].references
    assert [text.encode()[start:end] for start, end in zip(starts, ends, strict=True)] == names
    return " ".join(sorted(name.decode() for name in names if b"." in name))


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "", ""),
        ("a.md", "Use `arith.addi`, or scf.for. Then é.ü", "arith.addi scf.for é.ü"),
        ("a.md", "1.5 or 2.x, a..b, a. b, c.\nd, 3.v0.4s", "v0.4s"),
        ("a.py", "x = arith.addi(a, self.b.c)", "arith.addi self.b.c"),
        ("a.s", "# RUN: mc a.s\nvadd.vv v1\n# CHECK: vadd.vx\nx.y # CHECK: z", "a.s vadd.vv vadd.vx x.y"),
        ("a.td", "def A { code d = [{ %0 = arith.addi %a // b.c\n MI.getOpcode() }]; int e = F.g; }", "arith.addi"),
    ],
)
def test_words_that_dots_join_are_one_more_symbol(path, text, expected):
    assert dotted(path, text) == expected
