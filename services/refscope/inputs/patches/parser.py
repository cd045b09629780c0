"""Reads unified diffs out of any text: a mail, a series of them, or what `diff -ru` printed.

The libraries were tried, and each loses a file or the whole patch. unidiff 1.0 raises on a hunk that is cut short, and
on a path with a space under `--no-prefix`. whatthepatch 1.0 splits such paths in a rename or a change of mode. patch-ng
1.19 gives up on a mail whose message quotes a header, and libgit2 on `--no-prefix`. `tests/inputs/test_patches.py` has
each case.
"""

import re
from datetime import datetime
from itertools import pairwise

from refscope.errors import InputError
from refscope.inputs.decoding import decode, with_lf_line_ends
from refscope.inputs.patches.names import NO_FILE, git_paths, header_path, without_prefixes
from refscope.inputs.patches.types import FileDiff, Hunk, Patch

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_HUNK = re.compile(r"@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@")
_GIT_HEADER = re.compile(
    r"(?P<move>rename|copy) (?P<end>from|to) (?P<path>.+)|(?P<life>new|deleted) file mode "
    r"|index (?P<old>[0-9a-f]{7,})\.\.(?P<new>[0-9a-f]{7,})"
    r"|(?P<binary>Binary files |GIT binary patch)|(?:old|new) mode |(?:(?:dis)?similarity )?index "
)
_BINARY = re.compile(r"Binary files (.{1,1000}?) and (.{1,1000}) differ")
_COMMIT = re.compile(r"commit [0-9a-f]{7,}\b")
_MERGE = re.compile(r"diff --(?:cc|combined) (.+)")
# What a hunk may be followed by, although it starts as a row does: a mail's signature, a separator or the next file.
_NO_ROW = re.compile(r"--+\s*$|--- ")


def read_patch(raw: bytes) -> Patch:
    if (text := decode(raw)) is None:
        raise InputError("the patch is not text; if it is compressed, unpack it first")
    # Git colours a carriage return apart from its line.
    patch = _Parser(with_lf_line_ends(_COLOUR.sub(b"", text)).decode().removesuffix("\n").split("\n")).parse()
    if not patch.diffs:
        raise InputError(
            next(
                iter(patch.warnings), "this holds no unified diff; make one with git diff, git format-patch or diff -u"
            )
        )
    return patch


class _Parser:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._at = lines, 0
        self._patch = Patch([], [])

    def parse(self) -> Patch:
        commit_starts = [0]
        while self._at < len(self._lines):
            line = self._peek()
            if _COMMIT.match(line) and self._peek(1).startswith(("Author: ", "Merge: ")):
                commit_starts.append(len(self._patch.diffs))
            if line.startswith("diff --git "):
                self._git_diff()
            elif self._is_at_file():
                self._plain_diff()
            else:
                self._other(line)
                self._at += 1
        # `git log` prints the newest commit first.
        commits = [self._patch.diffs[start:end] for start, end in pairwise([*commit_starts, None])]
        return self._patch._replace(diffs=[diff for commit in reversed(commits) for diff in commit])

    def _peek(self, ahead: int = 0) -> str:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else ""

    def _is_at_file(self) -> bool:
        return self._peek().startswith("--- ") and self._peek(1).startswith("+++ ") and self._peek(2).startswith("@@ -")

    def _other(self, line: str) -> None:
        if binary := _BINARY.fullmatch(line):
            self._patch.diffs.append(FileDiff(*without_prefixes(binary[1], binary[2]), is_binary=True))
        elif merge := _MERGE.fullmatch(line):
            self._warn(f"the combined diff of {merge[1]} is left out; compare the merge with one parent")
        elif _HUNK.match(line):
            self._warn("a hunk is left out, as no --- and +++ lines name its file")
        elif line.startswith("Only in "):
            self._warn(f"{line!r} has no diff; diff -N writes one")

    def _warn(self, message: str) -> None:
        self._patch.warnings.append(f"line {self._at + 1} of the patch: {message}")

    def _git_diff(self) -> None:
        diff = FileDiff(*without_prefixes(*git_paths(self._peek().removeprefix("diff --git "))))
        self._at += 1
        while header := _GIT_HEADER.match(self._peek()):
            if header["move"]:
                diff.status = "renamed" if header["move"] == "rename" else "copied"
                setattr(diff, "old_path" if header["end"] == "from" else "new_path", header_path(header["path"]))
            elif header["life"]:
                diff.status = "added" if header["life"] == "new" else "deleted"
            elif header["old"]:
                diff.old_blob, diff.new_blob = header["old"], header["new"]
            diff.is_binary |= bool(header["binary"])
            self._at += 1
        if self._is_at_file():
            old, new = header_path(self._peek()[4:]), header_path(self._peek(1)[4:])
            if diff.status == "modified":
                diff.old_path, diff.new_path = without_prefixes(old, new)
                diff.status = "added" if old == NO_FILE else "deleted" if new == NO_FILE else "modified"
            self._hunks(diff)
        elif self._peek().startswith("--- ") and not diff.is_binary:
            self._warn(f"the diff of {diff.new_path} has no hunk")
        self._patch.diffs.append(diff)

    def _plain_diff(self) -> None:
        before, after = self._peek()[4:], self._peek(1)[4:]
        diff = FileDiff(*without_prefixes(header_path(before), header_path(after)))
        diff.status = "added" if _is_absent(before) else "deleted" if _is_absent(after) else "modified"
        self._hunks(diff)
        self._patch.diffs.append(diff)

    def _hunks(self, diff: FileDiff) -> None:
        self._at += 2
        while header := _HUNK.match(self._peek()):
            diff.hunks.append(self._hunk(header))
            if self._peek().startswith(("+", "-")) and not _NO_ROW.match(self._peek()):
                self._warn(f"a hunk of {diff.new_path} has more lines than its header counts, which are left out")
                while self._peek().startswith(("+", "-", " ")) and not self._is_at_file():
                    self._at += 1
            while self._at < len(self._lines) and not self._peek():
                self._at += 1

    def _hunk(self, header: re.Match[str]) -> Hunk:
        old_start, old, new_start, new = (int(number or 1) for number in header.groups())
        # A side with no lines gives the line above it.
        hunk = Hunk(header[0], self._at + 1, max(old_start - bool(old), 0), max(new_start - bool(new), 0), [])
        self._at += 1
        while self._at < len(self._lines) and (old or new or self._peek().startswith("\\")):
            # Editors and mail programs strip the space from an empty line of context.
            row = self._peek() or " "
            in_old, in_new = row[0] in " -", row[0] in " +"
            if row[0] != "\\":
                if not (in_old or in_new) or in_old > old or in_new > new:
                    break
                hunk.rows.append(row)
                old, new = old - in_old, new - in_new
            self._at += 1
        return hunk._replace(is_cut=bool(old or new))


def _is_absent(header: str) -> bool:
    """`diff -N` dates a missing file at the epoch."""
    try:
        return datetime.fromisoformat(header.partition("\t")[2]).timestamp() == 0
    except (ValueError, OverflowError):
        return header_path(header) == NO_FILE
