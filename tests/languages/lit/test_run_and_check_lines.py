"""RUN lines, check lines and FileCheck's variables, in each kind of file."""

import pytest

from tests.languages.lit.reading import read


def symbols_of(line, path="a.ll", options=""):
    return read(path, f"// RUN: FileCheck {options}\n{line}\n".encode()).symbols(2)


@pytest.mark.parametrize("path", ["a.ll", "a.mir", "a.cpp", "a.td", "a.s"])
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("llc -global-isel --mcpu=gfx900 -O0 < %s", "llc global-isel mcpu gfx900 O0 s"),
        ("opt -passes='a-b,loop(c<no-d>)'", "opt passes a-b loop c no-d"),
        ("llc -run-pass=si-fold,dead-mi -mattr=+64bit,-sse4.1", "llc run-pass si-fold dead-mi mattr 64bit sse4.1"),
        ("%clang -triple x86--linux -DLEVEL=2", "clang triple x86--linux DLEVEL LEVEL 2"),
    ],
)
def test_run_line(path, command, names):
    assert symbols_of(f"// RUN: {command}", path).split() == [f"{name}:run" for name in ("RUN", *names.split())]


@pytest.mark.parametrize("lead", ["", "; ", "#", "! ", " * ", "/* ", "@ ", "C ", "; COM: ", "f(); // "])
def test_run_lines_follow_any_comment_sign(lead):
    assert read("a.test", f"{lead}RUN: a-b".encode()).lines_of("a-b", "run") == [1]


@pytest.mark.parametrize("line", ["; XUN: flag", "DRY_RUN: flag", 'print("; RUN: flag")', "the RUN: flag", "RUN::flag"])
def test_mentions_of_the_keyword_are_no_run_lines(line):
    assert read("a.py", line.encode()).lines_of("flag", "use") == [1]


def test_the_script_stops_at_end():
    assert read("a.ll", "; RUN: a\n; END.\n; RUN: a\n").lines_of("a") == [1]


@pytest.mark.parametrize(
    ("script", "checked"),
    [
        ("RUN: llc | FileCheck %s", "CHECK"),
        ("RUN: llc", ""),
        ("RUN: FileCheck -check-prefix=A\nXUN: FileCheck -check-prefix=B", "A"),
        ("RUN: FileCheck --check-prefix A --check-prefix=B", "A B"),
        ('RUN: FileCheck --check-prefixes="A,32"\nRUN: FileCheck', "CHECK A 32"),
        ("RUN: FileCheck %s \\\nRUN: --check-prefixes=A,\\\nRUN:  B", "A B"),
        ("RUN: FileCheck --check-prefix=A | FileCheck", "CHECK A"),
        ("RUN: FileCheck --check-prefix=CHECK-%os", "CHECK-linux"),
        ("RUN: FileCheck --check-prefix=-O0", "-O0"),
        ("RUN: %check_tidy %s", "CHECK CHECK-linux"),
        ("DEFINE: %{p} = B\nRUN: FileCheck --check-prefix=%{p}", "CHECK B"),
    ],
)
def test_declared_prefixes(script, checked):
    prefixes = ["CHECK", "CHECK-linux", "A", "B", "32", "-O0"]
    reading = read("a.s", "".join(f"# {prefix}: word\n" for prefix in prefixes) + script)
    assert [prefixes[line - 1] for line in reading.lines_of("word", "check")] == checked.split()


@pytest.mark.parametrize(
    ("line", "symbols"),
    [
        ("; CHECK-NEXT: fadd.s f0, 12", "CHECK:check CHECK-NEXT:check fadd.s:check f0:check"),
        ("; CHECK-COUNT-2: x", "CHECK:check CHECK-COUNT-2:check x:check"),
        ("ret void ; CHECK: ret", "ret void CHECK:check ret:check"),
        ("; CHECK: end-.Lstart", "CHECK:check end:check Lstart:check"),
        ("; CHECK: v{{[0-9a-f]+}} {{add|sub}}", "CHECK:check v:check add:check sub:check"),
        (
            "; CHECK: [[D:%[0-9]+]]:gpr = IMPLICIT_D [[D]].sub0",
            "CHECK:check D:def gpr:check IMPLICIT_D:check D>2 sub0:check",
        ),
        ("; CHECK: v[[[LO:.]]:[[HI:.]]] v[i]", "CHECK:check v:check LO:def HI:def v:check i:check"),
        ("; CHECK: [[#%.8X,A:]] [[#B:A-1]] [[#max(A,B)]]", "CHECK:check A:def B:def A>2 max:check A>2 B>2"),
        ("; CHECK: [[@LINE-1]]", "CHECK:check LINE:check"),
        ("; CHECK{LITERAL}: [[x]]", "CHECK:check LITERAL:check x:check"),
        ("; CHECK{ LITERAL }: [[x]]", "CHECK:check LITERAL:check x:check"),
        ("; CHECK{LITERAL, LITERAL}: [[x]]", "CHECK:check LITERAL:check LITERAL:check x:check"),
        ("; CHECK{ other }: x", ""),
        ("; COM: CHECK: x", ""),
        ("; OTHER: x", ""),
        ("; NO-CHECK: x", ""),
        ("; CHECK x", ""),
    ],
)
def test_check_line_in_ir(line, symbols):
    assert symbols_of(line) == symbols


