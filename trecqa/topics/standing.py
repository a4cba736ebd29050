"""The standing topics of one collection. Any number of threads and processes may use them at once.

No transaction that writes is open while a model runs, and none of this waits for the lock of `index`.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from sqlite_utils import Database

from trecqa.arguments import PathLike, checked
from trecqa.errors import InputError
from trecqa.models.names import Models
from trecqa.options import COUNT, HITS
from trecqa.readers.document import USUAL_COLUMNS, Columns
from trecqa.search.filters import narrow
from trecqa.snapshot import Snapshots
from trecqa.store import documents, judgements, rounds, topics
from trecqa.store.database import Store
from trecqa.store.documents import StoredDocument, last_id
from trecqa.store.paths import anchored
from trecqa.store.stories import Log
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.topics import arrivals, views
from trecqa.topics.checks import check_words
from trecqa.topics.records import (
    Added,
    Backlog,
    Classified,
    Filtered,
    History,
    Imported,
    ImportedJudgements,
    Inbox,
    Judged,
    Listing,
    Progress,
    Split,
    Summary,
)

Expected = Literal["yes", "no", "none"]
_SAID = {True: "yes", False: "no", None: "none"}


class Topics:
    def __init__(self, store: Store, snapshots: Snapshots, models: Models) -> None:
        self._store, self._snapshots, self._device = store, snapshots, models.device

    @checked
    def add(
        self,
        name: str,
        words: str = "",
        examples: Sequence[str] = (),
        *,
        files: Sequence[PathLike] = (),
        method: str | None = None,
        sources: Sequence[str] = (),
        miss: float | None = None,
    ) -> Added:
        """Start a topic from words, the docnos of examples, example files, or any mix of these.

        It watches `sources`, which are globs, or else everything; a `field:value` among its words narrows that.
        A wrong delivery costs 1, and `miss` says what it costs to miss a relevant document, beyond the 2 that it
        would have earned.
        """
        from trecqa.readers.single import read_one
        from trecqa.topics.learning import settings_of

        globs = tuple(sorted(anchored(sources)))  # `filter` may run in another folder
        topic = StandingTopic(name, words.encode(errors="replace").decode(), method or "default", globs, miss)
        settings_of(topic)  # refuses a method or a cost that does not fit
        outsiders = [KeptText.from_outside(Path(file).name, read_one(Path(file))) for file in files]
        if not examples:
            check_words(topic, outsiders)
            self._store.create()
        with self._snapshots.latest() as snapshot:
            narrowed = narrow(snapshot, topic.words, standing=True)
        topic = replace(topic, words=narrowed.text, filters=narrowed.filters)
        with self._store.writing() as db:
            found = [self._document(db, docno) for docno in examples]
            check_words(topic, [*outsiders, *map(KeptText.of, found)])
            topic = topics.add(db, topic, outsiders)
            log = Log(db, topic)
            for document in found:
                log.judge(document, True)
            rounds.begin(db, topic, afresh=True)
        matches = [card for card in self.backlog(topic.name).deliveries if card.terms]
        return Added(self.summary(topic.name), matches, narrowed.notes)

    @checked
    def import_(
        self,
        file: PathLike,
        label: str | None = None,
        *,
        columns: Columns = USUAL_COLUMNS,
        separator: str | None = None,
    ) -> Imported:
        """Add a file's TREC topics, or a topic for each class of a labelled table: all of them, or none.

        `separator` holds the characters that stand between two labels in one cell.
        """
        from trecqa.topics import importing, labelled

        if not (label := label or labelled.find_label(Path(file))):
            return importing.import_topics(self._store, Path(file))
        table = labelled.read_labelled(Path(file), label, columns, separator)
        return importing.import_classes(self._store, table, self._device)

    @checked
    def import_judgements(
        self, topic: str, file: PathLike, label: str | None = None, *, columns: Columns = USUAL_COLUMNS
    ) -> ImportedJudgements:
        """Judge the documents that a table's rows name by id, DOI or title, as its column `label` says."""
        from trecqa.topics import importing

        return importing.import_judgements(self._store, topic, Path(file), label, columns)

    @checked
    def export(self, output: PathLike, topic: str | None = None) -> int:
        """Write the judgements, and give their number: records to a `.csv` or `.ris` file, and to any other qrels."""
        from trecqa.topics import exporting

        return exporting.export(self._store, topic, Path(output))

    @checked
    def classify(
        self,
        file: PathLike,
        output: PathLike,
        *,
        like: PathLike | None = None,
        columns: Columns = USUAL_COLUMNS,
    ) -> Classified:
        """Write a table's rows as CSV with their topics: the classes of the file `like`, or of the last import."""
        from trecqa.topics import importing

        name = None if like is None else os.fspath(like)
        return importing.classify(self._store, Path(file), Path(output), name, columns, self._device)

    def list(self) -> Listing:
        with self._snapshots.latest() as snapshot:
            return Listing([views.summary(snapshot, topic) for topic in topics.load(snapshot.db)])

    @checked
    def summary(self, name: str) -> Summary:
        with self._snapshots.latest() as snapshot:
            return views.summary(snapshot, *topics.load(snapshot.db, name))

    @checked
    def progress(self, name: str) -> Progress:
        """The topic's judged deliveries, in the order in which they came."""
        with self._store.reading() as db:
            [topic] = topics.load(db, name)
            return Progress(topic.name, views.steps(db, topic))

    @checked
    def remove(self, name: str) -> None:
        """Drop a topic with its deliveries and judgements, for good."""
        with self._store.writing() as db:
            [topic] = topics.load(db, name)
            topics.remove(db, topic)

    def filter(self) -> Filtered:
        """Deliver from the documents that were committed since each topic last looked."""
        with self._store.reading() as db:
            last, delivered = last_id(db), {topic.name: 0 for topic in topics.load(db)}
        looked_at: set[int] = set()
        # A topic that another process moves meanwhile is taken up again from where that left it.
        while group := self._behind(last):
            with self._snapshots.latest() as snapshot:
                watermark = last_id(snapshot.db)
                new, ordinary = arrivals.split(snapshot, group[0])
                looked_at.update(snapshot.index.ids[new].tolist())
                found = {}
                if len(new):
                    from trecqa.topics.learning import Learner

                    found = Learner(snapshot, group, ordinary, self._device).deliveries(new)
            for topic in group:
                with self._store.writing() as db:
                    moved = topics.advance(db, topic, watermark, len(new))
                    count = Log(db, topic).deliver(found.get(topic.name, ())) if moved else 0
                delivered[topic.name] = delivered.get(topic.name, 0) + count
        return Filtered(len(looked_at), delivered)

    @checked
    def inbox(self, topic: str | None = None) -> Inbox:
        """The deliveries that are not judged yet, by topic, best first."""
        with self._store.reading() as db:
            return Inbox([each for chosen in topics.load(db, topic) for each in views.waiting(db, chosen)])

    @checked
    def backlog(self, name: str, k: Annotated[int, COUNT] = HITS, *, without: Sequence[str] = ()) -> Backlog:
        """The best of all the documents that are not judged, and an estimate of the relevant ones that are left.

        They are ranked by every judgement so far. `without` are the docnos of any to pass over for now.
        """
        from trecqa.topics.backlog import backlog

        with self._snapshots.latest() as snapshot:
            [topic] = topics.load(snapshot.db, name)
            return backlog(snapshot, topic, k, without, self._device)

    @checked
    def history(self, topic: str | None = None, docno: str | None = None) -> History:
        """The judgements that stand, by topic, latest first. `judge` changes any of them."""
        with self._store.reading() as db:
            return History([each for one in topics.load(db, topic) for each in views.history(db, one, docno)])

    @checked
    def judge(
        self,
        topic: str,
        docno: str,
        relevant: bool | None,
        *,
        digest: str | None = None,
        expected: Expected | None = None,
    ) -> Judged:
        """Record or change the judgement of any document, delivered or not. None takes it back.

        Given the `digest` of what was shown, it concerns that text alone, and refuses to judge a later one.
        Given the judgement that it is `expected` to have now, it refuses to replace another.
        """
        with self._store.writing() as db:
            [chosen] = topics.load(db, topic)
            name = docno.encode(errors="replace").decode()
            document = documents.by_docno(db, name)
            shown = document if document and (digest or document.digest) == document.digest else None
            log = Log(db, chosen, only=shown)
            # The backlog offers a copy of a judged story as a document with no judgement.
            before = log.verdict(shown, own=expected == "none") if shown else log.absent_verdict(name, digest)
            if expected and expected != _SAID[before]:
                state = "lost its judgement" if before is None else f"was judged {_SAID[before]}"
                raise InputError(f"{docno} {state} in {chosen.name} meanwhile, so nothing was changed")
            if shown:
                log.judge(shown, relevant)
            elif not document:
                if not log.judge_absent(name, relevant, digest):
                    raise self._no_document(docno)
            elif relevant is None:
                log.take_back_earlier(document, digest or "")
            else:
                raise InputError(f"{docno} has changed since it was shown, so it was not judged")
        return Judged(chosen.name, docno, relevant, before)

    @checked
    def split(self, topic: str, docno: str) -> Split:
        """Make a story of its own of a document that is folded with others. What was not judged joins the inbox."""
        with self._store.writing() as db:
            [chosen] = topics.load(db, topic)
            Log(db, chosen).split(self._document(db, docno))
        return Split(chosen.name, docno)

    @checked
    def judgements(self, topic: str | None = None) -> dict[str, dict[str, int]]:
        """The judgements of the collection's documents, past and present, as qrels."""
        with self._store.reading() as db:
            return {chosen.name: judgements.grades(db, chosen) for chosen in topics.load(db, topic)}

    def _behind(self, last: int) -> Sequence[StandingTopic]:
        """Some topics that have not been past this document, and can filter together."""
        groups = defaultdict(list)
        with self._store.reading() as db:
            for topic in topics.load(db):
                if topic.watermark < last:
                    shared = topic.method, topic.miss, topic.sources, topic.filters, topic.watermark
                    groups[shared].append(topic)
        return next(iter(groups.values()), [])

    def _document(self, db: Database, docno: str) -> StoredDocument:
        if not (found := documents.by_docno(db, docno.encode(errors="replace").decode())):
            raise self._no_document(docno)
        return found

    def _no_document(self, docno: str) -> InputError:
        return InputError(
            f"there is no document {docno!r} in {self._store.folder}; `trecqa search` shows docnos"
        )
