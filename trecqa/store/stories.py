"""Writing a topic's log. A story is what the user sees and judges once, however many copies of it there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from trecqa.errors import InputError
from trecqa.store import documents, rounds, tellings, topics
from trecqa.store.documents import StoredDocument
from trecqa.store.tellings import Telling
from trecqa.store.topics import Copy, StandingTopic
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
        """Notes the new name of a document that moved, or the new text of one that was edited, before both change.

        To judge `only` one document, it reads just the stories that are like it.
        """
        self._db, self._topic, self._sql = db, topic, db.conn.execute
        query = "SELECT id, sketch FROM stories WHERE topic = ? AND sketch IS NOT NULL"
        self._sketches = Sketches(self._sql(query, [topic.id]).fetchall())
        self._told = tellings.current(db, topic, self._stories_near(only) if only else None)
        for story, some in self._told.items():
            self._told[story] = [tellings.save(db, topic, telling) for telling in some]
            if self._told[story] != some:
                self._follow(story)
        self._story_of = {t.document: story for story, some in self._told.items() for t in some}
        if not tellings.is_noted(db, topic):
            tellings.mark_noted(db, topic)
            rounds.begin(db, topic)

    def deliver(self, matches: Sequence[Delivered]) -> int:
        """Gives the number of new stories."""
        known = {(t.docno, t.digest): t for some in self._told.values() for t in some}
        before = len(self._told)
        for match in matches:
            docno, digest = match.document.docno, match.document.digest
            if self._sql("SELECT 1 FROM documents WHERE digest = ?", [digest]).fetchone():
                telling = known.get((docno, digest)) or self._enter(match)
                if not telling.judged:  # a copy of an example must reach the inbox if that is taken back
                    self._count_as_delivered(telling.story, match.position, match.score)
        return len(self._told) - before

    def judge(self, document: StoredDocument, relevant: bool | None) -> None:
        """Its copies follow, but not one that was judged in its own right."""
        telling = self._telling(document)
        if not telling and relevant is None:
            return
        telling = telling or self._enter(Delivered(document))
        verdict = self._verdict(telling)
        others = [other for other in self._told[telling.story] if other != telling]
        if verdict is not None and (not telling.judged or any(other.judged for other in others)):
            if relevant == verdict:
                return self._save(replace(telling, judged=True))
            [telling] = self._move([telling])
            if relevant is None:
                self._count_as_delivered(telling.story)
        self._save(replace(telling, judged=relevant is not None))
        if relevant is not None:
            self._show(telling.story, document, relevant)
        self._settle(telling.story, relevant)

    def verdict(self, document: StoredDocument, own: bool = False) -> bool | None:
        """Its own or, unless only that is wanted, that of the story that it is a copy of."""
        telling = self._telling(document)
        return self._verdict(telling) if telling and (telling.judged or not own) else None

    def absent_verdict(self, docno: str, digest: str | None) -> bool | None:
        """That of a text which is gone."""
        return next(iter(self._versions(docno, digest).values()), None)

    def take_back_earlier(self, document: StoredDocument, digest: str) -> None:
        """The judgement of a text that it has replaced. Only after a small edit is that its own judgement too."""
        telling = self._telling(document)
        if telling and telling.story in self._versions(document.docno, digest):
            self.judge(document, None)
        else:
            self.judge_absent(document.docno, None, digest)

    def judge_absent(self, docno: str, relevant: bool | None, digest: str | None) -> bool:
        """Change the judgement of a document that is gone, or take back those of all its versions. False if none."""
        found = list(self._versions(docno, digest))
        for story in found if relevant is None else found[:1]:
            if judged := self._judged(story):  # the judgement is now that of a copy, and stays
                self._show(story, tellings.document(self._db, judged.document), self._verdict(judged))
            else:
                self._settle(story, relevant)
        return bool(found)

    def split(self, document: StoredDocument) -> None:
        """Make it a story of its own. Whichever part the user did not judge goes to the inbox."""
        telling = self._telling(document)
        others = [other for other in self._told[telling.story] if other != telling] if telling else []
        if not (telling and others):
            raise InputError(f"{document.docno} is not folded with another document in {self._topic.name}")
        relevant = self._verdict(telling)
        only_judged = telling.judged and not any(other.judged for other in others)
        [first, *_] = self._move(others if only_judged else [telling])
        if first.judged:
            self._show(first.story, document, relevant)
        else:
            self._count_as_delivered(first.story)

    def _versions(self, docno: str, digest: str | None) -> dict[int, bool]:
        """The verdicts of the stories that were judged under this name, latest first. A digest chooses among them."""
        query = """SELECT id, relevant FROM stories WHERE topic = ? AND docno = ? AND digest = ifnull(?, digest)
            AND relevant IS NOT NULL ORDER BY id DESC"""
        return {story: bool(yes) for story, yes in self._sql(query, [self._topic.id, docno, digest or None])}

    def _enter(self, match: Delivered) -> Telling:
        """Put a document under the story that it is a copy of, or else under a new one."""
        document = match.document
        own = sketch(document.title, document.text)
        story = next((story for story in self._sketches.like(own) if self._is_copy(story, document)), None)
        if story is None:
            story = self._insert(
                """INSERT INTO stories (topic, docno, digest, position, score, terms, sentence, sketch, nearest)
                VALUES (?1, '', ?2, ?3, ?4, ?5, ?6, ?7,
                    (SELECT docno FROM stories WHERE topic = ?1 AND docno = ?8 AND relevant))""",
                [
                    *(self._topic.id, document.digest, match.position, match.score),
                    *(match.terms, match.sentence, own, match.nearest),
                ],
            )
            self._sketches.add(story, own)
        telling = tellings.save(self._db, self._topic, Telling.of(story, document))
        self._told.setdefault(story, []).append(telling)
        self._story_of[document.id] = story
        return telling

    def _is_copy(self, story: int, document: StoredDocument) -> bool:
        shown = topics.judged_copy(self._db, story) or self._document(story)
        return shown is not None and is_copy(shown, document)

    def _move(self, leaving: Sequence[Telling]) -> list[Telling]:
        """Give some of a story's documents a new one, which is not judged."""
        old = leaving[0].story
        new = self._insert(
            """INSERT INTO stories (topic, docno, digest, position, score, terms, nearest, sentence)
            SELECT topic, '', digest, position, score, terms, nearest, sentence FROM stories WHERE id = ?""",
            [old],
        )
        self._told[old] = [telling for telling in self._told[old] if telling not in leaving]
        self._told[new] = [tellings.save(self._db, self._topic, replace(t, story=new)) for t in leaving]
        self._story_of.update((telling.document, new) for telling in leaving)
        self._follow(new)
        judged = self._judged(old)
        if judged and any(telling.judged for telling in leaving):  # the text that it kept may be leaving
            self._show(old, tellings.document(self._db, judged.document), self._verdict(judged))
        self._follow(old)
        return self._told[new]

    def _follow(self, story: int) -> None:
        """A story that waits is the text on its card. One that is judged takes the name of what was judged."""
        if not (some := self._told[story]):
            return
        if self._verdict(some[0]) is None:
            self._show(story, tellings.document(self._db, some[0].document), None)
        elif judged := self._judged(story):
            self._sql("UPDATE stories SET docno = ? WHERE id = ?", [judged.docno, story])

    def _show(self, story: int, document: StoredDocument, relevant: bool | None) -> None:
        if relevant is not None:
            topics.keep(self._db, Copy.of(document))
        docno = "" if relevant is None else document.docno
        self._sql(
            """UPDATE stories SET docno = ?1, digest = ?2, relevant = ?3, sketch = ?4,
            terms = iif(digest = ?2, terms, ''), sentence = iif(digest = ?2, sentence, 0) WHERE id = ?5""",
            [docno, document.digest, relevant, sketch(document.title, document.text), story],
        )

    def _settle(self, story: int, relevant: bool | None) -> None:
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

    def _insert(self, statement: str, values: Sequence[object]) -> int:
        story = self._sql(statement, values).lastrowid
        assert story
        return story

    def _save(self, telling: Telling) -> None:
        saved = tellings.save(self._db, self._topic, telling)
        some = self._told[telling.story]
        some[:] = [saved if other.docno == telling.docno else other for other in some]

    def _telling(self, document: StoredDocument) -> Telling | None:
        some = self._told.get(self._story_of.get(document.id, 0), ())
        return next((telling for telling in some if telling.document == document.id), None)

    def _judged(self, story: int) -> Telling | None:
        return next((telling for telling in self._told.get(story, ()) if telling.judged), None)

    def _document(self, story: int) -> StoredDocument | None:
        """What its card shows. `index` may have just removed a document that is being delivered."""
        ids = [telling.document for telling in self._told.get(story, ())[:1]]
        return next(iter(documents.by_ids(self._db, ids).values()), None)

    def _verdict(self, telling: Telling) -> bool | None:
        [(relevant,)] = self._sql("SELECT relevant FROM stories WHERE id = ?", [telling.story])
        return None if relevant is None else bool(relevant)

    def _stories_near(self, document: StoredDocument) -> set[int]:
        alike = self._sketches.like(sketch(document.title, document.text))
        return {*alike, *tellings.stories_with(self._db, self._topic, document.digest)}
