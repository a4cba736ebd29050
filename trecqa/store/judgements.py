"""Reading a topic's log: what awaits a judgement, and what there is to learn from."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.store import documents, story_links
from trecqa.store.documents import StoredDocument
from trecqa.store.stories import Delivered
from trecqa.store.topics import KeptText, StandingTopic

_KEPT = "docno, digest, title, date, extras, substr(text, 1, :characters)"
_WHOLE = 2**31 - 1  # characters


@dataclass(frozen=True)
class Example:
    """A judged text."""

    kept: KeptText
    relevant: bool
    position: int | None  # at which it was delivered, if it was


class JudgedDocument(NamedTuple):
    """The judgement that stands for one document."""

    docno: str
    digest: str
    relevant: bool
    document: int | None  # its id, while it is in the collection


def waiting(db: Database, topic: StandingTopic) -> list[tuple[Delivered, list[StoredDocument]]]:
    """The deliveries that await a judgement and are still in the collection, best first, each with its copies."""
    links = story_links.current(db, topic)
    query = """SELECT id, digest, position, score, terms, nearest, sentence FROM stories
        WHERE topic = ? AND relevant IS NULL ORDER BY score DESC, id"""
    rows = [row for row in db.conn.execute(query, [topic.id]) if row[0] in links]
    found = documents.by_ids(db, (link.document for row in rows for link in links[row[0]]))
    cards = []
    for story, digest, position, score, terms, nearest, sentence in rows:
        first, *others = (found[link.document] for link in links[story])
        shown = sentence if first.digest == digest else 0  # an edit may have moved it
        cards.append((Delivered(first, position, score, terms, nearest, shown), others))
    return cards


def count_waiting(db: Database, topic: StandingTopic) -> int:
    unjudged = db.conn.execute("SELECT id FROM stories WHERE topic = ? AND relevant IS NULL", [topic.id])
    return len({id for (id,) in unjudged} & story_links.current(db, topic).keys())


def counts(db: Database, topic: StandingTopic) -> Counter[tuple[bool, bool | None]]:
    """The stories, by whether they were delivered and how they were judged."""
    query = "SELECT position IS NOT NULL, relevant FROM stories WHERE topic = ?"
    return Counter(db.conn.execute(query, [topic.id]))


def steps(db: Database, topic: StandingTopic) -> list[tuple[str, float, int, float, int]]:
    """Of each judged delivery: the docno, score and judgement, and the precision and utility so far."""
    return db.conn.execute(
        """SELECT docno, score, relevant, avg(relevant) OVER so_far, sum(3 * relevant - 1) OVER so_far FROM stories
        WHERE topic = ? AND position IS NOT NULL AND relevant IS NOT NULL WINDOW so_far AS (ORDER BY id) ORDER BY id""",
        [topic.id],
    ).fetchall()


def grades(db: Database, topic: StandingTopic) -> dict[str, int]:
    """By docno. Each copy of a story has its judgement. A story that is gone keeps its docno, unless reused."""
    links = story_links.current(db, topic)
    query = """SELECT id, iif(docno IN (SELECT docno FROM documents), NULL, docno), relevant FROM stories
        WHERE topic = ? AND relevant IS NOT NULL AND sketch IS NOT NULL ORDER BY id"""
    found: dict[str, int] = {}
    for story, docno, relevant in db.conn.execute(query, [topic.id]):
        names = [link.docno for link in links.get(story, ())]
        found |= dict.fromkeys(names or filter(None, [docno]), relevant)
    return found


def history(db: Database, topic: StandingTopic) -> list[JudgedDocument]:
    """Oldest first, with the examples from outside and the judged texts that are gone."""
    links = story_links.current(db, topic)
    query = (
        "SELECT id, docno, digest, relevant FROM stories WHERE topic = ? AND relevant IS NOT NULL ORDER BY id"
    )
    found = []
    for story, docno, digest, relevant in db.conn.execute(query, [topic.id]):
        some = [
            JudgedDocument(link.docno, link.digest, bool(relevant), link.document)
            for link in links.get(story, ())
        ]
        found += some or [JudgedDocument(docno, digest, bool(relevant), None)]
    return found


def text_of(db: Database, judged: JudgedDocument, characters: int) -> KeptText:
    query = f"""SELECT :docno AS {_KEPT} FROM copies WHERE digest = :digest
        UNION ALL SELECT {_KEPT} FROM documents WHERE id = :document"""
    return KeptText(*db.conn.execute(query, judged._asdict() | {"characters": characters}).fetchone())


def texts(db: Database, stories: Sequence[int], characters: int) -> list[KeptText]:
    """The judged text of each."""
    query = f"""SELECT {_KEPT} FROM json_each(:stories) AS wanted CROSS JOIN stories ON stories.id = value
        JOIN copies USING (digest) ORDER BY wanted.key"""
    return [
        KeptText(*row)
        for row in db.conn.execute(query, {"stories": json.dumps(stories), "characters": characters})
    ]


def verdicts(db: Database, topic: StandingTopic) -> list[tuple[int, int, int]]:
    """The story, document and verdict of each text that was judged itself, oldest first. Document 0 is none.

    This is asked after every judgement, so `story_links.current` is left only the stories that need it: those with
    copies, or whose text is gone.
    """
    rows = db.conn.execute(
        """SELECT stories.id, iif(count(*) = 1 AND judged, ifnull(documents.id, 0), 0), relevant FROM stories
        LEFT JOIN tellings ON story = stories.id LEFT JOIN documents ON documents.digest = tellings.digest
        WHERE stories.topic = ? AND relevant IS NOT NULL GROUP BY stories.id ORDER BY stories.id""",
        [topic.id],
    ).fetchall()
    claims = Counter(row[1] for row in rows)
    if not (unclear := {story for story, document, _ in rows if not document or claims[document] > 1}):
        return rows
    links = story_links.current(db, topic, unclear)
    own = {story: [link.document for link in links.get(story, ()) if link.judged] or [0] for story in unclear}
    return [(story, id, relevant) for story, document, relevant in rows for id in own.get(story, [document])]


def example(db: Database, topic: StandingTopic, docno: str) -> tuple[str | None, bool]:
    """The title of a relevant example, and whether the collection has a document of its name."""
    query = """SELECT title, sketch IS NOT NULL AND docno IN (SELECT docno FROM documents)
        FROM stories JOIN copies USING (digest) WHERE topic = ? AND docno = ? AND relevant ORDER BY id DESC"""
    title, present = db.conn.execute(query, [topic.id, docno]).fetchone() or (None, False)
    return title or None, bool(present)


def positions(db: Database, topic: StandingTopic) -> list[int]:
    """Where in its stream the topic has delivered."""
    query = "SELECT position FROM stories WHERE topic = ? AND position IS NOT NULL ORDER BY position"
    return [position for (position,) in db.conn.execute(query, [topic.id])]


def judged(
    db: Database,
    topic: StandingTopic,
    relevant: bool,
    limit: int = -1,
    characters: int = _WHOLE,
    before: int = _WHOLE,
) -> list[Example]:
    """The latest with this judgement, of those that were not delivered or were so before a position."""
    where = "topic = :topic AND relevant = :relevant AND ifnull(position, -1) < :before"
    return _latest(
        db, where, topic=topic.id, relevant=relevant, before=before, limit=limit, characters=characters
    )


def delivered(db: Database, topic: StandingTopic, limit: int, characters: int) -> list[Example]:
    return _latest(
        db, "topic = :topic AND position IS NOT NULL", topic=topic.id, limit=limit, characters=characters
    )


def rivals(db: Database, topic: StandingTopic, limit: int, characters: int) -> list[Example]:
    """Some imported rows of the other classes of the topic's table."""
    where = """stories.id IN (
        SELECT stories.id FROM stories JOIN topics ON topic = topics.id WHERE scheme = :scheme AND sketch IS NULL
        AND relevant AND digest NOT IN (SELECT digest FROM stories WHERE topic = :topic)
        ORDER BY digest LIMIT :limit)"""
    return _latest(db, where, topic=topic.id, scheme=topic.scheme, limit=limit, characters=characters)


def unjudged_sample(db: Database, ids: Sequence[int], limit: int, characters: int) -> list[KeptText]:
    """The lowest digests are a fair sample, and one that changes little as documents come."""
    rows = db.conn.execute(
        f"""SELECT {_KEPT} FROM documents WHERE id IN (
            SELECT id FROM documents INDEXED BY documents_digest
            WHERE +id IN (SELECT value FROM json_each(:ids)) AND digest NOT IN (SELECT digest FROM copies)
            ORDER BY digest LIMIT :limit)""",
        {"ids": json.dumps(ids), "limit": limit, "characters": characters},
    )
    return [KeptText(*row) for row in rows]


def _latest(db: Database, where: str, **values: object) -> list[Example]:
    """Oldest first."""
    query = f"""SELECT relevant, position, {_KEPT} FROM stories JOIN copies USING (digest)
        WHERE relevant IS NOT NULL AND {where} ORDER BY id DESC LIMIT :limit"""
    rows = db.conn.execute(query, values).fetchall()
    return [Example(KeptText(*row[2:]), bool(row[0]), row[1]) for row in reversed(rows)]
