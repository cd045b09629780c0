"""What a changed tree, a branch and many branches cost."""

from statistics import median

from bench.processes import Refscope
from bench.queries import Queries
from bench.report import Report
from bench.trees import Tree

_BRANCHES = 20
_HEADER, _METHOD = "llvm/include/llvm/CodeGen/MachineInstr.h", b"  unsigned getOpcode() const"


def measure_changes(
    report: Report, name: str, refscope: Refscope, tree: Tree, source: str, first_seconds: float
) -> None:
    """The tree is stored as `source` already. It is left with ten files and a header changed."""
    size = refscope.stored_bytes()
    with tree.changed(len(tree.paths) // 100, seed=1):
        seconds = refscope("ingest", tree.folder, "--source", "branch").seconds
    report.ratio(
        f"{name}: ingest of a branch with 1% of files changed", seconds, first_seconds, "s", "first ingest", 0.1
    )
    report.ratio(f"{name}: what it adds to the store", refscope.stored_bytes() - size, size, "bytes", "store", 0.05)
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
    report: Report, name: str, refscope: Refscope, tree: Tree, queries: Queries, first_seconds: float
) -> None:
    def ask() -> tuple[float, list[tuple[object, object]]]:
        with refscope.serving() as api:
            queries.warm(api)
            times, answers = queries.ask_symbols(api)
        return median(times), answers

    (alone, answers), ingests = ask(), []
    for number in range(_BRANCHES):
        with tree.changed(len(tree.paths) // 100, seed=100 + number):
            ingests.append(refscope("ingest", tree.folder, "--source", f"branch-{number}").seconds)
    title = f"{name}: ingest of a branch with 1% of files changed, median"
    report.ratio(title, median(ingests), first_seconds, "s", "first ingest", 0.1)
    among_many, same_answers = ask()
    report.ratio(f"{name}: median query with {_BRANCHES} branches stored", among_many, alone, "s", "none,", 1.5)
    for number in range(_BRANCHES):
        refscope("remove", f"branch-{number}")
    report.check(f"{name}: the same answers with them, and after removing them", answers == same_answers == ask()[1])
