"""Works out what an input is, and opens it."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from refscope.errors import InputError
from refscope.inputs import archives, git
from refscope.inputs.checkouts import revision_of
from refscope.inputs.decoding import checked_encoding, encoding_warnings
from refscope.inputs.disk import mark_folder
from refscope.inputs.folders import read_folder
from refscope.inputs.listings.parser import Paste
from refscope.inputs.listings.reading import excerpts_of, parse_listing, recognise
from refscope.inputs.paths import given_path, printable, source_name, with_printable_paths
from refscope.inputs.selection import Selection, check_unpacked_size, oversize_reason
from refscope.inputs.types import LOOSE_SOURCE, Input, InputFile, InputOptions
from refscope.model import Origin, Skipped
from refscope.settings import Settings

__all__ = ["Input", "InputFile", "InputOptions", "open_input"]

KINDS = ("tree", "file", "listing")
_DESKTOP_METADATA = re.compile(r"(?:^|/)(?:\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)$")
_COMPRESSION_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst)$")


@contextmanager
def open_input(location: str, options: InputOptions, settings: Settings) -> Iterator[Input]:
    """Opens a folder, a git repository or URL, an archive, a file, or `-` for standard input."""
    if options.kind not in (None, *KINDS):
        raise InputError(f"an input can be read as {', '.join(KINDS)}, not as '{printable(options.kind or '')}'")
    options = replace(options, encoding=checked_encoding(options.encoding))
    with tempfile.TemporaryDirectory(prefix="refscope-") as scratch:
        try:
            found = _Opener(options, settings, Path(scratch)).open(location)
        except OSError as error:
            label = options.name or git.without_credentials(location)
            raise InputError(f"cannot read {printable(label)}: {error.strerror or error}") from None
        if found.kind == "tree":
            found.origin = replace(found.origin, options=options.of_tree())
        yield finished(found, options.encoding)


def finished(found: Input, encoding: str | None) -> Input:
    found.skipped = [Skipped(printable(each.path), each.reason) for each in found.skipped]
    found.skipped.sort(key=lambda each: each.path)
    if encoding:
        found.files = [file._replace(encoding=encoding) for file in found.files]
    return found


def checked_tree(found: Input, label: str, selection: Selection) -> Input:
    """Refuses an empty one, as publishing that would wipe its source."""
    unmatched = selection.unmatched_includes([file.path for file in found.files])
    found.warnings += [f"--include '{printable(glob)}' matches no file" for glob in unmatched]
    found.files = with_printable_paths(found.files)
    if found.files:
        return found
    message = f"{label} holds no files"
    if not selection.is_everything:
        message += " that --include and --exclude select (a glob must match the whole path)"
    if found.skipped:
        first = found.skipped[0]
        message += f"; {len(found.skipped):,} skipped, such as {printable(first.path)}: {first.reason}"
    raise InputError(message)


class _Opener:
    def __init__(self, options: InputOptions, settings: Settings, scratch: Path) -> None:
        self._options = options
        self._settings = settings
        self._scratch = scratch
        self._selection = Selection(options.include, options.exclude)

    def open(self, location: str) -> Input:
        options, settings = self._options, self._settings
        label = git.without_credentials(location)
        if "\0" in location or not location:
            raise InputError(f"'{label}' is not a valid path")
        is_folder = location != "-" and os.path.isdir(location)
        is_url = git.is_url(location) and not os.path.exists(location)
        if is_url or (is_folder and (options.rev or git.is_bare_repository(location))):
            return self._open_many(
                label,
                lambda selection: git.read_repository(location, options.rev, selection, settings, self._scratch),
                may_be_listings=False,
            )
        if is_folder:
            return self._open_folder(location, label)
        if location != "-" and not os.path.exists(location):
            raise InputError(f"{printable(location)} does not exist")
        if options.rev:
            raise InputError(f"{options.name or label} is not a git repository, so it has no ref")
        return self._open_file(location)

    def _open_folder(self, location: str, label: str) -> Input:
        folder, no_ignore = mark_folder(location), self._options.no_ignore
        found = self._open_many(
            label, lambda chosen: read_folder(location, chosen, self._settings, no_ignore=no_ignore)
        )
        if found.kind == "tree":
            revision, differing = revision_of(location, self._selection)
            found.origin = Origin(revision=revision, modified=bool(differing), folder=folder)
        return found

    def _open_file(self, location: str) -> Input:
        name = os.path.basename(location)
        if location == "-":
            location, name = self._spool(sys.stdin.buffer), ""
        elif not os.path.isfile(location):
            with open(location, "rb") as pipe:
                location, name = self._spool(pipe), ""
        if self._options.name is not None:
            name = self._options.name.replace("\\", "/").rpartition("/")[2]
        name = printable(name) if name.strip(".") else ""
        label = name or "the input"
        if archives.is_archive(location, label, self._settings):
            return self._open_many(
                label,
                lambda selection: archives.read_archive(
                    location, name or "archive", selection, self._settings, self._scratch
                ),
            )
        if plain := archives.decompressed(location, label, self._settings, self._scratch):
            return self._open_single(plain, _COMPRESSION_SUFFIX.sub("", name))
        return self._open_single(os.path.realpath(location), name)

    def _spool(self, stream: IO[bytes]) -> str:
        with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as spool:
            while chunk := stream.read(1 << 20):
                spool.write(chunk)
                check_unpacked_size(spool.tell(), self._settings)
        return spool.name

    def _open_single(self, location: str, name: str) -> Input:
        kind, encoding = self._options.kind, self._options.encoding
        path = given_path(self._options.path) if self._options.path else name
        file = InputFile(path, os.path.getsize(location), location)
        if file.size > self._settings.max_file_bytes:
            if kind in ("tree", "listing") or not path:
                raise InputError(f"{path or 'the input'} is {oversize_reason(self._settings)}")
            return Input("files", LOOSE_SOURCE, skipped=[Skipped(path, oversize_reason(self._settings))])
        raw = file.read()
        if kind == "listing" and (paste := parse_listing(raw, name, encoding)):
            return self._listings([(name, paste)], Input("listings", LOOSE_SOURCE))
        if kind is None and (recognised := recognise(raw, name, encoding)):
            return self._listings([(name, recognised)], Input("listings", LOOSE_SOURCE))
        if not raw and not name:
            raise InputError("the input is empty")
        if not path:
            what = "has no name" if kind else "is not a listing (rows such as '12 text  in name()') or an archive"
            raise InputError(f"the input {what}; to add it as a file, give it a path")
        if not self._selection.takes(path):
            return Input("files", LOOSE_SOURCE, skipped=[Skipped(path, "left out by --include or --exclude")])
        if kind == "tree":
            return Input("tree", source_name(os.path.splitext(os.path.basename(path))[0]), [file])
        return Input("files", LOOSE_SOURCE, [file])

    def _open_many(self, label: str, read: Callable[[Selection], Input], *, may_be_listings: bool = True) -> Input:
        found = checked_tree(read(self._selection), label, self._selection)
        kind, encoding = self._options.kind, self._options.encoding
        if kind == "listing":
            return self._listings(_parse_all(found, label, encoding), found)
        is_listings = kind is None and may_be_listings and (pastes := _recognise_all(found.files, encoding))
        if is_listings and (self._selection.is_everything or _recognise_all(read(Selection()).files, encoding)):
            return self._listings(pastes, found)
        if self._options.path:
            raise InputError(f"{label} is a tree of files; a path can be given only for one file or listing")
        if kind == "file":
            found.kind, found.default_source = "files", LOOSE_SOURCE
        return found

    def _listings(self, pastes: list[tuple[str, Paste]], found: Input) -> Input:
        result = Input("listings", LOOSE_SOURCE, skipped=found.skipped, warnings=found.warnings)
        for name, paste in pastes:
            excerpts = excerpts_of(paste, name, self._options.path)
            result.excerpts += excerpts.by_path
            result.warnings += encoding_warnings(name or "the listing", paste.doubt) + excerpts.warnings
        return result


def _recognise_all(files: list[InputFile], encoding: str | None) -> list[tuple[str, Paste]]:
    """The files' listings if every one is a listing, or else none."""
    pastes = []
    for file in files:
        if not _DESKTOP_METADATA.search(file.path):
            try:
                paste = recognise(file.read(), file.path, encoding)
            except OSError:
                return []
            if not paste:
                return []
            pastes.append((file.path, paste))
    return pastes


def _parse_all(found: Input, label: str, encoding: str | None) -> list[tuple[str, Paste]]:
    pastes = []
    for file in found.files:
        try:
            pastes.append((file.path, parse_listing(file.read(), file.path, encoding)))
        except InputError:
            found.skipped.append(Skipped(file.path, "not a listing: it has no rows"))
    if not pastes:
        raise InputError(f"no file in {label} is a listing")
    return pastes
