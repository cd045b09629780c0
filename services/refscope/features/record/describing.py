"""Turns an evaluated record into the answer's form."""

from collections import defaultdict
from collections.abc import Iterator

from refscope.cost import keep
from refscope.features.record.types import ChainLink, FieldDetail, Record, Setting
from refscope.languages.tablegen.inspection import InspectedField, Inspection
from refscope.languages.tablegen.outline import Assignment, ClassRef, SourceText
from refscope.languages.tablegen.records import LazyRecord
from refscope.model import Site

_FIELD_BYTES = 1000
_LONGEST_LINE = 500
_FIELDS_NAMED = 8


def chain_of(record: LazyRecord) -> list[ChainLink]:
    links = (layer.call or layer.definition for layer in record.layers())
    return [
        _link(link.scope.source, link.start)
        if isinstance(link, ClassRef)
        else _link(link.outer.source, link.name_text[0])
        for link in links
    ]


def describe(record: LazyRecord, inspection: Inspection, source: str, root: str) -> Record:
    keep(sum(_FIELD_BYTES + 2 * len(field.text or "") for field in inspection.fields))
    chain = chain_of(record)
    return Record(
        name=_decoded(record.name),
        source=source,
        path=chain[0].path,
        line=chain[0].line,
        root=root,
        classes=inspection.classes,
        chain=chain,
        fields={each.name: None if each.doubt else _decoded(each.text or "") for each in inspection.fields},
        details={field.name: _detail(field) for field in inspection.fields},
    )


def warnings_on(record: Record, inspection: Inspection) -> Iterator[str]:
    if inspection.unknown_class:
        yield (
            f"the classes and fields of {record.name} are incomplete, and its values null: the class "
            f"{inspection.unknown_class} is in no file that {record.root} includes; ingest the files that it needs"
        )
        return
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for name, detail in record.details.items():
        if detail.reason:
            by_reason[detail.reason].append(name)
    for reason, names in by_reason.items():
        more = f" and {len(names) - _FIELDS_NAMED:,} more" * (len(names) > _FIELDS_NAMED)
        yield f"{record.name} has null for {', '.join(names[:_FIELDS_NAMED])}{more}: {reason}"


def _detail(field: InspectedField) -> FieldDetail:
    given_at = Site(field.argument[0].path, field.argument[0].locate(field.argument[1])[0]) if field.argument else None
    approximation = _decoded(field.text) if field.doubt and field.text else None
    settings = list(map(_setting, field.assignments))
    return FieldDetail(field.type, settings, given_at, _decoded(field.doubt) or None, approximation)


def _setting(assignment: Assignment) -> Setting:
    source, bits = assignment.source, assignment.bits
    part = " ".join(_decoded(source.text[bits.start : bits.end]).split()) if bits else assignment.mode
    return Setting(source.path, source.locate(assignment.start)[0], part)


def _link(source: SourceText, offset: int) -> ChainLink:
    line, column = source.locate(offset)
    text = source.text[offset - column : offset - column + _LONGEST_LINE].partition("\n")[0]
    return ChainLink(source.path, line, _decoded(text).strip())


def _decoded(text: str) -> str:
    """TableGen's strings hold bytes as Latin-1."""
    return text.encode("latin-1", errors="replace").decode(errors="replace")
