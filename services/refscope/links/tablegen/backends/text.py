"""The shapes of C++ that the families share."""

import re
from collections.abc import Iterable

from refscope.languages.tablegen.records import LazyRecord

# A path from the input's folder, and the lines of the text.
Header = tuple[str, Iterable[str]]

_NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'\\?.'""", re.DOTALL)


def section(macro: str, *parts: Iterable[str], keep: bool = False) -> list[str]:
    """Text that the includer asks for with a macro. Unless `keep`, asking uses the macro up."""
    return [f"#ifdef {macro}", *([] if keep else [f"#undef {macro}"]), *joined(parts), "#endif"]


def guarded(macro: str, *parts: Iterable[str]) -> list[str]:
    return [f"#ifndef {macro}", f"#define {macro}", *joined(parts), "#endif"]


def default_macro(name: str, parameters: str, body: str = "") -> list[str]:
    """What a row means to an includer that has not defined its macro."""
    return [f"#ifndef {name}", f"#define {name}({parameters}) {body}".rstrip(), "#endif"]


def undefined(*macros: str) -> list[str]:
    return [f"#undef {macro}" for macro in macros]


def verbatim(code: str) -> list[str]:
    """A record's own C++, without comments. Nothing if its brackets do not pair, as it would swallow what follows."""
    bare = _NOT_CODE.sub("", code)
    if any(bare.count(opener) != bare.count(closer) for opener, closer in ("{}", "()")):
        return []
    code = _NOT_CODE.sub(lambda found: " " if found[0].startswith("/") else found[0], code)
    return [line for line in map(str.strip, code.split("\n")) if line]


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
