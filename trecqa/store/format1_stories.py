"""Migrating format 1's stories, which took in any text with four fifths in common, and any rewritten file.

Only the document whose text a story kept is known to have been judged. Any other stays if it is a copy or an edit
of that text, and else goes back to the inbox.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.store import story_links
from trecqa.store.story_links import LinkRow, hashed
from trecqa.store.topics import KeptText
from trecqa.text.duplicates import is_copy, is_edit
from trecqa.text.sketches import Sketches, sketch


class OldLink(NamedTuple):
    docno: str
    source: str
    digest: str


def regroup(db: Database, old: Sequence[tuple[int, str, str, str]]) -> None:
    """`old` has the story, docno, source and digest of each row of format 1's `tellings`."""
    by_story = defaultdict(list)
    for story, *rest in old:
        by_story[story].append(OldLink(*rest))
    for story, links in by_story.items():
        _regroup(db, story, links)
    db.conn.execute("UPDATE stories SET docno = '' WHERE relevant IS NULL")


def _regroup(db: Database, story: int, links: Sequence[OldLink]) -> None:
    sql = db.conn.execute
    [(topic, docno, digest, relevant)] = sql(
        "SELECT topic, docno, digest, relevant FROM stories WHERE id = ?", [story]
    )
    texts = {link: text for link in links for text in _text(db, link.digest)}
    shown = next(_text(db, digest), None) or next(
        (texts[link] for link in links if link.docno == docno and link in texts), None
    )
    if shown:
        sql("UPDATE stories SET sketch = ? WHERE id = ?", [sketch(shown.title, shown.text), story])
    names = {link.docno for link in links if link.digest == digest}  # a file that moved has several
    # The rows of a document's earlier names and texts are dropped.
    live = [link for link in texts if _is_live(db, link)]
    gone = {link.digest: link for link in links if link.digest == digest or _holds(db, link.digest)}
    for link in live:
        gone.pop(link.digest, None)
    split_off: dict[int, KeptText] = {}
    sketches = Sketches([])
    for link in [*live, *gone.values()]:
        text, target = texts.get(link), story
        own = link.docno in names
        if text and link.digest != digest and not (shown and _belongs(shown, text, own)):
            its_sketch = sketch(text.title, text.text)
            if not (target := next((s for s in sketches.like(its_sketch) if is_copy(split_off[s], text)), 0)):
                target = _new_story(db, story, text.digest, its_sketch)
                split_off[target] = text
                sketches.add(target, its_sketch)
        judged = (
            target == story and relevant is not None and (link.docno == docno or (len(live) == 1 and own))
        )
        row = LinkRow(hashed(link.docno), link.digest, hashed(link.source), target, judged, _stamp(db, link))
        story_links.insert(db, topic, row)


def _belongs(shown: KeptText, text: KeptText, same_name: bool) -> bool:
    return is_copy(shown, text) or (same_name and is_edit(shown, text, same_name))


def _new_story(db: Database, parent: int, digest: str, its_sketch: bytes) -> int:
    made = db.conn.execute(
        """INSERT INTO stories (topic, docno, digest, position, score, sketch)
        SELECT topic, '', ?, ifnull(position, seen), ifnull(score, 0), ?
        FROM stories JOIN topics ON topics.id = topic WHERE stories.id = ?""",
        [digest, its_sketch, parent],
    )
    assert made.lastrowid
    return made.lastrowid


def _text(db: Database, digest: str) -> Iterator[KeptText]:
    query = """SELECT '', digest, title, date, extras, text FROM documents WHERE digest = ?1
        UNION ALL SELECT '', digest, title, date, extras, text FROM copies WHERE digest = ?1 LIMIT 1"""
    return (KeptText(*row) for row in db.conn.execute(query, [digest]).fetchall())


def _holds(db: Database, digest: str) -> bool:
    return bool(db.conn.execute("SELECT 1 FROM documents WHERE digest = ?", [digest]).fetchone())


def _is_live(db: Database, link: OldLink) -> bool:
    query = "SELECT 1 FROM documents WHERE docno = ? AND digest = ?"
    return bool(db.conn.execute(query, [link.docno, link.digest]).fetchone())


def _stamp(db: Database, link: OldLink) -> int | None:
    """A file that is read again at this size and time is the same document, whatever its new reader makes of it."""
    query = "SELECT size, mtime FROM sources WHERE path = ? AND size > 0"  # a feed has no size
    stamp = db.conn.execute(query, [link.source]).fetchone()
    return hashed(*stamp) if stamp and _is_live(db, link) else None
