"""Which files a collection has indexed."""

from sqlite_utils import Database

from trecqa.store.paths import is_url


def indexed_paths(db: Database) -> list[str]:
    return [path for (path,) in db.conn.execute("SELECT path FROM sources") if not is_url(path)]
