"""What the headers of an LLVM target share."""

from collections.abc import Iterable

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import names_of


def target_name(given: Input) -> str | None:
    """A target's headers come from the file that is named after its `Target` record."""
    return given.stem if given.stem in names_of(given.own("Target")) else None


def shared_namespace(given: Input, records: Iterable[LazyRecord]) -> str:
    """A target lists all the records of a kind in one namespace, the generic ones too."""
    for record in sorted(records, key=lambda record: record.name):
        for name in given.each([record], lambda record: [text(record, "Namespace")]):
            if name not in ("", "TargetOpcode"):
                return name
    return ""
