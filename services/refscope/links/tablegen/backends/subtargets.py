"""A target's `GenSubtargetInfo.inc`."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.targets import target_name
from refscope.links.tablegen.backends.text import Header, braced, enum, is_identifier, names_of, namespace, section

_MACRO = "GET_SUBTARGETINFO_MACRO"
_PARAMETERS = "const Triple &TT, StringRef CPU, StringRef TuneCPU, StringRef FS"
_METHODS = (
    "unsigned resolveSchedClass(unsigned SchedClass, const MachineInstr *DefMI, const TargetSchedModel *SchedModel)"
    " const override;",
    "unsigned resolveVariantSchedClass(unsigned SchedClass, const MCInst *MI, const MCInstrInfo *MCII, unsigned CPUID)"
    " const override;",
    "DFAPacketizer *createDFAPacketizer(const InstrItineraryData *IID) const;",
)


def headers(given: Input) -> Iterator[Header]:
    if not (target := target_name(given)):
        return
    features = given.all("SubtargetFeature")
    info = f"{target}GenSubtargetInfo"
    members = [f"explicit {info}({_PARAMETERS});", *_METHODS]
    if len(given.all("HwMode")) > 1:
        members.append("unsigned getHwMode(enum HwModeType type = HwMode_Default) const override;")
    if given.all("Fusion"):
        members.append("std::vector<MacroFusionPredTy> getMacroFusions() const override;")
    names = enum("enum", [*names_of(features), "NumSubtargetFeatures"]) if features else []
    yield (
        f"{info}.inc",
        [
            *section("GET_SUBTARGETINFO_ENUM", namespace(f"llvm::{target}", names)),
            *section(_MACRO, sorted(set(given.each(features, _macro_row))), [f"#undef {_MACRO}"], keep=True),
            *section(
                "GET_SUBTARGETINFO_MC_DESC",
                namespace("llvm", [f"MCSubtargetInfo *create{target}MCSubtargetInfoImpl({_PARAMETERS});"]),
            ),
            *section(
                "GET_SUBTARGETINFO_HEADER",
                namespace(
                    "llvm", ["class DFAPacketizer;"], braced(f"struct {info} : public TargetSubtargetInfo", members)
                ),
            ),
        ],
    )


def _macro_row(feature: LazyRecord) -> Iterator[str]:
    """Only a feature that sets a `bool` has one: its field, the field's default, and its getter."""
    field, value = text(feature, "FieldName", "Attribute"), text(feature, "Value")
    if value in ("true", "false") and is_identifier(field):
        yield f"{_MACRO}({field}, {'false' if value == 'true' else 'true'}, {field[0].lower()}{field[1:]})"
