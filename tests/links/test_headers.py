"""The stand-ins for generated headers, from small TableGen files of our own."""

import re

import msgspec
import pytest

from refscope.links.tablegen.headers import GeneratedHeader, generated_headers, read_header
from tests.links.declared_names import declared_names

TARGET_CLASSES = """\
def ins; def outs; def add; def sequence; def shl; def decimate;
class Target;
class Instruction {
  string Namespace = "";
  bit UseNamedOperandTable = 0;
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
}
def COPY : Instruction { let Namespace = "TargetOpcode"; }
class Register { string Namespace = "TY"; }
class RegisterClass<dag members> { dag MemberList = members; }
class RegisterTuples<list<dag> parts> { list<dag> SubRegs = parts; }
class SubRegIndex { string Namespace = "TY"; }
class SubtargetFeature<string name, string value> { string FieldName = name; string Value = value; }
class GenericEnum { string FilterClass; string NameField; }
class GenericTable {
  string FilterClass; string CppTypeName = FilterClass; list<string> PrimaryKey; string PrimaryKeyName;
}
"""
TOY = """\
include "base/Target.td"
class Inst : Instruction { let Namespace = "TY"; }
multiclass Forms { def rr : Inst; def ri : Inst; }
defm ADD : Forms;
def LOAD : Inst { let UseNamedOperandTable = 1; let OutOperandList = (outs ?:$dst); let InOperandList = (ins ?:$base); }
def STORE : Inst { let InOperandList = (ins ?:$unlisted); }
foreach n = 0...3 in def R # n : Register;
def GPR : RegisterClass<(sequence "R%u", 0, 3)>;
def Pairs : RegisterTuples<[(decimate GPR, 2), (decimate (shl GPR, 1), 2)]>;
def lo : SubRegIndex;
def FeatureMul : SubtargetFeature<"HasMul", "true">;
def FeatureWide : SubtargetFeature<"Width", "64">;
class Mode<string name, bits<9> number> { string Name = name; bits<9> Number = number; }
def : Mode<"Fast", 1>;
def Modes : GenericEnum { let FilterClass = "Mode"; let NameField = "Name"; }
def ModeTable : GenericTable { let FilterClass = "Mode"; let PrimaryKey = ["Number"]; let PrimaryKeyName = "findMode"; }
def Toy : Target;
"""
# Enough other targets to make `Target.td` a library.
TARGETS = {"include/base/Target.td": TARGET_CLASSES, "lib/Toy/Toy.td": TOY} | {
    f"lib/{name}/{name}.td": f'include "base/Target.td"\ndef {name} : Target;' for name in "ABCDE"
}


def listed(project, source="main"):
    return generated_headers(project.reader, project.reader.source(source).manifest.derived)


def texts(project, files):
    assert project.ingest(files).warnings == []
    return {path: read_header(project.reader, header).decode() for path, header in listed(project).items()}


def names_in(text, macro):
    return declared_names("".join(re.findall(rf"^#ifdef {macro}$.*?^#endif$", text, re.MULTILINE | re.DOTALL)))


def within(scope, names):
    return {f"{scope}::{name}" for name in names.split()}


def test_a_target_has_its_opcodes_and_its_base_class(module_project):
    text = texts(module_project, TARGETS)["lib/Toy/ToyGenInstrInfo.inc"]
    assert names_in(text, "GET_INSTRINFO_ENUM") == within(
        "llvm::TY", "COPY ADDrr ADDri LOAD STORE INSTRUCTION_LIST_END"
    )
    assert names_in(text, "GET_INSTRINFO_OPERAND_ENUM") == within("llvm::TY::OpName", "dst base OPERAND_LAST")
    assert "struct ToyGenInstrInfo : public TargetInstrInfo {" in text


def test_a_target_has_its_registers_features_and_tables(project):
    found = texts(project, TARGETS)
    registers = found["lib/Toy/ToyGenRegisterInfo.inc"]
    assert names_in(registers, "GET_REGINFO_ENUM") > within("llvm::TY", "R0 R3 R0_R1 R2_R3 GPRRegClassID lo")
    assert "R1_R2" not in registers
    assert "llvm::TY::GPRRegClass" in names_in(registers, "GET_REGINFO_HEADER")
    assert listed(project)["lib/Toy/ToyGenRegisterInfo.inc"].includes == ['"llvm/CodeGen/TargetRegisterInfo.h"']

    features = found["lib/Toy/ToyGenSubtargetInfo.inc"]
    assert names_in(features, "GET_SUBTARGETINFO_ENUM") == within(
        "llvm::Toy", "FeatureMul FeatureWide NumSubtargetFeatures"
    )
    assert re.findall(r"^GET_SUBTARGETINFO_MACRO(.*)", features, re.MULTILINE) == ["(HasMul, false, hasMul)"]

    tables = found["lib/Toy/ToyGenSearchableTables.inc"]
    assert names_in(tables, "GET_Modes_DECL") == {"Modes", "Modes::Fast"}
    assert "const Mode *findMode(uint16_t Number);" in tables


