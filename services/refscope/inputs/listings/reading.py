"""Turns a paste into excerpts, each under the path that it will be stored at."""

import os
from collections import defaultdict
from typing import NamedTuple

from refscope.errors import InputError
from refscope.inputs.decoding import Decoded, decode_file
from refscope.inputs.documents import digest_of, merge_excerpts, same_text
from refscope.inputs.listings.parser import Listing, Paste, parse_paste
from refscope.inputs.listings.recognition import is_listing
from refscope.inputs.paths import given_path, printable
from refscope.model import Excerpt, Line, Row

_QUOTED_LINES = 20
_QUOTED_CHARACTERS = 60
_SAMPLE_BYTES = 1 << 16
# A listing with no path is compared with only this many earlier files, which keeps the time linear.
_FILES_TRIED = 8


class Excerpts(NamedTuple):
    by_path: list[tuple[str, Excerpt]]
    warnings: list[str]


def recognise(raw: bytes, name: str, encoding: str | None = None) -> Paste | None:
    """The parsed text, if it is a listing."""
    decoded = decode_file(raw, encoding)
    if decoded is None:
        return None
    text = decoded.text
    # A large source file is ruled out by its beginning; a saved page may have a long head.
    beginning = text[:_SAMPLE_BYTES].decode(errors="ignore")
    if len(text) > _SAMPLE_BYTES and "<" not in beginning[:1000] and not parse_paste(beginning).listings:
        return None
    paste = _parse(decoded)
    return paste if is_listing(paste, name) else None


def parse_listing(raw: bytes, name: str, encoding: str | None = None) -> Paste:
    """Parses what is said to be a listing, and refuses it if it has no rows."""
    decoded = decode_file(raw, encoding)
    if not decoded or not (paste := _parse(decoded)).listings:
        raise InputError(f"{name or 'the text'} is not a listing: it has no rows such as '12 text  in name()'")
    return paste


def _parse(decoded: Decoded) -> Paste:
    paste = parse_paste(decoded.text.decode())
    paste.doubt = decoded.doubt
    return paste


def excerpts_of(paste: Paste, name: str, path: str | None = None) -> Excerpts:
    """`name` is the paste's own file name, if it has one. `path` overrides what it states."""
    label = name or "the listing"
    warnings = _left_out(paste.unknown, label, "is not a row and was left out", "these lines")
    warnings += _left_out(paste.remarks, label, "ends in a remark, which was left out", "remarks on these lines")
    if paste.incomplete:
        warnings.append(f"{label}: the search page shows only some of the matches")
    paths = _stated_paths(paste.listings)
    if path:
        if len(stated := set(paths) - {None}) > 1:
            raise InputError(f"{label} holds rows of {len(stated)} files, so one path cannot be given for it")
        # They are kept apart, so that whoever merges them can say so.
        return Excerpts([(given_path(path), _merge([listing])) for listing in paste.listings], warnings)
    grouped: dict[str, list[Listing]] = defaultdict(list)
    for listing, stated_path in zip(paste.listings, paths, strict=True):
        if stated_path:
            grouped[stated_path].append(listing)
    unplaced = [listing for listing, stated_path in zip(paste.listings, paths, strict=True) if not stated_path]
    stem, suffix = os.path.splitext(name or _name_from_content(unplaced))
    files = _separate_files(unplaced)
    for number, listings in enumerate(files, 1):
        grouped[f"{stem}~{number}{suffix}" if number > 1 else stem + suffix] += listings
    if len(files) > 1:
        warnings.append(f"{label} holds listings of {len(files)} files; the second is named {stem}~2{suffix}")
    return Excerpts([(path, _merge(listings)) for path, listings in grouped.items()], warnings)


def _merge(listings: list[Listing]) -> Excerpt:
    return merge_excerpts(Excerpt(()), *(Excerpt(tuple(each.rows), tuple(each.searched)) for each in listings))


def _stated_paths(listings: list[Listing]) -> list[str | None]:
    """Our own output writes `/source/path`. The source is dropped, unless it is needed to keep several apart."""
    parts = [[part for part in (each.path or "").split("/") if part not in ("", ".", "..")] for each in listings]
    ours = [path for path, listing in zip(parts, listings, strict=True) if len(path) > 1 and not listing.headed]
    if len({path[0] for path in ours}) == 1:
        for path in ours:
            del path[0]
    return [printable("/".join(path)) or None for path in parts]


def _name_from_content(listings: list[Listing]) -> str:
    """Two pastes with no name must not merge, and one pasted twice must not be stored twice."""
    rows = "\n".join(f"{row.line} {row.text}" for listing in listings for row in listing.rows)
    return f"pasted-{digest_of(rows.encode()).hex()[:8]}.txt"


def _separate_files(listings: list[Listing]) -> list[list[Listing]]:
    """Listings that state no path are of one file, unless they contradict each other and merging would lose rows."""
    files: list[tuple[list[Listing], dict[int, Row], bool]] = []
    for listing in listings:
        is_assembly = 2 * sum(row.text.lstrip().startswith((";", "%")) for row in listing.rows) > len(listing.rows)
        for members, rows, file_is_assembly in files[-_FILES_TRIED:]:
            if is_assembly == file_is_assembly and all(same_text(rows.get(r.line, r), r) for r in listing.rows):
                members.append(listing)
                rows.update((row.line, row) for row in listing.rows)
                break
        else:
            files.append(([listing], {row.line: row for row in listing.rows}, is_assembly))
    return [members for members, _, _ in files]


def _left_out(lines: list[Line], label: str, why: str, others: str) -> list[str]:
    warnings = [
        f"{label}: line {line.line} {why}: {printable(line.text[:_QUOTED_CHARACTERS])}"
        for line in lines[:_QUOTED_LINES]
    ]
    runs: list[list[int]] = []
    for line in lines[_QUOTED_LINES:]:
        if runs and line.line - runs[-1][1] <= 1:
            runs[-1][1] = line.line
        else:
            runs.append([line.line, line.line])
    if runs:
        numbers = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in runs)
        warnings.append(f"{label}: {others} were left out as well: {numbers}")
    return warnings
