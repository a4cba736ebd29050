"""Tables and JSON records, which share the names of their columns and the spellings of their dates."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import xlsx
from trecqa.errors import InputError
from trecqa.readers.dates import parse_date
from trecqa.readers.document import Columns, Unsupported
from trecqa.readers.tables import read_cells, read_table

EXPECTED = [("1", "Café", "It opened, at last.", "2024-02-01"), ("2", "Mill", "It shut.", "2024-02-13")]
CLEAN = 'id,title,text,date,label\n1,Café,"It opened, at last.",2024-02-01,a\n2,Mill,It shut.,2024-02-13,b\n'
MESSY = (
    "\ufeffSummary;;;\r\nDate;today\r\n\r\n ID ;Title;Abstract;Published\r\n;;;\r\n"
    "1;Café;It opened, at last.;01/02/2024\r\n\r\n2;Mill;It shut.;13/02/2024\r\n"
)
RECORDS = [dict(zip(("_id", "title", "text", "date"), row, strict=True)) for row in EXPECTED]
SHEET = [["Report"], ["id", "title", "body", "date"], [1, *EXPECTED[0][1:3], 45323], [2, *EXPECTED[1][1:]]]
FORMS = {
    "clean.csv": CLEAN,
    "messy.csv": MESSY,
    "windows.csv": CLEAN.encode("cp1252"),
    "wide.tsv": MESSY[1:].replace(";", "\t").encode("utf-16"),
    "book.xlsx": xlsx([["Prices"], [1, 2]], SHEET),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "array.jsonl": json.dumps(RECORDS),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 2, "items": RECORDS}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_documents(documents, name):
    assert [(each.id, each.title, each.text, each.date) for each in documents(name, FORMS[name])] == EXPECTED


def test_named_columns(documents):
    (row,) = documents("a.csv", "no,fault,cure,text\n7,It leaks,Seal it,x\n", id="No", text="fault, cure")
    assert (row.id, row.text) == ("7", "It leaks\n\nSeal it")


def test_a_row_whose_labels_look_like_names_is_not_the_header(documents):
    found = documents("a.csv", ",text,kind,form\n0,Good,article,review\n")
    assert [each.text for each in found] == ["Good"]


def test_tsv_with_and_without_quoting(documents):
    found = documents("a.tsv", 'id\ttext\n1\t"Stop," she said\n2\t"never closed\n3\tplain\n4\t"two\nlines"\n')
    assert [each.text for each in found] == ['"Stop," she said', '"never closed', "plain", "two\nlines"]
    assert [each.line for each in found] == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,blurb\n1,x\n", "line 1: wanted a column named text.*saw id, blurb"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quote is not closed"),
        ("a.csv", "text,date\na,2024-01-01\nb,01/02/2024\n", "line 3: the date 01/02/2024 .* :dmy"),
        (
            "a.jsonl",
            '{"text": "a"}\n{"id": 7, "blurb": "x"}',
            "line 2: wanted a field named text.*saw id, blurb",
        ),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: it is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n7', "line 2: wanted a JSON object"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}', "line 3: it is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=range(10),
)
def test_faults_name_their_cause(documents, name, content, message):
    with pytest.raises(InputError, match=message):
        documents(name, content)


def test_a_named_column_must_be_there(documents):
    with pytest.raises(InputError, match="wanted a column named ref, but saw id, title"):
        documents("a.csv", CLEAN, id="ref")


def test_settings_in_json_are_unsupported_and_not_a_failure(documents):
    with pytest.raises(Unsupported):
        documents("settings.json", '{"theme": "dark"}')


@pytest.mark.parametrize(("order", "date"), [(":dmy", "2024-02-01"), ("date:mdy", "2024-01-02")])
def test_the_order_of_a_date_can_be_given(documents, order, date):
    assert documents("a.csv", "text,date\nb,01/02/2024\n", date=order)[0].date == date


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *[
            (each, "2024-03-05")
            for each in ("2024/3/5", "20240305", "5 March 2024", "Mar 5th, 2024", "5-Mar-24")
        ],
        ("2024-03-05T23:30:00-02:00", "2024-03-06T01:30:00"),
        ("Tue, 5 Mar 2024 10:00:00 +0100", "2024-03-05T09:00:00"),
        ("1709632800000", "2024-03-05T10:00:00"),
        ("Spring 2024", "2024-01-01"),
        ("n/a", None),
        ("12", None),
    ],
)
def test_spellings_of_dates(written, date):
    assert parse_date(written) == date


def test_json_text_is_stored_as_it_is(documents):
    (record,) = documents("a.jsonl", '{"id": 0, "text": " a\\n\u2028b\\u0000\\ud800 ", "title": null}')
    assert (record.id, record.title, record.text) == ("0", "", " a\n\u2028b ")


def test_a_table_keeps_its_own_cells(saved):
    table = read_table(saved("a.csv", "Export\nwords;label\nIt shut;b\n;c\nshort\n"), Columns(text="words"))
    assert table.header == ("words", "label")
    assert [(row.line, *row.cells) for row in table.rows] == [
        (3, "It shut", "b"),
        (4, "", "c"),
        (5, "short", ""),
    ]
    assert [each.text for each in table.documents] == ["It shut", "", "short"]


def test_a_table_of_other_things(saved):
    table = read_cells(saved("a.csv", "My words, 2024\nTerm;Synonyms\notter;lutra\n"), ["term"])
    assert (table.header, table.rows[0].cells) == (("Term", "Synonyms"), ("otter", "lutra"))


@given(st.lists(st.text('x,;|\t"\n é').map(lambda text: f"a{text}")), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(documents, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [each.text for each in documents("a.csv", file.getvalue())] == texts


@pytest.mark.parametrize("text", ['"open', '"say ""no', '5"\t"open'])
def test_an_unclosed_quote_in_each_row_of_a_long_tsv(documents, text):
    """In quadratic time, this would not end."""
    rows = documents("a.tsv", "id\ttext\tnote\n" + "".join(f"{n}\t{text}\n" for n in range(40_000)))
    assert [(row.id, row.text) for row in rows] == [(str(n), text.split("\t")[0]) for n in range(40_000)]


def test_a_quoted_cell_after_an_unclosed_quote(documents):
    rows = documents("a.tsv", 'text\n"open\nplain\n"two\nlines"\n')
    assert [(row.line, row.text) for row in rows] == [(2, '"open'), (3, "plain"), (4, "two\nlines")]
