"""An impact as lines of text."""

from collections.abc import Iterator

from refscope.features.calls.drawing import caller_lines
from refscope.features.impact.types import Impact, Named, PatchedFile, Touched

_HOLDS = {
    "old": "the source has the old side",
    "new": "the source has the new side",
    "between": "the source has part of the series",
    "neither": "does not apply",
}


def lit_paths(impact: Impact) -> Iterator[str]:
    return (test.path for test in impact.tests if test.kind == "lit")


def report_lines(impact: Impact) -> Iterator[str]:
    yield f"Files, in {impact.source}"
    yield from map(_file, impact.files)
    reservation = " by the hunks that apply" * any(file.failed for file in impact.files)
    yield from ("", "Touched" if impact.touched else f"No C++ or TableGen code is touched{reservation}")
    for touched in impact.touched:
        yield from _touched(touched)
    if impact.tests:
        yield from ("", f"Tests, the likeliest {len(impact.tests):,} of {impact.test_count:,}")
    for test in impact.tests:
        yield f"  {test.path}{'  (unit test)' * (test.kind == 'unit')}"
        yield f"      {'; '.join(test.reasons)}"


def _file(file: PatchedFile) -> str:
    remarks = [f"from {file.old_path}"] if file.old_path else []
    remarks.append("binary" if file.binary else _HOLDS[file.holds])
    if file.failed and file.holds != "neither":
        remarks.append(f"{len(file.failed):,} of {file.hunks:,} hunks failed")
    return f"  {file.status} {file.path}  ({'; '.join(remarks)})"


def _touched(touched: Touched) -> Iterator[str]:
    name = touched.qualified_symbol if touched.kind == "declaration" else None
    where = f"{touched.path}:{touched.line}{'' if touched.in_source else '  (only in the patch)'}"
    yield f"  {touched.change} {touched.kind} {name or touched.name}  {where}"
    if touched.overrides:
        yield f"    overrides {', '.join(touched.overrides)}"
    yield from _list("overridden by", touched.overridden_by, len(touched.overridden_by))
    if touched.caller_count:
        guesses = f", {touched.unresolved_count:,} by name only" * bool(touched.unresolved_count)
        yield f"    called on {touched.caller_count:,} line{'s' * (touched.caller_count > 1)}{guesses}"
        yield from (f"    {line}" for line in caller_lines(touched.callers))
        yield from ["    ... cut short"] * touched.callers_truncated
    yield from _list("called in the patch by", touched.patch_callers, len(touched.patch_callers))
    yield from _list("used by", touched.users, touched.user_count)
    yield from _list("makes", touched.records, touched.record_count)


def _list(heading: str, items: list[Named], count: int) -> Iterator[str]:
    if count:
        yield f"    {heading} {count:,}"
    yield from (f"      {item.name or '(unnamed)'}  {item.path}:{item.line}" for item in items)
    if count > len(items):
        yield f"      ... and {count - len(items):,} more"
