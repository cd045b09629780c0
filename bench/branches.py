"""What a changed tree, a branch and many branches cost."""

from statistics import median

from bench.processes import Api, Refscope
from bench.queries import SEARCH, Queries
from bench.report import Report
from bench.sizes import settled_bytes
from bench.trees import Tree

_BRANCHES = 50
_RESOLVED = (
    "MachineInstr::getOpcode", "SmallVector::push_back", "ISD::FADD", "Value::getType", "MachineInstrBuilder::addUse",
    "APInt::isZero", "Function::getName", "DebugLoc", "SDValue::getNode", "LLT::scalar",
)  # fmt: skip
_FACETS, _SAMPLED = "/api/v1/facets", 10
_HEADER, _METHOD = "llvm/include/llvm/CodeGen/MachineInstr.h", b"  unsigned getOpcode() const"


def measure_changes(
    report: Report, name: str, refscope: Refscope, tree: Tree, source: str, first_seconds: float
) -> None:
    """The tree is stored as `source` already. It is left with ten files and a header changed."""
    size = settled_bytes(refscope)
    with tree.changed(len(tree.paths) // 100, seed=1):
        seconds = refscope("ingest", tree.folder, "--source", "branch").seconds
    report.ratio(
        f"{name}: ingest of a branch with 1% of files changed", seconds, first_seconds, "s", "first ingest", 0.1
    )
    report.ratio(f"{name}: what it adds to the store", settled_bytes(refscope) - size, size, "bytes", "store", 0.05)
    refscope("remove", "branch")
    with tree.changed(10, seed=2, suffix=".cpp"):
        seconds = refscope("ingest", tree.folder, "--source", source).seconds
        title = f"{name}: ingest again after 10 `.cpp` files changed"
        report.ratio(title, seconds, first_seconds, "s", "first ingest", 0.05)
        with tree.edited([_HEADER], _add_method):
            seconds = refscope("ingest", tree.folder, "--source", source).seconds
        title = f"{name}: ingest again after a method is added to `MachineInstr.h`"
        report.ratio(title, seconds, first_seconds, "s", "first ingest", 0.25)


def _add_method(text: bytes) -> bytes:
    at = text.index(_METHOD)
    return text[:at] + b"  bool isBenchmarked() const;\n" + text[at:]


def measure_many_branches(
    report: Report, name: str, refscope: Refscope, twin: Refscope, tree: Tree, queries: Queries, first_seconds: float
) -> None:
    """Both stores hold the tree. `twin` gets no branch, so that the two can be asked in turn."""
    ingests = []
    for number in range(_BRANCHES):
        with tree.changed(len(tree.paths) // 100, seed=100 + number):
            ingests.append(refscope("ingest", tree.folder, "--source", f"branch-{number}").seconds)
    title = f"{name}: ingest of a branch with 1% of files changed, median"
    report.ratio(title, median(ingests), first_seconds, "s", "first ingest", 0.1)
    with refscope.serving() as api, twin.serving() as twin_api:
        queries.warm(api)
        queries.warm(twin_api)
        (among_many, same_answers), (alone, answers) = queries.ask_symbols_in_turn(api, twin_api)
    title = f"{name}: median query with {_BRANCHES} branches stored"
    report.ratio(title, median(among_many), median(alone), "s", "none,", 1.5)
    with refscope.serving() as api:
        _measure_all_sources(report, name, api, queries)
    for number in range(_BRANCHES):
        refscope("remove", f"branch-{number}")
    with refscope.serving() as api:
        same = answers == same_answers == queries.ask_symbols(api)[1]
    report.check(f"{name}: the same answers with them, and after removing them", same)


def _measure_all_sources(report: Report, name: str, api: Api, queries: Queries) -> None:
    """Each query is asked of one source and of all in turn, so that the machine's drift falls on both."""

    def compare(title: str, route: str, asked: list[str], most: float | None, **parameters: str) -> None:
        scope = queries.scope.strip()
        pairs = [[api.get(route, q=text, **parameters) for text in (f"{scope} {q}", q)] for q in asked]
        one, every = (median(seconds for seconds, _ in replies) for replies in zip(*pairs, strict=True))
        report.ratio(f"{name}: {title} over all {_BRANCHES + 1} sources, median", every, one, "s", "one source", most)
        if route == SEARCH:
            # A branch's added comment holds none of these queries' symbols, but a text may be in it.
            totals = [(alone["total"], together["total"]) for (_, alone), (_, together) in pairs]
            counted = [(a["lines"] * (_BRANCHES + 1), b["lines"]) for a, b in totals if a["exact"] and b["exact"]]
            holds = all(expected == lines or (title == "text" and expected < lines) for expected, lines in counted)
            report.check(f"{name}: {title}, {len(counted)} of {len(asked)} counted in full and in each source", holds)

    queries.warm(api)
    queries.warm(api, scope="")
    compare("a symbol", SEARCH, queries.symbols, 5, explain="false")
    compare("`symbol:`", SEARCH, [f"symbol:{each}" for each in _RESOLVED], 5, explain="false")
    compare("text", SEARCH, [text.query for text in queries.texts], 5, explain="false")
    compare("a symbol with `merge`", SEARCH, queries.symbols, 5, explain="false", merge="true")
    compare("the facet `function`", _FACETS, queries.symbols[::_SAMPLED], None, by="function")
    compare("`suggest`", "/api/v1/suggest", queries.typed[::_SAMPLED], None)
