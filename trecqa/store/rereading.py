"""Files that are read again only because their reader is new. A topic must not take their documents for news."""

from sqlite_utils import Database

from trecqa.store.sources import Stamp


def last_before(db: Database, path: str, stamp: Stamp) -> int | None:
    """The latest document of a file that is to be read again though it has not changed, if any topic cares."""
    query = """SELECT max(document) FROM sources JOIN holdings ON source = id
        WHERE path = ? AND size = ? AND mtime = ? AND ctime IS NULL AND EXISTS (SELECT 1 FROM topics)"""
    return db.conn.execute(query, [path, *stamp[:2]]).fetchone()[0]


def note(db: Database, document: int, digest: str, earlier: int, earlier_digest: str | None) -> None:
    """A topic that has been past the earlier document has been past this one."""
    first = "ifnull((SELECT document FROM departures WHERE digest = ?), ?)"
    db.conn.execute(
        f"INSERT OR IGNORE INTO departures VALUES (?, {first})", [digest, earlier_digest, earlier]
    )
    db.conn.execute("INSERT INTO rereads VALUES (?)", [document])
