"""`selects:`, and DAG nodes as entities."""

import pytest

from refscope.features.search import find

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
        ("entity:shuffle", "GPU.td:3 GPU.td:8 GPU.td:17 lower.cpp:1"),
        ("entity:GPUISD::SH* lang:td", "GPU.td:3 GPU.td:8 GPU.td:17"),
        ("entity:ISD::ADD", "Target.td:8 Target.td:9 CPU.td:3 GPU.td:7 GPU.td:9 GPU.td:16 lower.cpp:2"),
        ("entity:add", "Target.td:8 Target.td:9 CPU.td:3 GPU.td:7 GPU.td:9 GPU.td:16 lower.cpp:2"),
        ("entity:CPUISD::SHUF", "lower.cpp:3"),
    ],
)
def test_lines(linked, query, lines):
    assert linked.lines(query) == lines
    assert warnings(linked, query) == []


def test_a_match_has_the_chain_of_its_pattern(linked):
    (match,) = linked.hits("selects:SH2")[-1].matches
    assert (match.symbol, match.role, [site.line for site in match.chain]) == ("SH2", "use", [14, 11])


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('def : Pat<(add), (!cast<Instruction>(!novel("SH")))>;', "!novel is not supported"),
        ("def : Pat<(add), (Missing R)>;", "Missing is unknown"),
        ("def : MissingPat<SH1>;", "the class MissingPat is unknown"),
        ("defm : MissingPats<SH1>;", "MissingPats is unknown"),
        ("def BAD : I<!novel(1)>;", "!novel is not supported"),
        ("what is this;", "a syntax error"),
    ],
)
def test_a_pattern_that_cannot_be_evaluated_is_told_where_it_could_matter(project, statement, reason):
    project.ingest({"Target.td": TARGET, "gpu/GPU.td": f"{GPU}{statement}\n", "cpu/CPU.td": CPU.replace("ADD", "SUB")})
    assert project.lines("selects:SH1") == "GPU.td:7 GPU.td:8"
    for query in "selects:SH1", "selects:COPY":
        (warning,) = warnings(project, query)
        assert "gpu/GPU.td:20" in warning and reason in warning
    assert warnings(project, "selects:SUB") == []


def test_each_source_has_its_own_patterns(project):
    project.ingest(FILES)
    project.ingest(FILES | {"cpu/CPU.td": CPU.replace("(ADD R)", "(COPY R)")}, "fork")
    assert [(hit.source, hit.path) for hit in project.hits("selects:COPY")] == [
        ("fork", "cpu/CPU.td"),
        ("fork", "gpu/GPU.td"),
        ("main", "gpu/GPU.td"),
    ]
