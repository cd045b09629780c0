"""A target's `GenRegisterInfo.inc` and `GenRegisterBank.inc`."""

from collections.abc import Iterator

from refscope.links.tablegen.backends.inputs import Input
from refscope.links.tablegen.backends.register_sets import RegisterSets
from refscope.links.tablegen.backends.targets import shared_namespace, target_name
from refscope.links.tablegen.backends.text import Header, braced, enum, names_of, namespace, section

_OVERRIDES = (
    "const RegClassWeight &getRegClassWeight(const TargetRegisterClass *RC)",
    "unsigned getRegUnitWeight(unsigned RegUnit)",
    "unsigned getNumRegPressureSets()",
    "const char *getRegPressureSetName(unsigned Idx)",
    "unsigned getRegPressureSetLimit(const MachineFunction &MF, unsigned Idx)",
    "const int *getRegClassPressureSets(const TargetRegisterClass *RC)",
    "const int *getRegUnitPressureSets(unsigned RegUnit)",
    "ArrayRef<const char *> getRegMaskNames()",
    "ArrayRef<const uint32_t *> getRegMasks()",
    "bool isGeneralPurposeRegister(const MachineFunction &, MCRegister)",
    "bool isFixedRegister(const MachineFunction &, MCRegister)",
    "bool isArgumentRegister(const MachineFunction &, MCRegister)",
    "bool isConstantPhysReg(MCRegister PhysReg)",
)
_SUBREGISTER_OVERRIDES = (
    "unsigned composeSubRegIndicesImpl(unsigned, unsigned)",
    "LaneBitmask composeSubRegIndexLaneMaskImpl(unsigned, LaneBitmask)",
    "LaneBitmask reverseComposeSubRegIndexLaneMaskImpl(unsigned, LaneBitmask)",
    "const TargetRegisterClass *getSubClassWithSubReg(const TargetRegisterClass *, unsigned)",
    "const TargetRegisterClass *getSubRegisterClass(const TargetRegisterClass *, unsigned)",
)


def headers(given: Input) -> Iterator[Header]:
    if target := target_name(given):
        yield f"{target}GenRegisterInfo.inc", _register_info(given, target)
        if banks := names_of(given.all("RegisterBank")):
            yield f"{target}GenRegisterBank.inc", _register_banks(target, banks)


def _register_info(given: Input, target: str) -> list[str]:
    registers, indexes = given.all("Register"), given.all("SubRegIndex")
    classes, alternatives = names_of(given.all("RegisterClass")), names_of(given.all("RegAltNameIndex"))
    space = f"llvm::{shared_namespace(given, registers)}"
    tuples = given.each(given.all("RegisterTuples"), RegisterSets(given).members)
    enums = [
        *enum("enum", ["NoRegister", *names_of(registers), *tuples, "NUM_TARGET_REGS"]),
        *enum("enum", (f"{name}RegClassID" for name in classes)),
        *(enum("enum", [*alternatives, "NUM_TARGET_REG_ALT_NAMES"]) if len(alternatives) > 1 else ()),
    ]
    index_enum = enum("enum : uint16_t", ["NoSubRegister", *names_of(indexes), "NUM_TARGET_SUBREGS"]) if indexes else []
    info = f"{target}GenRegisterInfo"
    members = [
        f"explicit {info}(unsigned RA, unsigned D = 0, unsigned E = 0, unsigned PC = 0, unsigned HwMode = 0);",
        *(f"{method} const override;" for method in (*(_SUBREGISTER_OVERRIDES if indexes else ()), *_OVERRIDES)),
        f"static const {target}FrameLowering *getFrameLowering(const MachineFunction &MF);",
    ]
    initialiser = (
        f"void Init{target}MCRegisterInfo(MCRegisterInfo *RI, unsigned RA, unsigned DwarfFlavour = 0,"
        " unsigned EHFlavour = 0, unsigned PC = 0);"
    )
    saved = [
        line
        for name in names_of(given.all("CalleeSavedRegs"))
        for line in (
            f"static const MCPhysReg {name}_SaveList[] = {{}};",
            f"static const uint32_t {name}_RegMask[] = {{}};",
        )
    ]
    return [
        *section(
            "GET_REGINFO_ENUM",
            namespace("llvm", ["class MCRegisterClass;", f"extern const MCRegisterClass {target}MCRegisterClasses[];"]),
            namespace(space, enums),
            namespace(f"llvm::{shared_namespace(given, indexes)}", index_enum),
        ),
        *section("GET_REGINFO_MC_DESC", namespace("llvm", [initialiser])),
        *section(
            "GET_REGINFO_HEADER",
            ['#include "llvm/CodeGen/TargetRegisterInfo.h"'],
            namespace(
                "llvm", [f"class {target}FrameLowering;"], braced(f"struct {info} : public TargetRegisterInfo", members)
            ),
            namespace(space, (f"extern const TargetRegisterClass {name}RegClass;" for name in classes)),
        ),
        *section("GET_REGINFO_TARGET_DESC", namespace("llvm", saved)),
    ]


def _register_banks(target: str, banks: list[str]) -> list[str]:
    names = ["InvalidRegBankID", *(f"{bank}ID" for bank in banks), "NumRegisterBanks"]
    return [
        *section("GET_REGBANK_DECLARATIONS", namespace(f"llvm::{target}", enum("enum : unsigned", names))),
        *section("GET_TARGET_REGBANK_CLASS", ["protected:", f"{target}GenRegisterBankInfo(unsigned HwMode = 0);"]),
        *section(
            "GET_TARGET_REGBANK_IMPL",
            namespace(f"llvm::{target}", (f"extern const RegisterBank {bank};" for bank in banks)),
        ),
    ]
