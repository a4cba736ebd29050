"""Which documents belong to each of a topic's stories, though they may have moved or been edited since.

A link joins one document to one story. The links are stored in the table `tellings`.
"""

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


class LinkRow(NamedTuple):
    """A link as it is stored. Names are hashed, so that a deleted file leaves none behind."""

    name: int  # of the docno
    digest: str
    source: int  # of the path
    story: int
    judged: bool
    stamp: int | None = None  # of the file's size and time, while it waits for a new reader


@dataclass(frozen=True)
class StoryLink:
    story: int
    document: int
    docno: str
    digest: str
    source: str
    judged: bool = False  # itself, and not only through a copy
    row: LinkRow | None = None  # what the log has of it, which may be out of date

    @classmethod
    def of(cls, story: int, document: StoredDocument, row: LinkRow | None = None) -> Self:
        judged = bool(row and row.judged)
        return cls(story, document.id, document.docno, document.digest, document.source, judged, row)


def hashed(*parts: object) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=7).digest())


def current(
    db: Database, topic: StandingTopic, stories: Collection[int] | None = None
) -> dict[int, list[StoryLink]]:
    """By story, the documents that belong to it now. The first is the one that its card shows.

    Once every move and edit is saved in the log, some `stories` can be looked up without all the others.
    """
    only_some = stories is not None and is_up_to_date(db, topic)
    query = f"""SELECT name, digest, source, story, judged, stamp FROM tellings WHERE topic = :topic
        AND (NOT :few OR digest IN (SELECT digest FROM tellings WHERE story {_AMONG})) ORDER BY story"""
    rows = db.conn.execute(
        query, {"topic": topic.id, "few": only_some, "among": json.dumps([*(stories or ())])}
    )
    lost = {row[:2]: LinkRow(*row) for row in rows}
    links = defaultdict(list)
    for link in list(_same_texts(db, lost)):
        if not only_some or link.story in (stories or ()):
            links[link.story].append(link)
    for link in () if only_some else _edited(db, topic, lost.values(), links):
        links[link.story].append(link)
    query = f"SELECT id, digest FROM stories WHERE id {_AMONG}"
    shown = dict(db.conn.execute(query, {"among": json.dumps([*links])}))
    for story, some in links.items():
        some.sort(key=lambda link: (not link.row, (link.row or link).digest != shown[story], link.document))
    return dict(links)


def is_up_to_date(db: Database, topic: StandingTopic) -> bool:
    """Whether the log was brought up to date with the collection's latest commit."""
    return setting(db, f"noted {topic.id}") == segments.commit(db)


def mark_up_to_date(db: Database, topic: StandingTopic) -> None:
    set_setting(db, f"noted {topic.id}", segments.commit(db))


def stories_with(db: Database, topic: StandingTopic, digest: str) -> list[int]:
    query = "SELECT story FROM tellings WHERE topic = ? AND digest = ?"
    return [story for (story,) in db.conn.execute(query, [topic.id, digest])]


def save(db: Database, topic: StandingTopic, link: StoryLink) -> StoryLink:
    """Bring the log's row up to date with it."""
    old = link.row
    stamp = old.stamp if old and old.digest == link.digest else None
    new = LinkRow(hashed(link.docno), link.digest, hashed(link.source), link.story, link.judged, stamp)
    if new != old:
        if old:
            db.conn.execute(
                "DELETE FROM tellings WHERE (topic, name, digest) = (?, ?, ?)", [topic.id, *old[:2]]
            )
        insert(db, topic.id, new)
    return replace(link, row=new)


def insert(db: Database, topic: int, row: LinkRow) -> None:
    db.conn.execute("REPLACE INTO tellings VALUES (?, ?, ?, ?, ?, ?, ?)", [topic, *row])


def _same_texts(db: Database, lost: dict[tuple[int, str], LinkRow]) -> Iterator[StoryLink]:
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
        under_old_names = (lost.pop(row[:2]) for row in by_digest[digest] if row[:2] in lost)
        if known := known or next(under_old_names, None):
            yield StoryLink(known.story, id, docno, digest, path, bool(known.judged), known)
        else:
            yield StoryLink(by_digest[digest][0].story, id, docno, digest, path)


def _edited(
    db: Database, topic: StandingTopic, lost: Iterable[LinkRow], links: dict[int, list[StoryLink]]
) -> Iterator[StoryLink]:
    """Each new document that has taken the place of a lost one in its source, and says much the same."""
    by_source: dict[int, dict[int, LinkRow]] = defaultdict(dict)
    for each in lost:
        by_source[each.source][each.name] = each  # of a file that is often rewritten, the latest story
    if not by_source:
        return
    taken = {link.document for some in links.values() for link in some}
    unnamed, stamps = defaultdict(list), {}
    query = f"SELECT documents.id, docno, path, size, mtime FROM {_HELD} WHERE documents.id > ?"
    for id, docno, path, *stamp in db.conn.execute(query, [topic.watermark]).fetchall():
        if id in taken or (source := hashed(path)) not in by_source:
            continue
        stamps[source] = hashed(*stamp)
        if row := by_source[source].pop(hashed(docno), None):
            new = documents.by_id(db, id)
            if row.stamp == stamps[source] or _continues(db, row.story, links, new, same_name=True):
                taken.add(id)
                yield StoryLink.of(row.story, new, row)
        elif _NAMED_BY_CONTENT.fullmatch(docno):
            unnamed[source].append(id)
    for source, ids in unnamed.items():
        rows = (documents.by_id(db, id) for id in ids if by_source[source])
        sketches = Sketches([(new.id, sketch(new.title, new.text)) for new in rows])
        for row in by_source[source].values():
            alike = [id for id in sketches.like(_sketch(db, row.story)) if id not in taken]
            for new in (documents.by_id(db, id) for id in alike):
                if _continues(db, row.story, links, new, same_name=row.stamp == stamps[source]):
                    taken.add(new.id)
                    yield StoryLink.of(row.story, new, row)
                    break


def _continues(
    db: Database, story: int, links: dict[int, list[StoryLink]], new: StoredDocument, same_name: bool
) -> bool:
    if judged := topics.judged_text(db, story):
        return is_edit(judged, new, same_name)
    if story in links:
        return is_copy(documents.by_id(db, links[story][0].document), new)
    # No text is kept of what is not judged. A rough test will do, since the card will show the new text.
    return bool(Sketches([(story, _sketch(db, story))]).like(sketch(new.title, new.text)))


def _sketch(db: Database, story: int) -> bytes:
    return db.conn.execute("SELECT sketch FROM stories WHERE id = ?", [story]).fetchone()[0]
