"""What a hover shows."""

import re
from collections.abc import Iterator

from refscope.features.navigation.types import Spots

_MOST_DEFINITIONS = 5
_MOST_CHARACTERS = 400
_MARKUP = re.compile(r"[\\`*_{}\[\]<>#|~&!]")


def hover_text(found: Spots, *, markdown: bool) -> str:
    """A comment is shown as it is written, and is never read as markup."""

    def prose(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", text) if markdown else text

    def code(text: str, language: str) -> str:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence}{language}\n{text}\n{fence}" if markdown else text

    def paragraphs() -> Iterator[str]:
        if about := found.about:
            heading = about.qualified_symbol or about.symbol
            yield f"{about.kind} `{heading}`" if markdown else f"{about.kind} {heading}"
            if about.signature:
                yield code(about.signature, "cpp")
            if about.comment:
                yield code(about.comment, "text")
            for label, names in (("Bases", about.bases), ("Overrides", about.overrides)):
                if names:
                    yield prose(f"{label}: {', '.join(names)}")
            if about.signature and about.declared and about.kind != "local":
                yield prose(f"{about.declared.path}:{about.declared.line}")
        for spot in found.spots[:_MOST_DEFINITIONS]:
            if spot.end > spot.start:
                yield code(spot.text.strip()[:_MOST_CHARACTERS], found.files[spot.path].language)
            yield prose(f"{spot.path}:{spot.line}")
        if (more := len(found.spots) - _MOST_DEFINITIONS) > 0:
            yield f"and {more} more"
        yield from map(prose, dict.fromkeys([*found.warnings, *(about.warnings if about and about.signature else ())]))

    return "\n\n".join(paragraphs())
