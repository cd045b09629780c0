"""Reads a stack frame as LLVM, the sanitizers, gdb, lldb or glibc print it."""

import re

from refscope.features.trace.reading.clues import Frame

# Each gives the frame's `rest`, which is its symbol and then its place.
_STARTS = tuple(
    map(
        re.compile,
        (
            r"(?:\* )?frame #\d++: (?:0x[0-9a-f]++ ?)?(?:(?P<module>[^\s`]++)`)?(?P<rest>.*)",
            r"#\d++ ++0x[0-9a-fA-F]++(?: ++in\b)? *+(?P<rest>.*)",
            # With a whole address, it is a frame behind any prefix.
            r"(?>.*?\s#\d++ ++0x[0-9a-fA-F]{12,}+)(?: ++in\b)? *+(?P<rest>.*)",
            # gdb's inlined frames and ThreadSanitizer's have no address.
            r"#\d++ ++(?P<rest>(?=.* (?:at \S++$|from /|\(\S+\+0x)).*)",
            r"\d++\s++(?P<module>\S++)\s++0x[0-9a-f]{8,}+(?: ++|$)(?P<rest>.*)",
            r"0x[0-9A-F]{8,}+(?: \([0-9A-Fx ]*+\))?, (?P<rest>.*)",
            r"(?P<module>[^\s(]++)\((?P<rest>\w*+)\+0x[0-9a-f]++\) ?\[0x[0-9a-f]++\]$",
            r"(?P<rest>_?_Z[NL0-9Z][\w$.]++)$",
        ),
    )
)
# These are taken off the end, in this order.
_ENDINGS = tuple(
    map(
        re.compile,
        (
            r" \(BuildId: \w++\)$| \[(?:opt|artificial|inlined)\]$",
            r"(?:^| )\((?P<module>[^()]*)\+0x[0-9a-fA-F]++\)$",
            r" from (?P<module>\S++)$",
            r" \+ 0x[0-9A-F]++ bytes?\(s\)(?:, (?P<path>[^,]++), line (?P<line>\d{1,9}+)[^,]*+)?$",
            r"(?: at)? (?P<path>(?:[A-Za-z]:)?[^\s:]++):(?P<line>\d{1,9}+)(?::\d++)?$",
            r" \(\w[\w.-]*+:\d++\)$",
            r" \+ \d++$| <null>$",
        ),
    )
)


def read_frame(line: str) -> Frame | None:
    start = next(filter(None, (pattern.match(line) for pattern in _STARTS)), None)
    if not start:
        return None
    found, rest = start.groupdict(), start["rest"]
    for pattern in _ENDINGS:
        if ending := pattern.search(rest):
            found |= {name: value for name, value in ending.groupdict().items() if value}
            rest = rest[: ending.start()]
    return Frame(
        # lldb names the function that another was inlined into, and then that other, whose place it gives.
        symbol=rest.rpartition(" [inlined] ")[2].strip(),
        module=re.split(r"[/\\]", found.get("module") or "")[-1],
        path=found.get("path", ""),
        line=int(found.get("line", 0)),
    )
