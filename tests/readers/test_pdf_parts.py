"""What a PDF holds beside its pages' plain text: entries, comments, scans, accents and metadata."""

from io import BytesIO

import pytest
from pypdfium2 import PdfDocument

from tests.readers.samples import column, pdf
from trecqa.errors import InputError
from trecqa.readers.formats import read

PROSE = column(
    ["The river rises in the hills and runs south through", "three towns before it meets the sea."]
)
TITLED = [(72, 760, "River Works", "B 20"), *PROSE]
# Closes the text object, draws an image over the page, and opens another.
SCAN = [(0, 0, ") Tj ET q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q BT (")]


def amended(content, info="", annotations=(), trailer=""):
    """Annotations go on the first page. PDFium finds the objects again, though their offsets have moved."""
    listed = " ".join(f"{100 + at} 0 R" for at in range(len(annotations)))
    added = "".join(f"{at} 0 obj\n<<{each}>>\nendobj\n" for at, each in enumerate([info, *annotations], 99))
    text = content.decode("cp1252").replace("/Type/Page/", f"/Annots[{listed}]/Type/Page/", 1)
    text = text.replace("/Type/Catalog", f"/Type/Catalog/AcroForm<</Fields[{listed}]>>")
    return (
        text.replace("xref\n0", f"{added}xref\n0")
        .replace("/Root", f"{trailer}/Info 99 0 R/Root")
        .encode("cp1252")
    )


def field(x, y, rest):
    return f"/Subtype/Widget/T(f{x}{y})/Rect[{x} {y - 3} {x + (10 if '/Btn' in rest else 90)} {y + 10}]{rest}"


def test_entries_follow_their_labels(documents, sentences):
    labels = [
        (72, 640, "Name: __________________ Town: _________"),
        (72, 600, "Reason"),
        (90, 540, "Owner"),
        (190, 540, "Tenant"),
        (72, 500, "Gate"),
        (72, 460, "Password"),
    ]
    box = "/FT/Btn/AP<</N<</Yes 99 0 R>>>>"
    fields = [
        field(105, 640, "/FT/Tx/V(Ana Ruiz)"),
        field(240, 640, "/FT/Tx/V<FEFF005A00FC0072>"),
        field(72, 584, "/FT/Tx/V(A leak)"),
        field(72, 540, f"{box}/V/Off/AS/Off"),
        field(172, 540, f"{box}/V/Yes/AS/Yes"),
        field(130, 500, "/FT/Ch/Ff 131072/Opt[[(n)(North)][(s)(South)]]/V(s)"),
        field(130, 460, "/FT/Tx/Ff 8192/V(secret)"),
        field(72, 300, "/FT/Tx/TU(Remarks)/V(Call first)"),
        field(72, 200, "/FT/Tx/F 2/V(hidden)"),
    ]
    (document,) = documents("a.pdf", amended(pdf(PROSE + labels), annotations=fields))
    assert sentences(document)[1:] == [
        "Name: Ana Ruiz",
        "Town: Zür",
        "Reason: A leak",
        "Owner",
        "☒ Tenant",
        "Gate: South",
        "Password",
        "Remarks: Call first",
    ]


def test_comments_end_their_page(documents):
    added = [
        "/Subtype/Text/Rect[0 0 9 9]/Contents(Which towns?)",
        "/Subtype/Popup/Rect[0 0 9 9]/Contents(Which towns?)",
        "/Subtype/FreeText/Rect[400 697 500 710]/Contents(Too long)",
        "/Subtype/FreeText/Rect[110 637 200 650]/Contents(Ana)",
    ]
    content = pdf([*PROSE, (72, 640, "Signed:")], column(["The end."]))
    (document,) = documents("a.pdf", amended(content, annotations=added))
    first, second = document.text[: document.pages[1]], document.text[document.pages[1] :]
    assert (first.split("\n\n")[1:], second) == (["Signed: Ana", "Which towns?", "Too long", ""], "The end.")


@pytest.mark.parametrize(
    ("pages", "named"),
    [
        ([TITLED, SCAN, SCAN, [], PROSE, SCAN], ["pages 2-3, 6 have no text"]),
        ([TITLED, *([*SCAN, (72, 20, f"Archive copy {n}")] for n in (1, 2))], ["pages 2-3 have no text"]),
        ([TITLED, [*SCAN, (72, 20, "Figure 1: The dam")], []], []),
    ],
)
def test_scanned_pages_are_named(saved, pages, named):
    unread = []
    (document,) = read(saved("a.pdf", pdf(*pages)), skip=unread.append)
    assert document.title == "River Works"
    assert list(map(str, unread)) == [
        f"{each}, only a picture; scanned pages need OCR first" for each in named
    ]


