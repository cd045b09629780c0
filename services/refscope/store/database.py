"""The embedded store's SQLite file: its creation, its connections, and its failures in plain words.

Connections are pooled, and each is used by one thread at a time. In write-ahead-log mode SQLite must create the log
even to read, which fails in a read-only folder or on a full disk. There the file is opened as immutable instead, with
no locks, and the answer is thrown away if the file changed meanwhile.

The log needs memory that all processes share, so on a network file system a rollback journal is used instead.

SQLite before 3.51.3 can lose a commit that coincides with another connection's checkpoint. So every write and every
checkpoint holds the folder's lock. That includes SQLite's own checkpoints, which run within COMMIT, apart from the one
on closing, which has the file to itself.
"""

import os
import random
import sqlite3
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from refscope.errors import FormatError, InputError, RefscopeError, StoreFullError, UnavailableError
from refscope.store.folder import is_nearly_full, network_file_system, sync, while_locked
from refscope.store.protocol import FORMAT_VERSION

T = TypeVar("T")

FILE_NAME = "refscope.sqlite3"

_APPLICATION_ID = int.from_bytes(b"rfsc")
_LOCK_SECONDS = 120
_LOG_BYTES = 64 << 20
_LOG_WAIT_MILLISECONDS = 500
_SWITCH_SECONDS = 5
_COMPANIONS = ("new", "new-journal", "new-wal", "new-shm", "journal", "wal", "shm")
# Larger pages waste less room between blobs of a few KB, but each such blob costs the read of a whole page.
# This is for a new store. One that exists keeps its own size, which may be twice this.
_PAGE_BYTES = 32768
_SCHEMA = f"""
PRAGMA page_size = {_PAGE_BYTES};
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
CREATE TABLE blobs (key TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE records (key TEXT NOT NULL UNIQUE, version TEXT NOT NULL, data BLOB NOT NULL);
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
        self._journal = folder / f"{FILE_NAME}-journal"
        self._idle: list[_PooledConnection] = []
        _databases.add(self)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"the store must be a folder, and {folder} is not one") from None
        except OSError as error:
            raise self._explain(error) from None
        with self.reading() as connection:
            uses_log = connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        if uses_log and self._is_writable() and network_file_system(folder):
            self.close()
            with self._explained():
                self._stop_using_log()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            acquire = self._immutable_connection if self._needs_immutable_mode() else self._pooled_connection
            with acquire() as connection:
                yield connection

    def write(self, statements: Callable[[sqlite3.Connection], T]) -> T:
        """Calls `statements` within one transaction."""

        def transact() -> T:
            with connection:  # commits or rolls back, in compiled code that Ctrl-C cannot cut short
                connection.execute("BEGIN IMMEDIATE")
                result = statements(connection)
            # SQLite restarts the log only at a moment with no reader, which a busy server may never have.
            if _size(self._log) > _LOG_BYTES:
                self._checkpoint(connection)
            return result

        with self.reading() as connection:
            return self._while_locked(transact)

    def format(self) -> int:
        with self.reading() as connection:
            return _format(connection)

    def raise_format(self, connection: sqlite3.Connection) -> None:
        """Within `write`, so that the number changes with the first write that needs it, or not at all."""
        self._refuse_newer(version := _format(connection))
        if version < FORMAT_VERSION:
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def shrink(self) -> None:
        """Returns free pages to the file system, in steps that let other writers in."""
        step = f"PRAGMA incremental_vacuum({_LOG_BYTES // 4 // _PAGE_BYTES})"
        with self.reading() as connection:
            while connection.execute("PRAGMA freelist_count").fetchone()[0]:
                self._while_locked(lambda: connection.executescript(step))
            self._while_locked(lambda: self._checkpoint(connection))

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

    def _while_locked(self, work: Callable[[], T]) -> T:
        return while_locked(self.folder, _LOCK_SECONDS, work)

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

    def _open(self, options: str, seconds: float) -> sqlite3.Connection:
        """SQLite would take an empty file for a new database, and delete its log."""
        self._check_length(_PAGE_BYTES)
        address = f"{self._file.as_uri()}?{options}"
        return sqlite3.connect(address, timeout=seconds, isolation_level=None, check_same_thread=False, uri=True)

    def _check_length(self, page_bytes: int) -> None:
        size = self._file.stat().st_size
        # A page may be half written only while a log or a journal holds the means to finish or undo that.
        is_ragged = size % page_bytes and not (_size(self._log) or _size(self._journal)) and size == _size(self._file)
        if size < page_bytes or is_ragged:
            raise FormatError(
                f"{self._file} is damaged (cut short at {size:,} bytes), or not a refscope store; "
                "restore it, or move it away to start an empty store"
            )

    def _create(self) -> None:
        """Needs the lock. The file gets its name only once it is a whole store, so an empty one is never a new one."""
        if self._file.exists():
            return
        draft = self.folder / f"{FILE_NAME}-new"
        # SQLite would apply what a deleted store or an interrupted creation has left.
        for suffix in _COMPANIONS:
            (self.folder / f"{FILE_NAME}-{suffix}").unlink(missing_ok=True)
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(_SCHEMA)
            if not network_file_system(self.folder):
                connection.execute("PRAGMA journal_mode = WAL")
        draft.rename(self._file)
        sync(self.folder)

    def _stop_using_log(self) -> None:
        """For good: the machine that serves the folder must not go back to it. It needs the file to itself."""
        deadline = time.monotonic() + _SWITCH_SECONDS
        while True:
            try:
                with closing(self._open("mode=rw", _SWITCH_SECONDS)) as connection:
                    self._check_identity(connection)
                    connection.execute("PRAGMA journal_mode = DELETE")
                return
            except sqlite3.OperationalError as error:
                if _primary_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            if time.monotonic() > deadline:
                raise UnavailableError(
                    f"the store in {self.folder} is on a network file system, and another process has it open "
                    "in a mode that is unsafe there; stop that process and try again"
                )
            time.sleep(random.uniform(0, 0.1))

    def _connect(self) -> _PooledConnection:
        if not self._file.exists():
            self._while_locked(self._create)
        connection = self._open("mode=rw", _LOCK_SECONDS)
        try:
            inode = _inode(self._file)
            self._check_identity(connection)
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
        if self._idle or not _size(self._file) or self._log.exists() or self._journal.exists():
            return False
        return not self._is_writable() or is_nearly_full(self.folder)

    def _is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK) and (os.access(self._file, os.W_OK) or not self._file.exists())

    @contextmanager
    def _immutable_connection(self) -> Iterator[sqlite3.Connection]:
        modified = self._file.stat().st_mtime_ns
        connection = self._open("immutable=1", 0)
        try:
            self._check_identity(connection)
            yield connection
        finally:
            connection.close()
            # Such a connection takes no locks, so what it read counts only if no other user wrote meanwhile.
            if self._file.stat().st_mtime_ns != modified:
                raise UnavailableError(f"the store in {self.folder} changed while it was being read; try again")

    def _check_identity(self, connection: sqlite3.Connection) -> None:
        """Raises unless the file is a store that this version can read."""
        ((application, version, page_bytes),) = connection.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_size"
        ).fetchall()
        if application != _APPLICATION_ID:
            raise FormatError(f"{self._file} is not a refscope store")
        self._refuse_newer(version)
        self._check_length(page_bytes)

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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error) from None

    def _explain(self, error: sqlite3.DatabaseError | OSError) -> RefscopeError:
        code = _primary_code(error)
        store = f"the store in {self.folder}"
        if code == sqlite3.SQLITE_NOTADB:
            return FormatError(f"{self._file} is not a refscope store, or is damaged")
        if code == sqlite3.SQLITE_CORRUPT:
            return self._damaged()
        if code == sqlite3.SQLITE_BUSY or isinstance(error, TimeoutError):
            return UnavailableError(f"another process has kept {store} locked for {_LOCK_SECONDS} seconds")
        if (
            code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
            and self.folder.exists()
            and not self._is_writable()
        ):
            return UnavailableError(f"{store} is read-only for this user")
        # A full disk also shows as a failure to open or map a file.
        if code == sqlite3.SQLITE_FULL or is_nearly_full(self.folder):
            return StoreFullError(f"the disk of {store} is full; free some space and try again")
        return UnavailableError(f"cannot use {store}: {getattr(error, 'strerror', None) or error}")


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
    """0 for a file that is gone, or has been cut to less than any store."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return 0
    return status.st_ino if status.st_size >= _PAGE_BYTES else 0


def _close_before_fork() -> None:
    """A child that inherits a connection believes that it holds the parent's locks, and can damage the file."""
    for database in list(_databases):
        database.close()


_databases: weakref.WeakSet[Database] = weakref.WeakSet()
os.register_at_fork(before=_close_before_fork)
