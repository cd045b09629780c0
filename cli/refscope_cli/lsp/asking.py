"""One request: it takes a position to the stored text, asks there, and brings the answer's places back."""

from collections.abc import Iterator, Mapping
from functools import cache

from lsprotocol import types

from refscope.errors import ContentGoneError, NotFoundError
from refscope.features.navigation import (
    LOOKUP,
    NAVIGATE,
    OUTLINE,
    LookupParameters,
    NavigateParameters,
    OutlineParameters,
)
from refscope.features.navigation.types import FileVersion, Spot, Spots, Way
from refscope_cli.client import IndexClient
from refscope_cli.lsp.text import Columns, Lines
from refscope_cli.lsp.versions import Version, Versions
from refscope_cli.terminal import counted, some_of

# An edited line goes in a URL, so only so many characters on either side of the cursor are sent.
_REACH = 300


class Request:
    """`buffers` are the open documents by their URIs, as they were when it was made."""

    def __init__(self, client: IndexClient, versions: Versions, buffers: Mapping[str, Lines], columns: Columns) -> None:
        self._client, self._versions, self._workspace = client, versions, versions.workspace
        self._buffers, self._columns = buffers, columns
        self._uris = {path: uri for uri in buffers if (path := self._versions.path_of(uri))}
        self._files: dict[str, FileVersion] = {}
        self._known: dict[str, Version] = {}
        self._lost: list[str] = []
        self.uri = cache(self._uri)
        self.warnings: list[str] = []
        # Of the name that was asked about.
        self.name_range: types.Range | None = None
        self._written = ""

    def _uri(self, path: str) -> str:
        return self._uris.get(path) or self._workspace.location(path).as_uri()

    def _version(self, path: str) -> Version:
        if path not in self._known:
            digest, buffer = self._files[path].digest, self._buffers.get(self._uris.get(path, ""))
            self._known[path] = self._versions.of(self._client, path, digest, buffer) if digest else Version()
        return self._known[path]

    def _stored(self, uri: str) -> tuple[str, bytes]:
        source, root = self._workspace.source, self._workspace.root
        if (path := self._versions.path_of(uri)) is None:
            raise NotFoundError(f"{uri} is outside {root}, which stands for the source {source}")
        if (digest := self._versions.stored_digests(self._client, path).get(path)) is None:
            raise NotFoundError(f"{source} has no file {path!r}; the workspace's root, {root}, stands for the source's")
        if uri in self._buffers:
            self._uris[path] = uri
        self._files[path] = FileVersion("", digest)
        return path, digest

    def _take(self, found: Spots) -> Spots:
        if any(path in found.files and found.files[path].digest != each.digest for path, each in self._files.items()):
            raise ContentGoneError("the file keeps being ingested again; ask once more")
        self._files |= found.files
        self.warnings += found.warnings
        return found

    def navigate(self, uri: str, position: types.Position, to: Way) -> Spots:
        path, digest = self._stored(uri)
        alignment = self._version(path).alignment
        lines = alignment.present if alignment else self._buffers.get(self._uris.get(path, ""))
        lines = lines or self._versions.stored_lines(self._client, path, digest)
        if position.line >= len(lines) or not (text := lines[position.line]).strip():
            return Spots(spots=[], files={}, warnings=[])
        if alignment and not alignment.stored:
            raise NotFoundError(f"{path} was empty when it was ingested")
        column, cut = self._columns.from_units(text, position.character), 0
        line, stored_column = alignment.to_stored(position.line, column) if alignment else (position.line, column)
        asked = NavigateParameters(self._workspace.source, path, line + 1, stored_column, to)
        if alignment and (stored_column is None or alignment.stored[line] != text):
            cut = max(column - _REACH, 0)
            asked.edited = text[cut : column + _REACH].encode(errors="replace").decode()
            asked.edited_column = column - cut
        found = self._take(self._client.run(NAVIGATE, asked))
        self.name_range = self._columns.range(text, position.line, cut + found.start, cut + found.end)
        self._written = text[cut + found.start : cut + found.end]
        return found

    def outline(self, uri: str) -> Spots:
        return self._take(self._client.run(OUTLINE, OutlineParameters(self._workspace.source, self._stored(uri)[0])))

    def look_up(self, name: str) -> Spots:
        name = name.encode(errors="replace").decode()
        return self._take(self._client.run(LOOKUP, LookupParameters(self._workspace.source, name)))

    def range(self, spot: Spot) -> types.Range | None:
        """None if it has been edited away."""
        if not (alignment := self._version(spot.path).alignment):
            return self._columns.range(spot.text, spot.line - 1, spot.start, spot.end)
        if not (place := alignment.span_to_present(spot.line - 1, spot.start, spot.end)):
            self._lost.append(spot.path)
            return None
        line, start = place
        return self._columns.range(alignment.present[line], line, start, start + spot.end - spot.start)

    def line(self, path: str, stored_line: int) -> int:
        alignment = self._version(path).alignment
        return alignment.line_to_present(stored_line - 1) if alignment else stored_line - 1

    def placed(self, found: Spots) -> Iterator[tuple[Spot, types.Range]]:
        return ((spot, where) for spot in found.spots if (where := self.range(spot)))

    def warn_of_edits(self, to: Way) -> None:
        if self._lost:
            where = some_of(list(dict.fromkeys(self._lost)))
            self.warnings.append(f"this leaves out {counted(len(self._lost), 'place')} since edited away, in {where}")
        if missing := [path for path, version in self._known.items() if version.is_missing]:
            self.warnings.append(f"the workspace lacks {some_of(missing)}")
        if self._written and to not in ("definition", "declaration") and (changed := self._may_hold_more(to)):
            self.warnings.append(f"what was added to {some_of(changed)} since the ingest is not listed")

    def _may_hold_more(self, to: Way) -> list[str]:
        """Of the answer's files and the open ones, those whose edits may have added to the answer."""
        unseen = (path for path in self._uris if path not in self._known)
        naming = [path for path in unseen if self._written in "\n".join(self._buffers[self._uris[path]])]
        digests = self._versions.stored_digests(self._client, *naming) if naming else {}
        self._files |= {path: FileVersion("", digest) for path, digest in digests.items()}
        versions = {path: self._version(path) for path in [*self._known, *digests]}
        # A new reference spells the name, but a new callee or base does not.
        is_spelt = to in ("references", "uses", "callers")
        return [path for path in naming if path not in digests] + [
            path
            for path, (alignment, is_changed, _) in versions.items()
            if alignment and is_changed and (not is_spelt or alignment.adds(self._written))
        ]
