"""Parses pasted text into listings, each holding the rows of one file.

First the damage of copying is undone: colour codes, odd spaces, mail quoting, Markdown fences, and files run together
by `cat`. A saved page goes through `saved_html`, which finds its rows from the markup. Then each line is taken as the
first of these that fits:

1. A row, which starts with a line number.
2. A header (`xref:`, `Lines Matching`, `Searched`), which gives the path or the symbols searched for.
3. On the search page, a file's name or its folder.
4. Boilerplate, such as a menu or a footer, which is dropped.
5. Unknown. These are kept, for warnings and for `recognition` to judge whether the text is a listing at all.

A listing ends at the next header or file name, or where the line numbers stop rising. Only then are its rows split
into text, function and tag, because `rows` needs them all to tell which spacing the server used.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from refscope.inputs.listings import saved_html
from refscope.inputs.listings.boilerplate import is_boilerplate, searched_symbols
from refscope.inputs.listings.rows import split_remark, split_rows
from refscope.inputs.listings.saved_html import LinkedRow
from refscope.model import Line, Row

_QUOTING = re.compile(r"[> \t\ufeff]*+")
_ROW = re.compile(r"0*([1-9][0-9]{0,8})(?:[ \t](.*))?", re.DOTALL)
_XREF = re.compile(r"xref:\s*(/.+)")
_REVISION = re.compile(r" \(revision [^()]*\)$")
_HEADER = re.compile(r"Lines Matching\b(.*)")
_SEARCHED = re.compile(r"Searched (.*?)(?: ?\(Results \d+ ?\S ?(\d{1,9}) of (\d{1,9})\)| sorted by )")
# A file on the search page: its History, Annotate and Download links, its name, and perhaps its first row.
_FILE = re.compile(r"(?:H ?A ?D|A ?D|H ?D|D)(?:\t([^\t]+)|(?<!^D) +(\S+)| +(\S+\.\w+))(?:[ \t]+(.*))?")
# A folder there, and perhaps its description.
_FOLDER = re.compile(r"(/(?:[^\t*]*?/)?)(?:\s+[-\u2013\u2014]\s.*)?")
# The line of a mailed patch that starts with a number.
_DIFFSTAT = re.compile(r"\d+ files? changed(?:, \d+ (?:insertion|deletion)s?\([-+]\))*")
_MORE = re.compile(r"\[all ?(?:…|\.\.\.)\]$")
_PAGE_NUMBERS = re.compile(r"[<>\d\s.…]+")
# Files joined by `cat`: the last row of each had no newline.
_JOINED = re.compile(r"(?<=\(\))(?=[0-9]{1,9} )|(?<=[^\s\"'`])(?=Lines Matching \+?(?:refs|defs|full):\S+$)")
_ENDS_IN_SCOPE = re.compile(r"  in \S+\(\)$")
# The last row often has no newline, so a closing fence ends up on it. Chat programs put the opening one on the first.
_OPENING_FENCE = re.compile(r"`{3,}+(?=[ \t]*[0-9]+[ \t]|Lines Matching |xref: |Searched )")
_ROW_OF_A_FENCE = re.compile(r"[0-9]+[\s/*#;!]*+`++\s*")
_PROSE = re.compile(r"[^\W\d_]+(?>[.,:]? [^\W_]++)++[.:!]?")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_SPACES = dict.fromkeys(map(ord, "\xa0\u2007\u202f"), " ")


@dataclass(slots=True)
class Listing:
    """Rows of one file, in ascending order. `headed` says that an OpenGrok page stated the path, not our output."""

    path: str | None = None
    headed: bool = False
    searched: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass(slots=True)
class Paste:
    """`marked` says that it holds a header or a link, which only a listing would."""

    listings: list[Listing] = field(default_factory=list)
    unknown: list[Line] = field(default_factory=list)
    remarks: list[Line] = field(default_factory=list)  # typed after a row
    first_row: int = 0
    marked: bool = False
    incomplete: bool = False
    doubt: str | None = None  # about its encoding


def parse_paste(text: str) -> Paste:
    text = _COLOUR.sub("", text if text.isascii() else text.translate(_SPACES))
    if "\n" not in text.rstrip("\n"):
        text = text.replace("\r", "\n")
    parser = _PasteParser()
    is_markup = _is_markup(text)
    for number, item in saved_html.read_markup(text) if is_markup else _lines(text):
        if isinstance(item, LinkedRow):
            parser.read_linked_row(number, item)
        else:
            parser.read_line(number, parser.unfenced(_unquoted(item)), rows_allowed=not is_markup)
    parser.finish_listing()
    parser.paste.unknown.sort(key=lambda line: line.line)
    if is_markup and saved_html.is_whole_page(text):
        parser.paste.unknown.clear()
    return parser.paste


def _unquoted(line: str) -> str:
    return _QUOTING.sub("", line, count=1)


def _is_prose(row: Row) -> bool:
    return not (row.function or row.tag) and _PROSE.fullmatch(row.text) is not None


def _is_markup(text: str) -> bool:
    """True if rows are links, but not for a listing in text whose rows quote such links."""
    first = saved_html.ROW_START.search(text)
    return bool(first and not _ROW.fullmatch(_unquoted(text[text.rfind("\n", 0, first.start()) + 1 : first.start()])))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        start = 0
        for joint in _JOINED.finditer(line) if "()" in line or "Lines Matching" in line else ():
            end = joint.start()
            if line[end] == "L" or _ENDS_IN_SCOPE.search(line, max(start, end - 300), end):
                yield number, line[start:end]
                start = end
        yield number, line[start:]


class _PasteParser:
    def __init__(self) -> None:
        self.paste = Paste()
        self._listing = Listing()
        self._numbered: list[tuple[int, str]] = []
        self._last_line = 0  # the line number that the latest row states
        self._on_search_page = False
        self._folder = ""
        self._in_fence = False
        self._last_row_position = 0  # the line of the paste that holds that row
        self._out_of_order = False

    def unfenced(self, line: str) -> str:
        """The line without a Markdown fence that shares it with a row or a header."""
        if "```" not in line:
            return line
        if opening := _OPENING_FENCE.match(line):
            self._in_fence, line = True, line[opening.end() :].lstrip()
        if line.startswith("```"):
            self._in_fence = not self._in_fence
        elif self._in_fence and line.rstrip().endswith("```") and not _ROW_OF_A_FENCE.fullmatch(line):
            self._in_fence, line = False, line.rstrip().rstrip("`")
        return line

    def finish_listing(self) -> None:
        """Ends the current listing. The next has the same path and symbols until a header says otherwise."""
        listing = self._listing
        rows = split_rows(self._numbered, collapsed=self._on_search_page)
        if self._out_of_order and len(rows) == 1 and _is_prose(rows[0]):
            # A title or a footer that starts with a number, such as `3 results found`.
            self.paste.unknown.append(Line(self._last_row_position, f"{rows[0].line} {rows[0].text}"))
        else:
            listing.rows += rows
        if listing.rows:
            self.paste.listings.append(listing)
        self._listing = Listing(listing.path, listing.headed, listing.searched)
        self._numbered, self._last_line, self._out_of_order = [], 0, False

    def read_linked_row(self, number: int, linked: LinkedRow) -> None:
        if linked.path != self._listing.path:
            self.finish_listing()
        if linked.row.line:
            self._begin_row(number, linked.row.line)
            self._listing.path, self._listing.headed, self.paste.marked = linked.path, True, True
            self._listing.rows.append(linked.row)

    def read_line(self, number: int, line: str, *, rows_allowed: bool) -> None:
        if self._on_search_page and (more := _MORE.search(line.rstrip())):
            self.paste.incomplete = True
            line = line[: more.start()]
        stripped = line.strip()
        if not stripped or (self._on_search_page and _PAGE_NUMBERS.fullmatch(stripped) and line[0] in "1<"):
            return
        row = _ROW.fullmatch(line) if rows_allowed and not _DIFFSTAT.fullmatch(stripped) else None
        # A number alone is a row for an empty line, provided that the numbers keep rising.
        if row and (stripped != row[1] or int(row[1]) > self._last_line):
            self._begin_row(number, int(row[1]))
            text, remark = split_remark(row[2] or "")
            self._numbered.append((int(row[1]), text))
            if remark:
                self.paste.remarks.append(Line(number, remark))
        elif self._read_header(stripped):
            self.paste.marked = True
        elif rows_allowed and (file := _FILE.fullmatch(line.rstrip())) and (self._folder or "\t" in line):
            self.finish_listing()
            self._listing.path = self._folder + (file[1] or file[2] or file[3]).strip()
            self._listing.headed = self._on_search_page = self.paste.marked = True
            if _ROW.fullmatch(file[4] or "") or _MORE.match(file[4] or ""):
                self.read_line(number, file[4], rows_allowed=True)
        elif (folder := _FOLDER.fullmatch(stripped)) and not stripped.startswith("//"):
            self._folder = folder[1]
        elif not is_boilerplate(stripped):
            self.paste.unknown.append(Line(number, stripped))

    def _begin_row(self, number: int, line: int) -> None:
        if line <= self._last_line:
            # Either side of the break may be a title or a footer, so both listings are flagged.
            self._out_of_order = True
            self.finish_listing()
            self._out_of_order = True
        self._last_line, self._last_row_position = line, number
        self.paste.first_row = self.paste.first_row or number

    def _read_header(self, line: str) -> bool:
        if xref := _XREF.fullmatch(line):
            self.finish_listing()
            path, revisions = _REVISION.subn("", xref[1])
            self._listing = Listing(path, headed=bool(revisions))
        elif header := _HEADER.match(line):
            if self._last_line:
                # Rows above the first header may be a title that starts with a number.
                self._out_of_order |= not self.paste.marked
                self.finish_listing()
                self._listing = Listing()
            self._listing.headed, self._listing.searched = True, searched_symbols(header[1])
        elif searched := _SEARCHED.match(line):
            self.finish_listing()
            self._listing = Listing(searched=searched_symbols(searched[1]))
            self.paste.incomplete |= searched[2] != searched[3]
        else:
            return False
        self._on_search_page = line.startswith("Searched")
        return True
