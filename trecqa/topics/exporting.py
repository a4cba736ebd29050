"""Judged documents as a table or as references, each with its fields and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from sqlite_utils import Database

from trecqa.errors import InputError
from trecqa.ingest.parsing import escape
from trecqa.outputs import Guard, whole_file
from trecqa.search.exports import ABSTRACT, reference
from trecqa.sheets import write_csv
from trecqa.store import documents, judgements, topics
from trecqa.store.database import Store
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.text.spacing import squeeze
from trecqa.trec.qrels import write_qrels

Format = Literal["csv", "ris"]
_COLUMNS = ("topic", "docno", "verdict", "title", "date", "abstract", "path")
_UNWRITTEN = (".xlsx", ".xls", ".ods", ".bib")  # qrels under such a name would only look damaged


@dataclass(frozen=True)
class _Record:
    topic: str
    docno: str
    verdict: str
    title: str
    date: str | None
    abstract: str
    path: str
    fields: dict[str, str]


def export(store: Store, topic: str | None, path: Path) -> int:
    Guard(store.folder).check(path)
    suffix = path.suffix.lower()
    if suffix in _UNWRITTEN:
        raise InputError(f"cannot write {path}: judgements are written as .csv, as .ris or as qrels")
    with store.reading() as db:
        chosen = topics.load(db, topic)
        if suffix in (".csv", ".ris"):
            with whole_file(path) as file:
                return write(db, chosen, file, "csv" if suffix == ".csv" else "ris")
        qrels = {escape(each.name): judgements.grades(db, each) for each in chosen}
    write_qrels(path, qrels)
    return sum(map(len, qrels.values()))


def write(db: Database, chosen: Sequence[StandingTopic], file: TextIO, format: Format) -> int:
    """In the order in which they were judged. Gives how many there were."""
    records = [record for topic in chosen for record in _records(db, topic)]
    if format == "ris":
        for each in records:
            notes = [f"verdict: {each.verdict}", f"topic: {each.topic}"]
            file.write(reference(each.docno, each.title, each.date, each.abstract, each.fields, notes))
    else:
        names = list(dict.fromkeys(name for each in records for name in each.fields))
        write_csv(
            file,
            [*_COLUMNS, *(f"field:{name}" if name in _COLUMNS else name for name in names)],
            ([*(getattr(each, name) for name in _COLUMNS), *map(each.fields.get, names)] for each in records),
        )
    return len(records)


def _records(db: Database, topic: StandingTopic) -> list[_Record]:
    """A text that is gone, or was never indexed, is written from what the topic kept of it."""
    records = []
    for judged in judgements.history(db, topic):
        if judged.document is None:
            kept, path = judgements.text_of(db, judged, ABSTRACT), ""
        else:
            document = documents.by_id(db, judged.document)
            kept, path = KeptText.of(document), document.source
        said, text = "yes" if judged.relevant else "no", squeeze(kept.text[:ABSTRACT])
        records.append(_Record(topic.name, kept.docno, said, kept.title, kept.date, text, path, kept.fields))
    return records