@pytest.mark.parametrize(
    "bad",
    [
        "def BAD : Inst { let UseNamedOperandTable = 1; let InOperandList = !head([]); }",
        "def BAD : Inst { let UseNamedOperandTable = 1; let InOperandList = BAD.InOperandList; }",
        "def BAD : Inst { let UseNamedOperandTable = !foldl(0, !range(99999), a, b, !size(!range(99999))); }",
        "def BAD : RegisterTuples<[(add BAD)]>;",
        'def BAD : RegisterTuples<[(sequence "R%u", 0, 999999999999)]>;',
        'def BAD : RegisterTuples<[!dag(add, !listsplat((sequence "R%u", 0, 60000), 9999), ?)]>;',
        "def BAD : SubtargetFeature<?, 3>;",
        'def BAD : GenericEnum { let FilterClass = "Missing"; let NameField = 3; }',
        'def "no name" : Inst;',
    ],
)
def test_a_bad_record_loses_no_other_name(project, bad):
    def every_name(files):
        return declared_names("".join(texts(project, files).values())) - within("llvm::TY", "BAD") - {"llvm::Toy::BAD"}

    assert every_name(TARGETS | {"lib/Toy/Toy.td": TOY.replace("defm ADD", f"{bad}\ndefm ADD")}) == every_name(TARGETS)


def test_only_a_header_whose_names_change_gets_a_new_digest(project):
    project.ingest(TARGETS)
    project.ingest(TARGETS | {"lib/Toy/Toy.td": TOY + "def SUB : Inst;"}, "branch")
    before, after = listed(project), listed(project, "branch")
    assert list(before) == list(after) == sorted(before)
    assert [path for path in before if before[path].digest != after[path].digest] == ["lib/Toy/ToyGenInstrInfo.inc"]
    assert all(before[path].key == after[path].key for path in before if not path.startswith("lib/Toy/"))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(after), type=dict[str, GeneratedHeader]) == after


def test_units_stored_without_headers_list_none(project):
    project.ingest(TARGETS)
    derived = project.reader.source("main").manifest.derived
    assert (
        generated_headers(project.reader, {name: owner for name, owner in derived.items() if "headers" not in name})
        == {}
    )


def test_intrinsics_are_split_by_prefix(project):
    main = 'class Intrinsic { string TargetPrefix = ""; }\ndef int_abs : Intrinsic;\ninclude "More.td"'
    more = 'let TargetPrefix = "ppc" in foreach n = [1] in def int_ppc_op # n : Intrinsic;'
    found = texts(project, {"IR/Intrinsics.td": main, "IR/More.td": more})
    assert list(found) == ["IR/IntrinsicEnums.inc", "IR/IntrinsicsPowerPC.h"]
    assert found["IR/IntrinsicEnums.inc"].startswith("#ifdef GET_INTRINSIC_ENUM_VALUES\nabs,\nnum_intrinsics,\n#endif")
    assert declared_names(found["IR/IntrinsicsPowerPC.h"]) == within(
        "llvm::Intrinsic", "PPCIntrinsics PPCIntrinsics::ppc_op1"
    )


def test_a_fork_s_intrinsics_header_is_spelled_as_its_file_is(project):
    main = 'class Intrinsic<string p> { string TargetPrefix = p; }\ninclude "IntrinsicsToy.td"'
    toy = 'def int_toy_add : Intrinsic<"toy">;\ndef int_s390_add : Intrinsic<"s390">;'
    found = texts(project, {"IR/Intrinsics.td": main, "IR/IntrinsicsToy.td": toy})
    assert sorted(found) == ["IR/IntrinsicsS390.h", "IR/IntrinsicsToy.h"]


def test_diagnostics_are_split_by_component(project):
    main = 'class Diagnostic { string Component = ?; }\nlet Component = "Sema" in { include "Kinds.td" }'
    found = texts(project, {"Basic/Diagnostic.td": main, "Basic/Kinds.td": "def err_odd : Diagnostic;"})
    assert list(found) == ["Basic/DiagnosticSemaKinds.inc"]
    assert re.findall(r"^DIAG\((\w+)(?:, 0){10}\)", found["Basic/DiagnosticSemaKinds.inc"], re.MULTILINE) == ["err_odd"]


