"""Reads the lines that start with a severity, or with a place and a severity."""

import re

from msgspec.structs import replace

from refscope.features.trace.reading.clues import Check, Clue, Diagnostic, Message

_SEVERITY = re.compile(r"(?:^|: )(?:fatal )?(error|warning|note|remark): ++")
# A tool puts its own prefix before a message that has one already.
_INNER = re.compile(r"(?:\S++ )?(?=\S*?:\d++: (?:error|warning|note|remark): )")
# A severity in a quoted line of source, or in a command, is not a message.
_QUOTED_SOURCE = re.compile(r"""^(?:\d++\s|[;#|+$"']|RUN:)|// |/\*|<<|\bCHECK|\("(?![^"]*+":)""")
_PLACE = re.compile(r"(?P<path>(?:[A-Za-z]:)?[^:]++):(?P<line>\d{1,9}+)(?::\d++)?$")
_NOT_FROM_CLANG = re.compile(
    r"\.(?:mlir|fir|ll|mir|bc|td|pdll)\b|^loc\(|(?:^|[/\\])(?:llc|opt|lli|ld\.lld|lld|(?:llvm|mlir)-[a-z-]++)(?:-\d++)?(?::|$)"
)
_FROM_MLIR = re.compile(r"\.(?:mlir|fir|pdll)\b|^loc\(|\bmlir-")
_C_FAMILY = re.compile(r"\.(?:[ch](?:pp|xx|\+\+)?|cc|hh|cppm|mm?|cu|cl|hip|hlsl|ii?|inc|def)[:(]\d")
_FLAGS = re.compile(r" \[(?=-[WRf]|[a-z]++-[\w.,-]++\]$)([^\[\]]++)\]$")
_GROUP = re.compile(r"(?:^|,)-[WR](?!error(?:,|$))(?:error=)?([^,]++)")
_CHECK = re.compile(
    r"([\w-]++(?:\{LITERAL\})?): (?:(?:expected|excluded) string (?:not )?found|is (?:not )?on the |no match |match )"
)
_OTHER_CHECK = re.compile(
    r"(undefined variable|found empty check string|found '[\w-]++' without previous|invalid regex)"
)
# These notes point into the output of the program that was tested.
_CHECK_NOTE = re.compile(
    r"scanning from here|possible intended match|(?:'next' match was|previous match ended|found|captured var.*) here$"
    r"|non-matching line after previous|with \".*\" equal to|uses undefined variable|captured var "
)
_OPERATION = re.compile(r"(?:custom op '(?P<custom>[\w.$]++)'|'(?P<name>[\w$]++\.[\w.$]++)' op) (?!is unknown)")
_NAMED_OPERATION = re.compile(r"\b(?:operation|op) '([\w$]++\.[\w.$]++)'")
# What `mlir-opt -verify-diagnostics` puts before a message.
_UNEXPECTED = re.compile(r"^unexpected (?:error|warning|note|remark): ")
_BACKEND = "error in backend: "


def read_diagnostic(line: str, following: str) -> Clue | None:
    """FileCheck quotes the check that failed on the `following` line."""
    if not (severity := _SEVERITY.search(line)):
        return None
    where, text = line[: severity.start()], line[severity.end() :]
    if (inner := _INNER.match(text)) and (severity := _SEVERITY.search(text, inner.end())):
        where, text = text[inner.end() : severity.start()], text[severity.end() :]
    if not severity or not text or _QUOTED_SOURCE.search(where) or _CHECK_NOTE.match(text):
        return None
    if (check := _CHECK.match(text) or _OTHER_CHECK.match(text)) and (place := _PLACE.match(where)):
        directive = check[1] if check.re is _CHECK else "CHECK"
        return Check(path=place["path"], line=int(place["line"]), directive=directive, text=following.strip())
    if text.startswith(_BACKEND):
        return Message(text=text.removeprefix(_BACKEND))
    text, is_about_c = _UNEXPECTED.sub("", text), bool(_C_FAMILY.search(where))
    if _OPERATION.match(text) or (_NOT_FROM_CLANG.search(where) and not is_about_c):
        return read_message(text, "mlir" if _FROM_MLIR.search(where) else "lld" if "lld" in where else "llvm")
    return replace(_with_flags(text, severity[1]), is_about_c=is_about_c)


def read_message(text: str, project: str) -> Message:
    if prefix := _OPERATION.match(text):
        return Message(text=text[prefix.end() :], operation=prefix["custom"] or prefix["name"], project="mlir")
    named = _NAMED_OPERATION.search(text)
    return Message(text=text, operation=named[1] if named else "", project=project)


def _with_flags(text: str, severity: str = "", is_tentative: bool = False) -> Diagnostic:
    if not (flags := _FLAGS.search(text)):
        return Diagnostic(text=text, severity=severity, is_tentative=is_tentative)
    group = _GROUP.search(flags[1])
    return Diagnostic(
        text=text[: flags.start()],
        severity=severity,
        group=group[1] if group else "",
        is_tentative=is_tentative and not group,
    )


def read_bare_message(text: str) -> Clue:
    """A message that was copied without its severity."""
    return read_message(text, "mlir") if _OPERATION.match(text) else _with_flags(text, is_tentative=True)
