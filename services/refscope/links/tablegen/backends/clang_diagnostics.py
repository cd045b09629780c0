"""The `DIAG` rows of each of Clang's components."""

from collections.abc import Iterator

from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    Header,
    is_identifier,
    names_of,
    section,
)

# Only the first column, the name, declares anything.
_OTHER_COLUMNS = ", 0" * 10


def headers(given: Input) -> Iterator[Header]:
    if given.stem != "Diagnostic":
        return
    names: dict[str, list[str]] = {}
    for diagnostic in given.all("Diagnostic"):
        for component in given.each([diagnostic], lambda record: [text(record, "Component")]):
            names.setdefault(component, []).extend(names_of([diagnostic]))
    for component in filter(is_identifier, names):
        upper = component.upper()
        start = section(f"{upper}START", [f"__{upper}START = DIAG_START_{upper},"])
        yield (
            f"Diagnostic{component}Kinds.inc",
            [*start, *(f"DIAG({name}{_OTHER_COLUMNS})" for name in names[component])],
        )
