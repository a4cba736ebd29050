"""The vectors of a collection's passages and of the documents that it has filtered.

They are derived data, in a file of their own. A vector is kept under a hash of the text that was embedded, so no
text is embedded twice. An entry lists the vectors of one document.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from trecqa.errors import CollectionError
from trecqa.models.embedder import DIMENSIONS, SCALE
from trecqa.store import privacy
from trecqa.store.connections import TRANSACTION_WAIT, cause_of, code_of
from trecqa.store.paths import EMBEDDINGS

ROW = np.dtype("<i4")  # the number of a vector
_FORMAT = 1  # a new one goes with any change to the model, or to the text that it is given
_BLOCK = 256  # vectors: few enough to stay in the processor's cache as floats
_TABLES = {
    "blocks": "(number INTEGER PRIMARY KEY, vectors BLOB NOT NULL)",
    "texts": "(key BLOB PRIMARY KEY, row INTEGER NOT NULL) WITHOUT ROWID",
    "entries": "(id INTEGER PRIMARY KEY, name INTEGER UNIQUE, digest TEXT NOT NULL, rows BLOB NOT NULL)",
    "generation": "(token TEXT NOT NULL)",
}
_PAGES = "PRAGMA page_size = 16384"  # of a new or vacuumed file; a block then takes few reads
_AMONG = "IN (SELECT value FROM json_each(?))"


class _Damaged(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT

    def __str__(self) -> str:
        return "it is damaged; `trecqa embed` makes it again"


class Entry(NamedTuple):
    digest: str  # of a document
    cut: int  # tells apart the ways to take texts from it
    texts: Sequence[str]


def name_of(digest: str) -> int:
    """An entry's name is this plus its cut."""
    return int(digest[:15], 16)


def document_names(db: Database) -> np.ndarray:
    """The collection's documents by 2: the id, and the `name_of` the digest."""
    found = db.conn.execute("SELECT id, digest FROM documents")
    return np.array([(id, name_of(digest)) for id, digest in found], np.int64).reshape(-1, 2)


