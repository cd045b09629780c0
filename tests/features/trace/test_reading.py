import random

import pytest

from refscope.features.trace.reading.clues import Assertion, Check, Diagnostic, Frame, Message, Pass
from refscope.features.trace.reading.lines import read_clues
from refscope.features.trace.reading.logs import log_lines
from refscope.features.trace.reading.symbols import function_name
from refscope.features.trace.recognition import recognise
from refscope.languages.tablegen.diagnostic_formats import explained, needles, parse_format

HERE = {"path": "/s/a.cpp", "line": 12}
DIFF = (
    "diff --git a/t b/t\n--- a/t\n+++ b/t\n@@ -1,2 +1,2 @@\n a.c:1:1: error: odd\n-LLVM ERROR: old\n+LLVM ERROR: new\n"
)


@pytest.mark.parametrize(
    ("line", "clue"),
    [
        (" #3 0x00007f01 a::f(int) /s/a.cpp:12:3", Frame(symbol="a::f(int)", **HERE)),
        ("#3 0x00007f01 a::f(int) (/l/libA.so+0x1f)", Frame(symbol="a::f(int)", module="libA.so")),
        (
            "#3 0x00007ff6 a::f(class a::B) C:\\s\\a.cpp:12:0",
            Frame(symbol="a::f(class a::B)", path="C:\\s\\a.cpp", line=12),
        ),
        ("3  llc      0x0000000100000010 _ZN1a1fEi + 52", Frame(symbol="_ZN1a1fEi", module="llc")),
        ("3  llc      0x0000000100000010", Frame(symbol="", module="llc")),
        ("    #3 0x55 in a::f(int) /s/a.cpp:12:3", Frame(symbol="a::f(int)", **HERE)),
        ("    #3 0x55 in a::f(int) (/b/opt+0x55) (BuildId: 12ab)", Frame(symbol="a::f(int)", module="opt")),
        ("    #3 a::f(int) /s/a.cpp:12:3 (opt+0x55)", Frame(symbol="a::f(int)", module="opt", **HERE)),
        ("#3  0x000055 in a::f (this=0x1, n=2) at /s/a.cpp:12", Frame(symbol="a::f (this=0x1, n=2)", **HERE)),
        ("#0  a::f (n=2) at /s/a.cpp:12", Frame(symbol="a::f (n=2)", **HERE)),
        ("#3  0x000055 in a::f(int) () from /l/libA.so", Frame(symbol="a::f(int) ()", module="libA.so")),
        ("  * frame #0: 0x0001 opt`a::f(n=2) at /s/a.cpp:12:3 [opt]", Frame(symbol="a::f(n=2)", module="opt", **HERE)),
        ("frame #1: 0x0001 opt`a::g() [inlined] a::f() + 40", Frame(symbol="a::f()", module="opt")),
        ("0x00007FF600000001, a::f() + 0x1A bytes(s), /s/a.cpp, line 12", Frame(symbol="a::f()", **HERE)),
        ("/l/libA.so(_ZN1a1fEi+0x1a)[0x7f01]", Frame(symbol="_ZN1a1fEi", module="libA.so")),
        (
            "opt: /s/a.cpp:12: int a::f(): Assertion `c == ':'' failed.",
            Assertion(expression="c == ':'", function="int a::f()", **HERE),
        ),
        (
            "Assertion failed: (f(x, y)), function f, file /s/a.cpp, line 12.",
            Assertion(expression="f(x, y)", function="f", **HERE),
        ),
        ("Assertion failed: f(x, y), file /s/a.cpp, line 12", Assertion(expression="f(x, y)", **HERE)),
        ("Assertion failed: f(x) (/s/a.cpp: f: 12)", Assertion(expression="f(x)", function="f", **HERE)),
        ('Assertion `x && "why"\' failed.', Assertion(expression='x && "why"')),
        ("x.mlir:1:2: error: custom op 'a' is unknown", Message(text="custom op 'a' is unknown", project="mlir")),
        ("opt: /s/a.cpp:12: a::f(): Assertion `x &&", Assertion(expression="x &&", function="a::f()", **HERE)),
        ("runner-1 |  #3 0x00007f0100000000 a::f(int) /s/a.cpp:12:3", Frame(symbol="a::f(int)", **HERE)),
        ("runner-1 | 2.\tRunning pass 'Some Pass' on function '@f'", Pass(name="Some Pass", form="title")),
        (
            "x.mlir:1:2: error: unexpected error: 'a.b' op is odd",
            Message(text="is odd", operation="a.b", project="mlir"),
        ),
        ("x.td.cpp:1:2: error: odd", Diagnostic(text="odd", severity="error", is_about_c=True)),
        ("*** Bad machine code: No such block ***", Message(text="No such block")),
        ("opt: error: opt: x.ll:1:2: error: expected type", Message(text="expected type", project="llvm")),
        ("loc(\"x.mlir\":1:2): error: 'a.b' op is odd", Message(text="is odd", operation="a.b", project="mlir")),
        (
            "a.cpp(3,4): warning: odd [-Wodd,Semantic Issue]",
            Diagnostic(text="odd", severity="warning", group="odd", is_about_c=True),
        ),
        (
            "a.c:1:1: fatal error: 'a.h' file not found",
            Diagnostic(text="'a.h' file not found", severity="error", is_about_c=True),
        ),
        ("*** IR Dump After GVNPass on f ***", Pass(name="GVNPass", form="class")),
        ("# *** IR Dump After Machine Sink (machine-sink) ***:", Pass(name="machine-sink", form="flag")),
        ("*** IR Dump After Some Pass (some) ***define void @f() {", Pass(name="some", form="flag")),
        ("// -----// IR Dump After CSE (cse) //----- //", Pass(name="cse", form="flag")),
        ("/s/a.cpp:12:3: error: X86-NOT: excluded string found in input", Check(directive="X86-NOT", **HERE)),
    ],
)
def test_each_form_is_read(line, clue):
    assert read_clues([line]) == [(1, clue)]


