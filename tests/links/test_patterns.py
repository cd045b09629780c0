"""`selects:`, and DAG nodes as entities."""

from contextlib import closing

import pytest

from refscope.features.search import find
from refscope.query.terms import old_links
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.links.conftest import Project

TARGET = """\
class Instruction { string Namespace = ""; list<dag> Pattern = []; }
class Pattern<dag from, list<dag> results> { dag PatternToMatch = from; list<dag> ResultInstrs = results; }
class Pat<dag from, dag result> : Pattern<from, [result]>;
class PatFrags<list<dag> fragments> { list<dag> Fragments = fragments; }
class OutPatFrag<dag fragment> : PatFrags<[fragment]>;
class GICombineRule<dag match, dag apply> { dag Match = match; dag Apply = apply; }
class SDNode<string opcode> { string Opcode = opcode; }
def add : SDNode<"ISD::ADD">;
def ptradd : SDNode<"ISD::ADD">;
def null_frag; def set; def apply; def R;
def COPY : Instruction { let Namespace = "TargetOpcode"; }
"""
GPU = """\
include "Target.td"
class I<list<dag> pattern = []> : Instruction { let Namespace = "GPU"; let Pattern = pattern; }
def shuffle : SDNode<"GPUISD::SHUF">;
foreach n = 1-2 in def SH#n : I;
def NEG : I; def MOV : I; def ADD : I;
foreach n = 1-2 in
  def : Pat<(add R:$a, n), (!cast<Instruction>("SH" # n) R:$a)>;
def : Pat<(shuffle (NEG R:$a)), (MOV (COPY (SH1 R:$a)))>;
class Unary<Instruction made> : Pat<(add R:$a), (made R:$a)>;
multiclass Both<string stem> {
  def : Unary<!cast<Instruction>(stem # 2)>;
  if !eq(stem, "never") then def : Unary<NEG>;
}
defm : Both<"SH">;
def Negated : OutPatFrag<(NEG R:$a)>;
def Named : Pat<(add R:$a), (Negated R:$a)>;
def OWN : I<[(set R:$d, (shuffle R:$a))]>;
def NONE : I<[(set R:$d, (null_frag R:$a))]>;
def rule : GICombineRule<(NEG $a), (apply (ADD $a))>;
"""
CPU = 'include "Target.td"\ndef ADD : Instruction { let Namespace = "CPU"; }\ndef : Pat<(ptradd R), (ADD R)>;\n'
DIALECTS = """\
class Dialect<string n> { string name = n; string cppNamespace = "::mlir::" # n; }
class Op<string dialect, string mnemonic> { Dialect opDialect = Dialect<dialect>; string opName = mnemonic; }
class Pattern<dag from, list<dag> results> { dag sourcePattern = from; list<dag> resultPatterns = results; }
"""
DIALECT = 'include "Ops.td"\ndef YieldOp : Op<"NAME", "yield">;\ndef : Pattern<(YieldOp), [(YieldOp)]>;\n'
USES = {
    "lower.cpp": "int a = GPUISD::SHUF;\nint b = llvm::ISD::ADD;\nint c = add(GPU::ADD, shuffle, CPUISD::SHUF);\n",
    "a.ll": "define void @f() {\n  %x = add i32 1, 2\n}\n",
}
FILES = {"Target.td": TARGET, "gpu/GPU.td": GPU, "cpu/CPU.td": CPU, "Ops.td": DIALECTS, **USES} | {
    f"{name}/{name}.td": DIALECT.replace("NAME", name) for name in ("scf", "affine")
}


@pytest.fixture(scope="module")
def linked(module_project):
    module_project.ingest(FILES)
    return module_project


def warnings(project, query):
    stream = find(project.reader, query)
    list(stream)
    return stream.warnings


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("selects:SH1", "GPU.td:7 GPU.td:8"),
        ("selects:SH2", "GPU.td:7 GPU.td:11 GPU.td:14"),
        ("selects:sh? case:no", "GPU.td:7 GPU.td:8 GPU.td:11 GPU.td:14"),
        ("selects:NEG", "GPU.td:16"),
        ("selects:GPU::COPY", "GPU.td:8"),
        ("selects:OWN|NONE", "GPU.td:17"),
        ("selects:ADD", "CPU.td:3 GPU.td:19"),
        ("selects:llvm::CPU::ADD", "CPU.td:3"),
        ("selects:SH1 -selects:MOV", "GPU.td:7"),
        ("selects:add|R|Negated", ""),
        ("selects:scf.yield", "scf.td:3"),
        ("entity:GPUISD::SHUF", "GPU.td:3 GPU.td:8 GPU.td:17 lower.cpp:1"),
        ("entity:shuffle", "GPU.td:3 GPU.td:8 GPU.td:17 lower.cpp:1 lower.cpp:3"),
        ("entity:GPUISD::SH* lang:td", "GPU.td:3 GPU.td:8 GPU.td:17"),
        ("entity:ISD::ADD", "Target.td:8 Target.td:9 CPU.td:3 GPU.td:7 GPU.td:9 GPU.td:16 lower.cpp:2"),
        ("entity:add lang:td", "Target.td:8 Target.td:9 CPU.td:3 GPU.td:7 GPU.td:9 GPU.td:16"),
        ("entity:add -lang:td", "a.ll:2 lower.cpp:2 lower.cpp:3"),
        ("entity:CPUISD::SHUF", "lower.cpp:3"),
    ],
)
def test_lines(linked, query, lines):
    assert linked.lines(query) == lines
    assert warnings(linked, query) == []


