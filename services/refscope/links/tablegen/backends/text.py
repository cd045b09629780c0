"""The shapes of C++ that the families share."""

from collections.abc import Iterable

from refscope.languages.tablegen.records import LazyRecord

# A path from the input's folder, and the lines of the text.
Header = tuple[str, Iterable[str]]


def section(macro: str, *parts: Iterable[str], keep: bool = False) -> list[str]:
    """Text that the includer asks for with a macro. Unless `keep`, asking uses the macro up."""
    return [f"#ifdef {macro}", *([] if keep else [f"#undef {macro}"]), *joined(parts), "#endif"]


def namespace(name: str, *parts: Iterable[str]) -> list[str]:
    names = [each for each in name.split("::") if each]
    return [*(f"namespace {each} {{" for each in names), *joined(parts), *("}" for _ in names)]


def braced(head: str, *parts: Iterable[str]) -> list[str]:
    return [f"{head} {{", *joined(parts), "};"]


def enumerators(names: Iterable[str]) -> list[str]:
    """With no values, so that a new record changes one line. A name that C++ would reject is left out."""
    return [f"{name}," for name in dict.fromkeys(names) if is_identifier(name)]


def enum(head: str, names: Iterable[str]) -> list[str]:
    return braced(head, enumerators(names))


def names_of(records: Iterable[LazyRecord]) -> list[str]:
    return [record.name for record in records if is_identifier(record.name)]


def is_identifier(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def joined(parts: Iterable[Iterable[str]]) -> list[str]:
    return [line for part in parts for line in part]
