"""The symbols, roles and functions of IR and MIR."""

import pytest

from refscope.languages.llvm.analyser import analyse_files
from tests.languages.lit.reading import read


@pytest.mark.parametrize(
    ("line", "symbols"),
    [
        ("declare float @llvm.toy.rcp.f32(float) #0", "declare float llvm.toy.rcp.f32:decl float"),
        ("  %r.1 = call i8 @f(ptr @g) ; f again", "r.1:def call i8 f:call ptr g"),
        ('  invoke void @"quoted"() to label %ok', "invoke void quoted:call to label ok"),
        ("  %5 = fadd half 1.0e+00, 0xH3C00", "fadd half"),
        ("  %.x..y = add i8 %a, -1", "x..y:def add i8 a"),
        ("if.then: ; preds = %entry", "if.then:def"),
        ("  br label %next ; weight = 1", "br label next"),
        ("%struct.S = type { %struct.T }", "struct.S:def type struct.T"),
        ('@s = constant [4 x i8] c"a;b\\0Ac" ; d', "s:def constant x i8 c a b c"),
        ('attributes #0 = { "work-group-size"="1,64" }', "attributes work-group-size"),
        ("define i8 @f(%struct.S %v, %struct.T) { ret i8 0 }", "define i8 f:def struct.S v:def struct.T ret i8"),
        ("  %größe = add i8 1, 2 ; “é”", "größe:def add i8"),
    ],
)
def test_ir_line(line, symbols):
    assert read("a.ll", line.encode()).symbols(1) == symbols


@pytest.mark.parametrize(
    ("line", "symbols"),
    [
        ("%1:gpr = COPY %0.sub0", "gpr COPY sub0"),
        ("%lo:_(s32), %hi:_(s32) = G_UNMERGE %v", "lo:def _ s32 hi:def _ s32 G_UNMERGE v"),
        ("$x0 = ADD $x1, implicit-def $flags ; why", "x0:write ADD x1 implicit-def flags"),
        ("BR %bb.1", "BR bb.1"),
        ("SEQ %subreg.sub0, %vec.sub1", "SEQ subreg.sub0 sub0 vec vec.sub1 sub1"),
        ("LOAD :: (load from %ir.p.addr)", "LOAD load from ir.p.addr p.addr"),
        ("G_INTRINSIC intrinsic(@llvm.toy.rcp)", "G_INTRINSIC intrinsic llvm.toy.rcp"),
        ("RET # not %ir.this", "RET"),
        ("#dbg_value(i8 %x) #0 cold", "dbg_value i8 x cold"),
    ],
)
def test_mir_line(line, symbols):
    assert read("a.mir", f"name: f\nbody: |\n  {line}\n".encode()).symbols(3) == symbols


def test_ir_functions_end_at_their_own_brace():
    reading = read(
        "a.ll",
        """
        define internal { i8, i8 } @first({ i8 } %a) {
          call void asm "}", ""() ; }
          ret { i8, i8 } { i8 1, i8 2 }
        }
        @between = global { i8 } { i8 0 }
        define void @"one line"() { ret void }
        ; define void @commented() {
        define void
            @wrapped(i8 %a) {
          ret void }
        declare void @outside()
        define void @unclosed() {
          ret void
        define void @last() {
        }
        """,
    )
    assert [reading.function_on(line) for line in range(1, 16)] == [
        *["first"] * 4, None, "one line", None, *["wrapped"] * 3, None, *["unclosed"] * 2, *["last"] * 2
    ]  # fmt: skip
    assert [function.name for function in reading.analysis.functions if function.file_local] == ["first"]


def test_mir_has_machine_functions_and_embedded_ir():
    reading = read(
        "a.mir",
        """
        --- |
          define void @f() #0 {
            ret void
          }
          attributes #0 = { nounwind }
        ...
        ---
        name:  f   # the first
        stack:
          - { id: 0,
              name: slot }
        ...
        ---
        alignment: 4
        name: 'g h'

        # About the next one.
        ---
        name: i.j
        """,
    )
    assert [reading.function_on(line) for line in (2, 4, 5, 8, 11, 14, 15, 17, 19)] == [
        "f", "f", None, "f", "f", "g h", "g h", None, "i.j"
    ]  # fmt: skip
    assert reading.lines_of("f", "def") == [2, 8]
    assert reading.symbols(5) == "attributes nounwind"


@pytest.mark.parametrize("following", [[], [b"ret void"]])
def test_a_cut_off_define_ends_an_open_function_whatever_file_follows(following):
    text = b"define void @f() {\n  ret void\ndefine"
    (function,) = analyse_files([text, *following])[0].functions
    assert text[function.start : function.end] == b"define void @f() {\n  ret void"
