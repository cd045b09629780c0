"""A target's `GenCallingConv.inc`."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag
from refscope.links.tablegen.backends.targets import target_name
from refscope.links.tablegen.backends.text import Header

_PARAMETERS = (
    "unsigned ValNo, MVT ValVT, MVT LocVT, CCValAssign::LocInfo LocInfo, ISD::ArgFlagsTy ArgFlags, CCState &State"
)


def headers(given: Input) -> Iterator[Header]:
    if (target := target_name(given)) and (functions := given.each(given.all("CallingConv"), _function)):
        yield f"{target}GenCallingConv.inc", ["#ifndef GET_CC_REGISTER_LISTS", *functions, "#endif"]


def _function(convention: LazyRecord) -> Iterator[str]:
    """The others are declared by hand."""
    if not flag(convention, "Entry") and not flag(convention, "Custom"):
        yield f"static bool {convention.name}({_PARAMETERS});"
