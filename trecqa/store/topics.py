"""Standing topics' settings, and the texts that they learn from. These functions work in the caller's transactions."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from sqlite_utils import Database

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.store.documents import StoredDocument, last_id
from trecqa.text.spacing import squeeze

MAX_NAME = 200  # characters


@dataclass(frozen=True)
class StandingTopic:
    name: str
    words: str = ""
    method: str = "default"
    sources: tuple[str, ...] = ()
    miss: float | None = None
    scheme: str | None = None  # how the labelled table that it came from was read, as JSON
    watermark: int = 0  # the id of the last document that it has been past
    seen: int = 0  # how many documents it has filtered
    id: int = 0
    filters: str = ""  # on fields, as `search.filters.matching` reads them


@dataclass(frozen=True)
class KeptText:
    """A text that a topic learns from. A judged one is kept in the table `copies`, and outlives its file."""

    docno: str
    digest: str
    title: str
    date: str | None
    extras: str = field(repr=False)
    text: str = field(repr=False)

    @classmethod
    def of(cls, document: StoredDocument) -> Self:
        extras = json.dumps({"fields": document.fields})
        return cls(document.docno, document.digest, document.title, document.date, extras, document.text)

    @classmethod
    def from_outside(cls, name: str, document: Document) -> Self:
        """Only MeSH headings are learned from. Any other field may be a label, so it must not change the digest."""
        extras = json.dumps({"fields": {"mesh": mesh} if (mesh := document.fields.get("mesh")) else {}})
        digest = hashlib.sha256("\0".join([document.title, extras, document.text]).encode()).hexdigest()
        return cls(
            name.encode(errors="replace").decode(), digest[:32], document.title, None, extras, document.text
        )

    @cached_property
    def fields(self) -> dict[str, str]:
        return json.loads(self.extras).get("fields", {})


def load(db: Database, name: str | None = None) -> list[StandingTopic]:
    """Every topic, or the one with this name, in any letter case."""
    query = """SELECT name, words, method, sources, miss, scheme, watermark, seen, id, filters
        FROM topics ORDER BY name"""
    rows = [row for row in db.conn.execute(query) if name is None or _key(row[0]) == _key(name)]
    rows = [row for row in rows if row[0] == name] or rows  # an earlier release let `oil ` stand beside `oil`
    if name is not None and not rows:
        raise InputError(f"there is no topic {name!r}; `trecqa topic list` shows them")
    return [StandingTopic(row[0], row[1], row[2], tuple(json.loads(row[3])), *row[4:]) for row in rows]


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", squeeze(name))


def _key(name: str) -> str:
    return _tidy(name).casefold()


def check_name(db: Database, name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > MAX_NAME:
        raise InputError(f"a topic's name is one line of 1 to {MAX_NAME} characters, not {name[:MAX_NAME]!r}")
    if _key(name) in (_key(taken) for (taken,) in db.conn.execute("SELECT name FROM topics")):
        raise InputError(
            f"there is a topic {name!r} already; choose another name, or `trecqa topic remove` it"
        )


def add(db: Database, topic: StandingTopic, outsiders: Iterable[KeptText] = ()) -> StandingTopic:
    """It will filter what arrives from now on. `outsiders` are examples that are not in the collection."""
    check_name(db, topic.name)
    topic = replace(topic, name=_tidy(topic.name))
    settings = topic.name, topic.words, topic.method, json.dumps(topic.sources), topic.miss, topic.scheme
    db.conn.execute(
        """INSERT INTO topics (name, words, method, sources, miss, scheme, watermark, filters)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [*settings, last_id(db), topic.filters],
    )
    [added] = load(db, topic.name)
    for kept in {kept.digest: kept for kept in outsiders}.values():
        keep(db, kept)
        db.conn.execute(
            "INSERT INTO stories (topic, docno, digest, relevant) VALUES (?, ?, ?, 1)",
            [added.id, kept.docno, kept.digest],
        )
    return added


def remove(db: Database, topic: StandingTopic) -> None:
    db.conn.execute("DELETE FROM topics WHERE id = ?", [topic.id])


def advance(db: Database, topic: StandingTopic, watermark: int, seen: int) -> bool:
    """Move a topic past some documents, unless another process has moved it first."""
    moved = db.conn.execute(
        "UPDATE topics SET watermark = ?, seen = seen + ? WHERE id = ? AND watermark = ?",
        [watermark, seen, topic.id, topic.watermark],
    )
    return moved.rowcount > 0


def returned(db: Database, topic: StandingTopic) -> list[int]:
    """The ids of the documents that have only moved, or been read again, since the topic went past them.

    To a topic that watches only some documents, a file may have moved in from where it does not look.
    """
    query = """SELECT id FROM documents JOIN departures USING (digest)
        WHERE id > ?1 AND document <= ?1 AND (?2 OR id IN (SELECT document FROM rereads))"""
    return [id for (id,) in db.conn.execute(query, [topic.watermark, not (topic.sources or topic.filters)])]


def keep(db: Database, kept: KeptText) -> None:
    row = kept.digest, kept.title, kept.date, kept.extras, kept.text
    db.conn.execute("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, ?)", row)


def judged_text(db: Database, story: int) -> KeptText | None:
    query = """SELECT docno, digest, title, date, extras, text FROM stories JOIN copies USING (digest)
        WHERE id = ? AND relevant IS NOT NULL"""
    row = db.conn.execute(query, [story]).fetchone()
    return row and KeptText(*row)
