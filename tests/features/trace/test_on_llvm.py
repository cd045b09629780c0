"""Known answers on a few files of LLVM 19."""

from collections import defaultdict

from refscope.features.trace.tracing import trace
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.inputs.helpers import write_tree

FILES = (
    "clang/include/clang/Basic/Diagnostic*.td",
    "clang/lib/Sema/SemaDecl.cpp",
    "llvm/lib/CodeGen/SelectionDAG/SelectionDAG.cpp",
    "llvm/lib/CodeGen/SelectionDAG/SelectionDAGISel.cpp",
)
WARNING = "warning: declaration shadows a local variable [-Wshadow]"
ASSERTION = 'Assertion `A && "ZERO_EXTEND result type type should be vector iff the operand type is vector!"\' failed.'


def test_a_warning_an_assertion_and_a_crash(llvm, shared, tmp_path):
    tree, store = llvm(19), open_store(Settings(store=str(tmp_path / "store")))
    files = {str(path.relative_to(tree)): path.read_bytes() for pattern in FILES for path in tree.glob(pattern)}
    ingest_path(store, write_tree(tmp_path / "tree", files), "llvm")

    paste = f"{(shared / 'pastes/cannot-select.txt').read_text().rstrip()}\n{WARNING}\n{ASSERTION}"
    places = defaultdict(list)
    for lead in trace(IndexReader(store), paste.encode()).leads:
        places[lead.pasted_line].append(f"{lead.path.rpartition('/')[2]}:{lead.line}")
    *_, (first, *uses, last), assertion = places.values()
    assert (first, last) == ("DiagnosticSemaKinds.td:483", "DiagnosticGroups.td:669") and "SemaDecl.cpp:8300" in uses
    assert assertion == ["SelectionDAG.cpp:6024", "SelectionDAG.cpp:6023"]
    firsts = [places[line][0] for line in (1, 16, 18, 19)]
    assert firsts == [f"SelectionDAGISel.cpp:{line}" for line in (4367, 3185, 1230, 890)]
