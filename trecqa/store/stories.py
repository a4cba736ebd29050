"""Writing a topic's log. A story is what the user sees and judges once, however many copies of it there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from trecqa.errors import InputError
from trecqa.store import documents, rounds, story_links, topics
from trecqa.store.documents import StoredDocument
from trecqa.store.story_links import StoryLink
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.text.duplicates import is_copy
from trecqa.text.sketches import Sketches, sketch


@dataclass(frozen=True)
class Delivered:
    """A document that a topic delivers, and why."""

    document: StoredDocument
    position: int | None = None
    score: float | None = None
    terms: str = ""  # one a line
    nearest: str | None = None
    sentence: int = 0


class Log:
    """One topic's stories, within one of the caller's transactions."""

    def __init__(self, db: Database, topic: StandingTopic, only: StoredDocument | None = None) -> None:
        """Saves the new name of a document that moved, or the new text of one that was edited, before both change.

        To judge `only` one document, it reads just the stories that are like it.
        """
        self._db, self._topic, self._sql = db, topic, db.conn.execute
        query = "SELECT id, sketch FROM stories WHERE topic = ? AND sketch IS NOT NULL"
        self._sketches = Sketches(self._sql(query, [topic.id]).fetchall())
        self._links = story_links.current(db, topic, self._stories_near(only) if only else None)
        for story, some in self._links.items():
            self._links[story] = [story_links.save(db, topic, link) for link in some]
            if self._links[story] != some:
                self._refresh(story)
        self._story_of = {link.document: story for story, some in self._links.items() for link in some}
        if not story_links.is_up_to_date(db, topic):
            story_links.mark_up_to_date(db, topic)
            rounds.begin(db, topic)

    def deliver(self, deliveries: Sequence[Delivered]) -> int:
        """Gives the number of new stories."""
        known = {(link.docno, link.digest): link for some in self._links.values() for link in some}
        before = len(self._links)
        for delivered in deliveries:
            docno, digest = delivered.document.docno, delivered.document.digest
            if self._sql("SELECT 1 FROM documents WHERE digest = ?", [digest]).fetchone():
                link = known.get((docno, digest)) or self._enter(delivered)
                if not link.judged:  # a copy of an example must reach the inbox if that is taken back
                    self._count_as_delivered(link.story, delivered.position, delivered.score)
        return len(self._links) - before

    def judge(self, document: StoredDocument, relevant: bool | None) -> None:
        """Its copies follow, but not one that was judged in its own right."""
        link = self._link(document)
        if not link and relevant is None:
            return
        link = link or self._enter(Delivered(document))
        verdict = self._verdict(link)
        others = [other for other in self._links[link.story] if other != link]
        if verdict is not None and (not link.judged or any(other.judged for other in others)):
            if relevant == verdict:
                return self._save(replace(link, judged=True))
            [link] = self._move([link])
            if relevant is None:
                self._count_as_delivered(link.story)
        self._save(replace(link, judged=relevant is not None))
        if relevant is not None:
            self._set_text(link.story, document, relevant)
        self._set_verdict(link.story, relevant)

    def verdict(self, document: StoredDocument, own: bool = False) -> bool | None:
        """Its own or, unless only that is wanted, that of the story that it is a copy of."""
        link = self._link(document)
        return self._verdict(link) if link and (link.judged or not own) else None

    def absent_verdict(self, docno: str, digest: str | None) -> bool | None:
        """That of a text which is gone."""
        return next(iter(self._versions(docno, digest).values()), None)

    def take_back_earlier(self, document: StoredDocument, digest: str) -> None:
        """The judgement of a text that it has replaced. Only after a small edit is that its own judgement too."""
        link = self._link(document)
        if link and link.story in self._versions(document.docno, digest):
            self.judge(document, None)
        else:
            self.judge_absent(document.docno, None, digest)

    def judge_absent(self, docno: str, relevant: bool | None, digest: str | None) -> bool:
        """Change the judgement of a document that is gone, or take back those of all its versions. False if none."""
        found = list(self._versions(docno, digest))
        for story in found if relevant is None else found[:1]:
            if judged := self._judged(story):  # the judgement is now that of a copy, and stays
                self._set_text(story, documents.by_id(self._db, judged.document), self._verdict(judged))
            else:
                self._set_verdict(story, relevant)
        return bool(found)

    def split(self, document: StoredDocument) -> None:
        """Make it a story of its own. Whichever part the user did not judge goes to the inbox."""
        link = self._link(document)
        others = [other for other in self._links[link.story] if other != link] if link else []
        if not (link and others):
            raise InputError(f"{document.docno} is not folded with another document in {self._topic.name}")
        relevant = self._verdict(link)
        only_judged = link.judged and not any(other.judged for other in others)
        [first, *_] = self._move(others if only_judged else [link])
        if first.judged:
            self._set_text(first.story, document, relevant)
        else:
            self._count_as_delivered(first.story)

    def _versions(self, docno: str, digest: str | None) -> dict[int, bool]:
        """The verdicts of the stories that were judged under this name, latest first. A digest chooses among them."""
        query = """SELECT id, relevant FROM stories WHERE topic = ? AND docno = ? AND digest = ifnull(?, digest)
            AND relevant IS NOT NULL ORDER BY id DESC"""
        return {story: bool(yes) for story, yes in self._sql(query, [self._topic.id, docno, digest or None])}

    def _enter(self, delivered: Delivered) -> StoryLink:
        """Put a document under the story that it is a copy of, or else under a new one."""
        document = delivered.document
        own = sketch(document.title, document.text)
        story = next((story for story in self._sketches.like(own) if self._is_copy(story, document)), None)
        if story is None:
            story = self._insert(
                """INSERT INTO stories (topic, docno, digest, position, score, terms, sentence, sketch, nearest)
                VALUES (:topic, '', :digest, :position, :score, :terms, :sentence, :sketch,
                    (SELECT docno FROM stories WHERE topic = :topic AND docno = :nearest AND relevant))""",
                vars(delivered) | {"topic": self._topic.id, "digest": document.digest, "sketch": own},
            )
            self._sketches.add(story, own)
        link = story_links.save(self._db, self._topic, StoryLink.of(story, document))
        self._links.setdefault(story, []).append(link)
        self._story_of[document.id] = story
        return link

    def _is_copy(self, story: int, document: StoredDocument) -> bool:
        shown = topics.judged_text(self._db, story) or self._document(story)
        return shown is not None and is_copy(shown, document)

    def _move(self, leaving: Sequence[StoryLink]) -> list[StoryLink]:
        """Give some of a story's documents a new one, which is not judged."""
        old = leaving[0].story
        new = self._insert(
            """INSERT INTO stories (topic, docno, digest, position, score, terms, nearest, sentence)
            SELECT topic, '', digest, position, score, terms, nearest, sentence FROM stories WHERE id = :old""",
            {"old": old},
        )
        self._links[old] = [link for link in self._links[old] if link not in leaving]
        self._links[new] = [
            story_links.save(self._db, self._topic, replace(link, story=new)) for link in leaving
        ]
        self._story_of.update((link.document, new) for link in leaving)
        self._refresh(new)
        judged = self._judged(old)
        if judged and any(link.judged for link in leaving):  # the text that it kept may be leaving
            self._set_text(old, documents.by_id(self._db, judged.document), self._verdict(judged))
        self._refresh(old)
        return self._links[new]

    def _refresh(self, story: int) -> None:
        """A story that waits takes the text of its first document. One that is judged takes the judged one's docno."""
        if not (some := self._links[story]):
            return
        if self._verdict(some[0]) is None:
            self._set_text(story, documents.by_id(self._db, some[0].document), None)
        elif judged := self._judged(story):
            self._sql("UPDATE stories SET docno = ? WHERE id = ?", [judged.docno, story])

    def _set_text(self, story: int, document: StoredDocument, relevant: bool | None) -> None:
        if relevant is not None:
            topics.keep(self._db, KeptText.of(document))
        docno = "" if relevant is None else document.docno
        self._sql(
            """UPDATE stories SET docno = ?1, digest = ?2, relevant = ?3, sketch = ?4,
            terms = iif(digest = ?2, terms, ''), sentence = iif(digest = ?2, sentence, 0) WHERE id = ?5""",
            [docno, document.digest, relevant, sketch(document.title, document.text), story],
        )

    def _set_verdict(self, story: int, relevant: bool | None) -> None:
        self._sql(
            "UPDATE stories SET relevant = ?1, docno = iif(?1 IS NULL, '', docno) WHERE id = ?2",
            [relevant, story],
        )
        if relevant is None:
            self._sql("UPDATE tellings SET judged = 0 WHERE story = ?", [story])
            self._sql("DELETE FROM stories WHERE id = ? AND position IS NULL", [story])

    def _count_as_delivered(
        self, story: int, position: int | None = None, score: float | None = None
    ) -> None:
        """Only a delivered story waits in the inbox while it is not judged."""
        query = "UPDATE stories SET position = ?, score = ? WHERE id = ? AND position IS NULL"
        self._sql(query, [self._topic.seen if position is None else position, score or 0, story])

    def _insert(self, statement: str, values: dict[str, object]) -> int:
        story = self._sql(statement, values).lastrowid
        assert story
        return story

    def _save(self, link: StoryLink) -> None:
        saved = story_links.save(self._db, self._topic, link)
        some = self._links[link.story]
        some[:] = [saved if other.docno == link.docno else other for other in some]

    def _link(self, document: StoredDocument) -> StoryLink | None:
        some = self._links.get(self._story_of.get(document.id, 0), ())
        return next((link for link in some if link.document == document.id), None)

    def _judged(self, story: int) -> StoryLink | None:
        return next((link for link in self._links.get(story, ()) if link.judged), None)

    def _document(self, story: int) -> StoredDocument | None:
        """What its card shows. `index` may have just removed a document that is being delivered."""
        ids = [link.document for link in self._links.get(story, ())[:1]]
        return next(iter(documents.by_ids(self._db, ids).values()), None)

    def _verdict(self, link: StoryLink) -> bool | None:
        [(relevant,)] = self._sql("SELECT relevant FROM stories WHERE id = ?", [link.story])
        return None if relevant is None else bool(relevant)

    def _stories_near(self, document: StoredDocument) -> set[int]:
        alike = self._sketches.like(sketch(document.title, document.text))
        return {*alike, *story_links.stories_with(self._db, self._topic, document.digest)}
