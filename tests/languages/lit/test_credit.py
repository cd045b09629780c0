"""Which function a check line belongs to. Each line of a case that ends in `=> name` states its function."""

from textwrap import dedent

import pytest

from tests.languages.lit.reading import read

CASES = {
    "labels-above.ll": """
        ; CHECK-LABEL: {{^}}f: => f
        ; CHECK: add => f

        ; CHECK-NOT: sub => f
        declare void @other() => None
        define void @f() { ret void }

        ; CHECK: .LCPI1_0 => g
        ; CHECK-LABEL: _g: => g
        ; CHECK-LABEL: entry: => g
        define void @g() { ret void }
    """,
    "labels-below.ll": """
        define void @f() { ret void }
        ; CHECK-LABEL: define void @f( => f
        ; CHECK: call void @g( => f
        define void @g() { ret void }
        ; CHECK: g: => g
        ; CHECK: ret => g
        ; CHECK: attributes #0 = { cold } => None
        ; CHECK-NEXT: more => None
    """,
    "all-at-the-top.ll": """
        ; CHECK: @table = constant => None

        ; CHECK-LABEL: Analysis for function 'g' => g
        ; CHECK-NEXT: cost => g
        ; CHECK-LABEL: Analysis for function 'f' => f
        ; CHECK-LABEL: define void @f.outlined( => None
        ; CHECK: ret => None

        define void @f() { ret void }
        define void @g() { ret void }
    """,
    "no-labels.ll": """
        ; CHECK: one two => f
        define void @f() { ret void }
        ; CHECK: three four => f

        ; CHECK: five six => g

        define void @g() { ret void }
    """,
    "no-labels-below.ll": """
        define void @f() { ret void }

        ; CHECK: one two => f

        define void @g() { ret void }

        ; CHECK: three four => g
    """,
    "whole-module.ll": """
        ; CHECK: error: bad module => None

        @g = global i8 0 ; CHECK: global i8 => None
        define void @f() { ret void }
        define void @h() { ret void }
    """,
    "machine.mir": """
        # CHECK-LABEL: name: g => g
        # CHECK: COPY x => g
        ---
        name: f
        body: |
          ; CHECK: RET => f
        ...
        # CHECK-LABEL: name: h => h
        ---
        name: h
        ...
        ---
        name: g
    """,
    "mangled.cpp": """
        namespace n { struct S { S(); ~S(); void m(); }; }
        n::S::S() {}
        n::S::~S() {}
        void n::S::m() {}
        // CHECK-LABEL: define {{.*}} @_Z4freei( => free
        int free(int) { return 0; }
        // CHECK-LABEL: @_ZN1n1S1mEv( => m
        // CHECK-LABEL: @_ZN1n1SD2Ev( => ~S
        // CHECK-LABEL: @_ZN1n1SC2Ev( => S
        // CHECK-LABEL: @"?m@S@n@@QEAAXXZ"( => m

        // CHECK-LABEL: @_ZplN1n1SES0_( => operator+
        int operator+(n::S, n::S) { return 0; }
    """,
    "records.td": """
        // CHECK: enum output => None
        def A { int x = 1; }
        // CHECK: def A { => A
        // CHECK-NEXT: int x => A
        // CHECK: def B_generated { => None
        def C;
    """,
}


@pytest.mark.parametrize("path", CASES)
def test_check_lines_belong_to_the_function_they_check(path):
    lines = [line.partition(" => ") for line in ("// RUN: FileCheck\n" + dedent(CASES[path])).split("\n")]
    reading = read(path, "\n".join(text for text, _, _ in lines))
    expected = [(text, name) for text, _, name in lines if name]
    found = [(text, str(reading.function_on(number))) for number, (text, _, name) in enumerate(lines, 1) if name]
    assert found == expected