class Embeddings:
    """One transaction. Vectors and entries are only added, until `keep_only` starts a new generation."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @property
    def generation(self) -> str:
        return self._db.execute("SELECT token FROM generation").fetchone()[0]

    @property
    def count(self) -> int:
        """Of the vectors."""
        last = self._db.execute("SELECT number, length(vectors) FROM blocks ORDER BY number DESC LIMIT 1")
        return sum(number * _BLOCK + size // DIMENSIONS for number, size in last)

    def entries(self, after: int) -> list[tuple[int, int, bytes]]:
        """The id, name and rows of each entry that is newer than this id, by name."""
        query = "SELECT id, name, rows FROM entries NOT INDEXED WHERE id > ? ORDER BY name"
        found = self._db.execute(query, [after]).fetchall()
        self._checked(b"".join(rows for _, _, rows in found))
        return found

    def named(self, names: Iterable[int]) -> dict[int, np.ndarray]:
        """The rows of those of these entries that there are."""
        found = self._db.execute(
            f"SELECT name, rows FROM entries WHERE name {_AMONG}", [json.dumps([*names])]
        )
        return {name: self._checked(rows) for name, rows in found}

    def rows(self, texts: Iterable[str]) -> dict[str, int]:
        """Of those of these texts that have a vector."""
        query = "SELECT row FROM texts WHERE key = ?"
        return {text: row for text in texts for (row,) in self._db.execute(query, [_key(text)])}

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Rows by dimensions."""
        vectors, order = np.empty((len(rows), DIMENSIONS), np.int8), np.argsort(rows)
        for first, block in self.blocks(rows):
            chosen = order[slice(*rows.searchsorted([first, first + _BLOCK], sorter=order))]
            vectors[chosen] = block[rows[chosen] - first]
        return vectors

    def take_each(self, rows: Mapping[str, int]) -> dict[str, np.ndarray]:
        return dict(zip(rows, self.take(np.fromiter(rows.values(), ROW)), strict=True))

    def blocks(self, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """The blocks that hold these rows, one at a time, each with the number of its first."""
        numbers = json.dumps(np.flatnonzero(np.bincount(rows // _BLOCK)).tolist())
        for number, vectors in self._db.execute(f"SELECT * FROM blocks WHERE number {_AMONG}", [numbers]):
            yield number * _BLOCK, np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)

    def add(self, vectors: Mapping[str, np.ndarray], entries: Iterable[Entry]) -> None:
        """Keep vectors by their texts, and those of the entries whose texts all have one."""
        known = self.rows(vectors)
        if new := [text for text in vectors if text not in known]:
            first = self._append(b"".join(vectors[text].tobytes() for text in new))
            self._db.executemany("INSERT INTO texts VALUES (?2, ?1)", enumerate(map(_key, new), first))
        for digest, cut, texts in entries:
            if (rows := self.rows(texts)).keys() == set(texts):
                self._db.execute(
                    "INSERT OR IGNORE INTO entries (name, digest, rows) VALUES (?, ?, ?)",
                    [name_of(digest) + cut, digest, np.array([rows[text] for text in texts], ROW).tobytes()],
                )

    def keep_only(self, digests: Iterable[str]) -> None:
        """Drop the entries of other documents and the vectors that no entry lists, and number the rest again."""
        self._db.execute(f"DELETE FROM entries WHERE NOT digest {_AMONG}", [json.dumps([*digests])])
        entries = {id: np.frombuffer(rows, ROW) for id, _, rows in self.entries(0)}
        kept = np.unique(np.concatenate([np.empty(0, ROW), *entries.values()]))
        starts = range(0, len(kept), _BLOCK)
        for start in starts:  # a vector only moves down, so none is overwritten before it is read
            block = self.take(kept[start : start + _BLOCK]).tobytes()
            self._db.execute("REPLACE INTO blocks VALUES (?, ?)", [start // _BLOCK, block])
        self._db.execute("DELETE FROM blocks WHERE number >= ?", [len(starts)])
        renumbered = {old: new for new, old in enumerate(kept.tolist())}
        self._db.create_function("renumbered", 1, renumbered.get)
        self._db.execute("DELETE FROM texts WHERE renumbered(row) IS NULL")
        self._db.execute("UPDATE texts SET row = renumbered(row)")
        self._db.executemany(
            "UPDATE entries SET rows = ? WHERE id = ?",
            ((kept.searchsorted(rows).astype(ROW).tobytes(), id) for id, rows in entries.items()),
        )
        self._db.execute("UPDATE generation SET token = ?", [secrets.token_hex(8)])

    def verify(self) -> None:
        """SQLite checks its own structure. That every vector has the same length serves as their checksum."""
        self.entries(0)
        blocks = self.blocks(np.arange(self.count))
        lengths = (np.linalg.norm(block.astype(np.float32), axis=1) / SCALE for _, block in blocks)
        sound = self._db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        if not (sound and all(np.allclose(some, 1, atol=0.1) for some in lengths)):
            raise _Damaged

    def _checked(self, listed: bytes) -> np.ndarray:
        rows = np.frombuffer(listed, ROW)
        if len(rows) and not 0 <= rows.min() <= rows.max() < self.count:
            raise _Damaged
        return rows

    def _append(self, data: bytes) -> int:
        """Gives the row of the first of these vectors."""
        last = self._db.execute("SELECT * FROM blocks ORDER BY number DESC LIMIT 1").fetchone()
        (number, held), size = last or (0, b""), _BLOCK * DIMENSIONS
        data = held + data
        blocks = (data[at : at + size] for at in range(0, len(data), size))
        self._db.executemany("REPLACE INTO blocks VALUES (?, ?)", enumerate(blocks, number))
        return number * _BLOCK + len(held) // DIMENSIONS


def exist(folder: Path) -> bool:
    """Much quicker than finding that there are none."""
    return os.path.exists(os.path.join(folder, EMBEDDINGS))


@contextmanager
def reading(folder: Path) -> Iterator[Embeddings]:
    """A file that is missing, unreadable or of another format reads as empty."""
    with _explained(folder), ExitStack() as stack:
        usable = False
        with suppress(sqlite3.DatabaseError):
            db = stack.enter_context(_connected(folder))
            db.execute("BEGIN")
            usable = _format(db) == _FORMAT
        if not usable:
            _start_afresh(db := stack.enter_context(closing(sqlite3.connect(":memory:"))))
        yield Embeddings(db)


@contextmanager
def writing(folder: Path) -> Iterator[Embeddings]:
    with _explained(folder):
        privacy.make_file(folder / EMBEDDINGS, privacy.file_mode(folder))
        with _connected(folder) as db:
            db.execute(_PAGES)
            db.execute("BEGIN IMMEDIATE")
            if _format(db) != _FORMAT:
                _start_afresh(db)
            yield Embeddings(db)
            db.commit()


def drop_if_damaged(folder: Path) -> None:
    if not exist(folder):
        return
    with _explained(folder):
        try:
            with _connected(folder) as db:
                db.execute("BEGIN")
                if _format(db) == _FORMAT:
                    Embeddings(db).verify()
        except sqlite3.DatabaseError as error:
            if code_of(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            (folder / EMBEDDINGS).unlink(missing_ok=True)


def forget_embeddings(folder: Path, kept: Iterable[str]) -> None:
    """Erase from the disk all but the vectors of the documents with these digests."""
    drop_if_damaged(folder)
    if exist(folder):
        with writing(folder) as stored:
            stored.keep_only(kept)
        with _explained(folder), _connected(folder) as db:
            db.execute(_PAGES)
            db.execute("VACUUM")


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=12).digest()


def _connected(folder: Path) -> closing[sqlite3.Connection]:
    """With a rollback journal, so that an account that may not write needs no file of its own to read."""
    uri = f"{(folder / EMBEDDINGS).absolute().as_uri()}?mode=rw"
    return closing(sqlite3.connect(uri, timeout=TRANSACTION_WAIT, isolation_level=None, uri=True))


def _format(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _start_afresh(db: sqlite3.Connection) -> None:
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        db.execute(f"DROP TABLE [{table}]")
    for table, columns in _TABLES.items():
        db.execute(f"CREATE TABLE {table} {columns}")
    db.execute("INSERT INTO generation VALUES (?)", [secrets.token_hex(8)])
    db.execute(f"PRAGMA user_version = {_FORMAT}")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        raise CollectionError(f"cannot use {folder / EMBEDDINGS}: {cause_of(error, folder)}") from error
