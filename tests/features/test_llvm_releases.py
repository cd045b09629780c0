"""Known answers about LLVM 13, 16 and 19, on the files that they concern and their neighbours."""

import pytest

from refscope.features.calls.graph import call_graph
from refscope.features.diff.compare import diff
from refscope.features.locate.finder import locate
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.inputs.opening import InputOptions

FILES = InputOptions(
    include=(
        "llvm/lib/Target/AMDGPU/*Lowering.cpp",
        "llvm/lib/Target/AMDGPU/AMDGPULegalizerInfo.cpp",
        "llvm/lib/Target/AMDGPU/SILower*.cpp",
        "llvm/lib/Target/SPIRV/*.cpp",
    )
)


@pytest.fixture(scope="module")
def reader(store, llvm):
    for release in (13, 16, 19):
        ingest_path(store, llvm(release), f"llvm-{release}", FILES)
    return IndexReader(store)


def test_opcodes_that_the_selector_gained(reader):
    total = diff(reader, "llvm-16", "llvm-19", "G_* role:case in:spvSelect").total
    assert (total.old_lines, total.new_lines, total.added, total.removed, total.moved) == (81, 103, 22, 0, 0)


def test_where_the_listings_came_from(reader, shared):
    def candidates(name):
        found = locate(reader, (shared / "listings" / name).read_bytes()).candidates
        return [(each.source, each.path.rpartition("/")[2], each.rows, each.matched, each.same_line) for each in found]

    assert candidates("spirv-addDef.txt")[0] == ("llvm-19", "SPIRVInstructionSelector.cpp", 58, 58, 58)
    assert candidates("amdgpu-addUse.txt") == [
        (f"llvm-{release}", "AMDGPULegalizerInfo.cpp", 68, matched, 0)
        for release, matched in ((13, 68), (16, 64), (19, 59))
    ]
    assert candidates("amdgpu-addReg.txt") == []


def test_callers(reader):
    sites = call_graph(reader, "callers", "emitLoadM0FromVGPRLoop", 3, "llvm-19").sites
    assert [(site.depth, site.line) for site in sites] == [(1, 4581), (2, 4716), (2, 4818), (3, 5268), (3, 5279)]
    sites = call_graph(reader, "callers", "extractF64Exponent", 1, "llvm-19", "AMDGPULegalizerInfo.cpp").sites
    assert [site.line for site in sites] == [2526]


@pytest.fixture(scope="module")
def with_headers(store, llvm):
    """Symbols need the headers that a file includes."""
    folders = ("ADT", "Analysis", "CodeGen", "IR", "MC", "Support")
    files = ("Analysis/LoopAccessAnalysis", "Analysis/ValueTracking", "CodeGen/SelectionDAG/SelectionDAGBuilder")
    include = (*(f"llvm/include/llvm/{name}/*" for name in folders), *(f"llvm/lib/{name}.*" for name in files))
    ingest_path(store, llvm(19), "core-19", InputOptions(include=include))
    compared = ("ADT/StringRef.h", "CodeGen/TargetInstrInfo.h", "MC/MCParser/MCTargetAsmParser.h")
    ingest_path(store, llvm(16), "core-16", InputOptions(include=tuple(f"llvm/include/llvm/{h}" for h in compared)))
    return IndexReader(store)


@pytest.mark.parametrize(
    ("name", "file", "line"),
    [
        ("llvm::getUnderlyingObjects", "LoopAccessAnalysis.cpp", 1378),
        ("SelectionDAGBuilder::visitFreeze", "SelectionDAGBuilder.cpp", 1384),
    ],
)
def test_callers_that_only_symbols_show(with_headers, name, file, line):
    sites = call_graph(with_headers, "callers", name, source="core-19").sites
    assert (file, line, False) in [(site.path.rpartition("/")[2], site.line, site.name_only) for site in sites]


def test_declarations_that_changed(with_headers):
    def changes(query):
        return diff(with_headers, "core-16", "core-19", query).changes

    assert [each.change for each in changes("def:StringRef::startswith")] == ["removed"]
    signature = changes("def:TargetInstrInfo::isLoadFromStackSlot")[0].signature
    assert signature.old.startswith("virtual unsigned isLoadFromStackSlot(")
    assert signature.new.startswith("virtual Register isLoadFromStackSlot(")
    returns = {each.signature.new.split()[1] for each in changes("def:tryParseRegister path:include")}
    assert returns == {"ParseStatus"}
