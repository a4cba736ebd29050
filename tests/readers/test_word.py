import pytest

from tests.readers.samples import docx


def test_docx(documents, outline):
    content = docx(("Heading1", "Staff"), ("Normal", "Ana & Tom <both>."))
    assert documents("a.docx", content)[0].title == "Staff"
    assert outline("a.docx", content) == ["heading 1: Staff", "paragraph: Ana & Tom <both>."]


def table(properties="", cell="", run=""):
    def row(texts, cell="", run=""):
        return "".join(
            f"<tc><tcPr>{cell}</tcPr><p><r><rPr>{run}</rPr><t>{text}</t></r></p></tc>" for text in texts
        )

    rows = row(["Name", "Role"], cell, run), row(["Ana", "Chair"])
    return f"<tbl><tblPr>{properties}</tblPr><tr>{rows[0]}</tr><tr>{rows[1]}</tr></tbl>"


NAMED, BARE = ["header: Name; Role", "row: Name: Ana; Role: Chair"], ["row: Name; Role", "row: Ana; Chair"]


@pytest.mark.parametrize(
    ("xml", "blocks"),
    [
        (table(run="<b/>"), NAMED),
        (table(cell='<shd w:fill="D9D9D9"/>'), NAMED),
        (table('<tblStyle w:val="Light"/><tblLook w:val="04A0"/>'), NAMED),
        (table('<tblStyle w:val="Light"/><tblLook w:firstRow="0"/>'), BARE),
        (table(), BARE),
    ],
)
def test_a_first_row_that_is_styled_as_a_header(outline, xml, blocks):
    styles = '<style w:type="table" w:styleId="Light"><tblStylePr w:type="firstRow"/></style>'
    assert outline("a.docx", docx(xml, styles=styles)) == blocks


def test_a_list_counts_on_after_a_paragraph(outline):
    numbering = (
        '<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><start w:val="3"/><numFmt w:val="decimal"/></lvl>'
        '</abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num>'
    )
    item = '<p><pPr><numPr><ilvl w:val="0"/><numId w:val="1"/></numPr></pPr><r><t>Turn</t></r></p>'
    content = docx(item, ("Normal", "Wait."), item, numbering=numbering)
    assert outline("a.docx", content) == ["item: 3. Turn", "paragraph: Wait.", "item: 4. Turn"]


def test_a_superscript(outline):
    xml = '<p><r><t>10</t></r><r><rPr><vertAlign w:val="superscript"/></rPr><t>6</t></r><r><t> cells</t></r></p>'
    assert outline("a.docx", docx(xml)) == ["paragraph: 10^6 cells"]


def test_bold_lines_are_the_headings_of_a_file_with_no_styles(outline):
    bold, text = "<p><r><rPr><b/></rPr><t>Purpose</t></r></p>", ("Normal", "To guide.")
    assert outline("a.docx", docx(bold, text)) == ["heading 6: Purpose", "paragraph: To guide."]
    assert outline("a.docx", docx(("Heading1", "Rules"), bold, text))[1] == "paragraph: Purpose"
