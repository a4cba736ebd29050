"""A collection's named values."""

from typing import Any

from sqlite_utils import Database


def setting(db: Database, key: str) -> Any:
    row = db.conn.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row and row[0]


def set_setting(db: Database, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])
