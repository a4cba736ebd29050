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


def texts(*runs):
    return "".join(each if each.startswith("<") else f"<r><t>{each}</t></r>" for each in runs)


def test_all_that_a_person_sees(outline):
    field = '<r><fldChar w:fldCharType="begin"/><instrText>AUTHOR</instrText></r><r><t>Ana</t></r>'
    box = f"<r><pict><txbxContent><p>{texts('Boxed.')}</p></txbxContent></pict></r>"
    choice = '<ddList><result w:val="1"/><listEntry w:val="no"/><listEntry w:val="yes"/></ddList>'
    body = texts(
        field,
        f"<fldSimple>{texts(', 1902')}</fldSimple><sdt><sdtContent>{texts(', signed: ')}</sdtContent></sdt>",
        f"<r><fldChar><ffData>{choice}</ffData></fldChar></r><ins>{texts('.')}</ins>",
        "<del><r><delText>Cut.</delText></r></del><r><rPr><vanish/></rPr><t>Hidden.</t></r>",
        f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>",
    )
    parts = {
        "header1": "Acme",
        "header2": "Acme",
        "footer1": "Page 1 of 9",
        "footer2": "Draft",
        "comments": "Why?",
    }
    content = docx(f"<p>{body}</p>", **{name: f"<p>{texts(text)}</p>" for name, text in parts.items()})
    seen = ["Acme", "Ana, 1902, signed: yes.", "Boxed.", "Why?", "Draft"]
    assert outline("a.docx", content) == [f"paragraph: {text}" for text in seen]


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<oMath>{texts('n=')}<sSup><e>{texts('10')}</e><sup>{texts('6')}</sup></sSup></oMath>", "n=10^6"),
        (
            f"<oMath>{texts('1')}<f><fPr/><num>{texts('1')}</num><den>{texts('a+b')}</den></f></oMath>",
            "1 1/(a+b)",
        ),
        (f"<oMath><rad><deg/><e><d><e>{texts('x')}</e></d></e></rad></oMath>", "√(x)"),
        (
            f'<oMath><nary><naryPr><chr w:val="∑"/></naryPr><sub>{texts("i=1")}</sub><sup/><e>{texts("x")}</e></nary>'
            "</oMath>",
            "∑_(i=1) x",
        ),
        (texts("5 ", '<r><sym w:font="Symbol" w:char="F06D"/></r>', "g"), "5 μg"),
        (texts('<r><rPr><rFonts w:ascii="Symbol"/></rPr><t>a</t></r>', "-helix"), "α-helix"),
    ],
)
def test_equations_and_symbols(documents, xml, text):
    assert documents("a.docx", docx(f"<p>{xml}</p>"))[0].text == text


def test_clauses_and_headings_have_their_numbers(outline):
    numbering = (
        '<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><numFmt w:val="upperRoman"/><lvlText w:val="%1"/></lvl>'
        '<lvl w:ilvl="1"><lvlText w:val="%1.%2"/></lvl></abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num>'
    )
    styles = (
        '<style w:styleId="H"><name w:val="heading 1"/><pPr><numPr><numId w:val="1"/></numPr></pPr></style>'
        '<style w:styleId="C"><pPr><numPr><ilvl w:val="1"/><numId w:val="1"/></numPr></pPr></style>'
    )
    content = docx(
        ("H", "Rent"), ("C", "Pay."), ("H", "Pets"), ("C", "None."), numbering=numbering, styles=styles
    )
    assert outline("a.docx", content) == [
        "heading 1: I Rent",
        "item 1: I.1 Pay.",
        "heading 1: II Pets",
        "item 1: II.1 None.",
    ]


def test_a_cell_that_spans_rows_is_in_each(outline):
    merged = (
        f'<tc><tcPr><vMerge w:val="restart"/></tcPr><p>{texts("Day")}</p></tc>',
        "<tc><tcPr><vMerge/></tcPr></tc>",
    )
    rows = "".join(
        f"<tr>{cell}<tc><p>{texts(price)}</p></tc></tr>" for cell, price in zip(merged, "57", strict=True)
    )
    assert outline("a.docx", docx(f"<tbl>{rows}</tbl>")) == ["row: Day; 5", "row: Day; 7"]
