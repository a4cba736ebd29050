"""Finding a table's header and separator."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trecqa.errors import InputError

WORDS = st.sampled_from(["otter", "Zürich", "It leaks", "7", "article", "comment", "title", "id", "text"])
JOINTS = st.sampled_from([" ", ",", ", ", ";", "|", "\t", "\n", '"', ' "'])
CELLS = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    WORDS,
    st.lists(st.tuples(JOINTS, WORDS), max_size=3),
)
OTHERS = ["Ticket", "Kind", "label", "Authors, Primary", "keywords", "Price; net", "Q1"]
ABOVE = [
    [],
    [["Report"]],
    [["Tickets, 2024"], []],
    [["Summary"], []],
    [["Exported:", "2024-01-05"], []],
    [[], []],
]


@settings(max_examples=200)
@given(
    st.data(),
    st.sampled_from(["text", "Abstract", "Problem"]),
    st.lists(st.sampled_from(OTHERS), unique=True, max_size=3),
    st.sampled_from(ABOVE),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_any_table_reads_back_or_is_refused_as_ambiguous(
    documents, data, text, others, above, separator, quoting, line_end, padded
):
    header = data.draw(st.permutations([text, *others]))
    cells = st.tuples(*(CELLS if name == text else CELLS | st.just("") for name in header))
    rows = data.draw(st.lists(cells.filter(lambda row: list(row) != header), min_size=1, max_size=4))
    above = [row + [""] * (len(header) - len(row)) * padded for row in above]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*above, header, *rows])
    try:
        found = documents("a.csv", file.getvalue(), **{"text": text} if text == "Problem" else {})
    except InputError as error:
        assert "ambiguous" in str(error)
    else:
        assert [each.text for each in found] == [row[header.index(text)] for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        "key,title,abstract,keywords\nr-1,Otters,A,animal;article;diet\nr-2,Herons,B,bird;article;diet\n",
        '"SEARCH QUERY","otter:ti"\n--------\n\n"Title","Author Names","Abstract"\n"x","y","A"\n"z",,"B"\n',
        "Title,My report\nAuthor,Ann\n\nid,text\n1,A\n2,B\n",
        "Summary\n\nid;text\n1;A\n2;B\n",
        "Summary,,\nTicket,Kind,Body\n1,comment,A\n2,title,B\n",
        ",Person,,Answer\nNo,Age,Town,Comment\n1,20,Graz,A\n2,30,Linz,B\n",
        "# Exported by Ann, 5 March\n# Two rows\nid,text\n1,A\n2,B\n",
        "Export, 2024\nid;text\n1;A\n2;B\n",
        "sep=:\nid:text\n1:A\n2:B\n",
        ",text\nx,A\ny,B\n",
        "id,text,\nx,A,comment\ny,B,review\n",
        "text,2020,2021\nA,n/a,comment\nB,1,2\n",
        "id,text\r\r\n1,A\r\r\n\r\r\n2,B\r\r\n",
        "text,kind\nA,review\ntext,kind\nB,comment\n",
        "Authors, Primary\tAbstract\nVoss, M.\tA\nHale, T.\tB\n",
        'id,text\n="007",="A"\n="008",B\n',
    ],
)
def test_tables_that_are_not_ambiguous(documents, content):
    assert [each.text for each in documents("a.csv", content)] == ["A", "B"]


def test_one_column_needs_no_quotes(documents):
    found = documents("a.csv", 'text\nHello, world\nYes; no\n"One\nmore"\n')
    assert [each.text for each in found] == ["Hello, world", "Yes; no", "One\nmore"]


@pytest.mark.parametrize(
    "rows",
    [
        "1,comment,It leaks\n2,bug,It broke\n",
        "T1,bug,It broke\nT2,comment,It leaks\nT3,title,text\n",
        "T1,bug,a;comment;b\nT2,bug,c;d;e\n",
        "T1,bug,It broke\nT2,comment,It leaks, badly\n",
    ],
)
def test_a_row_of_data_is_never_the_header(documents, rows):
    with pytest.raises(InputError, match=r"saw Ticket, Kind, Problem; name it|line 3: the row has 4 cells"):
        documents("a.csv", f"Ticket,Kind,Problem\n{rows}")


@pytest.mark.parametrize(
    ("content", "column", "texts"),
    [
        ("Project,Apollo\nid,text\nx,A\n", "text", ["A"]),
        ("Project,Apollo\nid,text\nx,A\n", "Apollo", ["text", "A"]),
        ("text\nA;comment\nB;C\n", "text", ["A;comment", "B;C"]),
    ],
)
def test_naming_the_text_settles_what_is_ambiguous(documents, content, column, texts):
    with pytest.raises(InputError, match=r"line 1: it is ambiguous .* --text-column"):
        documents("a.csv", content)
    assert [each.text for each in documents("a.csv", content, text=column)] == texts


def test_in_one_column_a_cell_may_say_comment(documents):
    assert [each.title for each in documents("a.csv", "title\nOtters\ncomment\n")] == ["Otters", "comment"]
