"""Slides, OpenDocument, RTF and books."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import compound_file, docx, xlsx, zipped
from trecqa.errors import InputError
from trecqa.readers import source
from trecqa.readers.formats import read

OFFICE = "http://schemas.openxmlformats.org"
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style", "table", "meta", "presentation")},
        **{"fo": "xsl-fo-compatible", "draw": "drawing"},
    }.items()
)
REPORT = f"""<?xml version="1.0"?><office:document {ODF} office:mimetype="application/vnd.oasis.opendocument.text">
<office:meta><meta:initial-creator>Ana Ruiz</meta:initial-creator><meta:keyword>dams</meta:keyword>
<meta:creation-date>2021-03-04T00:00:00</meta:creation-date></office:meta>
<office:styles><style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"/>
</office:styles><office:automatic-styles><style:page-layout style:name="A4"/>
<style:style style:name="T1" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="T2" style:family="text"><style:text-properties text:display="none"/></style:style>
<style:style style:name="T3" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
<text:list-style style:name="L1"><text:list-level-style-number text:level="1" style:num-format="1"
style:num-suffix="."/></text:list-style></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
<style:header><text:p>Acme</text:p></style:header></style:master-page></office:master-styles>
<office:body><office:text><text:h text:style-name="Heading_20_1" text:outline-level="1">Łódź dam</text:h>
<text:p>It held 10<text:span text:style-name="T1">6</text:span> tons in 1990<text:note text:note-class="footnote">
<text:note-citation>1</text:note-citation><text:note-body><text:p>Or so.</text:p></text:note-body></text:note
>.<text:span text:style-name="T2">Hidden.</text:span></text:p>
<text:list text:style-name="L1"><text:list-item><text:p>Fill</text:p></text:list-item></text:list><text:p>Wait.</text:p>
<text:list text:style-name="L1" text:continue-numbering="true"><text:list-item><text:p>Drain</text:p></text:list-item>
</text:list><table:table><table:table-column table:number-columns-repeated="2"/><table:table-row>
<table:table-cell><text:p><text:span text:style-name="T3">Name</text:span></text:p></table:table-cell>
<table:table-cell><text:p><text:span text:style-name="T3">Role</text:span></text:p></table:table-cell>
</table:table-row><table:table-row><table:table-cell><text:p>Ana</text:p></table:table-cell>
<table:table-cell><text:p>Chair</text:p></table:table-cell></table:table-row></table:table>
</office:text></office:body></office:document>"""
BLOCKS = [
    "paragraph: Acme",
    "heading 1: Łódź dam",
    "paragraph: It held 10^6 tons in 1990.",
    "item: 1. Fill",
    "paragraph: Wait.",
    "item: 2. Drain",
    "header: Name; Role",
    "row: Name: Ana; Role: Chair",
    "paragraph: Or so.",
]
ODT = zipped(dict.fromkeys(("content.xml", "styles.xml", "meta.xml"), REPORT))
RTF = r"""{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Times;}{\f1\fcharset238 Times CE;}}{\stylesheet{\s1 heading 1;}}
{\info{\author Ana Ruiz}{\keywords dams}{\creatim\yr2021\mo3\dy4}}{\header Acme\par}{\*\generator Unseen}
\pard\s1 {\f1 \'a3\'f3d\'9f} dam\par
\pard It held 10{\super 6} tons in 1990{\super\chftn{\footnote\plain Or so.}}.{\v Hidden.}\par
{\listtext 1.\tab}Fill\par Wait.\par{\listtext 2.\tab}Drain\par
\trowd\trhdr\cellx900\cellx1800\intbl Name\cell Role\cell\row\trowd\cellx900\cellx1800 Ana\cell Chair\cell\row}"""


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.fodt", REPORT), ("a.odt", ODT), ("a.rtf", RTF), ("a.doc", RTF), ("a.docx", ODT)],
    ids=range(5),
)
def test_one_report_in_each_format(documents, outline, name, content):
    (document,) = documents(name, content)
    assert (document.title, document.date) == ("Łódź dam", "2021-03-04")
    assert document.fields == {"author": "Ana Ruiz", "keywords": "dams"}
    assert outline(name, content) == BLOCKS


@pytest.mark.parametrize("suffix", ["doc", "docx", "rtf"])
def test_the_report_as_libreoffice_saves_it(saved, outline, libreoffice, suffix):
    path = libreoffice(saved("saved.fodt", REPORT), suffix)
    expected = [each.replace("1.", "-").replace("2.", "-") for each in BLOCKS] if suffix == "doc" else BLOCKS
    assert outline(f"a.{suffix}", path.read_bytes()) == expected


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (r"\u8364?5 {\uc2\u27700\'cb\'ae}\u-10179?\u-8704? \{a\}\~b", "€5 水😀 {a} b"),
        (
            "{\\fonttbl\\f0\\fcharset128 Mincho;\\f1\\fcharset2 Symbol;}\\f0\\'90\n\\'85\\'83\\\\ \\f1 m",
            "水ソ μ",
        ),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt Link}}{\pict\bin3 }}}} end", "Link end"),
        (r"{\mmath{\*\moMath{\msSup{\me{\mr 10}}{\msup{\mr 6}}}}{\mmathPict x}}", "10^6"),
        ("Łódź 😀", "Łódź 😀"),
        ("One\\\nTwo", "One\n\nTwo"),
    ],
)
def test_rtf_text(documents, rtf, text):
    assert documents("a.rtf", rf"{{\rtf1 {rtf}}}")[0].text == text


@given(
    st.lists(st.sampled_from([*RTF.replace("\\", " \\").replace("{", " { ").split(), "}", r"\u-1", r"\'"]))
)
def test_any_rtf_is_read(documents, words):
    assert documents("a.rtf", rf"{{\rtf1 Otter\par {' '.join(words)}")[0].text.count("Otter") == 1


def pptx(*slides):
    """Each slide is its title, the XML of a paragraph, and its notes."""

    def related(**targets):
        each = (
            f'<Relationship Id="{id}" Type="{OFFICE}/officeDocument/2006/relationships/{id.rstrip("0123")}" '
            f'Target="{target}"/>'
            for id, target in targets.items()
        )
        return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'

    def part(tag, xml):
        names = {"p": "presentationml/2006/main", "a": "drawingml/2006/main", "m": "officeDocument/2006/math"}
        names["r"] = "officeDocument/2006/relationships"
        spaces = " ".join(f'xmlns:{prefix}="{OFFICE}/{name}"' for prefix, name in names.items())
        return f'<p:{tag} {spaces} xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main">{xml}</p:{tag}>'

    def shapes(**runs):
        each = (
            f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr><p:txBody><a:p>'
            f"{xml if '<' in xml else f'<a:r><a:t>{xml}</a:t></a:r>'}</a:p></p:txBody></p:sp>"
            for kind, xml in runs.items()
        )
        return f"<p:cSld><p:spTree>{''.join(each)}</p:spTree></p:cSld>"

    paths = {f"slide{at}": f"slides/slide{at}.xml" for at in range(len(slides))}
    ids = "".join(f'<p:sldId id="{256 + at}" r:id="{id}"/>' for at, id in enumerate(paths))
    members = {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types"/>',
        "_rels/.rels": related(officeDocument="ppt/presentation.xml"),
        "ppt/presentation.xml": part("presentation", f"<p:sldIdLst>{ids}</p:sldIdLst>"),
        "ppt/_rels/presentation.xml.rels": related(**paths),
    }
    for at, (title, body, notes) in enumerate(slides):
        members[f"ppt/slides/slide{at}.xml"] = part("sld", shapes(title=title, subTitle=body))
        members[f"ppt/slides/_rels/slide{at}.xml.rels"] = related(notesSlide=f"../notes/{at}.xml")
        members[f"ppt/notes/{at}.xml"] = part("notes", shapes(body=notes))
    return zipped(members)


def odp(*slides):
    frame = '<draw:frame presentation:class="{}"><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>'.format
    pages = "".join(
        f"<draw:page>{frame('subtitle', body)}{frame('title', title)}"
        f"<presentation:notes>{frame('notes', notes)}</presentation:notes></draw:page>"
        for title, body, notes in slides
    )
    body = f"<office:body><office:presentation>{pages}</office:presentation></office:body>"
    return zipped({"content.xml": f"<office:document-content {ODF}>{body}</office:document-content>"})


@pytest.mark.parametrize("make", [pptx, odp])
def test_slides_are_pages_with_their_notes(documents, make):
    content = make(("Dams", "A talk", ""), ("", "", ""), ("Costs", "Five million", "Say it slowly."))
    (document,) = documents(f"a.{make.__name__}", content)
    assert (document.title, document.pages) == ("Dams", (0, 14, 14))
    assert document.text == "Dams\n\nA talk\n\nCosts\n\nFive million\n\nSay it slowly."
    assert [block.kind for block in document.blocks].count("heading") == 2


def test_an_equation_on_a_slide(documents):
    base, power = (f"<m:r><m:t>{number}</m:t></m:r>" for number in (10, 6))
    xml = f"<a14:m><m:oMath><m:sSup><m:e>{base}</m:e><m:sup>{power}</m:sup></m:sSup></m:oMath></a14:m>"
    assert documents("a.pptx", pptx(("Cells", xml, "")))[0].text == "Cells\n\n10^6"


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
    "book/a.opf": """<package xmlns:dc="d"><metadata><dc:title>Otters</dc:title><dc:creator>Ana</dc:creator>
        <dc:identifier>urn:isbn:1</dc:identifier></metadata><manifest><item id="n" href="nav.html" properties="nav"/>
        <item id="a" href="b%20c.html"/><item id="b" href="../a.html"/></manifest>
        <spine><itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></spine></package>""",
    "book/nav.html": "<p>Contents",
    "book/a.css": ".c2, .c3 { vertical-align: super }",
    "book/b c.html": '<?xml version="1.0"?><html><head><title/></head><body><h1>One</h1>10<span class="c3">6</span>',
    "a.html": "<h1>Two</h1>",
}


def test_a_book(documents):
    (document,) = documents("a.epub", zipped(BOOK))
    assert (document.title, document.fields, document.text) == (
        "Otters",
        {"author": "Ana"},
        "One\n\n10^6\n\nTwo",
    )


def test_a_missing_chapter_is_named(saved):
    skipped = []
    path = saved("a.epub", zipped({name: part for name, part in BOOK.items() if name != "a.html"}))
    assert [each.text for each in read(path, skip=skipped.append)] == ["One\n\n10^6"]
    assert list(map(str, skipped)) == ["its chapter a.html is missing"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", source.OLE + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        (
            "a.odt",
            zipped({"content.xml": "?", "META-INF/manifest.xml": "<m><encryption-data/></m>"}),
            "password",
        ),
        (
            "a.epub",
            zipped(BOOK | {"META-INF/encryption.xml": '<e><CipherReference URI="a.html"/></e>'}),
            "DRM",
        ),
        ("a.docx", zipped({"word/document.xml": "<document/>", "word/media/scan.png": "?"}), "needs OCR"),
        ("a.doc", source.OLE + bytes(600), "damaged"),
        ("a.pptx", zipped({"a.txt": "Otter"}), "holds no document"),
        ("a.odt", zipped({"content.xml": f'<!DOCTYPE a [<!ENTITY b "{"x" * 200}">]><a/>'}), "XML entity"),
        ("a.docx", docx("<sdt>" * 5000 + "</sdt>" * 5000), "nested too deep"),
        ("a.rtf", r"{\rtf1" + "{" * 5000, "nested too deep"),
        ("a.epub", zipped(BOOK | {"a.html": "<span>" * 30_000 + "</span>" * 30_000}), "20,000 elements deep"),
        ("a.epub", zipped(BOOK | {"a.html": "x" * 5_000_000}), "unpacks to over"),
        ("a.pptx", pptx(("x" * 5_000_000, "", "")), "unpacks to over"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_explained(documents, monkeypatch, name, content, message):
    monkeypatch.setattr(source, "FREE_EXPANSION", 1 << 20)
    with pytest.raises(InputError, match=message):
        documents(name, content)


def embedding(files, kind=""):
    body = f'<d><p><r><t>See</t><object><OLEObject ProgID="{kind}"/></object></r></p></d>'
    chart = '<r><Relationship Target="../embeddings/Chart.xlsx"/></r>'
    parts = {"word/document.xml": body, "word/charts/_rels/chart1.xml.rels": chart}
    return zipped(parts | {f"word/embeddings/{name}": data for name, data in files.items()})


def test_embedded_files_are_read_or_named(saved):
    sheet, note = xlsx([["Item", "Cost"], ["Otter food", 12]]), b"Feed at noon."
    packaged = (
        b"\0\0\0\0\2\0note.txt\0C:\\note.txt\0" + bytes(8) + b"tmp\0" + bytes([len(note), 0, 0, 0]) + note
    )
    files = {
        "a.xlsx": sheet,
        "b.bin": compound_file({"\1Ole10Native": packaged}),
        "c.docx": b"PK cut",
        "chart.xlsx": sheet,
    }
    skipped = []
    found = {each.member: each.text for each in read(saved("a.docx", embedding(files)), skip=skipped.append)}
    assert found == {
        "": "See",
        "a.xlsx": "Item; Cost\n\nItem: Otter food; Cost: 12",
        "b/note.txt": "Feed at noon.",
    }
    assert [str(error)[:21] for error in skipped] == ["c.docx: it is damaged"]


def odt(body, **objects):
    parts = {f"{name}/content.xml": f"<c><body>{xml}</body></c>" for name, xml in objects.items()}
    return zipped(parts | {"content.xml": f"<c><body><text>{body}</text></body></c>"})


def test_a_sheet_in_an_open_document_keeps_its_numbers(outline):
    row = "<table-row><table-cell><p>Food</p></table-cell><table-cell><p>12</p></table-cell></table-row>"
    content = odt(
        '<p>See<frame><object href="./o"/></frame></p>', o=f"<spreadsheet><table>{row}</table></spreadsheet>"
    )
    assert outline("a.odt", content) == ["paragraph: See", "row: Food; 12"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.odt", odt('<p><object href="./o"/></p>' * 900, o=f"<p>{'word ' * 1000}</p>")),
        ("a.tex", r"\def\a{" + "x " * 450 + "}" + r"\a" * 3000),
    ],
    ids=range(2),
)
def test_a_part_that_is_used_again_counts_each_time(documents, monkeypatch, name, content):
    monkeypatch.setattr("trecqa.readers.source.FREE_EXPANSION", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over"):
        documents(name, content)


def test_repeated_cells_within_each_other_do_not_multiply(documents):
    cell = '<table><table-row><table-cell number-columns-repeated="64">'
    (document,) = documents("a.odt", odt(cell * 6 + "<p>x</p>" + "</table-cell></table-row></table>" * 6))
    assert document.text.count("x") == 64


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rtf", r"{\rtf1 See{\object{\*\objclass Equation.3}}}"),
        ("a.docx", embedding({"o.bin": compound_file({"Equation Native": b""})}, "Equation.DSMT4")),
    ],
    ids=range(2),
)
def test_old_equations_are_named(saved, name, content):
    skipped = []
    assert [each.text for each in read(saved(name, content), skip=skipped.append)] == ["See"]
    assert ["MathType" in str(error) for error in skipped] == [True]


def test_a_web_page_that_is_named_for_word(documents):
    assert documents("a.doc", "<html><p>An <b>otter</b>.")[0].text == "An otter."
