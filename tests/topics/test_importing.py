import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa import Collection
from trecqa.errors import InputError
from trecqa.readers.document import USUAL_COLUMNS, Columns
from trecqa.topics.labelled import _labels, find_label, read_labelled

FRESH = [
    ["7", "Why was my card charged for this invoice?"],
    ["8", "=cannot sign in, password rejected"],
    ["9", "The courier lost my parcel"],
]


@pytest.fixture
def topics(tmp_path):
    with Collection(tmp_path / "index") as collection:
        yield collection.topics


@pytest.fixture
def sheet(tmp_path):
    def write(rows, name="train.csv", **options):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file, **options).writerows(rows)
        return tmp_path / name

    return write


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def test_each_row_gets_exactly_one_topic(topics, sheet, tickets, tmp_path):
    imported = topics.import_(sheet([*tickets, tickets[1], ["No label yet", ""]]), "team")
    assert (imported.topics, imported.rows, imported.left_out) == (["billing", "late parcel", "login"], 18, 1)
    assert imported.exclusive and imported.validation.accuracy > 0.85
    done = topics.classify(sheet([["n", "Body"], *FRESH, ["10", "zzz"]], "new.csv"), tmp_path / "out.csv")
    header, *rows = rows_of(tmp_path / "out.csv")
    assert header == ["n", "Body", "topics", "probabilities"] and done.rows == 4
    assert [row[2] for row in rows[:3]] == ["billing", "login", "late parcel"]
    assert rows[3][2] in imported.topics and float(rows[3][3]) < 0.6 < float(rows[0][3]) <= 1
    assert rows[1][1] == f"'{FRESH[1][1]}"


def test_rows_with_several_labels_give_several_topics(topics, sheet, tickets, tmp_path):
    both = [[f"{a[0]}. {b[0]}", "Billing, login"] for a, b in zip(tickets[1:5], tickets[7:11], strict=True)]
    assert not topics.import_(sheet(tickets + both), "Team").exclusive
    text = "I cannot sign in with my password to get a refund of the invoice payment"
    topics.classify(sheet([["text", "topics"], [text, "?"]], "new.csv"), tmp_path / "out.csv")
    header, row = rows_of(tmp_path / "out.csv")
    assert header[2] == "predicted topics" and sorted(row[2].split("; ")) == ["billing", "login"]


def test_random_labels_score_as_chance_even_in_a_column_named_like_a_title(topics, sheet, tickets):
    teams = [team for _, team in tickets[1:]]
    random.Random(1).shuffle(teams)
    rows = [[text, team] for (text, _), team in zip(tickets[1:], teams, strict=True)]
    assert topics.import_(sheet([["text", "title"], *rows, *rows]), "title").validation.accuracy < 0.6


def test_the_label_cannot_be_named_as_the_text(sheet, tickets):
    with pytest.raises(InputError, match="apart from the labels"):
        read_labelled(sheet(tickets), "Team", Columns(text="Text,Team"))


def test_an_untidy_sheet_reads_as_the_clean_one(sheet, tickets):
    def classes(path):
        found = read_labelled(path, "team", USUAL_COLUMNS).classes
        return {name: [copy.text for copy in copies] for name, copies in found.items()}

    untidy = [["Tickets of May"], [], ["TEXT", "TEAM "], [tickets[1][0], " Billing"], ["", ""], *tickets[2:]]
    assert classes(sheet(untidy, "untidy.csv", delimiter=";")) == classes(sheet(tickets))


def test_imported_classes_filter_new_documents(desk, sheet, tickets):
    desk.topics.import_(sheet(tickets), "Team")
    desk.arrive(dict(FRESH) | {"10": "A schoolgirl beat the national chess champion."})
    desk.topics.filter()
    found = {(delivery.topic, delivery.docno) for delivery in desk.topics.inbox().deliveries}
    assert found == {("billing", "7"), ("login", "8"), ("late parcel", "9")}


