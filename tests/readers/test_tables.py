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
from trecqa.readers.document import Unsupported
from trecqa.readers.formats import read
from trecqa.readers.tables import read_cells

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
    table = read_cells(saved("a.csv", "Export\nwords;label\nIt shut;b\n;c\nshort\n"), ["words"])
    assert table.header == ("words", "label")
    assert [(row.line, *row.cells) for row in table.rows] == [
        (3, "It shut", "b"),
        (4, "", "c"),
        (5, "short", ""),
    ]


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


def test_other_columns_are_fields(documents):
    (row,) = documents("a.csv", "id,text,Unit Price,Label,Empty,\n1,It shut.,$5,b,,x\n")
    assert row.fields == {"unit price": "$5", "label": "b"}
    nested = {
        "metadata": {"Authors": ["Voss", "Hale"]},
        "user": {"name": "Ann"},
        "vector": [0.5] * 99,
        "ok": True,
    }
    (record,) = documents("a.jsonl", json.dumps({"text": "It shut."} | nested))
    assert record.fields == {"author": "Voss; Hale", "user.name": "Ann", "ok": "true"}


def test_no_text_is_dropped_for_an_empty_column(documents):
    rows = documents(
        "a.csv",
        "title,full text,abstract,summary,notes\nT,,Short.,,Out\nT,Long.,Short.,,\nT,Short. Long.,Short.,,\n"
        "T,,,Brief.,\nT,,,,Out\n",
    )
    assert [row.text for row in rows] == ["Short.", "Short.\n\nLong.", "Short. Long.", "Brief.", ""]


def test_titles_alone_unless_the_text_has_another_name(documents):
    assert [row.title for row in documents("a.csv", "title,shelf\nOtters,B2\nHerons,C1\n")] == [
        "Otters",
        "Herons",
    ]
    with pytest.raises(InputError, match="saw title, blurb; name it with --text-column"):
        documents("a.csv", "title,blurb\nOtters,They swim in the cold rivers.\n")


EXPORTS = {  # each with the id and the date that it gives
    "pubmed.csv": (
        "PMID,Title,Authors,Citation,Journal/Book,Publication Year,Create Date,DOI\n"
        '42,Otters,"Voss, M.; Hale, T.",J Ott. 2010 Sep.,J Ott,2010,2009/03/30,10.1/x',
        "42",
        "2010-01-01",
    ),
    "scholar.csv": (
        'Authors,Title,Publication,Year,DOI\n"Voss, M.; Hale, T.; ",Otters,J Ott,2010,https://doi.org/10.1/x',
        "10.1/x",
        "2010-01-01",
    ),
    "rayyan.csv": (
        "key,title,year,month,day,journal,authors,abstract,notes,doi,keywords\n"
        'r-1,Otters,2010,9,22,J Ott,"Voss, M. and Hale, T.",,In,10.1/x     LK  - https://a.example,a;article;b',
        "r-1",
        "2010-09-22",
    ),
    "covidence.csv": (
        "Title,Authors,Abstract,Published Year,Published Month,Journal,DOI,Covidence #,Notes\n"
        'Otters,"Voss, M.; Hale, T.",,2010,Sep,J Ott,10.1/x,#1,Out',
        "10.1/x",
        "2010-09-01",
    ),
    "refworks.tsv": (
        "Reference Type\tReference Id\tAuthors, Primary\tTitle Primary\tPeriodical Full\tPub Year\t"
        "Pub Month & Day\tPub Date Free From\tAbstract\tDOI\t\n"
        "Journal Article\t9,doc:6\tVoss, M.;Hale, T.\tOtters\tJ Ott\t2010\t \t09/22\t \t10.1/x\t",
        "9,doc:6",
        "2010-09-22",
    ),
    "savedrecs.tsv": (
        "\ufeffPT\tAU\tTI\tSO\tID\tAB\tPD\tPY\tDI\tUT\tDA\n"
        "J\tVoss, M.; Hale, T.\tOtters\tJ Ott\tRIVERS\t\tSEP 22\t2010\t10.1/x\tWOS:7\t2024-07-01\t",
        "WOS:7",
        "2010-09-22",
    ),
    "csl.json": (
        '[{"id": "voss", "title": "Otters", "container-title": "J Ott", "DOI": "10.1/x", "issued": {"date-parts":'
        ' [["2010", 9, 22]]}, "author": [{"family": "Voss", "given": "M."}, {"family": "Hale", "given": "T."}]}]',
        "voss",
        "2010-09-22",
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_of_references(documents, name):
    content, id, date = EXPORTS[name]
    (row,) = documents(name, content)
    assert (row.id, row.title, row.text, row.date) == (id, "Otters", "", date)
    assert [row.fields[name] for name in ("author", "journal", "doi")] == [
        "Voss, M.; Hale, T.",
        "J Ott",
        "10.1/x",
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"train": [{"text": "A"}], "test": [{"text": "B"}], "classes": ["x", "y"]},
        {"message": "ok", "response": {"docs": [{"text": "A"}, {"text": "B"}]}},
        {"title": "Post", "body": "A", "comments": [{"text": "B"}]},
        '[{"text": "A"}]\n[{"text": "B"}]\n',
    ],
    ids=range(4),
)
def test_every_array_is_read(documents, content):
    found = documents("a.json", content if isinstance(content, str) else json.dumps(content))
    assert [each.text for each in found] == ["A", "B"]


