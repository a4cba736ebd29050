"""How much the tables hold, and whether they agree with each other."""

from collections.abc import Iterator

from sqlite_utils import Database

from trecqa.text.spacing import squeeze

# Each query counts what should not exist.
_RULES = {
    "documents that no source holds": "documents WHERE id NOT IN (SELECT document FROM holdings)",
    "documents that no segment covers": """documents
        WHERE NOT EXISTS (SELECT 1 FROM segments WHERE id BETWEEN first AND last)""",
    "documents whose tags are incomplete": """documents WHERE id NOT IN (SELECT document FROM untagged)
        AND sentence_count != (SELECT count(*) FROM tags WHERE document = id)""",
}


def totals(db: Database) -> tuple[int, int, int, int]:
    """The numbers of documents, sentences, tagged sentences and sources."""
    return db.conn.execute(
        """SELECT count(*), ifnull(sum(sentence_count), 0), (SELECT count(*) FROM tags),
        (SELECT count(*) FROM sources) FROM documents"""
    ).fetchone()


def damage(db: Database) -> str | None:
    verdict = db.conn.execute("PRAGMA integrity_check(1)").fetchone()[0]
    return None if verdict == "ok" else squeeze(verdict)


def broken_rules(db: Database) -> Iterator[str]:
    for what, rows in _RULES.items():
        if count := db.conn.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]:
            yield f"{what}: {count}"
