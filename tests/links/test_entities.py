import pytest

DEFINITIONS = {
    "Intrinsics.td": """\
class Intrinsic<string name = ""> { string LLVMName = name; }
def int_gpu_rcp : Intrinsic;
def int_gpu_rcp_legacy : Intrinsic;
def int_vastart : Intrinsic<"llvm.va_start">;
multiclass Axes { def _x : Intrinsic; }
defm int_gpu_item_id : Axes;
""",
    "GPU.td": """\
class Instruction { string Namespace = ""; } class Register { string Namespace = "GPU"; }
class RegisterClass<string namespace> { string Namespace = namespace; }
def VGPR_32 : RegisterClass<"GPU">;
foreach n = 0-1 in def VGPR # n : Register;
multiclass Op { def _e32 : Instruction; }
let Namespace = "GPU" in defm V_ADD : Op;
def ADD : Instruction { let Namespace = "GPU"; }
def G_FADD : Instruction { let Namespace = "TargetOpcode"; }
def : Pat<(int_gpu_rcp VGPR_32:$a), (V_ADD_e32 $a)>;
""",
    "CPU.td": 'class Instruction { string Namespace = "CPU"; }\ndef ADD : Instruction;\n',
}
USES = {
    "a.cpp": """\
int a = Intrinsic::gpu_rcp;
int b = llvm::Intrinsic::gpu_rcp_legacy;
int c = Intrinsic::vastart + vastart;
int d = GPU::VGPR_32RegClassID;
auto e = &GPU::VGPR_32RegClass;
int f = GPU::V_ADD_e32;
int g = TargetOpcode::G_FADD;
int h = ISD::ADD;
int i = GPU::VGPR0;
""",
    "ops.def": "HANDLE_TARGET_OPCODE(G_FADD)\nINTRINSIC(gpu_item_id_x)\n",
    "a.ll": """\
declare float @llvm.gpu.rcp.f32(float)
declare float @llvm.gpu.rcp.legacy(float)
declare float @llvm.gpu.rcp.legacy.f32(float)
declare <2 x half> @llvm.gpu.rcp.v2f16(<2 x half>)
declare void @llvm.va_start.p0(ptr)
declare i32 @llvm.gpu.item.id.x()
declare void @llvm.gpu.rcpx()
""",
    "a.mir": "name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = V_ADD_e32 %1\n    $vgpr0 = G_FADD %0\n",
}
RCP = ["gpu_rcp", "int_gpu_rcp", "Intrinsic::gpu_rcp", "llvm::Intrinsic::gpu_rcp", "llvm.gpu.rcp", "llvm.gpu.rcp.f64"]
CLASS = ["VGPR_32", "VGPR_32RegClass", "GPU::VGPR_32RegClassID", "GPU::VGPR_32", "vgpr_32"]

# The spellings of one thing, where it is defined, and where else it stands.
THINGS = [
    (RCP, "Intrinsics.td:2", "GPU.td:9 a.cpp:1 a.ll:1 a.ll:4"),
    (["gpu_rcp_legacy", "llvm.gpu.rcp.legacy.f32"], "Intrinsics.td:3", "a.cpp:2 a.ll:2 a.ll:3"),
    (["vastart", "Intrinsic::vastart", "llvm.va_start", "llvm.va_start.p0"], "Intrinsics.td:4", "a.cpp:3 a.ll:5"),
    (["gpu_item_id_x", "llvm.gpu.item.id.x"], "Intrinsics.td:5 Intrinsics.td:6", "a.ll:6 ops.def:2"),
    (CLASS, "GPU.td:3", "GPU.td:9 a.cpp:4 a.cpp:5 a.mir:4"),
    (["VGPR0", "GPU::VGPR0", "vgpr0"], "GPU.td:4", "a.cpp:9 a.mir:5"),
    (["V_ADD_e32", "GPU::V_ADD_e32"], "GPU.td:5 GPU.td:6", "GPU.td:9 a.cpp:6 a.mir:4"),
    (["G_FADD", "TargetOpcode::G_FADD", "GPU::G_FADD"], "GPU.td:8", "a.cpp:7 a.mir:5 ops.def:1"),
]


@pytest.fixture(scope="module")
def indexed(module_project):
    module_project.ingest(DEFINITIONS | USES, "full")
    module_project.ingest(USES, "bare")
    return module_project


@pytest.mark.parametrize(("names", "definition", "uses"), THINGS)
def test_any_spelling_finds_the_same(indexed, names, definition, uses):
    for name in names:
        assert indexed.lines(f"def:{name} source:full") == definition, name
        found = set(indexed.lines(f"entity:{name} source:full").split())
        assert found - set(definition.split()) == set(uses.split()), name


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("def:GPU::ADD", "GPU.td:7"),
        ("def:CPU::ADD", "CPU.td:2"),
        ("def:ISD::ADD", ""),
        ("def:GPU::V_*", "GPU.td:5 GPU.td:6"),
        ("def:llvm.gpu.rcp*", "Intrinsics.td:2 Intrinsics.td:3"),
        ("def:LLVM.VA_START case:no", "Intrinsics.td:4"),
        ("entity:ISD::ADD", "a.cpp:8"),
        ("entity:GPU_RCP case:no", "GPU.td:9 Intrinsics.td:2 a.cpp:1 a.ll:1 a.ll:4"),
        ("entity:gpu_rcp_* lang:llvm|cpp", "a.cpp:2 a.ll:2 a.ll:3"),
        ("entity:*start lang:llvm", "a.ll:5"),
        ("entity:VGPR_* lang:mir|cpp", "a.cpp:4 a.cpp:5 a.mir:4"),
        ("entity:Pat", "GPU.td:9"),
    ],
)
def test_qualifiers_wildcards_and_case(indexed, query, expected):
    assert indexed.lines(f"{query} source:full") == expected


def test_a_bare_name_in_cpp_is_not_the_intrinsic(indexed):
    (hit,) = indexed.hits("entity:vastart lang:cpp source:full")
    assert [match.start for match in hit.matches] == [len("int c = Intrinsic::")]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (RCP, "a.cpp:1 a.ll:1 a.ll:4"),
        (CLASS[:-1], "a.cpp:4 a.cpp:5 a.mir:4"),
        (["G_FADD", "TargetOpcode::G_FADD"], "a.cpp:7 a.mir:5 ops.def:1"),
    ],
)
def test_conventions_stand_in_when_no_tablegen_is_indexed(indexed, names, expected):
    for name in names:
        assert indexed.lines(f"entity:{name} source:bare") == expected, name


def test_records_that_state_no_namespace_are_found_under_the_one_that_lists_them(project):
    project.ingest({"toy.td": "def FeatureWide;\ndef err_toy;\ndef ffold;\ndef size;\n"})
    assert project.lines("def:Toy::FeatureWide") == "toy.td:1"
    assert project.lines("def:clang::diag::err_toy") == "toy.td:2"
    assert project.lines("def:options::OPT_ffold") == "toy.td:3"
    assert project.lines("def:Toy::size") == ""
