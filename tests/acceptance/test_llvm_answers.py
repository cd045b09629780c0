"""Known answers on real LLVM 19: ingested into the embedded store, and by two Celery workers into the search server.

The second ingest takes three minutes, so `make chaos` runs it.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.api.harness import COMMAND, MISSION, environment, refscope, serving
from tests.support.servers import private_redis

AMDGPU = "llvm/lib/Target/AMDGPU/"

FOLDERS = "llvm/lib/*", "llvm/include/*"
TESTS = "llvm/test/CodeGen/AMDGPU", "llvm/test/CodeGen/AArch64/GlobalISel"
# Of those tests, only the ones that the answers below can be in are ingested.
TESTED_WORDS = b"amdgcn.rcp", b"G_FPOWI", b"disable-idiv-expansion"


class Llvm:
    def __init__(self, server):
        self.server = server

    def page(self, query, source="llvm"):
        answer = self.server.get("search", q=f"{query} source:{source}", limit=1000)
        assert answer.status == 200 and answer.json["total"]["exact"], answer.body
        return answer.json

    def hits(self, query):
        return self.page(query)["hits"]

    def places(self, query):
        return [(hit["path"].rpartition("/")[2], hit["line"]) for hit in self.hits(query)]

    def rows(self, query, source):
        text = self.server.get("search", q=f"{query} source:{source}", limit=1000, format="listing").body.decode()
        return rows_of(text)


def rows_of(listing):
    return [line for line in listing.split("\n") if line[:1].isdigit()]


@pytest.fixture(scope="module", params=["embedded", pytest.param("celery", marks=pytest.mark.chaos)])
def indexed(request, llvm, shared, tmp_path_factory):
    tree = llvm(19)
    tests = [path for folder in TESTS for path in (tree / folder).rglob("*") if path.is_file()]
    wanted = [
        path.relative_to(tree).as_posix()
        for path in tests
        if path.name == "si-fold-aligned-agprs.mir" or any(map(path.read_bytes().__contains__, TESTED_WORDS))
    ]
    includes = [argument for glob in (*FOLDERS, *wanted) for argument in ("--include", glob)]
    with ExitStack() as stack:
        settings = {"store": tmp_path_factory.mktemp("store")}
        if request.param == "celery":
            settings = {
                "store": request.getfixturevalue("new_search_url")(),
                "broker": stack.enter_context(private_redis()).url,
            }
            for _ in range(2):
                command = [*COMMAND, "worker", "--concurrency", "1"]
                worker = subprocess.Popen(command, env=environment(**settings), stderr=subprocess.DEVNULL)
                stack.callback(worker.wait)
                stack.callback(worker.terminate)
        subprocess.run(
            [*COMMAND, "ingest", tree, "--source", "llvm", *includes], env=environment(**settings), check=True
        )
        assert refscope("ingest", shared / "listings", **settings).returncode == 0
        yield Llvm(stack.enter_context(serving(**settings)))


def test_the_mission(indexed):
    page = indexed.page(MISSION)
    assert page["total"] == {"lines": 90, "functions": 30, "files": 2, "exact": True}
    assert [(hit["path"], hit["line"]) for hit in page["hits"] if len(hit["matches"]) != 1] == [
        (f"{AMDGPU}AMDGPULegalizerInfo.cpp", 5440)
    ]


@pytest.mark.parametrize(
    ("query", "lines"),
    [(MISSION, 65), ("addDef in:select*", 53), ("TargetOpcode::G_* role:case", 82), ("EXEC", 8), ("DEF", 26)],
)
def test_from_the_listings_alone(indexed, query, lines):
    page = indexed.page(query, "listings")
    assert (page["total"]["lines"], page["warnings"]) == (lines, [])
    assert query != MISSION or page["total"]["functions"] == 17
    assert query != "DEF" or {len(hit["matches"]) for hit in page["hits"]} == {1}


@pytest.mark.parametrize("name", ["amdgpu-addReg", "amdgpu-addUse", "mir-DEF", "spirv-TargetOpcode", "spirv-addDef"])
def test_each_listing_prints_its_own_rows(indexed, shared, name):
    rows = rows_of((shared / f"listings/{name}.txt").read_text())
    assert indexed.rows(f"{name.partition('-')[2]} path:{name}", "listings") == rows


def test_the_tree_gives_a_listing_row_for_row(indexed, shared):
    rows = rows_of((shared / "listings/spirv-addDef.txt").read_text())
    assert indexed.rows("addDef path:SPIRVInstructionSelector.cpp", "llvm") == rows


def test_has_and_with(indexed):
    lacking = indexed.hits("BuildMI -has:constrainAllUses path:SPIRVInstructionSelector.cpp")
    assert {hit["function"] for hit in lacking} == {"buildI32Constant"}
    assert {2503, 2504, 2505} <= {
        hit["line"] for hit in indexed.hits("addUse with:amdgcn_ubfe path:AMDGPULegalizerInfo.cpp")
    }


def test_builders(indexed):
    assert len(indexed.hits("builds:V_READFIRSTLANE_B32 path:lib/Target/AMDGPU lang:cpp")) == 25
    assert {("SIISelLowering.cpp", 4501), ("SIInstrInfo.cpp", 6271), ("AMDGPURegisterBankInfo.cpp", 794)} <= set(
        indexed.places("builds:S_AND_SAVEEXEC_B64")
    )
    in_cpp = indexed.places("builds:amdgcn_rcp")
    assert in_cpp and in_cpp == indexed.places("builds:int_amdgcn_rcp") == indexed.places("builds:llvm.amdgcn.rcp.f32")


def test_generated_names(indexed):
    def chain(name):
        return [site["line"] for site in indexed.hits(f"def:{name}")[0]["matches"][0]["chain"]]

    assert chain("VADDPSZrrk") == [5674, 5598, 5543, 96, 40]
    assert indexed.places("def:VADDPSZrrk") == [("X86InstrAVX512.td", line) for line in (40, 96, 5543, 5598, 5674)]
    assert (chain("V_ADD_F32_e64")[0], chain("V_ADD_F32_e64")[-1]) == (724, 164)


def test_an_intrinsic_under_its_spellings(indexed):
    for spelling in ("Intrinsic::amdgcn_rcp", "llvm.amdgcn.rcp.f32"):
        assert indexed.places(f"def:{spelling}") == [("IntrinsicsAMDGPU.td", 407)]
    assert indexed.page("entity:amdgcn_rcp path:test/CodeGen/AMDGPU")["total"]["files"] == 27


def test_filecheck_variables(indexed):
    page = indexed.page("DEF path:si-fold-aligned-agprs.mir")
    matches = {hit["line"]: hit["matches"][0] for hit in page["hits"]}
    assert (page["total"]["lines"], page["total"]["functions"]) == (26, 13)
    assert (sum(match["role"] == "def" for match in matches.values()), matches[146]["definition"]) == (13, 145)


def test_check_and_run_lines(indexed):
    opcode = "G_FPOWI path:test/CodeGen/AMDGPU|test/CodeGen/AArch64/GlobalISel"
    assert [len(indexed.hits(opcode + role)) for role in ("", " role:check", " -role:check")] == [11, 3, 8]
    flag = "amdgpu-codegenprepare-disable-idiv-expansion"
    total = indexed.page(f"{flag} role:run path:test/CodeGen/AMDGPU")["total"]
    assert (total["lines"], total["files"]) == (24, 11)
    assert indexed.places(f"def:{flag}") == [("AMDGPUCodeGenPrepare.cpp", 86)]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("MachineInstr::getOpcode", ("MachineInstr.h", 569)),
        ("ISD::FADD", ("ISDOpcodes.h", 397)),
        ("X86ISD::PSHUFB", ("X86ISelLowering.h", 192)),
        ("llvm::Value", ("Value.h", 74)),
    ],
)
def test_definitions_by_qualified_name(indexed, name, place):
    assert indexed.places(f"def:{name}") == [place]


def test_symbols(indexed):
    assert indexed.places("copyPhysReg in:llvm::SIInstrInfo::copyPhysReg")[0] == ("SIInstrInfo.cpp", 794)
    assert indexed.page("symbol:MachineInstr::getOpcode")["total"]["lines"] > 1000
    assert indexed.hits("symbol:MachineInstr::getOpcode path:lib/Transforms/|lib/Analysis/") == []
    assert {("X86InstrInfo.cpp", 4989), ("X86InstrInfo.cpp", 9654)} <= set(indexed.places("ADD32rr_ND role:case"))


def test_inheritance(indexed):
    overrides = indexed.places("overrides:TargetInstrInfo::copyPhysReg role:def path:llvm/lib/")
    assert len(overrides) == 28 and ("Thumb1InstrInfo.cpp", 42) in overrides
    assert len(indexed.hits("derives:TargetInstrInfo path:llvm/lib/")) == 31


@pytest.mark.parametrize("check", ["cases", "scopes", "tablegen"])
def test_the_scores_against_clang_and_tblgen(llvm, shared, check):
    llvm(19)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, shared / "bin/score", check],
        env=environment() | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
