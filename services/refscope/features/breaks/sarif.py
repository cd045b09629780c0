"""A report as a SARIF 2.1.0 log, which code hosts show beside the lines of a change."""

from urllib.parse import quote

import msgspec

from refscope.features.breaks.types import Break, Breaks, ChangeKind
from refscope.features.breaks.wording import coverage_text

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES: dict[ChangeKind, str] = {
    "gone": "A symbol is gone",
    "renamed": "A symbol was renamed",
    "moved": "A symbol moved to another class or namespace",
    "access": "A member is no longer accessible",
    "call": "No overload accepts a call",
    "type": "A type changed under a use",
    "override": "The method that is overridden changed or is gone",
    "pure-virtual": "A class lacks a pure virtual method",
    "include": "An included file moved or is gone",
    "not-included": "A declaration is no longer included",
    "arguments": "A template, class or multiclass takes other arguments",
    "redefined": "The base now defines a name that the fork defines",
    "deprecated": "A symbol is newly deprecated",
    "both-changed": "Both the fork and upstream changed the same code",
}


def sarif_lines(found: Breaks) -> list[str]:
    rules = [{"id": change, "shortDescription": {"text": text}} for change, text in _RULES.items()]
    remarks = [*(("warning", each) for each in found.warnings), *(("note", coverage_text(c)) for c in found.coverage)]
    notifications = [{"level": level, "message": _message(text)} for level, text in remarks]
    run = {
        "tool": {"driver": {"name": "refscope breaks", "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, found.rows)),
        "properties": {"fork": found.fork, "old": found.old, "new": found.new},
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return msgspec.json.format(msgspec.json.encode(log)).decode().split("\n")


def _message(text: str) -> dict[str, str]:
    """In SARIF a single brace would begin a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result(row: Break) -> dict[str, object]:
    details = {"was": row.was, "now": row.now, "replacement": row.replacement}
    text = "\n".join([row.message, *(f"{name}: {value}" for name, value in details.items() if value)])
    region = {"startLine": row.line, "startColumn": row.matches[0].start + 1, "endColumn": row.matches[0].end + 1}
    return {
        "ruleId": row.change,
        "ruleIndex": list(_RULES).index(row.change),
        "level": row.severity,
        "message": _message(text),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(row.path)}, "region": region}}],
        "properties": {"symbol": row.symbol, **details},
    }
