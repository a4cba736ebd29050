"""Topics or judgements from a file, and a file's rows sorted into those topics."""

import secrets
from collections import Counter
from dataclasses import replace
from pathlib import Path

from trecqa.errors import BusyError, InputError
from trecqa.outputs import Guard
from trecqa.readers.document import USUAL_COLUMNS, Columns
from trecqa.readers.layout import find_column
from trecqa.sheets import write_csv
from trecqa.store import documents, judgements, rounds, topics
from trecqa.store.database import Store
from trecqa.store.stories import Log
from trecqa.store.topics import StandingTopic
from trecqa.topics.checks import check_words
from trecqa.topics.labelled import Labelled, Scheme, has_words, read_unlabelled
from trecqa.topics.records import Classified, Imported, ImportedJudgements
from trecqa.topics.verdicts import match, read_verdicts
from trecqa.trec.topics import read_topics


def import_topics(store: Store, path: Path) -> Imported:
    try:
        found = [StandingTopic(topic.id, topic.text(("title", "description"))) for topic in read_topics(path)]
    except InputError as error:
        raise InputError(f"{error}; if it is a labelled table, give --label") from error
    for topic in found:
        check_words(topic)
    store.create()
    with store.writing() as db:
        return Imported([topics.add(db, topic).name for topic in found])


def import_classes(store: Store, table: Labelled, device: str) -> Imported:
    from trecqa.topics.classes import Classes

    store.create()
    with store.reading() as db:  # before the slow part
        for name in table.classes:
            topics.check_name(db, name)
    classes = Classes(store.folder, table.classes, table.scheme.exclusive, device)
    validation, scheme = classes.validate(), replace(table.scheme, key=secrets.token_hex(8))
    with store.writing() as db:
        for name, examples in table.classes.items():
            topics.add(db, StandingTopic(name, scheme=scheme.dump()), examples)
    return Imported(list(table.classes), len(classes), table.left_out, table.scheme.exclusive, validation)


def import_judgements(
    store: Store, name: str, path: Path, label: str | None, columns: Columns
) -> ImportedJudgements:
    with store.reading() as db:
        [topic] = topics.load(db, name)
        verdicts, unmatched = match(db, path, read_verdicts(path, topic.name, label, columns))
    with store.writing() as db:
        [topic] = topics.load(db, name)
        log, found, changed = Log(db, topic), documents.by_ids(db, verdicts), 0
        if len(found) < len(verdicts):
            raise BusyError(f"documents that {path} judges changed while it was read; import it again")
        for id, relevant in verdicts.items():
            changed += log.verdict(found[id], own=True) is (not relevant)
            log.judge(found[id], relevant)
        rounds.begin(db, topic, afresh=True)
    yes = sum(verdicts.values())
    return ImportedJudgements(topic.name, yes, len(verdicts) - yes, changed, unmatched)


def classify(
    store: Store, path: Path, output: Path, like: str | None, columns: Columns, device: str
) -> Classified:
    Guard(path, like, store.folder).check(output)
    with store.reading() as db:
        known = topics.load(db)
        scheme = _scheme(known, like)
        examples = {
            topic.name: [each.kept for each in judgements.judged(db, topic, True)]
            for topic in known
            if topic.scheme == scheme.dump()
        }
    if not any(examples.values()):
        raise InputError(f"no example is left of the classes of {scheme.name}; import it again")
    table, texts = read_unlabelled(
        path, scheme.label, scheme.columns if columns == USUAL_COLUMNS else columns
    )

    from trecqa.topics.classes import Classes

    classes = Classes(store.folder, examples, scheme.exclusive, device)
    chosen = iter(classes.classify(list(filter(has_words, texts))))
    choices = [next(chosen) if has_words(document) else {} for document in texts]
    added = ["topics", "probabilities"]
    while find_column(table.header, added) is not None:
        added = [f"predicted {name}" for name in added]
    rows = (
        [*row.cells, "; ".join(choice), "; ".join(f"{probability:.3f}" for probability in choice.values())]
        for row, choice in zip(table.rows, choices, strict=True)
    )
    write_csv(output, [*table.header, *added], rows)
    counts = Counter(name for choice in choices for name in choice)
    return Classified(str(output), scheme.name, len(choices), {name: counts[name] for name in examples})


def _scheme(known: list[StandingTopic], like: str | None) -> Scheme:
    """That of the latest import, or of the latest from a file of this name."""
    schemes = [Scheme.load(topic.scheme) for topic in sorted(known, key=lambda t: -t.id) if topic.scheme]
    if not schemes:
        raise InputError(
            "there are no classes to sort into; make some with `trecqa topic import FILE --label COLUMN`"
        )
    for scheme in schemes:
        if like is None or scheme.name == Path(like).name:
            return scheme
    raise InputError(f"no classes came from {like}, only from {', '.join(sorted({s.name for s in schemes}))}")
