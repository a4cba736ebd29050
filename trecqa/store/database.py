"""A collection's SQLite file: where it lives, its transactions, and the writer's lock."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sqlite_utils import Database

from trecqa.errors import BusyError, CollectionError, InputError
from trecqa.store import connections, paths, privacy
from trecqa.store.connections import NO_LOG, TRANSACTION_WAIT, Connection, cause_of, code_of, state_of

Result = TypeVar("Result")
WRITER_WAIT = 10  # seconds that a second writer waits for the first, and `compact` for a reader
_GIVE_WAY = 120  # seconds for which a long transaction starts again rather than keep a short one waiting
_QUIET = 1.0  # seconds without a waiting transaction, after which a long one starts again
_POLL = 0.05  # seconds
_STEPS = 20_000  # of a statement, between looks for a waiting transaction


def locate(index: str | os.PathLike[str] | None) -> Path:
    """The folder of a collection that is given by its path or its name."""
    index = index or os.environ.get("TRECQA_INDEX") or "default"
    if not isinstance(index, str) or os.sep in index or "/" in index or index in (".", ".."):
        return Path(os.path.realpath(os.path.expanduser(index)))
    if home := os.environ.get("TRECQA_HOME"):
        return locate(Path(home, "indexes", index))
    if Path("indexes").is_dir():
        return Path("indexes", index).resolve()
    import platformdirs

    return Path(platformdirs.user_data_dir("trecqa"), "indexes", index)


class Store:
    """Hands each transaction a connection of its own, so that any number of threads can share a store."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / paths.DATABASE
        self.before_migration: Callable[[], object] = tuple  # for files that the store knows nothing of
        self._idle: list[Connection] = []
        self._locked: tuple[int, ...] = ()  # the file whose writer's lock is held

    @property
    def writable(self) -> bool:
        return os.access(self.folder, os.W_OK) and os.access(self.file, os.W_OK)

    @property
    def file_mode(self) -> int:
        return privacy.file_mode(self.folder)

    def create(self) -> None:
        if self.file.exists():
            return
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file; a collection is a folder")
        with self._explained():
            privacy.make_folder(self.folder, self.file_mode)
        with self._lock(WRITER_WAIT):
            if self.file.exists():
                return
            # The log of an earlier database would be played into this one.
            earlier = self.folder.glob(f"{paths.INDEX_FOLDER}/*{paths.INDEX_SUFFIX}")
            for leftover in [*map(self.folder.joinpath, paths.SQLITE_FILES), *earlier]:
                leftover.unlink(missing_ok=True)
            draft = self.folder / paths.DRAFT  # so that no reader meets a database without tables
            privacy.make_file(draft, self.file_mode)
            with closing(Database(draft, execute_plugins=False)) as db:
                db.execute("PRAGMA page_size = 16384")  # most documents then fit one page
                connections.migrate(db)
                db.enable_wal()
            draft.replace(self.file)

    def reading(self) -> AbstractContextManager[Database]:
        """A transaction that sees one commit throughout, and blocks no writer."""
        return self._transaction(to_write=False)

    @contextmanager
    def writing(self, urgent: bool = True) -> Iterator[Database]:
        """If it is urgent, a long transaction that is under way makes room for it."""
        with self._transaction(to_write=True) as db:
            if not self._retry(db, lambda: self._begin(db, urgent), TRANSACTION_WAIT):
                raise BusyError(f"the collection {self.folder} is busy: another process is writing to it")
            yield db

    def write_at_length(self, job: Callable[[Database], Result], begin: bool = True) -> Result:
        """Run a long transaction. Whenever an urgent one waits, it is rolled back and later run again."""
        deadline, gave_way = time.monotonic() + _GIVE_WAY, [False]

        def gives_way() -> bool:
            gave_way[0] = time.monotonic() < deadline and self._is_awaited()
            return gave_way[0]

        while True:
            while gives_way():
                time.sleep(_POLL)
            with suppress(_GaveWay), self.writing(urgent=False) if begin else self._transaction(True) as db:
                db.conn.set_progress_handler(gives_way, _STEPS)
                try:
                    return job(db)
                except sqlite3.OperationalError as error:
                    if code_of(error) != sqlite3.SQLITE_INTERRUPT:
                        raise
                    # Ctrl-C inside the handler is swallowed, and also interrupts the statement.
                    raise (_GaveWay if gave_way[0] else KeyboardInterrupt) from None
                finally:
                    db.conn.set_progress_handler(None, 0)

    def lock(self, wait: float = WRITER_WAIT) -> AbstractContextManager[None]:
        """Be the one process that changes documents and index files. The system frees the lock of a dead one."""
        with self._transaction(to_write=True):  # refuses a collection before anything is written beside it
            return self._lock(wait)

    def vacuum(self) -> None:
        """Rewrite the file and empty its log, so that nothing deleted stays on the disk."""
        self.write_at_length(lambda db: db.conn.execute("VACUUM"), begin=False)
        with self._transaction(to_write=True) as db:
            checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"
            if not self._retry(db, lambda: not db.conn.execute(checkpoint).fetchone()[0], WRITER_WAIT):
                raise BusyError(
                    f"a reader keeps old pages of {self.file} alive; compact again when it is done"
                )

    def close(self) -> None:
        while self._idle:
            self._idle.pop().db.close()

    @contextmanager
    def _lock(self, wait: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        holder = self.folder / paths.WRITER_PID
        with self._explained():
            try:
                held = FileLock(self.folder / paths.WRITER_LOCK, mode=self.file_mode).acquire(timeout=wait)
            except Timeout:
                who = holder.read_text() if holder.exists() else "another"
                raise BusyError(
                    f"the collection {self.folder} is busy: process {who} is writing to it"
                ) from None
            with held:
                holder.unlink(missing_ok=True)
                privacy.make_file(holder, self.file_mode)
                holder.write_text(str(os.getpid()))
                self._locked = state_of(self.file)[:2]
                try:
                    yield
                finally:
                    self._locked = ()

    @contextmanager
    def _transaction(self, to_write: bool) -> Iterator[Database]:
        """One that is to write is for the caller to begin."""
        try:
            connection = self._connection(to_write)
            try:
                yield connection.db
                if to_write and (self._locked or connection.state[:2]) != state_of(self.file)[:2]:
                    raise CollectionError(f"the collection {self.folder} was deleted while it was written to")
                connection.db.conn.commit()
            finally:
                self._release(connection)
        except sqlite3.DatabaseError as error:
            raise CollectionError(f"cannot use {self.file}: {cause_of(error, self.folder)}") from error

    def _connection(self, to_write: bool, tries: int = 20) -> Connection:
        if to_write and os.path.isfile(self.file) and not self.writable:
            raise CollectionError(f"cannot write to the collection {self.folder}: it is read-only")
        connection = None
        try:
            connection = self._reused(to_write) or connections.connect(
                self.file, self.writable, to_write, self.before_migration
            )
            if not to_write:
                connection.db.conn.execute("BEGIN")
                connection.db.conn.execute("PRAGMA user_version").fetchall()  # takes the snapshot
            return connection
        except sqlite3.OperationalError as error:
            if connection:
                connection.db.close()
            if self.writable or not tries or code_of(error) not in NO_LOG:
                raise
        time.sleep(_POLL)  # the owner is just making or removing the log
        return self._connection(to_write, tries - 1)

    def _reused(self, to_write: bool) -> Connection | None:
        """The file may have been deleted and made again since a connection was last used."""
        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                if connection.is_current(state_of(self.file)) and not (to_write and connection.copied):
                    return connection
                connection.db.close()
        return None

    def _release(self, connection: Connection) -> None:
        connection.db.conn.rollback()
        if connection.unlocked:
            connection.db.close()
            if connection.state[:4] != state_of(self.file)[:4]:
                raise BusyError(f"the collection {self.folder} changed while it was read; try again")
        else:
            self._idle.append(connection)

    def _retry(self, db: Database, attempt: Callable[[], bool], seconds: float) -> bool:
        """Left to wait by itself, SQLite is deaf to Ctrl-C, and in a checkpoint keeps every writer out."""
        deadline = time.monotonic() + seconds
        db.conn.execute("PRAGMA busy_timeout = 10")
        try:
            while not (done := attempt()) and time.monotonic() < deadline:
                time.sleep(_POLL)
            return done
        finally:
            db.conn.execute(f"PRAGMA busy_timeout = {TRANSACTION_WAIT * 1000}")

    def _begin(self, db: Database, urgent: bool) -> bool:
        try:
            db.conn.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY:
                raise
            if urgent:
                (self.folder / paths.WRITER_WAITING).touch(self.file_mode)
        return db.conn.in_transaction

    def _is_awaited(self) -> bool:
        try:
            return abs(time.time() - (self.folder / paths.WRITER_WAITING).stat().st_mtime) < _QUIET
        except OSError:
            return False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            cause = cause_of(error, self.folder)
            raise CollectionError(f"cannot write to the collection {self.folder}: {cause}") from error


class _GaveWay(Exception):
    pass
