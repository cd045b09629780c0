"""A record for the terminal: llvm-tblgen's layout, with the places as comments."""

import posixpath
from collections.abc import Iterator

from refscope.features.record.types import FieldDetail, Record, Records, Setting
from refscope.model import Site

_COMMENT_COLUMN = 64


def as_text(answer: Records) -> Iterator[str]:
    for number, record in enumerate(answer.records):
        yield from [""] * bool(number)
        yield from _lines(record)


def _lines(record: Record) -> Iterator[str]:
    yield f"// in {record.source}, as {record.root} includes it"
    yield from (f"// {link.path}:{link.line}: {link.text}" for link in record.chain)
    yield f"def {record.name} {{" + f"  // {' '.join(record.classes)}" * bool(record.classes)
    for name, value in record.fields.items():
        detail = record.details[name]
        *first, last = f"  {detail.type} {name} = {value or detail.approximation or '...'};".split("\n")
        yield from first
        yield f"{last:<{_COMMENT_COLUMN}}  // {'not exact; ' * (value is None)}{_places(detail)}"
    yield "}"


def _places(detail: FieldDetail) -> str:
    """A file is named by its last part, and only where it differs from the one before."""
    places, path = [], None
    for setting in detail.set_at:
        part = f" {{{setting.part}}}" if setting.part else ""
        places.append((f":{setting.line}" if setting.path == path else _short(setting)) + part)
        path = setting.path
    if detail.given_at:
        places[0] += f" from {_short(detail.given_at)}"
    return ", ".join(places)


def _short(place: Setting | Site) -> str:
    return f"{posixpath.basename(place.path)}:{place.line}"