SENTENCE = "They swim in the cold rivers."


def test_arrays_of_sentences(documents):
    found = documents("a.json", json.dumps({"train": [SENTENCE], "test": [SENTENCE * 2], "classes": ["x"]}))
    assert [each.text for each in found] == [SENTENCE, SENTENCE * 2]


@pytest.mark.parametrize(
    ("name", "content", "where"),
    [
        ("a.json", json.dumps({"a": [{"text": "A"}], "b": [{"blurb": SENTENCE}]}), "b: wanted a field"),
        (
            "a.xlsx",
            xlsx([["text"], ["A"]], [["blurb"], [SENTENCE]], [["n"], [1]]),
            "sheet S1, line 1: wanted a col",
        ),
    ],
    ids=["array", "sheet"],
)
def test_prose_that_is_left_out_is_named(saved, name, content, where):
    unread = []
    assert [each.text for each in read(saved(name, content), skip=unread.append)] == ["A"]
    assert [str(error)[: len(where)] for error in unread] == [where]


def test_the_cells_of_every_sheet(saved):
    book = xlsx([["text", "label"], ["A", "x"]], [["Prices"], [1]], [["Label", "n", "Review"], ["y", 2, "B"]])
    table = read_cells(saved("a.xlsx", book), ["label"])
    assert table.header == ("text", "label", "n")
    assert table.rows == [(2, ("A", "x", ""), "S0"), (2, ("B", "y", "2"), "S2")]


def test_a_summary_beside_a_description_is_text(documents):
    (row,) = documents(
        "jira.csv", "Summary,Issue key,Description,Comment\nLogin fails,AB-1,It hangs.,Wontfix\n"
    )
    assert (row.id, row.text, row.fields) == ("AB-1", "Login fails\n\nIt hangs.", {"comment": "Wontfix"})


@pytest.mark.parametrize(
    ("table", "texts"),
    [("Item;Cost\nFood;12", ["Item; Cost\n\nItem: Food; Cost: 12"]), ("id,text\n1,A\n2,B", ["A", "B"])],
)
def test_an_attached_table_is_read_whatever_its_columns(documents, table, texts):
    mail = "Subject: Bill\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/csv; name=a.csv\n\n"
    assert [each.text for each in documents("a.eml", f"{mail}{table}\n--b--\n")[1:]] == texts