def test_a_node_falls_back_on_the_macro_of_its_base(project):
    nodes = """class DeclNode<DeclNode base, bit abstract = 0> { DeclNode Base = base; bit Abstract = abstract; }
    def Decl : DeclNode<?, 1>; def Named : DeclNode<Decl, 1>; def Var : DeclNode<Named>; def Label : DeclNode<Named>;"""
    lines = texts(project, {"c/Basic/DeclNodes.td": nodes})["c/AST/DeclNodes.inc"].splitlines()
    assert "#define VAR(Type, Base) NAMED(Type, Base)" in lines
    assert [line for line in lines if not line.startswith("#")] == [
        "ABSTRACT_DECL(NAMED(Named, Decl))",
        "VAR(Var, NamedDecl)",
        "LABEL(Label, NamedDecl)",
        "DECL_RANGE(Named, Var, Label)",
        "LAST_DECL_RANGE(Decl, Var, Label)",
    ]


def test_an_attribute_of_clang_has_its_base_and_accessors(project):
    source = """class Argument<string name> { string Name = name; }
    class IntArgument<string name> : Argument<name>;
    class SmallArgument<string name> : IntArgument<name>;
    class Attr {
      bit ASTNode = 1; bit SemaHandler = 1; code AdditionalMembers = "";
      list<Argument> Args = []; list<int> Spellings = []; list<int> Accessors = [];
    }
    class InheritableAttr : Attr;
    class TargetSpecificAttr { string ParseKind; }
    def Hot : InheritableAttr, TargetSpecificAttr { let Args = [SmallArgument<"heat">]; let ParseKind = "Warm"; }
    def Broken : Attr { let AdditionalMembers = [{ void open() { }]; }
    def Ignored : Attr { let ASTNode = 0; }"""
    found = texts(project, {"c/Basic/Attr.td": source})
    classes = found["c/AST/Attrs.inc"]
    assert "class HotAttr : public InheritableAttr {" in classes
    assert "int getHeat() const;" in classes
    assert {name for name in declared_names(classes) if "::" not in name} == {"HotAttr", "BrokenAttr"}
    assert "open" not in classes
    assert "\nINHERITABLE_ATTR(Hot)\nATTR(Broken)\n#" in found["c/Basic/AttrList.inc"]
    assert re.findall(r"^PARSED_ATTR\((\w+)", found["c/Sema/AttrParsedAttrList.inc"], re.MULTILINE) == [
        "Warm",
        "Broken",
        "Ignored",
    ]


def test_an_operation_has_its_traits_and_accessors(project):
    base = """def ins; def outs;
    class Dialect { string cppNamespace = "::toy"; code extraClassDeclaration = ""; }
    class Trait;
    class NativeTrait<string name> : Trait { string trait = name; string cppNamespace = "::mlir::OpTrait"; }
    class TraitList<list<Trait> all> : Trait { list<Trait> traits = all; }
    class TypeConstraint<string name = "::mlir::Type"> { string cppClassName = name; }
    class Variadic : TypeConstraint;
    class Op {
      string cppNamespace = "::toy"; list<Trait> traits = []; list<int> builders = ?; code extraClassDeclaration = ?;
      dag arguments = (ins); dag results = (outs); dag regions = (ins); dag successors = (ins); string assemblyFormat;
    }"""
    operations = """include "IR/OpBase.td"
    def Toy_Dialect : Dialect;
    def Toy_AddOp : Op {
      let traits = [TraitList<[NativeTrait<"Pure">]>];
      let arguments = (ins TypeConstraint<"::toy::Tile">:$left_side, Variadic<>:$rest);
      let results = (outs TypeConstraint<>:$sum);
      let extraClassDeclaration = [{ bool isZero(); // (a comment
      }];
    }"""
    found = texts(project, {"IR/OpBase.td": base, "Toy/ToyOps.td": operations})
    assert list(found) == ["Toy/ToyDialect.h.inc", "Toy/ToyOps.h.inc", "Toy/ToyOpsDialect.h.inc"]
    assert "class ToyDialect : public ::mlir::Dialect {" in found["Toy/ToyOpsDialect.h.inc"]
    text = found["Toy/ToyOps.h.inc"]
    assert declared_names(text.partition("#ifdef GET_OP_CLASSES")[0]) == {"toy::AddOp"}
    assert re.findall(r"OpTrait::(\w+)", text) == [
        *("ZeroRegions", "OneResult", "OneTypedResult", "ZeroSuccessors", "AtLeastNOperands", "OpInvariants", "Pure")
    ]
    assert set(text.splitlines()) > {
        "::mlir::TypedValue<::toy::Tile> getLeftSide();",
        "::mlir::Operation::operand_range getRest();",
        "::mlir::Value getSum();",
        "ValueT getLeftSide();",
        "bool isZero();",
    }
