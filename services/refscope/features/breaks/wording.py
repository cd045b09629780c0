"""Sentences that more than one rendering of a report has."""

from refscope.features.breaks.types import Coverage

_LANGUAGES = {"cpp": "C++", "tablegen": "TableGen"}
_MOST_NAMED = 5


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def coverage_text(coverage: Coverage) -> str:
    files = f"{coverage.files:,} {_LANGUAGES[coverage.language]} file{'' if coverage.files == 1 else 's'}"
    share = coverage.unresolved / coverage.names if coverage.names else 0
    text = f"{files}: {coverage.unresolved:,} of {coverage.names:,} names ({share:.1%}) are unresolved, and not checked"
    return text + (f"; not found: {some_of(coverage.missing_includes)}" if coverage.missing_includes else "")