def test_trec_topics_are_added_all_or_none(topics, tmp_path):
    (tmp_path / "a.txt").write_text("<top><num> Number: R1 <title> volcanoes <desc> Description: lava </top>")
    (tmp_path / "b.tsv").write_text("R2\tbanks\nR1\tchess\n")
    assert topics.import_(tmp_path / "a.txt").topics == ["R1"]
    with pytest.raises(InputError, match="'R1' already"):
        topics.import_(tmp_path / "b.tsv")
    assert [(topic.name, topic.words) for topic in topics.list().topics] == [("R1", "volcanoes lava")]


@pytest.mark.parametrize(
    ("rows", "label"),
    [
        ([["text", "Category"], ["a", "x"]], "Category"),
        ([["topic", "text"], ["x", "a"], ["x", "b"]], "topic"),
        ([["topic", "title", "description"], ["1", "a", "b"], ["2", "c", "d"]], None),
    ],
)
def test_the_label_is_found_by_its_usual_names(sheet, rows, label):
    assert find_label(sheet(rows)) == label


@pytest.mark.parametrize(
    ("rows", "label", "message"),
    [
        ([["id", "text", "team"], ["1", "a", "x"]], None, "say with --label"),
        ([["text", "team"], ["a", "x"]], "group", "wanted a column named group, but saw text, team"),
        ([["text", "team"], *([text, "x"] for text in "abcd")], "team", "it names 1"),
        ([["text", "team"], ["a", "x"], ["b", "y"]], "team", "too few"),
        ([["text", "team"], *([text, text] for text in "abcd")], "team", "no two rows"),
    ],
)
def test_a_table_that_cannot_teach_is_refused(topics, sheet, rows, label, message):
    with pytest.raises(InputError, match=message):
        topics.import_(sheet(rows), label)


def test_classify_needs_classes_and_keeps_its_input(desk, sheet, tickets, tmp_path):
    with pytest.raises(InputError, match="topic import"):
        desk.topics.classify(sheet(tickets), tmp_path / "out.csv")
    with pytest.raises(InputError, match="would replace"):
        desk.topics.classify(sheet(tickets), sheet(tickets))


def test_the_file_of_the_classes_may_be_a_path(topics, sheet, tickets, tmp_path):
    topics.import_(labelled := sheet(tickets), "Team")
    assert topics.classify(labelled, tmp_path / "out.csv", like=labelled).like == labelled.name


def test_labels_are_split_and_spelt_alike():
    assert _labels(["Food, drink", "Rent"], None) == [["Food, drink"], ["Rent"]]
    assert _labels(["Food, rent", "Rent", "Rent"], None) == [["Food", "Rent"], ["Rent"], ["Rent"]]
    assert _labels(["caf\xe9", "cafe\u0301"], None) == [["caf\xe9"]] * 2
    assert _labels(["a;b"], "") == [["a;b"]]
    assert _labels(["Billing", "Billing.", "Ｂｉｌｌｉｎｇ"], None) == [["Billing"]] * 3


def test_a_row_with_no_text_gets_no_topic(topics, sheet, tickets, tmp_path):
    topics.import_(sheet(tickets), "Team")
    rows = [["Ticket", "Text"], ["1", ""], ["2", "Refund my payment"], ["3", "-"]]
    done = topics.classify(sheet(rows, "new.csv"), tmp_path / "out.csv")
    assert [row[2] for row in rows_of(tmp_path / "out.csv")[1:]] == ["", "billing", ""]
    assert (done.rows, sum(done.counts.values())) == (3, 1)


@given(
    st.lists(st.sets(st.sampled_from(["a", "b c", "d-e", "é"])), max_size=5),
    st.sampled_from([";", " | ", "\n"]),
)
def test_joined_labels_come_apart_again(rows, separator):
    assert _labels([separator.join(row) for row in rows], None) == [sorted(row) for row in rows]


def test_two_imports_of_one_file_name_stay_apart(topics, sheet, tickets, tmp_path):
    topics.import_(sheet(tickets), "Team")
    topics.import_(sheet([tickets[0], *([text, f"new {team}"] for text, team in tickets[1:])]), "Team")
    assert all(
        name.startswith("new") for name in topics.classify(sheet(tickets), tmp_path / "out.csv").counts
    )
