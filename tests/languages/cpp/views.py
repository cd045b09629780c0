"""Renders an analysis as text that a test can compare, and checks what must hold of every analysis."""

import re
from collections.abc import Iterable

import numpy as np

from refscope.index.analysis import USE, Analysis, Function, Labelled, References
from refscope.languages.cpp import analyser as cpp
from refscope.model import ROLES


def analyse(source: str) -> Analysis:
    text = source.encode()
    analysis = cpp.analyse(text)
    check_contract(text, analysis)
    return analysis


def names(references: References) -> list[str]:
    return [name.decode() for _, name in sorted(zip(references.starts.tolist(), references.names, strict=True))]


def with_roles(text: bytes, analysis: Analysis) -> str:
    """The text with `@role` after each reference that is not a plain use."""
    pieces, done = [], 0
    for end, role in sorted(zip(analysis.references.ends.tolist(), analysis.references.roles.tolist(), strict=True)):
        if role != USE:
            pieces += text[done:end], b"@" + ROLES[role].encode()
            done = end
    return (b"".join(pieces) + text[done:]).decode()


def without_roles(marked: str) -> str:
    return re.sub(r"@[a-z]+", "", marked)


def bracketed(source: str, stretches: Iterable[Function | Labelled]) -> str:
    """The source with « and » around each stretch."""
    text = source.encode()
    marks = [mark for stretch in stretches for mark in ((stretch.start, "«"), (stretch.end, "»"))]
    for offset, mark in sorted(marks, key=lambda mark: -mark[0]):
        text = text[:offset] + mark.encode() + text[offset:]
    return text.decode()


def unbracketed(marked: str) -> str:
    return marked.replace("«", "").replace("»", "")


def check_contract(text: bytes, analysis: Analysis) -> None:
    references = analysis.references
    spans = list(zip(references.starts.tolist(), references.ends.tolist(), strict=True))
    assert [text[start:end] for start, end in spans] == references.names
    assert len(references.roles) == len(spans) == len(set(spans))
    for subset in (analysis.qualified, analysis.opcodes):
        for name, start, end in zip(subset.names, subset.starts.tolist(), subset.ends.tolist(), strict=True):
            assert name.rpartition(b"::")[2] == text[start:end]
    for start, end in zip(analysis.registered.starts, analysis.registered.ends, strict=True):
        assert bytes([text[start - 1], text[end]]) in (b'""', b"<>")

    open_ends: list[int] = []
    for function in sorted(analysis.functions, key=lambda function: (function.start, -function.end)):
        assert function.name and function.qualified_name.endswith(function.name)
        assert not {"\0", "\n"} & set(function.qualified_name)
        assert 0 <= function.start <= function.name_start < function.name_end <= function.end <= len(text)
        while open_ends and open_ends[-1] <= function.start:
            open_ends.pop()
        assert not open_ends or function.end <= open_ends[-1], "functions overlap without nesting"
        open_ends.append(function.end)
    for stretch in (*analysis.builders, *analysis.arms):
        assert 0 <= stretch.start < stretch.end <= len(text) and stretch.labels and all(stretch.labels)
    if analysis.statements:
        starts, heads = analysis.statements
        assert starts[0] == 0 and (np.diff(starts) > 0).all() and starts[-1] <= len(text)
        assert (heads <= np.arange(len(heads))).all() and (heads[heads] == heads).all()
