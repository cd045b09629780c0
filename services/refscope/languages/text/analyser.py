"""Every word is a reference, and so is every dotted name. A text with RUN lines is a lit test too."""

from collections.abc import Sequence

from refscope.index.analysis import Analysis
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import analyse_texts
from refscope.languages.lit.script import read_script
from refscope.languages.text.linalg import named_operations


def analyse_files(texts: Sequence[bytes]) -> list[Analysis]:
    analyses = analyse_texts(texts, list(map(read_script, texts)))
    for text, analysis in zip(texts, analyses, strict=True):
        analysis.registered = named_operations(text)
    return analyses


def analyse_listing(rows: Sequence[bytes]) -> Analysis:
    text = b"\n".join(rows)
    return analyse_texts([text], [guess_script(text, strict=False)])[0]
