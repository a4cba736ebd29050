"""Which of the collection's documents tell a topic's stories, though they may have moved or been edited since."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple, Self

from sqlite_utils import Database

from trecqa.store import documents, segments, topics
from trecqa.store.documents import StoredDocument
from trecqa.store.meta import set_setting, setting
from trecqa.store.topics import StandingTopic
from trecqa.text.duplicates import is_copy, is_edit
from trecqa.text.sketches import Sketches, sketch

_NAMED_BY_CONTENT = re.compile(r"[0-9a-f]{16}")  # the docno of a record that has no id
_AMONG = "IN (SELECT value FROM json_each(:among))"
_HELD = "documents JOIN holdings ON document = documents.id JOIN sources ON sources.id = holdings.source"


class TellingRow(NamedTuple):
    """Of the table `tellings`."""

    name: int
    digest: str
    source: int
    story: int
    judged: bool
    stamp: int | None = None


@dataclass(frozen=True)
class Telling:
    story: int
    document: int
    docno: str
    digest: str
    source: str
    judged: bool = False  # itself, and not only through a copy
    row: TellingRow | None = None  # what the log has of it, which may be out of date

    @classmethod
    def of(cls, story: int, document: StoredDocument, row: TellingRow | None = None) -> Self:
        judged = bool(row and row.judged)
        return cls(story, document.id, document.docno, document.digest, document.source, judged, row)


def hashed(*parts: object) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=7).digest())


def current(
    db: Database, topic: StandingTopic, stories: Collection[int] | None = None
) -> dict[int, list[Telling]]:
    """By story, the documents that tell it now. The first is the one that its card shows.

    Once every move and edit is noted in the log, some `stories` can be looked up without all the others.
    """
    few = stories is not None and is_noted(db, topic)
    query = f"""SELECT name, digest, source, story, judged, stamp FROM tellings WHERE topic = :topic
        AND (NOT :few OR digest IN (SELECT digest FROM tellings WHERE story {_AMONG})) ORDER BY story"""
    rows = db.conn.execute(query, {"topic": topic.id, "few": few, "among": json.dumps([*(stories or ())])})
    lost = {row[:2]: TellingRow(*row) for row in rows}
    told = defaultdict(list)
    for telling in list(_same_texts(db, lost)):
        if not few or telling.story in (stories or ()):
            told[telling.story].append(telling)
    for telling in () if few else _edited(db, topic, lost.values(), told):
        told[telling.story].append(telling)
    query = f"SELECT id, digest FROM stories WHERE id {_AMONG}"
    shown = dict(db.conn.execute(query, {"among": json.dumps([*told])}))
    for story, some in told.items():
        some.sort(key=lambda t: (not t.row, (t.row or t).digest != shown[story], t.document))
    return dict(told)


def is_noted(db: Database, topic: StandingTopic) -> bool:
    """Whether the log was brought up to date with the collection's latest commit."""
    return setting(db, f"noted {topic.id}") == segments.commit(db)


def mark_noted(db: Database, topic: StandingTopic) -> None:
    set_setting(db, f"noted {topic.id}", segments.commit(db))


def stories_with(db: Database, topic: StandingTopic, digest: str) -> list[int]:
    query = "SELECT story FROM tellings WHERE topic = ? AND digest = ?"
    return [story for (story,) in db.conn.execute(query, [topic.id, digest])]


def save(db: Database, topic: StandingTopic, telling: Telling) -> Telling:
    """Bring the log's row up to date with it."""
    old = telling.row
    stamp = old.stamp if old and old.digest == telling.digest else None
    new = TellingRow(
        hashed(telling.docno), telling.digest, hashed(telling.source), telling.story, telling.judged, stamp
    )
    if new != old:
        if old:
            db.conn.execute(
                "DELETE FROM tellings WHERE (topic, name, digest) = (?, ?, ?)", [topic.id, *old[:2]]
            )
        insert(db, topic.id, new)
    return replace(telling, row=new)


