"""The commands and HTML tags of Clang's documentation comments."""

from collections.abc import Iterator

from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    is_identifier,
)

_SPELT_OUT = str.maketrans(
    {
        "(": "lparen",
        ")": "rparen",
        "[": "lsquare",
        "]": "rsquare",
        "{": "lbrace",
        "}": "rbrace",
        "$": "dollar",
        "/": "slash",
    }
)


def headers(given: Input) -> Iterator[Header]:
    if given.stem == "CommentCommands":
        names = given.each(given.own("Command"), lambda command: [text(command, "Name").translate(_SPELT_OUT)])
        rows = (f"COMMENT_COMMAND({name})" for name in names if is_identifier(name))
        yield "CommentCommandList.inc", [*default_macro("COMMENT_COMMAND", "NAME"), *rows]
    if given.stem == "CommentHTMLTags" and given.own("Tag"):
        yield "CommentHTMLTags.inc", ["bool isHTMLTagName(StringRef Name);"]
        yield (
            "CommentHTMLTagsProperties.inc",
            [f"bool isHTMLEndTag{rule}(StringRef Name);" for rule in ("Optional", "Forbidden")],
        )
