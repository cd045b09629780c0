"""The rule for link templates. REFSCOPE_LINKS is checked here, and the page is handed the rule for a user's own."""

import re
from collections.abc import Iterable

from msgspec import Struct

from refscope.errors import InputError

_PLACEHOLDERS = ("{source}", "{path}", "{line}", "{column}", "{revision}")
_KNOWN = [re.escape(placeholder) for placeholder in _PLACEHOLDERS]
_STRAY_OPENING = "".join(f"(?!{known})" for known in _KNOWN) + r"\{(?:[^{}]*\})?"
_STRAY_CLOSING = r"\}" + "".join(f"(?<!{known})" for known in _KNOWN)


class _Fault(Struct):
    """A URL has it if the pattern is found there. `$&` in the message stands for what was found."""

    pattern: str
    message: str
    ignore_case: bool = False


class _Rule(Struct):
    """Each pattern must mean the same to Python and to JavaScript. `entry` captures the label, source and URL."""

    entry: str
    not_an_entry: str
    faults: tuple[_Fault, ...]


LINK_RULE = _Rule(
    r"^([^=@]+?)\s*(?:@([A-Za-z0-9_.-]+))?\s*=\s*(\S+)$",
    "is not Label=URL or Label@source=URL; in a URL, write a comma as %2C and a space as %20",
    (
        # What follows the colon must not be a port: `localhost:8080/` has no scheme.
        _Fault(r"^(?![A-Za-z][A-Za-z0-9+.-]*:(?![0-9]+(?:[/?#]|$))\S)", "has no scheme, such as https://"),
        _Fault(r"^(?:javascript|data|vbscript|blob):", "has the scheme $&, which a link may not have", True),
        _Fault(f"{_STRAY_OPENING}|{_STRAY_CLOSING}", f"has $&, and the placeholders are {', '.join(_PLACEHOLDERS)}"),
    ),
)


def check_link_templates(entries: Iterable[str]) -> None:
    for entry in entries:
        if fault := _fault_of(entry):
            raise InputError(f"REFSCOPE_LINKS is not valid: {entry!r} {fault}")


def _fault_of(entry: str) -> str | None:
    if not (parts := re.fullmatch(LINK_RULE.entry, entry)):
        return LINK_RULE.not_an_entry
    for fault in LINK_RULE.faults:
        if found := re.search(fault.pattern, parts[3], re.IGNORECASE if fault.ignore_case else 0):
            return fault.message.replace("$&", found[0])
    return None
