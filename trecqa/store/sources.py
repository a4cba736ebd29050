"""The files and feeds that have been read, and which documents each holds."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence

from sqlite_utils import Database

from trecqa.store.meta import set_setting, setting
from trecqa.store.paths import inside

Stamp = tuple[int, int, int]  # a file's size, and when its content and its inode last changed

# The rows at or under a path. Every path in a folder sorts between `folder/` and `folder0`.
UNDER = "(path = :path OR (path > :first AND path < :last))"


def under(path: str) -> dict[str, str]:
    first = inside(path)
    return {"path": path, "first": first, "last": first[:-1] + chr(ord(first[-1]) + 1)}


def paths(db: Database) -> dict[int, str]:
    return dict(db.conn.execute("SELECT id, path FROM sources"))


def any_file(db: Database) -> bool:
    return bool(db.conn.execute("SELECT 1 FROM sources WHERE path NOT LIKE 'http%://%'").fetchone())


def common_folder(db: Database) -> str:
    """The deepest that holds every file."""
    query = "SELECT path FROM sources WHERE path NOT LIKE 'http%://%' ORDER BY path {} LIMIT 1"
    ends = [row[0] for order in ("ASC", "DESC") for row in db.conn.execute(query.format(order))]
    return os.path.dirname(os.path.commonprefix(ends))  # noqa: RUF071 (what sorted ends share, all share)


def stamps_under(db: Database, path: str) -> dict[str, Stamp]:
    rows = db.conn.execute(f"SELECT path, size, mtime, ctime FROM sources WHERE {UNDER}", under(path))
    return {row[0]: row[1:] for row in rows}


def begin_run(db: Database) -> int:
    """The number of a new run of `index`."""
    run = (setting(db, "run") or 0) + 1
    set_setting(db, "run", run)
    return run


def enter(db: Database, path: str) -> int:
    """The id of a source that is being read. It is read again by the next run unless it gets its stamp."""
    query = "INSERT INTO sources (path) VALUES (?) ON CONFLICT (path) DO UPDATE SET ctime = NULL"
    db.conn.execute(query, [path])
    return db.conn.execute("SELECT id FROM sources WHERE path = ?", [path]).fetchone()[0]


def stamp(db: Database, source: int, size: int, mtime: int, ctime: int | None) -> None:
    query = "UPDATE sources SET size = ?, mtime = ?, ctime = ? WHERE id = ?"
    db.conn.execute(query, [size, mtime, ctime, source])


def read_again(db: Database, path: str, only_archives: bool) -> None:
    affected = "id IN (SELECT source FROM holdings WHERE member != '')" if only_archives else "true"
    db.conn.execute(f"UPDATE sources SET ctime = NULL WHERE {UNDER} AND {affected}", under(path))


def unseen(db: Database, source: int, run: int) -> Iterator[tuple[int, str]]:
    """The documents that this run has not met in the source, each with the member that held it."""
    return db.conn.execute(
        "SELECT document, member FROM holdings WHERE source = ? AND run != ?", [source, run]
    )


def release(db: Database, source: int, documents: Iterable[int]) -> None:
    query = "DELETE FROM holdings WHERE source = ? AND document = ?"
    db.conn.executemany(query, ((source, document) for document in documents))


def forget(db: Database, path: str) -> None:
    """Drop a source, and the documents that it alone holds."""
    db.conn.execute("DELETE FROM holdings WHERE source = (SELECT id FROM sources WHERE path = ?)", [path])
    db.conn.execute("DELETE FROM sources WHERE path = ?", [path])


def held_by(db: Database, sources: Sequence[int]) -> list[int]:
    query = "SELECT document FROM holdings WHERE source IN (SELECT value FROM json_each(?))"
    return [row[0] for row in db.conn.execute(query, [json.dumps(sources)])]


def files(db: Database) -> list[tuple[str, str, str]]:
    """Each source and each member of one that holds documents: its path, the member, and their ids with commas."""
    # Two scans, since only the members need a sort.
    held = "SELECT source, member, group_concat(document) AS ids FROM holdings WHERE member {} '' GROUP BY {}"
    both = f"{held.format('=', 'source')} UNION ALL {held.format('!=', 'source, member')}"
    return db.conn.execute(f"SELECT path, member, ids FROM ({both}) JOIN sources ON id = source").fetchall()


def only_document(db: Database, path: str) -> int | None:
    query = "SELECT document FROM holdings JOIN sources ON sources.id = source WHERE path = ? LIMIT 2"
    found = db.conn.execute(query, [path]).fetchall()
    return found[0][0] if len(found) == 1 else None


def count_held(db: Database, paths: Iterable[str]) -> int:
    query = f"SELECT document FROM sources JOIN holdings ON source = id WHERE {UNDER}"
    return len({row[0] for path in paths for row in db.conn.execute(query, under(path))})
