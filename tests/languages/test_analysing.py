"""Choosing a language, surviving an analyser's failure, and reading a listing's rows."""

import pytest

from refscope.languages.analysing import analyse, analyse_documents
from refscope.languages.cpp import analyser as cpp
from refscope.model import Document, Excerpt, Row
from tests.languages.lit.reading import read_rows


def rows_of(*texts, searched=()):
    return Excerpt(tuple(Row(10 * number, text) for number, text in enumerate(texts, 1)), searched)


@pytest.mark.parametrize(
    ("language", "paths"),
    [
        (
            "cpp",
            "a.c a.C a.cc d.ll/a.cpp A.HPP a.cu a.m a.mm a.ino a.hip a.cl a.inc a.def a.cppm config.h.cmake a.def.in",
        ),
        ("tablegen", "a.td a.td.in"),
        ("llvm", "llvm.toy.c.ll"),
        ("mir", "a.mir"),
        ("mlir", "a.mlir a.fir"),
        ("text", "a.s a.pdll CMakeLists.txt a.cmake a.py.in Makefile c .c d.cpp/README a.c.expected"),
    ],
)
def test_language_by_name(language, paths):
    assert {path: analyse(path, b"")[0] for path in paths.split()} == dict.fromkeys(paths.split(), language)


@pytest.mark.parametrize(
    ("path", "head", "language"),
    [
        ("include/vector", "// -*- C++ -*-", "cpp"),
        ("include/map", "//===---===//\n/* -*- mode: c; tab-width: 4 -*- */", "cpp"),
        ("include/set", "// vim: set ft=cpp:", "cpp"),
        ("__config_site.in", "// -*- C++ -*-", "cpp"),
        ("run", "#!/bin/sh\n# -*- C++ -*-", "text"),
        ("run.py", "// -*- C++ -*-", "text"),
        ("run", "// -*- Python -*-", "text"),
    ],
)
def test_language_by_mode_line(path, head, language):
    assert analyse(path, head.encode())[0] == language


def test_a_failure_costs_one_file_its_analysis_and_no_word(monkeypatch):
    working = cpp.analyse
    monkeypatch.setattr(cpp, "analyse", lambda text: 1 / 0 if b"odd" in text else working(text))
    documents = [Document("a.c", b"", b"int odd; // too"), Document("b.c", b"", b"void f() {}")]
    (_, language, odd), (_, _, fine) = analyse_documents(documents)
    assert (language, odd.references.names) == ("cpp", [b"int", b"odd", b"too"])
    assert "cpp analyser failed (ZeroDivisionError" in odd.problem
    assert (fine.problem, len(fine.functions)) == (None, 1)


def test_documents_come_back_in_order():
    contents = [b"one", rows_of("two();"), b"three " * 100_000, b"four", b"five"]
    documents = [Document(p, b"", c) for p, c in zip(("a.ll", "b.txt", "c.s", "d.mir", "e.ll"), contents, strict=True)]
    found = [(d.path, language, analysis.references.names[0]) for d, language, analysis in analyse_documents(documents)]
    assert found == [
        ("a.ll", "llvm", b"one"),
        ("b.txt", "cpp", b"two"),
        ("c.s", "text", b"three"),
        ("d.mir", "mir", b"four"),
        ("e.ll", "llvm", b"five"),
    ]


@pytest.mark.parametrize(
    ("path", "row", "language"),
    [
        ("paste.txt", "    .addUse(Hi)", "cpp"),
        ("paste.txt", "  return Count", "cpp"),
        ("paste.txt", '  printf("%d:x = call", n);', "cpp"),
        ("paste.txt", "  case ISD::ADD: // i32 %x", "cpp"),
        ("paste.txt", "  %2:_(s32) = G_FADD %0, %1", "mir"),
        ("paste.txt", "  ; GFX9-NEXT: [[A:%[0-9]+]]:vgpr_32 = COPY $vgpr0", "mir"),
        ("paste.txt", "  %r = call float @llvm.toy.rcp.f32(float %x)", "llvm"),
        ("paste.txt", "; GCN-NEXT: v_mov_b32_e32 v0, s0", "llvm"),
        ("paste.txt", "; RUN: llc -global-isel < %s", "llvm"),
        ("paste.txt", 'defm ADD : Binary<"add", 1>;', "tablegen"),
        ("lib/Toy.td", "  x(y);", "tablegen"),
        ("utils/run.py", "  x(y);", "text"),
    ],
)
def test_language_of_rows(path, row, language):
    assert read_rows(path, rows_of(row)).language == language


@pytest.mark.parametrize(
    ("path", "first"), [("a.cpp", "/* open"), ("a.td", "/* open"), ("a.td", "x = [{ //"), ("a.ll", '"')]
)
def test_a_row_does_not_affect_the_next(path, first):
    assert read_rows(path, rows_of(first, "word", "; // word")).lines_of("word") == [2]


def test_check_rows_need_no_run_line():
    ir = read_rows("a.ll", rows_of("; GFX9: word", "; gfx-NEXT: word", "; FIXME: word", "; Some: word"))
    assert ir.lines_of("word") == ir.lines_of("word", "check") == [1, 2]
    source = read_rows("a.cpp", rows_of("// CHECK: word", "// X86-NEXT: word", "// X87: word"))
    assert source.lines_of("word") == [1, 2]


def test_only_the_searched_variable_is_bound():
    reading = read_rows("a.ll", rows_of("; A: [[X:.]] [[Y:.]]", "; A: [[X]] [[Y]]", searched=("X",)))
    assert reading.symbols(2) == "A:check X>1 Y"


@pytest.mark.parametrize("searched", [("grow",), ()])
def test_a_tag_marks_the_definition(searched):
    excerpt = Excerpt((Row(3, "  grow,", tag="enumerator"), Row(9, "  f(grow);")), searched)
    reading = read_rows("paste.txt", excerpt)
    assert (reading.lines_of("grow", "def"), reading.lines_of("grow")) == ([1], [1, 2])
