"""The rows from which a driver makes its `OPT_` enumerators."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, has_field, text
from refscope.links.tablegen.backends.text import (
    Header,
    is_identifier,
    section,
)


def headers(given: Input) -> Iterator[Header]:
    if (
        not given.stem.endswith(("Options", "Opts"))
        or not given.all("OptionKind")
        or not (options := given.all("Option"))
    ):
        return
    # The name is the third column, and no other declares anything. Releases add columns as they add fields.
    rest = ", 0" * (9 + sum(has_field(options[0], field) for field in ("Visibility", "HelpTextsForVariants")))

    def row(record: LazyRecord) -> Iterator[str]:
        name = text(record, "EnumName") or record.name
        if is_identifier(f"OPT_{name}"):
            yield f"OPTION(0, 0, {name}{rest})"

    yield f"{given.stem}.inc", section("OPTION", given.each([*given.all("OptionGroup"), *options], row), keep=True)
