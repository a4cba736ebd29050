"""Opening the database: for its owner, for a reader who may not write, and from an older format."""

import os
import sqlite3
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from trecqa.errors import CollectionError
from trecqa.store.schema import FORMAT_VERSION, migrations

TRANSACTION_WAIT = 60  # seconds
_OLDEST_SQLITE = (3, 34, 0)
# What SQLite says when it cannot make or use the files of its log.
NO_LOG = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY)

FileState = tuple[int, ...]


def state_of(file: Path) -> FileState:
    """Which file has this name, in two numbers; then what tells whether it has changed, and its log's size."""
    try:
        status = file.stat()
    except OSError:
        return ()
    try:
        log = os.stat(f"{file}-wal")
        logged = (log.st_size and log.st_mtime_ns, log.st_size)
    except OSError:
        logged = (0, 0)
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, *logged


@dataclass(frozen=True)
class Connection:
    db: Database
    state: FileState  # of the file, just before it was opened
    unlocked: bool = False  # it reads the bare file, so it holds only for as long as that does not change
    copied: bool = False  # it reads a private copy, which has been migrated

    def is_current(self, state: FileState) -> bool:
        return state == self.state if self.copied else state[:2] == self.state[:2]


def connect(file: Path, writable: bool, to_write: bool, before_migration: Callable[[], object]) -> Connection:
    if not (state := state_of(file)):
        raise CollectionError(f"there is no collection at {file.parent}; make one with `trecqa index PATH`")
    unlocked = False
    try:
        db, version = _open(file, "mode=rw" if writable else "mode=ro")
    except sqlite3.OperationalError as error:
        # Even a reader needs a log beside the file. Where none can be made and none holds anything, the file
        # is all that there is, and whoever reads it checks afterwards that it did not change.
        if to_write or state[-1] or code_of(error) not in NO_LOG:
            raise
        (db, version), unlocked = _open(file, "immutable=1"), True
    try:
        _check_format(file, version)
        if version == FORMAT_VERSION:
            return Connection(db, state, unlocked)
        if writable and not unlocked:
            migrate(db, before_migration)
            return Connection(db, state)
        copy = _migrated_copy(db)
    except BaseException:
        db.close()
        raise
    db.close()
    if unlocked and state_of(file)[:4] != state[:4]:  # the copy may mix two commits
        copy.close()
        return connect(file, writable, to_write, before_migration)
    return Connection(copy, state, copied=True)


def migrate(db: Database, before: Callable[[], object] = tuple) -> None:
    """In one transaction, so that a kill leaves the old format, and a second process finds the work done."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise CollectionError(f"trecqa needs SQLite 3.34 or later, and Python has {sqlite3.sqlite_version}")
    db.conn.execute("BEGIN IMMEDIATE")
    if _version(db) < FORMAT_VERSION:
        before()
        migrations.apply(db)
        db.conn.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.conn.commit()


def code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def cause_of(error: Exception, folder: Path) -> str:
    """SQLite calls most refusals of the system an I/O error. Trying to grow a file gets the system's reason."""
    if isinstance(error, sqlite3.Error) and code_of(error) in NO_LOG:
        try:
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(bytes(1 << 20))
                probe.seek(max(file.stat().st_size for file in folder.glob("trecqa.*")))
                probe.write(bytes(1 << 16))
        except OSError as refusal:
            error = refusal
    return getattr(error, "strerror", None) or str(error)


def _open(file: Path, mode: str) -> tuple[Database, int]:
    db = _database(f"{file.as_uri()}?{mode}")
    try:
        return db, _version(db)
    except BaseException:
        db.close()
        raise


def _database(uri: str) -> Database:
    connection = sqlite3.connect(
        uri, timeout=TRANSACTION_WAIT, isolation_level=None, check_same_thread=False, uri=True
    )
    return Database(connection, execute_plugins=False)


def _version(db: Database) -> int:
    return db.conn.execute("PRAGMA user_version").fetchone()[0]


def _check_format(file: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise CollectionError(
            f"{file.parent} was made by a newer release (format {version}; this one reads up to "
            f"{FORMAT_VERSION}); upgrade trecqa"
        )
    if version == 0:
        raise CollectionError(f"{file} is not a trecqa collection")


def _migrated_copy(db: Database) -> Database:
    copy = _database("")  # SQLite keeps it in a file without a name, which goes when it is closed
    db.conn.backup(copy.conn)
    migrate(copy)
    copy.conn.execute("PRAGMA query_only = true")
    return copy
