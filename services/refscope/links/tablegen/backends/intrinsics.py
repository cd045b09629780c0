"""`IntrinsicEnums.inc`, and a header for the intrinsics of each target."""

from collections.abc import Iterator

from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    Header,
    enum,
    enumerators,
    guarded,
    is_identifier,
    namespace,
    section,
)
from refscope.links.tablegen.facts import INTRINSIC_PREFIX

# The build names each prefix's header. For the others, it is the prefix as a `.td` file spells it, or else in capitals.
_FILE_NAMES = {
    "amdgcn": "AMDGPU",
    "dx": "DirectX",
    "nvvm": "NVPTX",
    "ppc": "PowerPC",
    "spv": "SPIRV",
    "wasm": "WebAssembly",
}


def headers(given: Input) -> Iterator[Header]:
    if given.stem != "Intrinsics":
        return
    names: dict[str, list[str]] = {}
    for intrinsic in given.all("Intrinsic"):
        for prefix in given.each([intrinsic], lambda record: [text(record, "TargetPrefix")]):
            names.setdefault(prefix, []).append(intrinsic.name.removeprefix(INTRINSIC_PREFIX))
    if common := names.pop("", None):
        kinds = given.record("ArgKind")
        fields = kinds.layers()[-1].definition.body.fields if kinds else ()
        yield (
            "IntrinsicEnums.inc",
            [
                *section("GET_INTRINSIC_ENUM_VALUES", enumerators([*common, "num_intrinsics"]), keep=True),
                *section("GET_INTRINSIC_ARGKIND", enumerators(f"AK_{name}" for name in fields), keep=True),
            ],
        )
    spellings = (stem.removeprefix("Intrinsics") for stem in given.included_stems())
    file_names = {name.lower(): name for name in spellings} | _FILE_NAMES
    for prefix in filter(is_identifier, names):
        upper = prefix.upper()
        declaration = namespace("llvm::Intrinsic", enum(f"enum {upper}Intrinsics : unsigned", names[prefix]))
        yield (
            f"Intrinsics{file_names.get(prefix, upper)}.h",
            guarded(f"LLVM_IR_INTRINSIC_{upper}_ENUMS_H", declaration),
        )