def test_a_match_has_the_chain_of_its_pattern(linked):
    (match,) = linked.hits("selects:SH2")[-1].matches
    assert (match.symbol, match.role, [site.line for site in match.chain]) == ("SH2", "use", [14, 11])


BROKEN = [
    ('def : Pat<(add), (!cast<Instruction>(!novel("SH")))>;', "!novel is not supported"),
    ("def : Pat<(add), (Missing R)>;", "Missing is unknown"),
    ("def : MissingPat<SH1>;", "the class MissingPat is unknown"),
    ("def NamedPat : MissingPat<SH1>;", "the class MissingPat is unknown"),
    ("defm : MissingPats<SH1>;", "MissingPats is unknown"),
    ("def BAD : I<!novel(1)>;", "!novel is not supported"),
    ("foreach n = !novel(1) in def LOST#n : I<[(set R)]>;", "!novel is not supported"),
    ("what is this;", "a syntax error"),
]
SPLIT = {
    "gpu/Formats.td": "multiclass Odd { if !novel(1) then def : Unary<NEG>; }\n",
    "gpu/Uses.td": "defm : Odd;\n",
    "gpu/Forms.td": "multiclass Plain { def : Unary<NEG>; }\n",
    "gpu/Loops.td": "foreach n = !novel(1) in defm : Plain;\n",
}


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """Each broken statement has a file of its own."""
    parts = {f"gpu/Broken{number}.td": f"{statement}\n" for number, (statement, _) in enumerate(BROKEN)} | SPLIT
    root = GPU + "".join(f'include "{path}"\n' for path in parts)
    folder = tmp_path_factory.mktemp("damaged")
    with closing(open_store(Settings(store=str(folder / "store")))) as store:
        project = Project(store, folder / "tree")
        project.ingest({"Target.td": TARGET, "gpu/GPU.td": root, "cpu/CPU.td": CPU.replace("ADD", "SUB"), **parts})
        yield project


@pytest.mark.parametrize(("number", "reason"), [(number, reason) for number, (_, reason) in enumerate(BROKEN)])
def test_a_pattern_that_cannot_be_evaluated_is_told(damaged, number, reason):
    for name in "SH1", "COPY":
        (warning,) = warnings(damaged, f"selects:{name} path:Broken{number}")
        assert f"gpu/Broken{number}.td:1" in warning and reason in warning and "more" not in warning


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("selects:SH1", f"and {len(BROKEN) + 1} more"),
        ("selects:SUB", None),
        ("selects:COPY path:cpu/", None),
        ("selects:COPY -path:gpu/", None),
        ("selects:SH1 path:GPU.td", None),
        ("selects:NEG path:Uses.td", "gpu/Formats.td:1"),
        ("selects:NEG path:Forms.td", "gpu/Loops.td:1"),
    ],
)
def test_it_is_told_only_where_it_could_add_a_hit(damaged, query, told):
    assert [told in warning for warning in warnings(damaged, query)] == [True] * bool(told)


def test_it_costs_no_other_pattern(damaged):
    assert damaged.lines("selects:SH1") == "GPU.td:7 GPU.td:8"


def test_older_links_are_told_of_only_where_they_may_lack_something(project, monkeypatch):
    project.ingest(FILES | {"Intrinsics.td": "class Intrinsic;\ndef int_add : Intrinsic;\ndef int_rcp : Intrinsic;\n"})
    monkeypatch.setattr(old_links, "predates_patterns", lambda derived: True)
    names = ["GPU::NEG", "SH*", "rcp", "llvm.add", "add", "shuffle", "ISD::ADD", "scf.yield"]
    told = [name for name in names if any("reindex" in each for each in warnings(project, f"entity:{name}"))]
    assert told == ["add", "shuffle", "ISD::ADD", "scf.yield"]


def test_each_source_has_its_own_patterns(project):
    project.ingest(FILES)
    project.ingest(FILES | {"cpu/CPU.td": CPU.replace("(ADD R)", "(COPY R)")}, "fork")
    assert [(hit.source, hit.path) for hit in project.hits("selects:COPY")] == [
        ("fork", "cpu/CPU.td"),
        ("fork", "gpu/GPU.td"),
        ("main", "gpu/GPU.td"),
    ]