@pytest.mark.parametrize(
    "line",
    [
        "// CHECK: a.c:1:1: error: odd",
        '  12 |   errs() << ": error: odd";',
        "; CHECK: LLVM ERROR: odd",
        "; CHECK: 2. Running pass 'Some Pass' on function '@f'",
        "#1 on my list",
        "<stdin>:3:1: note: possible intended match here",
    ],
)
def test_quoted_source_and_prose_are_no_clues(line):
    assert read_clues([line] * 4) == []


def test_filechecks_dump_is_skipped_only_if_it_ends():
    lines = log_lines(b"<<<<<<\nLLVM ERROR: a\n<<<<<<\nLLVM ERROR: b\n>>>>>> \nLLVM ERROR: c\n<<<<<<\nLLVM ERROR: d\n")
    assert [clue.text for _, clue in read_clues(lines)] == ["a", "c", "d"]


@pytest.mark.parametrize(
    "prefix",
    [
        "2025-03-01T10:00:00.1234567Z ##[error]",
        "build\tRun tests\t2025-03-01T10:00:00.1234567Z # | ",
        "\x1b_bk;t=1740823200000\x07\x1b[31m",
        "[2025-03-01T10:00:00.123Z] ",
        "10:00:00 \x1b[8mha:////4Fq+=\x1b[0m",
        "[3/9] Building\r\x1b[K",
        "^[[1m> > ",
        "#12 34.56 ",
        "[build] ",
    ],
)
def test_what_a_log_adds_is_taken_off(prefix):
    assert log_lines(f"first\n{prefix}LLVM ERROR: odd\x1b[0m\r\n".encode()) == ["first", "LLVM ERROR: odd", ""]


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN12_GLOBAL__N_11A3runEv.cold.1", "A::run"),
        ("__ZNK1a1BclEi", "a::B::operator()"),
        ("?f@B@a@@QEAAXXZ", "a::B::f"),
        ("_Zbroken", "_Zbroken"),
        ("non-virtual thunk to a::B::~B()", "a::B::~B"),
        ("std::pair<int, a::C*> const& a::B<void (int), (1 < 2)>::f<a::g()::$_0>(int) const", "a::B::f"),
        ("decltype(auto) a::cast(From *) [To = a::B, From = a::C]", "a::cast"),
        ("a::B *a::f[abi:cxx11]()::{lambda(int)#1}::operator()(int) const [clone .isra.0]", "a::f"),
        ("bool a::operator< <int>(int, int)", "a::operator<"),
        ("a::B::operator bool() const", "a::B::operator bool"),
        ("`anonymous namespace'::A::run", "A::run"),
        ("?? ()", ""),
    ],
)
def test_a_symbol_is_reduced_to_its_name(symbol, name):
    assert function_name(symbol).qualified == name


@pytest.mark.parametrize(
    ("paste", "kind", "certain"),
    [
        ("12 addUse(A);  in f()\n", "listing", True),
        ('12 fail("x: error: odd");\n13 next();\n', "listing", True),
        ("12 next();", "listing", False),
        ("0  llc 0x0000000100000010 _ZN1a1fEi + 52\n1  llc 0x0000000100000020 main + 3\n", "output", True),
        ("a.c:3:1: error: odd\n    3 | int x;\n    4 | int y;\n", "output", True),
        ("addUse in:legalize*", "output", False),
        (DIFF, "patch", True),
        (f"Please review.\n{DIFF}", "patch", True),
        (f"From 0123456789ab Mon Sep 17 00:00:00 2001\n\nIt fixes this:\nLLVM ERROR: odd\n---\n{DIFF}", "patch", True),
        (f"+ git diff\n{DIFF}+ ninja\na.c:3:1: error: odd\n", "output", True),
        (f"{DIFF}LLVM ERROR: odd\n", "output", True),
        (f"LLVM ERROR: odd\n{DIFF}", "output", True),
    ],
)
def test_listings_patches_and_output_are_told_apart(paste, kind, certain):
    found = recognise(paste.encode())
    assert (found.kind, found.certain) == (kind, certain)


def _format(chance, depth=0):
    """A format, a message that it gives, and how much of that is the format's own text."""
    written, message, own = "", "", 0
    for _ in range(chance.randrange(5)):
        kind = chance.randrange(4 if depth < 3 else 2)
        if kind == 0:
            text = chance.choice(["a ", " b", "{c}", "a a", ":"])
            part = text, text, len(text)
        elif kind == 1:
            part = chance.choice(["%0 ", "%q1 ", "%ordinal2 "]), chance.choice(["'x' ", "a a ", " "]), 1
        else:
            options = [_format(chance, depth + 1) for _ in range(chance.randint(1, 3))]
            opener, label = ("%select{", "") if kind == 2 else ("%plural{", "[1,2]:")
            part = opener + "|".join(label + each[0] for each in options) + "}0", *chance.choice(options)[1:]
        written, message, own = written + part[0], message + part[1], own + part[2]
    return written, message, own


def test_a_format_explains_whatever_it_can_print():
    chance = random.Random(0)
    for _ in range(500):
        written, message, own = _format(chance)
        parts = parse_format(written)
        assert own <= explained(parts, message) <= len(message), written
        assert any(needle in message for needle in needles(parts)), written
