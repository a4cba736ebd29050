"""Cells as a spreadsheet shows them. LibreOffice writes the workbooks, and is the oracle."""

import json
from codecs import BOM_UTF8
from io import BytesIO
from xml.sax.saxutils import quoteattr
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import xlsx, zipped
from trecqa.errors import InputError
from trecqa.readers.number_formats import formatted
from trecqa.readers.tables import read_cells

SHOWN = [
    (0.075, "0.00%", "7.50%"),
    (1200.5, '"$"#,##0.00;("$"#,##0.00)', "$1,200.50"),
    (-5, '"$"#,##0.00;("$"#,##0.00)', "($5.00)"),
    (-1234.565, r"#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]", "-1,234.57 €"),
    (2.5, "0", "3"),
    (-0.001, "0.0", "0.0"),
    (501, "00000", "00501"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (1234567, '0.0,,"M"', "1.2M"),
    (12345, "0.00E+00", "1.23E+04"),
    (2.5, "# ?/?", "2 1/2"),
    (2.5, '0.0# "kg"', "2.5 kg"),
    (0.1 + 0.2, "General", "0.3"),
    (1234567890123, "General", "1234567890123"),
]
# Run headless, LibreOffice 7.4 ignores a byte-order mark, and must be told that a file is UTF-8.
AS_UTF8 = "--infilter=Text - txt - csv (StarCalc):44,34,76"


@pytest.mark.parametrize(("number", "code", "shown"), SHOWN)
def test_number_formats(number, code, shown):
    assert formatted(number, code) == shown


def styled_xlsx():
    """A row for each of those numbers, the first of them hidden as by a filter."""
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    codes = "".join(
        f"<numFmt numFmtId='{200 + n}' formatCode={quoteattr(each[1])}/>" for n, each in enumerate(SHOWN)
    )
    styles = "".join(f'<xf numFmtId="{200 + n}" applyNumberFormat="1"/>' for n in range(len(SHOWN)))
    rows = "".join(
        f'<row r="{n + 2}" hidden="{int(not n)}"><c r="A{n + 2}" s="{n + 1}"><v>{each[0]}</v></c></row>'
        for n, each in enumerate(SHOWN)
    )
    header = '<row r="1"><c r="A1" t="inlineStr"><is><t>text</t></is></c></row>'
    with ZipFile(BytesIO(xlsx([]))) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles"
    links, link = "xl/_rels/workbook.xml.rels", f'<Relationship Id="s" Type="{kind}" Target="styles.xml"/>'
    types = (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml"'
        ' ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>'
    )
    return zipped(
        parts
        | {
            "[Content_Types].xml": types,
            links: parts[links].replace("</Rel", f"{link}</Rel"),
            "xl/workbook.xml": parts["xl/workbook.xml"].replace("<workbook", f"<workbook {space}"),
            "xl/styles.xml": f'<styleSheet {space}><numFmts>{codes}</numFmts><cellXfs><xf numFmtId="0"/>{styles}'
            "</cellXfs></styleSheet>",
            "xl/worksheets/sheet0.xml": f'<worksheet {space}><cols><col min="1" max="1" width="40"/></cols>'
            f"<sheetData>{header}{rows}</sheetData></worksheet>",
        }
    )


def test_cells_read_as_they_are_shown(documents):
    assert [row.text for row in documents("a.xlsx", styled_xlsx())] == [shown for _, _, shown in SHOWN]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_as_libreoffice_saves_them(saved, libreoffice, suffix):
    table = read_cells(libreoffice(saved("a.xlsx", styled_xlsx()), suffix), ["text"])
    assert [row.cells[0] for row in table.rows] == [shown for _, _, shown in SHOWN]


def test_a_password_is_named(documents):
    manifest = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
    book = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": manifest}
    with pytest.raises(InputError, match="protected by a password"):
        documents("a.ods", zipped(book | {"content.xml": b"\x9c\x01"}))


def test_a_spreadsheet_shows_what_search_wrote(in_process, tmp_path, libreoffice):
    titles = ["Zürich’s otter, “Łucja”", "水獺 otter; Ωμέγα 🦦", "=1+1 otter"]
    records = [
        {"id": n, "title": title, "text": "An otter.", "author": "Vöß, M."} for n, title in enumerate(titles)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    in_process("index", "a.jsonl", "--defer-tags")
    in_process("search", "otter", "--no-meaning", "-o", "hits.csv")
    assert (tmp_path / "hits.csv").read_bytes().startswith(BOM_UTF8)
    table = read_cells(libreoffice(tmp_path / "hits.csv", "xlsx", AS_UTF8), ["title"])
    rows = [dict(zip(table.header, row.cells, strict=True)) for row in table.rows]
    assert {row["title"] for row in rows} == {*titles[:2], "'=1+1 otter"}
    assert {row["author"] for row in rows} == {"Vöß, M."}


def test_a_spreadsheet_shows_what_classify_wrote(in_process, tmp_path, libreoffice):
    rows = [
        f"{text} {n},{label}"
        for text, label in [("Refund my bill", "Gebühr"), ("Otters swim", "水獺")]
        for n in range(3)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "b.csv").write_text("text\nŁucja’s otter swims\n")
    in_process("topic", "import", "a.csv")
    in_process("classify", "b.csv", "-o", "sorted.csv")
    assert (tmp_path / "sorted.csv").read_bytes().startswith(BOM_UTF8)
    table = read_cells(libreoffice(tmp_path / "sorted.csv", "xlsx", AS_UTF8), ["text"])
    assert (table.header[0], table.rows[0].cells[:2]) == ("text", ("Łucja’s otter swims", "水獺"))


@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.lists(st.sampled_from([*'0#?.,;%/ "\\_*@-[]8', "E+0", "[>5]", "[$€-1]", "General"])).map("".join),
)
def test_any_format_shows_any_number(number, code):
    assert len(formatted(number, code)) < 2000