@pytest.mark.parametrize(
    ("handler", "cause"), [("Standard", "a password"), ("Adobe.PubSec", "a certificate")]
)
def test_encryption_is_named(documents, handler, cause):
    lock = f"/Encrypt<</Filter/{handler}/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    with pytest.raises(InputError, match=cause):
        documents("a.pdf", amended(pdf(PROSE), trailer=lock))


def test_attached_files_are_documents(saved):
    holder, buffer, unread = PdfDocument(pdf(TITLED)), BytesIO(), []
    for name, content in {"a.txt": b"The gate is shut.", "b.pdf": b"%PDF-1.4", "c.png": b"x"}.items():
        holder.new_attachment(name).set_data(content)
    holder.save(buffer)
    _, attached = read(saved("a.pdf", buffer.getvalue()), skip=unread.append)
    assert (attached.member, attached.text) == ("a.txt", "The gate is shut.")
    assert [str(error)[:20] for error in unread] == ["b.pdf: it is damaged"]


@pytest.mark.parametrize(
    ("drawn", "shown"),
    [
        ("Schr) Tj [(¨) 445 (odinger)] TJ (", "Schrödinger"),
        ("C) Tj [530 (¸) -197 (elik)] TJ (", "Çelik"),
        ("don´t say `a`", "don´t say `a`"),
    ],
)
def test_an_accent_that_is_drawn_on_a_letter(documents, drawn, shown):
    assert documents("a.pdf", pdf(column([drawn])))[0].text == shown


def test_the_ligatures_of_a_bitmap_font(documents):
    bitmap = (
        f"/Subtype/Type3/FontMatrix[.01 0 0 .01 0 0]/FontBBox[0 0 50 70]/FirstChar 0/Widths[{'50 ' * 128}]"
    )
    content = pdf(column([r"The \034rst o\036ce"])).replace(
        b"/Subtype/Type1/BaseFont/Helvetica/", f"{bitmap}/X".encode()
    )
    assert documents("a.pdf", content)[0].text == "The first office"


@pytest.mark.parametrize(
    "junk",
    [
        "()",
        "(CMR10)",
        "(paper)",
        "(Untitled Document 2)",
        "(Microsoft Word - works final)",
        "(river works.indd)",
        "(PowerPoint Presentation)",
        "<FEFF0041D8000020>",
        "/Name",
    ],
)
def test_a_junk_title_gives_way_to_the_one_shown(documents, junk):
    assert documents("a.pdf", amended(pdf(TITLED), f"/Title{junk}"))[0].title == "River Works"


@pytest.mark.parametrize(
    ("info", "page", "title"),
    [
        ("/Title(A survey of 1911)", TITLED, "A survey of 1911"),
        ("/Title(Survey)", PROSE, "Survey"),
        ("/Title(CMR10)", PROSE, ""),
        ("", [(72, 740, "River works of 1911"), *PROSE], "River works of 1911"),
        ("", [(72, 780, "Water", "R 21"), *TITLED], "River Works"),
    ],
)
def test_titles(documents, info, page, title):
    assert documents("a.pdf", amended(pdf(page), info))[0].title == title


@pytest.mark.parametrize(
    ("info", "date"),
    [
        ("/CreationDate(D:20210304233000-02'00')/ModDate(D:2024)", "2021-03-05T01:30:00"),
        ("/CreationDate(D:20210304120000Z00'00')", "2021-03-04T12:00:00"),
        ("/CreationDate(D:202103)", "2021-03-01"),
        ("/CreationDate(2021-03-04)", "2021-03-04"),
        ("/CreationDate(Thu Mar 4 2021)", "2021-03-04"),
        ("/CreationDate(D:19700101000000Z)/ModDate(D:20210304)", "2021-03-04"),
        ("/CreationDate(D:00000000000000)", None),
        ("", None),
    ],
)
def test_the_date(documents, info, date):
    assert documents("a.pdf", amended(pdf(PROSE), info))[0].date == date


@pytest.mark.parametrize(
    ("info", "line", "fields"),
    [
        (
            "/Author(Ana Ruiz and Tom Hale)/Keywords(dams, old weirs)",
            "",
            {"author": "Ana Ruiz; Tom Hale", "keywords": "dams; old weirs"},
        ),
        (
            "/Author(Ruiz, Ana)",
            "(https://doi.org/10.1234/rw.7).",
            {"author": "Ruiz, Ana", "doi": "10.1234/rw.7"},
        ),
        ("/Author(anonymous)/Subject(Water 3, doi:10.1234/rw.8)", "", {"doi": "10.1234/rw.8"}),
    ],
)
def test_fields(documents, info, line, fields):
    assert documents("a.pdf", amended(pdf([*PROSE, (72, 600, line)]), info))[0].fields == fields
