"""Statements, which `with:` searches, and the arms of switches, which `under:` searches."""

import re

import pytest

from tests.languages.cpp.views import analyse


def probes(source):
    """The offset of each one-letter name."""
    return {found[0]: found.start() for found in re.finditer(r"(?<![\w'])[a-z](?![\w'])", source)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a(b)\n  .c(d);\ne;", "abcd e"),
        ("if (a &&\n b) c; else d;", "ab c d"),
        ("for (a; b; c) { d; } e;", "abc d e"),
        ("do a; while (b); c;", "a b c"),
        ("switch (a) { case b: c; default: d; }", "a b c d"),
        ("int a[] = {b, {c}}; d;", "abc d"),
        ("a(b, [&] { c; d; }, e); f;", "abe c d f"),
        ("auto a = [] { return [] { b; }(c); }(d);", "ad b c"),
        ("a = b ? c : d;", "abcd"),
        ('a(";", /* ; */ b);', "ab"),
        ("a(b,\n#if c\n d,\n#endif\n e);", "abde c"),
        ("a;\n#define M b; c\nd;", "a b c d"),
        ("LOG(a)\nreturn b;", "a b"),
        ("try { a; } catch (E b) { c; }", "a b c"),
        ("DEBUG({ a; b; }); c;", "a b c"),
    ],
)
def test_names_that_share_a_statement(body, expected):
    source = f"void run() {{\n{body}\n}}"
    starts, heads = analyse(source).statements
    statements = {}
    for name, offset in probes(source).items():
        head = heads[starts.searchsorted(offset, "right") - 1]
        statements[head] = statements.get(head, "") + name
    assert list(statements.values()) == expected.split()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("case A: a; break; case B: b; break; default: c;", "a=A b=B c=default"),
        ("case A: case Toy::B: a; return; case C: b;", "a=A,Toy::B b=C"),
        ("case A: a; case B: b; [[fallthrough]]; case C: c; break; case D: d;", "a=A b=A,B c=A,B,C d=D"),
        ("case A: { a; break; } case B: { b; } break; case C: c;", "a=A b=B c=C"),
        ("case A: if (a) break; case B: b;", "a=A b=A,B"),
        ("case A: if (a) return; else { throw b; } case B: c;", "a=A b=A c=B"),
        ("case A: if (a) return; else if (b) return; case B: c;", "a=A b=A c=A,B"),
        ("case A: while (a) { break; } case B: b;", "a=A b=A,B"),
        ("case A: run([] { return a; }); case B: b;", "a=A b=A,B"),
        ("case A: goto out; case B: continue; case C: a;", "a=C"),
        ('case A: llvm_unreachable("no"); case B: std::abort(); case C: a;', "a=C"),
        ("case A: return; again: a; case B: b;", "a=A b=A,B"),
        ("case A: switch (a) { case X: b; break; case Y: c; } d; break; case B: e;", "a=A b=A,X c=A,Y d=A e=B"),
        ("case A: switch (a) { case X: break; default: return; } case B: b;", "a=A b=A,B"),
        ("case A: switch (a) { case X: return; default: return; } case B: b;", "a=A b=B"),
        ("case 1: a; break; case -2: b; break; case ':': c;", "a=1 b=-2 c=':'"),
        ("case A ... C: a; break; case OP(D): b;", "a=A,C b=D,OP"),
        ("CASE_WIDE(A): a; break; case B: b;", "a=A,CASE_WIDE b=B"),
        ("\n#define BOTH(N) case N: case N##_W:\nBOTH(A) a; break; case B: b;", "a=A,BOTH b=B"),
        ("\n#define DONE do { return; } while (0)\ncase A: a; DONE; case B: b;", "a=A b=B"),
        ("case A: a;\n#if X\nbreak;\n#else\nreturn;\n#endif\ncase B: b;", "a=A b=B"),
        ("case A: { a; case B: b; break; } case C: c;", "a=A b=A,B c=C"),
    ],
)
def test_labels_over_each_name(body, expected):
    source = f"void run() {{ switch (kind) {{ {body} }} z; }}"
    arms = analyse(source).arms
    found = {
        name: sorted({label for arm in arms if arm.start <= offset < arm.end for label in arm.labels})
        for name, offset in probes(source).items()
    }
    assert found.pop("z") == []
    assert [f"{name}={','.join(labels)}" for name, labels in found.items()] == expected.split()
