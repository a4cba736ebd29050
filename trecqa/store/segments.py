"""Which files make up the index of a commit, and which of their documents have gone since."""

import secrets
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.store.meta import set_setting, setting


class SegmentRow(NamedTuple):
    """A range of document ids, and the descriptions of its files. A migration outdates a segment by emptying `raw`."""

    first: int
    last: int
    raw: str
    tags: str | None = None

    @property
    def files(self) -> list[str]:
        return [self.raw, self.tags] if self.tags else [self.raw]


def rows(db: Database) -> list[SegmentRow]:
    query = "SELECT first, last, raw, tags FROM segments ORDER BY first"
    return [SegmentRow(*row) for row in db.conn.execute(query)]


def save(db: Database, row: SegmentRow) -> None:
    db.conn.execute("REPLACE INTO segments VALUES (?, ?, ?, ?)", row)


def drop(db: Database, first: int, last: int) -> None:
    db.conn.execute("DELETE FROM segments WHERE first BETWEEN ? AND ?", [first, last])
    db.conn.execute("DELETE FROM deletions WHERE document BETWEEN ? AND ?", [first, last])


def drop_tags(db: Database) -> None:
    db.conn.execute("UPDATE segments SET tags = NULL")
    new_commit(db)


def deletions(db: Database) -> list[int]:
    return [row[0] for row in db.conn.execute("SELECT document FROM deletions")]


def commit(db: Database) -> str:
    """The commit's name, which no other commit of any collection has."""
    return setting(db, "commit") or ""


def new_commit(db: Database) -> None:
    """Tell readers that what they have open is out of date."""
    set_setting(db, "commit", secrets.token_hex(8))
