"""Sorting out format 1's stories, which took in any text with four fifths in common, and any rewritten file.

Only the document whose text a story kept is known to have been judged. Any other stays if it is a copy or an edit
of that text, and else goes back to the inbox.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.store import tellings
from trecqa.store.tellings import TellingRow, hashed
from trecqa.store.topics import Copy
from trecqa.text.duplicates import is_copy, is_edit
from trecqa.text.sketches import Sketches, sketch


class OldTelling(NamedTuple):
    docno: str
    source: str
    digest: str


def refold(db: Database, old: Sequence[tuple[int, str, str, str]]) -> None:
    """`old` has the story, docno, source and digest of each row of format 1's `tellings`."""
    by_story = defaultdict(list)
    for story, *rest in old:
        by_story[story].append(OldTelling(*rest))
    for story, told in by_story.items():
        _refold(db, story, told)
    db.conn.execute("UPDATE stories SET docno = '' WHERE relevant IS NULL")


def _refold(db: Database, story: int, told: Sequence[OldTelling]) -> None:
    sql = db.conn.execute
    [(topic, docno, digest, relevant)] = sql(
        "SELECT topic, docno, digest, relevant FROM stories WHERE id = ?", [story]
    )
    texts = {telling: text for telling in told for text in _text(db, telling.digest)}
    shown = next(_text(db, digest), None) or next(
        (texts[t] for t in told if t.docno == docno and t in texts), None
    )
    if shown:
        sql("UPDATE stories SET sketch = ? WHERE id = ?", [sketch(shown.title, shown.text), story])
    names = {telling.docno for telling in told if telling.digest == digest}  # a file that moved has several
    # The rows of a document's earlier names and texts are dropped.
    live = [telling for telling in texts if _is_live(db, telling)]
    gone = {t.digest: t for t in told if t.digest == digest or _holds(db, t.digest)}
    for telling in live:
        gone.pop(telling.digest, None)
    parted: dict[int, Copy] = {}
    sketches = Sketches([])
    for telling in [*live, *gone.values()]:
        text, home = texts.get(telling), story
        own = telling.docno in names
        if text and telling.digest != digest and not (shown and _belongs(shown, text, own)):
            mark = sketch(text.title, text.text)
            if not (home := next((s for s in sketches.like(mark) if is_copy(parted[s], text)), 0)):
                home = _new_story(db, story, text.digest, mark)
                parted[home] = text
                sketches.add(home, mark)
        judged = (
            home == story and relevant is not None and (telling.docno == docno or (len(live) == 1 and own))
        )
        row = TellingRow(
            hashed(telling.docno), telling.digest, hashed(telling.source), home, judged, _stamp(db, telling)
        )
        tellings.insert(db, topic, row)


def _belongs(shown: Copy, text: Copy, same_name: bool) -> bool:
    return is_copy(shown, text) or (same_name and is_edit(shown, text, same_name))


def _new_story(db: Database, parent: int, digest: str, mark: bytes) -> int:
    made = db.conn.execute(
        """INSERT INTO stories (topic, docno, digest, position, score, sketch)
        SELECT topic, '', ?, ifnull(position, seen), ifnull(score, 0), ?
        FROM stories JOIN topics ON topics.id = topic WHERE stories.id = ?""",
        [digest, mark, parent],
    )
    assert made.lastrowid
    return made.lastrowid


def _text(db: Database, digest: str) -> Iterator[Copy]:
    query = """SELECT '', digest, title, date, extras, text FROM documents WHERE digest = ?1
        UNION ALL SELECT '', digest, title, date, extras, text FROM copies WHERE digest = ?1 LIMIT 1"""
    return (Copy(*row) for row in db.conn.execute(query, [digest]).fetchall())


def _holds(db: Database, digest: str) -> bool:
    return bool(db.conn.execute("SELECT 1 FROM documents WHERE digest = ?", [digest]).fetchone())


def _is_live(db: Database, telling: OldTelling) -> bool:
    query = "SELECT 1 FROM documents WHERE docno = ? AND digest = ?"
    return bool(db.conn.execute(query, [telling.docno, telling.digest]).fetchone())


def _stamp(db: Database, telling: OldTelling) -> int | None:
    """A file that is read again at this size and time is the same document, whatever its new reader makes of it."""
    query = "SELECT size, mtime FROM sources WHERE path = ? AND size > 0"  # a feed has no size
    stamp = db.conn.execute(query, [telling.source]).fetchone()
    return hashed(*stamp) if stamp and _is_live(db, telling) else None
