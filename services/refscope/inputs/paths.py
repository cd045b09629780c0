"""Makes paths and source names that are safe to store and print."""

import os
import re

from refscope.errors import InputError
from refscope.inputs.types import InputFile

# Controls, line separators, overrides of the writing direction, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNDECODED = re.compile("[\udc80-\udcff]+")
_MAX_SOURCE_NAME = 64


def printable(path: str) -> str:
    """The path with each unprintable byte written as `%0A`."""
    if path.isprintable():
        return path
    # In an ASCII locale, Python hands over even valid UTF-8 as undecoded bytes.
    path = _UNDECODED.sub(lambda run: run[0].encode(errors="surrogateescape").decode(errors="surrogateescape"), path)
    return _UNPRINTABLE.sub(_percent_escape, path)


def _percent_escape(found: re.Match[str]) -> str:
    errors = "surrogateescape" if "\udc80" <= found[0] <= "\udcff" else "surrogatepass"
    return "".join(f"%{byte:02X}" for byte in found[0].encode(errors=errors))


def unquoted(path: bytes) -> bytes:
    """A path as git prints it, which puts an unusual one in quotes with C's escapes."""
    return path[1:-1].decode("unicode-escape").encode("latin-1") if path.startswith(b'"') else path


def with_printable_paths(files: list[InputFile]) -> list[InputFile]:
    """The files in path order. An escaped path that another file already has gains `~2`."""
    result = [file for file in files if file.path.isprintable()]
    if len(result) < len(files):
        taken = {file.path for file in files}
        for file in sorted(file for file in files if not file.path.isprintable()):
            path = escaped = printable(file.path)
            stem, suffix = os.path.splitext(escaped)
            copy = 1
            while path != file.path and path in taken:
                copy += 1
                path = f"{stem}~{copy}{suffix}"
            taken.add(path)
            result.append(file._replace(path=path))
    result.sort()
    return result


def relative(path: str) -> str | None:
    """The path without empty or `.` parts, or None if it has a `..`."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return None if ".." in parts else "/".join(parts)


def given_path(path: str) -> str:
    """The stored form of a path that the user chose for a file."""
    if not (cleaned := relative(path)):
        raise InputError(f"the path '{printable(path)}' must name a file and hold no '..'")
    return printable(cleaned)


def folder_source_name(folder: str) -> str:
    return source_name(os.path.basename(os.path.abspath(folder)))


def source_name(label: str) -> str:
    """The nearest valid source name to a folder's, an archive's or a repository's name."""
    return re.sub(r"[^A-Za-z0-9._-]+", "-", label).strip("-.")[:_MAX_SOURCE_NAME] or "source"
