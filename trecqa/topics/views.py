"""Cards, summaries and histories, made from a topic's log. None of them needs a model."""

from collections.abc import Sequence

from sqlite_utils import Database

from trecqa.search.snippets import snippet
from trecqa.snapshot import Snapshot
from trecqa.store import judgements
from trecqa.store.documents import StoredDocument
from trecqa.store.stories import Delivered
from trecqa.store.topics import StandingTopic
from trecqa.text.terms import stem
from trecqa.topics.records import Card, Folded, Judgement, Step, Summary
from trecqa.topics.terms import strongest_terms


def waiting(db: Database, topic: StandingTopic) -> list[Card]:
    return [card(db, topic, delivered, copies) for delivered, copies in judgements.waiting(db, topic)]


def card(
    db: Database, topic: StandingTopic, delivered: Delivered, copies: Sequence[StoredDocument] = ()
) -> Card:
    document, words = delivered.document, delivered.terms.splitlines()
    _, text, highlights = snippet(document, delivered.sentence, stem(words))
    title, present = judgements.example(db, topic, delivered.nearest) if delivered.nearest else (None, False)
    like = f"“{title}”" if title else delivered.nearest
    reasons = [f"mentions {', '.join(words)}"] if words else []
    if like:
        reasons.append(f"is like {like}")
    reason = "; ".join(reasons) or "is close to the topic as a whole"
    return Card(
        topic.name,
        document.docno,
        delivered.score or 0.0,
        document.title,
        document.source,
        document.date,
        document.all_fields,
        text,
        highlights,
        reason,
        words,
        delivered.nearest,
        title,
        present,
        [copy.docno for copy in copies],
        [Folded(copy.docno, copy.title, copy.source, copy.date) for copy in copies],
        document.digest,
    )


def summary(snapshot: Snapshot, topic: StandingTopic) -> Summary:
    counts = judgements.counts(snapshot.db, topic)
    right, wrong = counts[True, True], counts[True, False]
    return Summary(
        topic.name,
        topic.words,
        topic.method,
        list(topic.sources),
        topic.filters,
        topic.miss,
        delivered=right + wrong + counts[True, None],
        waiting=judgements.count_waiting(snapshot.db, topic),
        yes=right + counts[False, True],
        no=wrong + counts[False, False],
        precision=right / (right + wrong) if right + wrong else None,
        terms=strongest_terms(snapshot, topic),
        id=topic.id,
    )


def history(db: Database, topic: StandingTopic, docno: str | None) -> list[Judgement]:
    found = []
    for each in reversed(judgements.history(db, topic)):
        if docno in (None, each.docno):
            title, present = judgements.text_of(db, each, 0).title, each.document is not None
            found.append(Judgement(topic.name, each.docno, title, each.relevant, each.digest, present))
    return found


def steps(db: Database, topic: StandingTopic) -> list[Step]:
    rows = judgements.steps(db, topic)
    return [
        Step(docno, score, bool(relevant), precision, utility)
        for docno, score, relevant, precision, utility in rows
    ]
