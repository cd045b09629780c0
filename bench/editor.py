"""How long an editor waits for a definition and for a hover, against ripgrep."""

import argparse
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.processes import Refscope
from bench.queries import Queries, Ripgrep, percentile_95
from bench.report import Report
from refscope.features.navigation.names import TABLEGEN_KEYWORDS
from refscope.index.reader import IndexReader
from refscope.matching.keywords import keywords
from refscope.store.opening import open_store

_PLACES = 300
_TARGET = 1 / 20
# How often each language is drawn.
_SHARES = {"cpp": 14, "tablegen": 3, "mir": 1, "llvm": 1, "mlir": 1}
_NAME = re.compile(r"\b[A-Za-z_]\w+")
_COMMENT_OR_STRING = re.compile(r'//|/\*|^\s*[*;]|^# |"')


class Place(NamedTuple):
    path: str
    text: str
    line: int
    character: int


def places(refscope: Refscope, folder: Path, source: str, seed: int) -> Iterator[Place]:
    """Names in code, each in a file of its own, which is drawn by its size."""
    with closing(open_store(refscope.settings)) as store:
        files = IndexReader(store).source(source).files()
    by_language = {language: [file for file in files if file.language == language] for language in _SHARES}
    languages = [language for language, share in _SHARES.items() if by_language[language] for _ in range(share)]
    draw, skipped = random.Random(seed), keywords() | TABLEGEN_KEYWORDS
    while True:
        some = by_language[draw.choice(languages)]
        (file,) = draw.choices(some, [each.lines for each in some])
        text = (folder / file.path).read_text("utf-8", "replace")
        rows = text.split("\n")
        line = draw.randrange(len(rows))
        code = _COMMENT_OR_STRING.split(rows[line])[0]
        if code.isascii() and (names := [each for each in _NAME.finditer(code) if each[0] not in skipped]):
            yield Place(file.path, text, line, draw.choice(names).start())


def measure_editor(
    report: Report, refscope: Refscope, folder: Path, source: str, time_ripgrep: Callable[[], list[float]]
) -> None:
    """Each kind of request has a new process, which nothing has warmed. It is asked as soon as a file is sent."""
    for seed, method in enumerate(("definition", "hover")):
        chosen = list(islice(places(refscope, folder, source, seed), _PLACES))
        theirs, ours, answered = time_ripgrep(), [], 0
        with refscope.editing(folder, source) as editor:
            for place in chosen:
                editor.open(place.path, place.text)
                started = time.perf_counter()
                answered += bool(editor.at(method, place.path, place.line, place.character))
                ours.append(time.perf_counter() - started)
                editor.close_file(place.path)
        word = median(theirs + time_ripgrep())
        title = f"`refscope lsp`: {method} at {len(ours)} names ({answered} with an answer), median"
        report.ratio(title, median(ours), word, "s", "`rg -nw`")
        report.ratio(f"`refscope lsp`: {method}, 95th percentile", percentile_95(ours), word, "s", "`rg -nw`", _TARGET)
        report.ratio(f"`refscope lsp`: {method}, the first request", ours[0], word, "s", "`rg -nw`")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.editor", description=__doc__)
    parser.add_argument("store", help="a store that has the monorepo")
    parser.add_argument("llvm", type=Path, help="the monorepo's folder")
    parser.add_argument("--source", default="llvm", help="its name in the store")
    arguments, report = parser.parse_args(), Report()
    refscope, folder = Refscope(arguments.store), arguments.llvm.resolve()
    report.section("An editor")
    ripgrep = Ripgrep(folder, Queries(refscope, arguments.source))
    measure_editor(report, refscope, folder, arguments.source, ripgrep.word_times)
    return bool(report.failures)


if __name__ == "__main__":
    sys.exit(main())
