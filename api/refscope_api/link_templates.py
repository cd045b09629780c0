"""Checks REFSCOPE_LINKS. The page holds a user's own templates to the same rule, in static/page/links.js."""

import re
from collections.abc import Iterable

from refscope.errors import InputError

_PLACEHOLDERS = ("{source}", "{path}", "{line}", "{column}")
_ENTRY = re.compile(r"[^=@]+?\s*(?:@[A-Za-z0-9_.-]+)?\s*=\s*(?P<url>\S+)")
# What follows the colon must not be a port: `localhost:8080/` has no scheme.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):(?![0-9]+(?:[/?#]|$))\S")
_UNSAFE_SCHEMES = ("javascript", "data", "vbscript", "blob")
_BRACES = re.compile(r"\{[^{}]*\}|[{}]")


def check_link_templates(entries: Iterable[str]) -> None:
    for entry in entries:
        if fault := _fault_of(entry):
            raise InputError(f"REFSCOPE_LINKS is not valid: {entry!r} {fault}")


def _fault_of(entry: str) -> str | None:
    if not (parts := _ENTRY.fullmatch(entry)):
        return "is not Label=URL or Label@source=URL; in a URL, write a comma as %2C and a space as %20"
    if not (scheme := _SCHEME.match(parts["url"])):
        return "has no scheme, such as https://"
    if scheme[1].lower() in _UNSAFE_SCHEMES:
        return f"has the scheme {scheme[0][:-1]}, which a link may not have"
    if unknown := [each for each in _BRACES.findall(parts["url"]) if each not in _PLACEHOLDERS]:
        return f"has {unknown[0]}, and the placeholders are {', '.join(_PLACEHOLDERS)}"
    return None
