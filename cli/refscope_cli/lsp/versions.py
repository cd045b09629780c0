"""Compares a file's present text, in a buffer or on disk, with the stored text."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from time import time
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

from refscope.errors import ContentGoneError
from refscope.features.origins import DIGESTS, DigestsParameters
from refscope.features.viewing import FILE, FileParameters
from refscope.inputs.decoding import decode_file
from refscope.inputs.disk import SETTLING_SECONDS
from refscope.inputs.documents import digest_of
from refscope_cli.client import IndexClient
from refscope_cli.lsp.alignment import Alignment
from refscope_cli.lsp.text import Lines
from refscope_cli.lsp.workspace import Workspace

T = TypeVar("T")

_DIGESTS_KEPT, _TEXTS_KEPT = 50_000, 32


class Version(NamedTuple):
    """`alignment` is None if a stored place is the same place now, or if the file is not there to be compared."""

    alignment: Alignment | None = None
    is_changed: bool = False
    is_missing: bool = False


class Versions:
    """Shared by all requests. Texts and digests are known by content or by a file's status, so none goes stale."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._lock = workspace, threading.Lock()
        # Each request asks it of every open file, and following links is slow.
        self.path_of = lru_cache(_DIGESTS_KEPT)(workspace.path_of)
        self._digests: LRUCache[Hashable, Any] = LRUCache(_DIGESTS_KEPT)
        self._texts: LRUCache[Hashable, Any] = LRUCache(_TEXTS_KEPT)

    def _kept(self, cache: LRUCache[Hashable, Any], key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            value: T | None = cache.get(key)
        if value is None:
            value = compute()
            with self._lock:
                cache[key] = value
        return value

    def stored_digests(self, client: IndexClient, *paths: str) -> dict[str, bytes]:
        return client.run(DIGESTS, DigestsParameters(self.workspace.source, "\n".join(paths).encode())).digests

    def of(self, client: IndexClient, path: str, digest: bytes, buffer: Lines | None) -> Version:
        """Against the stored file that has this digest."""
        if buffer is not None:
            present = digest_of("\n".join(buffer).encode(errors="surrogatepass"))
            # A byte-order mark that the editor keeps takes a column, and the stored text has none.
            if present == digest and not buffer[0].startswith("\ufeff"):
                return Version()
            return self._compared(client, path, digest, present, lambda: buffer)
        location = self.workspace.location(path)
        try:
            if (on_disk := self._digest_on_disk(location)) == digest:
                return Version()
            if on_disk:
                return self._compared(client, path, digest, (on_disk,), lambda: self._lines_on_disk(path))
        except OSError:
            pass
        return Version(is_missing=True)

    def _lines_on_disk(self, path: str) -> Lines:
        decoded = decode_file(self.workspace.location(path).read_bytes(), self.workspace.encoding)
        return decoded.text.decode().split("\n") if decoded else [""]

    def _digest_on_disk(self, location: Path) -> bytes | None:
        status = location.stat()
        if not S_ISREG(status.st_mode):
            return None

        def read() -> bytes:
            return digest_of(location.read_bytes(), self.workspace.encoding)

        if status.st_ctime > time() - SETTLING_SECONDS:
            return read()
        return self._kept(self._digests, (status.st_dev, status.st_ino, status.st_ctime_ns), read)

    def _compared(
        self, client: IndexClient, path: str, digest: bytes, present: Hashable, read: Callable[[], Lines]
    ) -> Version:
        def compare() -> Version:
            stored, lines = self.stored_lines(client, path, digest), read()
            is_same = "\n".join(lines).lstrip("\ufeff").rstrip("\n") == "\n".join(stored).rstrip("\n")
            if is_same and not lines[0].startswith("\ufeff"):
                return Version()
            return Version(Alignment(stored, lines), is_changed=not is_same)

        return self._kept(self._texts, (digest, present), compare)

    def stored_lines(self, client: IndexClient, path: str, digest: bytes) -> Lines:
        def fetch() -> Lines:
            view = client.run(FILE, FileParameters(self.workspace.source, path, outline=False))
            if self.stored_digests(client, path).get(path) != digest:
                raise ContentGoneError(f"{path} keeps being ingested again; ask once more")
            return [line.text for line in view.lines]

        return self._kept(self._texts, digest, fetch)
