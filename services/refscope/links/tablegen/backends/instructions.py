"""A target's `GenInstrInfo.inc`."""

from collections import defaultdict
from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.targets import shared_namespace, target_name
from refscope.links.tablegen.backends.text import Header, braced, enum, joined, names_of, namespace, section

_OPCODE_PARAMETERS = ("CFSetupOpcode", "CFDestroyOpcode", "CatchRetOpcode", "ReturnOpcode")


def headers(given: Input) -> Iterator[Header]:
    if not (target := target_name(given)):
        return
    instructions = given.all("Instruction")
    space = f"llvm::{shared_namespace(given, instructions) or target}"
    operands = sorted(set(given.each(instructions, _operand_names)))
    predicates = given.each(given.all("TIIPredicate"), lambda record: [text(record, "FunctionName")])
    parameters = ", ".join(f"unsigned {name} = ~0u" for name in _OPCODE_PARAMETERS)
    info = f"{target}GenInstrInfo"
    members = [f"explicit {info}({parameters});", f"~{info}() override;"]
    yield (
        f"{info}.inc",
        [
            *section(
                "GET_INSTRINFO_ENUM", namespace(space, enum("enum", [*names_of(instructions), "INSTRUCTION_LIST_END"]))
            ),
            *section("GET_INSTRINFO_MC_DESC", namespace("llvm", [f"void Init{target}MCInstrInfo(MCInstrInfo *II);"])),
            *section(
                "GET_INSTRINFO_HEADER", namespace("llvm", braced(f"struct {info} : public TargetInstrInfo", members))
            ),
            *section(
                "GET_INSTRINFO_HELPER_DECLS", (f"static bool {name}(const MachineInstr &MI);" for name in predicates)
            ),
            *section(
                "GET_INSTRINFO_OPERAND_ENUM", namespace(f"{space}::OpName", enum("enum", [*operands, "OPERAND_LAST"]))
            ),
            *section(
                "GET_INSTRINFO_NAMED_OPS",
                namespace(space, ["int16_t getNamedOperandIdx(uint16_t Opcode, uint16_t NamedIdx);"]),
            ),
            *section("GET_INSTRMAP_INFO", namespace(f"llvm::{target}", _mappings(given))),
            *section(
                "GET_INSTRINFO_MC_HELPER_DECLS",
                namespace("llvm", ["class MCInst;", "class FeatureBitset;"]),
                namespace(
                    f"llvm::{target}_MC",
                    (f"bool {name}(const MCInst &MI);" for name in predicates),
                    ["void verifyInstructionPredicates(unsigned Opcode, const FeatureBitset &Features);"],
                ),
            ),
        ],
    )


def _operand_names(instruction: LazyRecord) -> list[str]:
    if not instruction.field("UseNamedOperandTable"):
        return []
    return [name for side in ("OutOperandList", "InOperandList") for name in instruction.field(side).names if name]


def _mappings(given: Input) -> list[str]:
    """The function of each `InstrMapping`. One with several columns takes an enumerator for each of their fields."""
    values: defaultdict[str, list[str]] = defaultdict(list)

    def function(mapping: LazyRecord) -> Iterator[str]:
        columns, parameters = mapping.field("ValueCols"), ["uint16_t Opcode"]
        for index, field in enumerate(mapping.field("ColFields")):
            values[field] += [f"{field}_{column[index]}" for column in columns]
            if len(columns) > 1:
                parameters.append(f"enum {field} in{field}")
        yield f"int {mapping.name}({', '.join(parameters)});"

    functions = given.each(given.all("InstrMapping"), function)
    enums = (enum(f"enum {field}", names) for field, names in values.items() if len(set(names)) > 1)
    return [*joined(enums), *functions]
