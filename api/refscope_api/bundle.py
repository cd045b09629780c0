"""Joins the component's ES modules into `/embed.js`, and a style sheet with its imports, with no build step.

The search page loads its modules natively, but the component cannot. Host pages load it as a classic script, where
`import` is a syntax error, and may pin it with `integrity`, which would not cover what it imported.

Its modules are limited to named imports, imports of style sheets, and `export` before a declaration.
"""

import json
import re
from pathlib import Path

STATIC = Path(__file__).resolve().parent / "static"

_NAMED_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_SHEET_IMPORT = re.compile(r'^import (\w+) from "([^"]+)" with \{ type: "css" \};$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:(?:async )?function\*?|class|const) (\w+))", re.MULTILINE)
_CSS_IMPORT = re.compile(r'^@import "([^"]+)";$', re.MULTILINE)


def join_styles(entry: Path) -> str:
    return _CSS_IMPORT.sub(lambda found: join_styles(entry.parent / found[1]), entry.read_text("utf-8"))


def join_scripts(entry: Path) -> str:
    """Each module becomes a function that runs once, after those it imports. Imports must not form a cycle."""
    modules: dict[str, str] = {}

    def add(path: Path) -> str:
        key = json.dumps(path.resolve().relative_to(STATIC).as_posix())
        if key not in modules:
            text = path.read_text("utf-8")
            exported = ", ".join(name for _, name in _EXPORT.findall(text))
            text = _EXPORT.sub(r"\1", text)
            text = _NAMED_IMPORT.sub(lambda found: f"const {found[1]} = {add(path.parent / found[2])};", text)
            text = _SHEET_IMPORT.sub(lambda found: _sheet(found[1], path.parent / found[2]), text)
            modules[key] = f"modules[{key}] = (() => {{\n{text}return {{ {exported} }};\n}})();\n"
        return f"modules[{key}]"

    add(entry)
    return '(() => {\n"use strict";\nconst modules = {};\n' + "".join(modules.values()) + "})();\n"


def _sheet(variable: str, path: Path) -> str:
    # A constructed sheet needs no permission from the host page's `style-src`.
    return f"const {variable} = new CSSStyleSheet();\n{variable}.replaceSync({json.dumps(join_styles(path))});"
