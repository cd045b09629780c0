"""The enums and lookup functions of a target's searchable tables."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Bits, Value
from refscope.links.tablegen.backends.inputs import Input, flag, superclasses, text
from refscope.links.tablegen.backends.targets import target_name
from refscope.links.tablegen.backends.text import Header, enum, names_of, section, undefined

# Each target's build picks the name.
_SUFFIXES = ("GenSearchableTables", "GenTables", "GenSystemOperands", "GenSystemRegister")
_WIDTHS = (8, 16, 32, 64)


def headers(given: Input) -> Iterator[Header]:
    if not (target := target_name(given)):
        return
    indexes = given.all("SearchIndex")
    lines = [
        *given.each(given.all("GenericEnum"), lambda record: _generic_enum(given, record)),
        *given.each(given.all("GenericTable"), lambda table: _generic_table(given, table, indexes)),
        *given.each(_rows_by_class(given).items(), lambda entry: _class_table(given, *entry)),
    ]
    # Enums and tables may share a macro, so none is used up before the end.
    macros = [line.removeprefix("#ifdef ") for line in lines if line.startswith("#ifdef ")]
    for suffix in _SUFFIXES if lines else ():
        yield f"{target}{suffix}.inc", [*lines, *undefined(*dict.fromkeys(macros))]


def _generic_enum(given: Input, record: LazyRecord) -> list[str]:
    class_name = text(record, "FilterClass")
    if field := text(record, "NameField"):
        names = given.each(given.with_anonymous(class_name), lambda row: [text(row, field)])
    else:
        names = names_of(given.all(class_name))
    return section(f"GET_{record.name}_DECL", enum(f"enum {record.name}", names), keep=True)


def _generic_table(given: Input, table: LazyRecord, indexes: list[LazyRecord]) -> list[str]:
    row_type, class_name = text(table, "CppTypeName"), text(table, "FilterClass")
    rows = given.all(class_name) or given.with_anonymous(class_name)
    lookups = [(index.name, index.field("Key")) for index in indexes if index.field("Table").name == table.name]
    if table.field("PrimaryKey") and not flag(table, "PrimaryKeyReturnRange"):
        lookups.insert(0, (text(table, "PrimaryKeyName"), table.field("PrimaryKey")))
    functions = given.each(lookups, lambda lookup: [_lookup(row_type, rows[0], *lookup)])
    return _table(table.name, table.name, row_type, functions)


def _rows_by_class(given: Input) -> dict[str, list[LazyRecord]]:
    """In the older form, a class that derives straight from `SearchableTable` is a table."""
    rows: dict[str, list[LazyRecord]] = {}
    for row in given.with_anonymous("SearchableTable"):
        classes = given.each([row], superclasses)
        if "SearchableTable" in classes[1:]:
            rows.setdefault(classes[classes.index("SearchableTable") - 1], []).append(row)
    return rows


def _class_table(given: Input, name: str, rows: list[LazyRecord]) -> Iterator[str]:
    if field := text(rows[0], "EnumNameField"):
        names = given.each(rows, lambda row: [text(row, field)])
        yield from section(f"GET_{name.upper()}_DECL", enum(f"enum {name}Values", names), keep=True)
    functions = [_lookup(name, rows[0], f"lookup{name}By{key}", [key]) for key in rows[0].field("SearchableFields")]
    yield from _table(name.upper(), f"{name}sList", name, functions)


def _table(macro: str, name: str, row_type: str, functions: list[str]) -> list[str]:
    return [
        *section(f"GET_{macro}_DECL", functions, keep=True),
        *section(f"GET_{macro}_IMPL", [f"extern const {row_type} {name}[];", *functions], keep=True),
    ]


def _lookup(row_type: str, row: LazyRecord, name: str, keys: list[str]) -> str:
    parameters = ", ".join(f"{_key_type(row.field(key))} {key}" for key in keys)
    return f"const {row_type} *{name}({parameters});"


def _key_type(value: Value) -> str:
    if isinstance(value, Bits) and value.width > 1:
        return f"uint{min(width for width in _WIDTHS if width >= value.width)}_t"
    return "StringRef" if isinstance(value, str) else "bool" if isinstance(value, int) else "unsigned"