def insert(db: Database, topic: int, row: TellingRow) -> None:
    db.conn.execute("REPLACE INTO tellings VALUES (?, ?, ?, ?, ?, ?, ?)", [topic, *row])


def document(db: Database, id: int) -> StoredDocument:
    return documents.by_ids(db, [id])[id]


def named(db: Database, docno: str) -> StoredDocument | None:
    id = documents.id_of(db, docno)
    return None if id is None else document(db, id)


def _same_texts(db: Database, lost: dict[tuple[int, str], TellingRow]) -> Iterator[Telling]:
    """The documents that are unchanged, moved or copied. Their rows are taken out of `lost`."""
    by_digest = defaultdict(list)
    for row in lost.values():
        by_digest[row.digest].append(row)
    live = db.conn.execute(
        f"""SELECT documents.id, docno, digest, min(path) FROM {_HELD}
        WHERE digest {_AMONG} GROUP BY documents.id""",
        {"among": json.dumps([*by_digest])},
    ).fetchall()
    own = [lost.pop((hashed(docno), digest), None) for _, docno, digest, _ in live]
    for (id, docno, digest, path), known in zip(live, own, strict=True):
        if known := known or next((lost.pop(row[:2]) for row in by_digest[digest] if row[:2] in lost), None):
            yield Telling(known.story, id, docno, digest, path, bool(known.judged), known)
        else:
            yield Telling(by_digest[digest][0].story, id, docno, digest, path)


def _edited(
    db: Database, topic: StandingTopic, lost: Iterable[TellingRow], told: dict[int, list[Telling]]
) -> Iterator[Telling]:
    """Each new document that has taken the place of a lost one in its source, and says much the same."""
    by_source: dict[int, dict[int, TellingRow]] = defaultdict(dict)
    for each in lost:
        by_source[each.source][each.name] = each  # of a file that is often rewritten, the latest story
    if not by_source:
        return
    taken = {telling.document for some in told.values() for telling in some}
    unnamed, stamps = defaultdict(list), {}
    query = f"SELECT documents.id, docno, path, size, mtime FROM {_HELD} WHERE documents.id > ?"
    for id, docno, path, *stamp in db.conn.execute(query, [topic.watermark]).fetchall():
        if id in taken or (source := hashed(path)) not in by_source:
            continue
        stamps[source] = hashed(*stamp)
        if row := by_source[source].pop(hashed(docno), None):
            new = document(db, id)
            if row.stamp == stamps[source] or _continues(db, row.story, told, new, same_name=True):
                taken.add(id)
                yield Telling.of(row.story, new, row)
        elif _NAMED_BY_CONTENT.fullmatch(docno):
            unnamed[source].append(id)
    for source, ids in unnamed.items():
        rows = (document(db, id) for id in ids if by_source[source])
        sketches = Sketches([(new.id, sketch(new.title, new.text)) for new in rows])
        for row in by_source[source].values():
            for new in (document(db, id) for id in sketches.like(_sketch(db, row.story)) if id not in taken):
                if _continues(db, row.story, told, new, same_name=row.stamp == stamps[source]):
                    taken.add(new.id)
                    yield Telling.of(row.story, new, row)
                    break


def _continues(
    db: Database, story: int, told: dict[int, list[Telling]], new: StoredDocument, same_name: bool
) -> bool:
    if judged := topics.judged_copy(db, story):
        return is_edit(judged, new, same_name)
    if story in told:
        return is_copy(document(db, told[story][0].document), new)
    # No copy is kept of what is not judged. A rough test will do, since the card will show the new text.
    return bool(Sketches([(story, _sketch(db, story))]).like(sketch(new.title, new.text)))


def _sketch(db: Database, story: int) -> bytes:
    return db.conn.execute("SELECT sketch FROM stories WHERE id = ?", [story]).fetchone()[0]
