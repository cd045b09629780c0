"""Compares stand-ins with the real headers that LLVM 19's development packages install beside their `.td` files."""

import shutil
import subprocess
from pathlib import Path

import pytest

from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.masking import read_directives
from refscope.links.tablegen.expansion import expand
from refscope.links.tablegen.units import plan_units
from tests.links.declared_names import declared_names

INSTALLED = Path("/usr/lib/llvm-19/include")
TOY = """\
include "llvm/Target/Target.td"
let Namespace = "TY" in {
  foreach n = 0...3 in def R # n : Register<"r" # n>;
  def lo : SubRegIndex<32>;
  def hi : SubRegIndex<32, 32>;
}
def GPR : RegisterClass<"TY", [i32], 32, (sequence "R%u", 0, 3)>;
def Pairs : RegisterTuples<[lo, hi], [(decimate GPR, 2), (decimate (rotl GPR, 1), 2)]>;
def Wide : RegisterClass<"TY", [i64], 64, (add Pairs)>;
def CSR : CalleeSavedRegs<(add R3)>;
def MOVE : Instruction {
  let Namespace = "TY";
  let UseNamedOperandTable = 1;
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$src);
  let hasSideEffects = 0;
}
def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "">;
def : Processor<"generic", NoItineraries, []>;
def ToyInstrs : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrs; }
"""


def stand_ins(folder, root, own_files):
    if not (INSTALLED / folder).is_dir():
        pytest.skip(f"LLVM 19's headers for {folder} are not installed")
    paths = (INSTALLED / folder).rglob("*.td")
    texts = {f"{folder}/{path.relative_to(INSTALLED / folder)}": path.read_bytes() for path in paths} | own_files
    graph = IncludeGraph({path: read_directives(text) for path, text in texts.items()})
    roots = {root: graph.visits(root)}
    (unit,) = plan_units(roots, {path: len(text) for path, text in texts.items()})
    return {path: text.decode() for path, text in expand(unit, texts).headers}


@pytest.fixture(scope="module")
def of_target():
    return stand_ins("llvm", "Toy.td", {"Toy.td": TOY.encode()})


@pytest.mark.skipif(not shutil.which("llvm-tblgen-19"), reason="llvm-tblgen-19 is not installed")
@pytest.mark.parametrize(
    ("backend", "name", "expected"),
    [
        ("instr-info", "InstrInfo", {"TY::MOVE", "TY::G_ADD", "TY::OpName::src", "ToyGenInstrInfo"}),
        ("register-info", "RegisterInfo", {"TY::R2_R3", "TY::WideRegClass", "TY::hi", "CSR_RegMask"}),
        ("subtarget", "SubtargetInfo", {"Toy::FeatureMul", "ToyGenSubtargetInfo"}),
    ],
)
def test_a_target_declares_nothing_that_llvm_tblgen_does_not(of_target, backend, name, expected):
    command = ["llvm-tblgen-19", f"-gen-{backend}", f"-I{INSTALLED}"]
    real = subprocess.run(command, input=TOY, capture_output=True, text=True, check=True).stdout
    assert (
        {f"llvm::{each}" for each in expected} <= declared_names(of_target[f"ToyGen{name}.inc"]) <= declared_names(real)
    )


def test_every_target_has_the_intrinsics_that_llvm_gives_it(of_target):
    real = sorted((INSTALLED / "llvm/IR").glob("Intrinsics?*.h"))
    assert real
    for path in real:
        assert declared_names(of_target[f"llvm/IR/{path.name}"]) == declared_names(path.read_text())


@pytest.mark.parametrize(
    ("root", "header", "expected"),
    [
        ("Dialect/SCF/IR/SCFOps.td", "SCFOps", "mlir::scf::ForOpGenericAdaptor::getInitArgs"),
        ("Dialect/SCF/IR/SCFOps.td", "SCFOpsDialect", "mlir::scf::SCFDialect"),
        ("Dialect/Arith/IR/ArithOps.td", "ArithOps", "mlir::arith::CmpIOp::getPredicate"),
        ("Dialect/Arith/IR/ArithOps.td", "ArithOpsEnums", "mlir::arith::CmpIPredicate::eq"),
        ("Dialect/Arith/IR/ArithOps.td", "ArithOpsAttributes", "mlir::arith::FastMathFlagsAttr::getValue"),
        ("Interfaces/FunctionInterfaces.td", "FunctionInterfaces", "mlir::FunctionOpInterface::getArgumentTypes"),
        ("IR/BuiltinTypes.td", "BuiltinTypes", "mlir::FunctionType::get"),
        ("Transforms/Passes.td", "Passes", "impl::Mem2RegBase::promotedAmount"),
    ],
)
def test_mlir_declares_nothing_that_its_real_headers_do_not(root, header, expected):
    path = f"mlir/{root.rpartition('/')[0]}/{header}.h.inc"
    names = declared_names(stand_ins("mlir", f"mlir/{root}", {})[path])
    assert {expected} <= names <= declared_names((INSTALLED / path).read_text())
