"""Fields narrow a topic, and it learns nothing from them."""

import csv
import io

import pytest

from trecqa import Collection
from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS
from trecqa.topics.labelled import read_labelled

VOLCANOES = [
    "The volcano erupted and lava ran down to the sea.",
    "Ash from the volcanic eruption closed the airport.",
    "Lava fountains rose as the volcano erupted again.",
    "A volcanic eruption forced the village to flee the lava.",
]
OTHERS = ["The bank raised its rate.", "The team won the cup.", "Wheat prices fell.", "A ferry was launched."]


def table(texts, first=0, **columns):
    rows = csv.writer(text := io.StringIO())
    rows.writerow(["id", "text", *columns])
    rows.writerows(zip(range(first, first + len(texts)), texts, *columns.values(), strict=True))
    return text.getvalue()


def test_a_topic_watches_only_what_passes_its_filters(build):
    topics = build({"old.csv": table(OTHERS, desk="aabb")}).topics
    added = topics.add("volcanoes", "volcanic eruption desk: b lava NOT author:ann")
    assert (added.topic.words, added.topic.filters) == ("volcanic eruption lava", "desk:b NOT author:ann")
    assert added.notes == ["`desk: b` was read as the filter desk:b", "no document has author:ann yet"]
    topics.add("all", "volcanic eruption lava")
    build({"new.csv": table(VOLCANOES, 10, desk="abbb", author=["Bo", "Bo", "Ann", "Bo"])})
    topics.filter()
    assert sorted(card.docno for card in topics.inbox("all").deliveries) == ["10", "11", "12", "13"]
    cards = topics.inbox("volcanoes").deliveries
    assert sorted((card.docno, card.fields["desk"]) for card in cards) == [("11", "b"), ("13", "b")]
    assert [card.docno for card in topics.add("so far", "volcano lava author:ann").matches] == ["12"]


def test_a_misspelt_field_or_filters_alone_make_no_topic(build):
    topics = build({"old.csv": table(OTHERS, desk="aabb")}).topics
    for words, problem in [("lava desks:a", "the nearest is `desk`"), ("desk:a", "nothing to learn from")]:
        with pytest.raises(InputError, match=problem):
            topics.add("volcanoes", words)
    assert topics.list().topics == []


def test_no_field_changes_what_a_topic_learns(tmp_path):
    labels = ["volcano lava"] * 4 + ["bank"] * 4
    found = []
    for name, columns in [("bare", []), ("labelled", ["label", "keywords", "tags", "author"])]:
        with Collection(tmp_path / name) as collection:
            for part, first in enumerate([0, 10]):
                texts = (VOLCANOES + OTHERS)[part::2]
                file = tmp_path / f"{name}{part}.csv"
                file.write_text(table(texts, first, **dict.fromkeys(columns, labels[::2])))
                collection.index(file, defer_tags=True)
                if not part:
                    collection.topics.add("volcanoes", "eruption", ["0"])
            collection.topics.filter()
            with collection.snapshot() as snapshot:
                tokens = snapshot.index.word_ids(snapshot.stream_order())
                stream = tokens.words[tokens.ids].tolist()
            cards = [(card.docno, card.score, card.terms) for card in collection.topics.inbox().deliveries]
            found.append((stream, cards, collection.topics.summary("volcanoes").terms))
    assert found[0] == found[1]
    assert found[0][1]


def test_a_labelled_tables_other_columns_make_no_other_examples(tmp_path):
    texts, classes = [*VOLCANOES, *OTHERS, OTHERS[0]], "aaaabbbbb"
    (tmp_path / "t.csv").write_text(table(texts, label=classes, code=classes, row=range(9)))
    copies = [
        c for some in read_labelled(tmp_path / "t.csv", "label", USUAL_COLUMNS).classes.values() for c in some
    ]
    assert len({copy.digest for copy in copies}) == 8
    assert not any(copy.fields for copy in copies)
