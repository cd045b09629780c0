"""The search server's documents, and how well each store ranks functions."""

from contextlib import closing
from itertools import compress
from pathlib import Path

from bench.processes import Refscope
from bench.report import Report
from bench.sizes import ask_server, merged_bytes
from refscope.features.ranking.asking import about
from refscope.features.search import find
from refscope.index.passages import covered_files
from refscope.index.reader import IndexReader
from refscope.store.opening import open_store

_FIRST = 5
_ADD_USE_IN_LEGALIZE = {"bool": {"filter": [{"term": {"symbols": "addUse"}}, {"wildcard": {"function": "legalize*"}}]}}


def questions() -> dict[str, set[str]]:
    lines = Path(__file__).with_name("questions.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {question: set(answers.split()) for question, answers in rows}


def measure_ranking(report: Report, name: str, refscope: Refscope, source: str) -> None:
    with closing(open_store(refscope.settings)) as store:
        reader = IndexReader(store)
        answered = [
            any(each.function in right for each in about(reader, question, source, limit=_FIRST).functions)
            for question, right in questions().items()
        ]
    report.ratio(
        f"{name}: `about` has a right function in its first five", sum(answered), len(answered), "questions", "all"
    )


def measure_documents(report: Report, refscope: Refscope, source: str) -> None:
    """The store holds one source, which is all of LLVM 19 or its core corpus. This merges the index of functions."""
    request = {"size": 100, "query": _ADD_USE_IN_LEGALIZE}
    hits = ask_server(refscope, "POST", f"source.{source}/_search", request)["hits"]["hits"]
    found = {(hit["_source"]["path"], hit["_source"]["qualified_function"]) for hit in hits}
    with closing(open_store(refscope.settings)) as store:
        reader = IndexReader(store)
        expected = {(hit.path, hit.qualified_function) for hit in find(reader, "addUse in:legalize*")}
        segments = reader.source(source).segments
        covered = sum(file.size for each in segments for file in compress(each.files(), covered_files(each)))
    report.check(
        "A plain `_search` gives the 30 `legalize*` functions with `addUse`", len(hits) == 30 and found == expected
    )

    size = merged_bytes(refscope, "functions")
    report.ratio("Search server: the documents, once merged", size, covered, "bytes", "the text that they cover", 0.8)
