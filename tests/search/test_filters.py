"""Field filters: how they are read, and which documents pass."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trecqa import Collection
from trecqa.errors import InputError
from trecqa.search.filters import matching, narrow

ROWS = {
    "a": {
        "date": "1989-10-18",
        "title": "Quake hits the bay",
        "text": "The river rose after the quake.",
        "author": "Smith, John; Müller, Eva",
        "price": "$1,200.00",
        "grade": "A+",
        "country": "US",
        "due": "25/03/2024",
        "doi": "10.1016/S0140-6736(20)30183-5",
    },
    "b": {
        "date": "1991-04-09",
        "text": "A river dam was opened.",
        "author": "John Jones; Mary Smithers",
        "price": "7.50",
        "grade": "A-",
        "due": "02/04/2024",
        "Published Year": "2020",
        "status": "not done",
    },
    "c": {"date": "2024-02-29", "text": "Otters swim in the river.", "price": "-3", "status": "done"},
}
MAIL = (
    "From: Ann Lee <ann@example.org>\nTo: bob@example.com\nMessage-ID: <m>\nSubject: Lunch\n\nBy the river."
)
MANUAL = "# Errors\n\nIt prints Error: disk full. Set type: string, call s3:GetObject or use std::vector."


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fields") / "home"
    (folder / "tax returns").mkdir(parents=True)
    (folder / "rows.jsonl").write_text("\n".join(json.dumps({"id": id, **row}) for id, row in ROWS.items()))
    (folder / "mail").mkdir()
    (folder / "mail" / "lunch.eml").write_text(MAIL)
    (folder / "tax returns" / "Boiler warranty.md").write_text(MANUAL)
    with Collection(folder.parent / "index") as collection:
        collection.index(folder, defer_tags=True)
        yield collection


def short(docnos):
    """The mail is m, and the manual t."""
    return "".join(sorted(docno[0] for docno in docnos))


def read(collection, text, **options):
    """What is left of a text, the documents that it allows, and the notes."""
    with collection.snapshot() as snapshot:
        found = narrow(snapshot, text, **options)
        passed = None if found.allowed is None else short(snapshot.index.docnos[found.allowed].astype(str))
        if found.filters:
            assert (matching(snapshot, found.filters) == found.allowed).all()
    return found.text, passed, " ".join(found.notes)


@pytest.mark.parametrize(
    ("filters", "passed"),
    [
        ("author:smith", "a"),
        ("Author:SMITH*", "ab"),
        ("authors:muller", "a"),
        ('author:"John Smith"', "a"),
        ("author:“mary smithers”", "b"),
        ("author:'eva müller'", "a"),
        ("author:sm?th", "a"),
        ("author:*ers", "b"),
        ("author:*", "ab"),
        ("author:john author:eva", "a"),
        ("author:(jones OR muller)", "ab"),
        ("author:jones or author:muller", "ab"),
        ("author:jones OR author:muller AND price:>0 OR status:done", "abc"),
        ("(author:jones OR status:done) date:<2000", "b"),
        ("author:jones || author:muller", "ab"),
        ("NOT author:smith", "bcmt"),
        ("-author:smith price:*", "bc"),
        ("NOT (author:smith OR type:md)", "bcm"),
        ("author:john OR NOT author:eva", "b"),
        ("country:us", "a"),
        ("country:u*", "a"),
        ("grade:a+", "a"),
        ("grade:A", "ab"),
        ("status:done", "bc"),
        ("status:=done", "c"),
        ("doi:10.1016/S0140-6736(20)30183-5", "a"),
        ("doi:10.*", "a"),
        ("doi:10.10*", "a"),
        ("price:7.5", "b"),
        ("price:3", ""),
        ("price:>7.5", "a"),
        ("price:>=7.5", "ab"),
        ("price:<0", "c"),
        ("price:[-5 TO 1200}", "bc"),
        ("price:1..2000", "ab"),
        ("price:5-10", "b"),
        ("published_year:>2019", "b"),
        ('"published year":2020', "b"),
        ("due:2024-04", "b"),
        ("due:<2024-04-01", "a"),
        ("date:1989", "a"),
        ("date:19910409", "b"),
        ('date:"April 1991"', "b"),
        ("date:199*", "b"),
        ("date:1980s", "a"),
        ("date:1989-1991", "ab"),
        ("date:[1990 TO]", "bc"),
        ("date:[to 1991-04-09]", "ab"),
        ("date:{1989 TO 2024}", "b"),
        ("date:1990 TO 1991", "b"),
        ("date:1990 - 1991", "b"),
        ("date:[1989-1991]", "ab"),
        ("doi:https://doi.org/10.1016/S0140-6736(20)30183-5", "a"),
        ("author:\ud800", ""),
        ("date:1990..", "bc"),
        ("date:>1991", "c"),
        ("date:<=1991", "ab"),
        ("year:1991", "b"),
        ("before:1991", "a"),
        ("since:1991", "bc"),
        ('since:"April 1991"', "bc"),
        ('until:"March 1991"', "a"),
        ("date:18/10/1989", "a"),
        ("since:19/10/1989", "bc"),
        ("until:10/18/1989", "a"),
        ("until:10.18.1989", "a"),
        ("date:09.04.1991", "b"),
        ("before:4-4-1991", "a"),
        ("due:>25/03/2024", "b"),
        ("due:02/04/2024", "b"),
        ('date:>"April 1991"', "c"),
        ("after:1980s", "bc"),
        ("from:ann", "m"),
        ("From:<ann@example.org>", "m"),
        ("sender:*@example.org", "m"),
        ("from:bob", ""),
        ("to:bob@example.com", "m"),
        ("subject:lunch", "m"),
        ("title:quakes", "a"),
        ("title:qua*", "a"),
        ("type:jsonl", "abc"),
        ("type:Markdown", "t"),
        ("type:mail", "m"),
        ("Published Year:>2019", "b"),
        ("name:*.md", "t"),
        ("name:boiler", "t"),
        ('folder:"tax returns"', "t"),
        ("source:lun*", "m"),
    ],
)
def test_which_documents_pass(collection, filters, passed):
    text, found, notes = read(collection, f"Where is {filters} the river?")
    assert (text, found) == ("Where is the river?", passed)
    assert notes == ("" if passed else f"no document has {filters}")


@pytest.mark.parametrize(
    ("text", "passed", "filter"),
    [
        ("quake date: 1989", "a", "date:1989"),
        ("quake date : [1990 TO 1999]", "b", "date:[1990 TO 1999]"),
        ("quake Author: Smith", "a", "author:Smith"),
        ("quake price > 100", "a", "price:> 100"),
        ("quake year>=2000", "c", "year:>=2000"),
    ],
)
def test_a_loose_filter_is_read_in_the_evident_way(collection, text, passed, filter):
    left, found, notes = read(collection, text)
    assert (left, found) == ("quake", passed)
    assert f"was read as the filter {filter}".lower() in notes.lower()


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("date:[1990 TO", "not closed; write as in date:[1990 TO 1995]"),
        ("date: [1990 TO 1992 quake", "not closed"),
        ("date:[1990", "is no date"),
        ("date:1990 TO 1992]", "not opened"),
        ("date:[1992 TO 1990]", "write date:[1990 TO 1992]"),
        ("date:2022-13", "is no date"),
        ("date:soon", "write as in date:1991"),
        ("since:04/03/1975", "two ways; write 1975-03-04 for 4 March, or 1975-04-03 for 3 April"),
        ("date:04/03/1975", "two ways"),
        ("due:[1970 TO 04/03/1975]", "two ways"),
        ("since:25/03/75", "lacks its century; write the year first and in full, as in 1975-03-25"),
        ("since:13/13/1975", "needs numbers or dates"),
        ("price:>cheap", "needs numbers or dates"),
        ("author:[a TO c]", "needs numbers or dates"),
        ('author:"John Smith', "never closed"),
        ("author:smyth~", "use a wildcard"),
        ("autor:Smith", "`autor` is unknown in this collection; the nearest is `author`"),
        ("foldr:/home", "the nearest is `folder`"),
        ("journal:Nature", "`journal` is unknown"),
        ("dam OR author:smith", "joined to words"),
    ],
)
def test_a_malformed_filter_is_refused_with_how_to_write_it(collection, text, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        read(collection, f"river {text}")


@pytest.mark.parametrize(
    "text",
    [
        "Error: disk full",
        "std::vector<int>",
        "https://example.org/a?date:1",
        "at 10:30, 3:1",
        r"C:\Users\ann",
        "What does s3:GetObject do?",
        "arn:aws:iam::1:root",
        "Otters: a natural history",
        '"author:smith" x == y',
    ],
)
def test_ordinary_text_with_a_colon_is_left_alone(collection, text):
    assert read(collection, text) == (text, None, "")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("male:female ratio", "`male` is unknown"),
        ("dtae:1989", "the nearest is `date`"),
        ("type:string", "since a document says so"),
        ("what happens when price > 5", "`price > 5` was read as words"),
        ("How do I undo status: done in a list?", "`status: done` was read as words"),
        ("Type: mismatch in line 3", "since no document has Type:mismatch"),
        ("The last date: a novel", "a filter is written as in date:VALUE"),
        ("Who is the author: Smith or Jones?", "a filter is written as in author:VALUE"),
        ("Type: <class 'str'>", "needs numbers or dates"),
        ("name > 3", "no document has"),
        ("date: tomorrow", "is no date"),
    ],
)
def test_what_might_be_a_filter_is_said_to_be_words(collection, text, note):
    left, found, notes = read(collection, text)
    assert (left, found) == (text, None)
    assert "read as words" in notes and note in notes


def test_a_question_keeps_its_mark(collection):
    assert read(collection, "What rose (author:smith, date:1989)?")[:2] == ("What rose?", "a")
    assert read(collection, "author:smith AND what rose date:1989?")[:2] == ("what rose?", "a")


@pytest.mark.parametrize(
    ("query", "docnos"),
    [
        ("river author:smith", "a"),
        ("author:john", "ab"),
        ("NOT author:john", "cmt"),
        ("otters OR author:smith", "ac"),
        ("(dam AND date:1991) OR (otters AND date:1991)", "b"),
        ("river AND NOT type:jsonl", "m"),
        ("dam OR otters OR NOT price:<0", "b"),
        ('"river rose" author:john', "a"),
        ("title:quake date:1989", "a"),
        ("otters filter:0", "c"),
    ],
)
def test_searching(collection, query, docnos):
    for found in (collection.search(query), collection.sentences(query, fields=False)):
        assert short({hit.docno for hit in found.hits}) == docnos


def test_an_operator_without_its_side_does_not_turn_a_filter_into_words(collection):
    with pytest.raises(InputError, match="lacks one of its sides"):
        collection.search("dam OR author:smith AND")


def test_a_suggestion_keeps_the_filters(collection):
    assert collection.search("author:smith rivver").suggestion == "river author:smith"


PIECES = [
    *"()[]{}\"':*?~<>=-., ",
    " ",
    " OR ",
    " AND ",
    " NOT ",
    " TO ",
    "1990",
    "smith",
    "river",
    "filter:1",
]
PIECES += [" date:", " author:", " price:", " title:", " name:", " author:smith ", " date:1989 "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_is_read_or_refused(collection, text):
    for use in (collection.search, lambda text: read(collection, text)):
        try:
            use(text)
        except InputError as error:
            assert "\n" not in str(error)


def test_since_with_no_date_says_how_to_write_one(collection):
    assert 'as in since:"April 1991"' in collection.search("quake since:April").notes[0]