@pytest.mark.parametrize(
    ("script", "checked"),
    [
        ("RUN: FileCheck --check-prefixes=A,B --comment-prefixes=MY", "COM:A COM:B"),
        ("RUN: FileCheck --check-prefix=A --comment-prefixes=MY\nRUN: FileCheck --check-prefix=B", "COM:A MY:B"),
        ("RUN: FileCheck --check-prefix=A --comment-prefixes=MY | FileCheck --check-prefix=A", "COM:A MY:A"),
        ("DEFINE: %{o} = --comment-prefixes=MY\nRUN: FileCheck --check-prefix=A %{o}", "COM:A"),
    ],
)
def test_comment_prefixes_hold_for_their_own_command(script, checked):
    leads = ["COM:A", "COM:B", "MY:A", "MY:B"]
    reading = read("a.s", "".join(f"# {lead.replace(':', ': ')}: word\n" for lead in leads) + script)
    assert [leads[line - 1] for line in reading.lines_of("word", "check")] == checked.split()


def test_a_dotted_name_on_a_check_line_is_also_its_words_outside_ir():
    line = "// CHECK: a.b @llvm.c 7"
    assert symbols_of(line, "a.cpp").replace(":check", "") == "CHECK a a.b b llvm.c"
    assert symbols_of(line, "a.s").replace(":check", "") == "CHECK a a.b b llvm llvm.c c 7"


def test_text_keeps_every_other_word_once():
    assert symbols_of("fadd.s f0, 1 # sum CHECK: f0", "a.s") == "fadd fadd.s s f0 1 sum CHECK:check f0:check"


def test_check_lines_need_a_test_in_cpp_but_not_in_ir():
    assert read("a.cpp", 'auto s = R"(\n CHECK: G_ADD\n)"; // CHECK: G_ADD').lines_of("G_ADD") == []
    assert read("a.ll", "; CHECK: G_ADD").lines_of("G_ADD", "check") == [1]


def test_bare_test_lines_in_cpp_are_not_code_as_well():
    reading = read("a.c", "int word;\n#if 0\nRUN: FileCheck\nCHECK: word\n#endif")
    assert [reading.symbols(line) for line in (4, 1)] == ["CHECK:check word:check", "int word:def"]


def test_a_use_binds_to_the_latest_definition_that_its_runs_see():
    reading = read(
        "a.ll",
        """
        ; RUN: FileCheck --check-prefixes=ALL,A -DWIDTH=32
        ; RUN: FileCheck --check-prefixes=ALL,B -D#WIDTH=64 -DONLY_B=1
        ; ALL: [[X:.*]] [[$X:.*]] [[#N:]]
        ; A: [[X:.*]]
        ; B: [[X]] [[#WIDTH]] [[#N:N+1]]
        ; A: [[X]] [[WIDTH]] [[$X]] [[ONLY_B]] [[#N]]
        """,
    )
    assert reading.lines_of("WIDTH", "def") == [1, 2]
    assert reading.symbols(5) == "B:check X>3 WIDTH>2 N:def N>3"
    assert reading.symbols(6) == "A:check X>4 WIDTH>1 X>3 ONLY_B N>3"


@pytest.mark.parametrize("path", ["a.ll", "a.c"])
def test_a_continued_run_line_is_one_statement(path):
    reading = read(path, "// RUN: a \\\n// RUN: b \\\n// RUN: | FileCheck\n// RUN: d\n// CHECK: e\nint f;\n")
    first, second, third, *others = (reading.statement_on(line) for line in range(1, 7))
    assert first == second == third
    assert len({first, *others}) == 4


def test_a_statement_resumes_after_a_check_line():
    reading = read("a.c", "// RUN: FileCheck\nint x = f(a,\n// CHECK: c\n  b +\n c);")
    assert reading.statement_on(2) == reading.statement_on(4) != reading.statement_on(3)
