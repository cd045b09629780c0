"""The store that needs no server: one SQLite file in a folder, shared by any number of processes."""

import os
import sqlite3
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

from refscope.store.batches import by_count, by_size
from refscope.store.database import Database
from refscope.store.protocol import Blob, Record, missing_blob

_TRANSACTION_BYTES = 16 << 20
_KEYS_PER_STATEMENT = 500
_DELETES_PER_TRANSACTION = 4000


class EmbeddedStore:
    documents = None

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder.absolute())

    def put_blobs(self, blobs: Iterable[Blob]) -> None:
        def insert(batch: list[Blob], connection: sqlite3.Connection) -> None:
            self._database.raise_format(connection)
            connection.executemany(
                "INSERT INTO blobs VALUES (?, ?) "
                "ON CONFLICT (key) DO UPDATE SET data = excluded.data WHERE data != excluded.data",
                ((blob.key, blob.data) for blob in batch),
            )

        for batch in by_size(blobs, _TRANSACTION_BYTES):
            self._database.write(partial(insert, batch))

    def settle(self) -> None:
        """A committed write is visible at once."""

    def get_blobs(self, keys: Collection[str]) -> dict[str, bytes]:
        wanted = list(keys)
        found: dict[str, bytes] = {}
        with self._database.reading() as connection:
            for part in by_count(wanted, _KEYS_PER_STATEMENT):
                places = ",".join("?" * len(part))
                found.update(connection.execute(f"SELECT key, data FROM blobs WHERE key IN ({places})", part))
        for key in wanted:
            if key not in found:
                raise missing_blob(key)
        return found

    def owners(self) -> set[str]:
        owners: set[str] = set()
        start = ""
        with self._database.reading() as connection:
            # A skip scan: find the first key, then seek past all the keys of its owner.
            while key := connection.execute("SELECT min(key) FROM blobs WHERE key >= ?", (start,)).fetchone()[0]:
                owner = key.partition("/")[0]
                owners.add(owner)
                start = _key_range(owner)[1] if "/" in key else key + "\0"
        return owners

    def drop_owners(self, owners: Collection[str]) -> None:
        remaining = list(owners)

        def delete_some(connection: sqlite3.Connection) -> None:
            budget = _DELETES_PER_TRANSACTION
            while remaining and budget:
                budget -= connection.execute(
                    "DELETE FROM blobs WHERE rowid IN (SELECT rowid FROM blobs WHERE key >= ? AND key < ? LIMIT ?)",
                    (*_key_range(remaining[-1]), budget),
                ).rowcount
                if budget:
                    remaining.pop()

        while remaining:
            self._database.write(delete_some)
        if owners:
            self._database.shrink()

    def get_record(self, key: str) -> Record | None:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT data, version FROM records WHERE key = ?", (key,)).fetchall()
        return Record(*rows[0]) if rows else None

    def put_record(self, key: str, data: bytes, expected: str | None) -> bool:
        # Versions are random: a counter would restart after a delete, and a stale writer's version could match.
        version = os.urandom(12).hex()

        def put(connection: sqlite3.Connection) -> bool:
            if expected is None:
                cursor = connection.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?)", (key, version, data))
            else:
                cursor = connection.execute(
                    "UPDATE records SET version = ?, data = ? WHERE key = ? AND version = ?",
                    (version, data, key, expected),
                )
            return cursor.rowcount == 1

        return self._database.write(put)

    def delete_record(self, key: str) -> None:
        self._database.write(lambda connection: connection.execute("DELETE FROM records WHERE key = ?", (key,)))

    def list_records(self, prefix: str) -> dict[str, Record]:
        with self._database.reading() as connection:
            # No UTF-8 text holds the byte FF, so it sorts after every key with this prefix.
            rows = connection.execute(
                "SELECT key, data, version FROM records WHERE key >= :prefix AND key < :prefix || x'FF'",
                {"prefix": prefix},
            ).fetchall()
        return {key: Record(data, version) for key, data, version in rows}

    def describe(self) -> dict[str, str | int]:
        with self._database.reading() as connection:
            ((version,),) = connection.execute("SELECT sqlite_version()").fetchall()
        return {
            "kind": "embedded",
            "location": str(self._database.folder),
            "format": self._database.format(),
            "bytes": self._database.size(),
            "version": version,
        }

    def verify(self) -> None:
        self._database.verify()

    def close(self) -> None:
        self._database.close()


def _key_range(owner: str) -> tuple[str, str]:
    """`0` is the character after `/`."""
    return f"{owner}/", f"{owner}0"
