"""What a collection keeps of its files across a new reader, and the steps of format 2 that concern its paths."""

from sqlite_utils import Database

from trecqa.store import roots
from trecqa.store.schema import migrations
from trecqa.store.sources import Stamp


@migrations()
def note_rereads(db: Database) -> None:
    db.execute("CREATE TABLE rereads (document INTEGER PRIMARY KEY)")  # new only because their reader is
    db.execute(
        """CREATE TRIGGER forget_reread AFTER DELETE ON documents BEGIN
            DELETE FROM rereads WHERE document = old.id;
        END"""
    )


@migrations()
def hash_removed_paths(db: Database) -> None:
    """A path that was removed stays out of its folder, and its name out of the database."""
    for (path,) in db.conn.execute("SELECT path FROM roots WHERE options IS NULL").fetchall():
        roots.drop(db, path)
        roots.keep_out(db, path)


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
