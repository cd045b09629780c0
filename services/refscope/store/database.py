"""The embedded store's SQLite file: its creation, its connections, and its failures in plain words.

Connections are pooled, and each is used by one thread at a time. In write-ahead-log mode SQLite must create the log
even to read, which fails in a read-only folder or on a full disk. There the file is opened as immutable instead, with
no locks, and the answer is thrown away if the file changed meanwhile.
"""

import os
import sqlite3
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from refscope.errors import FormatError, InputError, RefscopeError, StoreFullError, UnavailableError
from refscope.store.protocol import FORMAT_VERSION

FILE_NAME = "refscope.sqlite3"

_APPLICATION_ID = int.from_bytes(b"rfsc")
_LOCK_SECONDS = 120
_LOG_BYTES = 64 << 20
_LOG_WAIT_MILLISECONDS = 500
_NEARLY_FULL_BYTES = 1 << 20
# Large pages waste little room between blobs of a few KB.
_PAGE_BYTES = 65536
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS blobs (key TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS records (key TEXT NOT NULL UNIQUE, version TEXT NOT NULL, data BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class _PooledConnection(NamedTuple):
    connection: sqlite3.Connection
    inode: int


class Database:
    """A pool of connections. The write-ahead log lets readers go on while one process writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / FILE_NAME
        self._log = folder / f"{FILE_NAME}-wal"
        self._idle: list[_PooledConnection] = []
        _databases.add(self)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"the store must be a folder, and {folder} is not one") from None
        except OSError as error:
            raise self._explain(error) from None
        with self.reading():
            pass

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            acquire = self._immutable_connection if self._needs_immutable_mode() else self._pooled_connection
            with acquire() as connection:
                yield connection
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error) from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self.reading() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")
            # SQLite restarts the log only at a moment with no reader, which a busy server may never have.
            if _size(self._log) > _LOG_BYTES:
                self._checkpoint(connection)

    def format(self) -> int:
        with self.reading() as connection:
            return _format(connection)

    def raise_format(self, connection: sqlite3.Connection) -> None:
        """Within `writing`, so that the number changes with the first write that needs it, or not at all."""
        self._refuse_newer(version := _format(connection))
        if version < FORMAT_VERSION:
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def shrink(self) -> None:
        """Returns free pages to the file system, in steps that let other writers in."""
        with self.reading() as connection:
            while connection.execute("PRAGMA freelist_count").fetchone()[0]:
                connection.executescript(f"PRAGMA incremental_vacuum({_LOG_BYTES // 4 // _PAGE_BYTES})")
            self._checkpoint(connection)

    def verify(self) -> None:
        with self.reading() as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise self._damaged()

    def size(self) -> int:
        return _size(self._file) + _size(self._log)

    def close(self) -> None:
        """Closes the connections that are not in use. Later calls open new ones."""
        while idle := self._take_idle():
            idle.connection.close()

    def _take_idle(self) -> _PooledConnection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    @contextmanager
    def _pooled_connection(self) -> Iterator[sqlite3.Connection]:
        idle = self._take_idle()
        if idle and idle.inode != _inode(self._file):
            # The folder was deleted or replaced, and an old connection would answer from the old file for ever.
            idle.connection.close()
            self.close()
            idle = None
        idle = idle or self._connect()
        try:
            yield idle.connection
        except BaseException:
            idle.connection.close()
            raise
        self._idle.append(idle)

    def _connect(self) -> _PooledConnection:
        connection = sqlite3.connect(self._file, _LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            inode = _inode(self._file)
            if self._is_blank(connection):
                _create(connection)
            # Some builds overwrite deleted pages, which would need as much free disk as it frees.
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                f"PRAGMA journal_size_limit = {_LOG_BYTES};"
                f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // 8 // _PAGE_BYTES}"
            )
        except BaseException:
            connection.close()
            raise
        return _PooledConnection(connection, inode)

    def _needs_immutable_mode(self) -> bool:
        """Whether nobody has the store open, and this user cannot make the log that SQLite wants even for reading."""
        if self._idle or not _size(self._file) or self._log.exists():
            return False
        return not self._is_writable() or _is_nearly_full(self.folder)

    def _is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK) and (os.access(self._file, os.W_OK) or not self._file.exists())

    @contextmanager
    def _immutable_connection(self) -> Iterator[sqlite3.Connection]:
        modified = self._file.stat().st_mtime_ns
        connection = sqlite3.connect(f"{self._file.as_uri()}?immutable=1", isolation_level=None, uri=True)
        try:
            self._is_blank(connection)
            yield connection
        finally:
            connection.close()
            # Such a connection takes no locks, so what it read counts only if no other user wrote meanwhile.
            if self._file.stat().st_mtime_ns != modified:
                raise UnavailableError(f"the store in {self.folder} changed while it was being read; try again")

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """Raises unless the file is new or a store that this version can read."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            return True
        if application != _APPLICATION_ID:
            raise FormatError(f"{self._file} is not a refscope store")
        self._refuse_newer(version)
        return False

    def _refuse_newer(self, version: int) -> None:
        if version > FORMAT_VERSION:
            raise FormatError(
                f"the store in {self.folder} has format {version}, and this refscope reads up to {FORMAT_VERSION}; "
                "upgrade refscope"
            )

    def _checkpoint(self, connection: sqlite3.Connection) -> None:
        """Empties the log. Gives up soon if others are in the way, since the next write tries again."""
        connection.executescript(
            f"PRAGMA busy_timeout = {_LOG_WAIT_MILLISECONDS}; PRAGMA wal_checkpoint(TRUNCATE);"
            f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}"
        )

    def _damaged(self) -> FormatError:
        return FormatError(f"the store in {self.folder} is damaged; move the folder away, then import or ingest again")

    def _explain(self, error: sqlite3.DatabaseError | OSError) -> RefscopeError:
        code = _primary_code(error)
        store = f"the store in {self.folder}"
        if code == sqlite3.SQLITE_NOTADB:
            return FormatError(f"{self._file} is not a refscope store, or is damaged")
        if code == sqlite3.SQLITE_CORRUPT:
            return self._damaged()
        if code == sqlite3.SQLITE_BUSY:
            return UnavailableError(f"another process has kept {store} locked for {_LOCK_SECONDS} seconds")
        if (
            code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
            and self.folder.exists()
            and not self._is_writable()
        ):
            return UnavailableError(f"{store} is read-only for this user")
        # A full disk also shows as a failure to open or map a file.
        if code == sqlite3.SQLITE_FULL or _is_nearly_full(self.folder):
            return StoreFullError(f"the disk of {store} is full; free some space and try again")
        return UnavailableError(f"cannot use {store}: {getattr(error, 'strerror', None) or error}")


def _create(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            connection.executescript(
                f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                + _SCHEMA
            )
            return
        except sqlite3.OperationalError as error:
            # SQLite does not wait for the lock when two processes switch to the log at once.
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _format(connection: sqlite3.Connection) -> int:
    ((version,),) = connection.execute("PRAGMA user_version").fetchall()
    return int(version)


def _primary_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _inode(file: Path) -> int:
    try:
        return file.stat().st_ino
    except FileNotFoundError:
        return 0


def _is_nearly_full(folder: Path) -> bool:
    try:
        disk = os.statvfs(folder if folder.exists() else folder.parent)
    except OSError:
        return False
    # Root may use the blocks that are reserved, and some file systems report no size at all.
    free = disk.f_bavail if os.geteuid() else disk.f_bfree
    return disk.f_blocks > 0 and free * disk.f_frsize < _NEARLY_FULL_BYTES


def _close_before_fork() -> None:
    """A child that inherits a connection believes that it holds the parent's locks, and can damage the file."""
    for database in list(_databases):
        database.close()


_databases: weakref.WeakSet[Database] = weakref.WeakSet()
os.register_at_fork(before=_close_before_fork)
