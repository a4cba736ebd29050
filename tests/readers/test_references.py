"""The formats of abstracts: SMART, OHSUMED, RIS, MEDLINE, and the XML of PubMed and RCV1."""

import pytest

from tests.readers.samples import zipped
from trecqa.errors import InputError
from trecqa.readers.formats import read


def summary(document):
    return document.id, document.title, document.text, document.date


def test_smart(documents):
    first, second = documents(
        "books.all",
        ".I 001\n.T\nOn\nSorting\n.W\nHeaps win.\n.B\nJournal May, 1961\n.A\nVoss, M.\n.C\n3.7\n.X\n2\t5\t1\n"
        ".I 2\n.T\nA Title Alone\n",
    )
    assert summary(first) == ("1", "On Sorting", "Heaps win.\n\nVoss, M.\n\nJournal May, 1961", "1961-05-01")
    assert (*summary(second), second.line) == ("2", "A Title Alone", "", None, 15)


def test_ohsumed(documents):
    (record,) = documents(
        "ohsumed.87",
        ".I 1\n.U\n87000009\n.S\nJ Ott 8703; 4(6):1-5\n.M\nOtters/*PH; Support, Non-U.S. Gov't; Rivers/*.\n"
        ".T\nOtters.\n.P\nJOURNAL ARTICLE.\n.W\nThey swim.\n.A\nVoss M.\n",
    )
    assert summary(record) == ("87000009", "Otters.", "They swim.", "1987-03-01")
    assert record.fields == {
        "author": "Voss M",
        "journal": "J Ott",
        "mesh": "Otters; Support, Non-U.S. Gov't; Rivers",
    }


@pytest.mark.parametrize("name", ["a.ris", "export.txt"])
def test_ris_with_stray_lines(documents, name):
    first, second = documents(
        name,
        "Record 1 of 2\nTY  - JOUR\nTI  - Otters\nAB  - They <i>swim</i>\nwell.\nAB  - They dive.\nPY  - 2019\n"
        "DA  - 2019/03/04/\nDO  - 10.1/x\nKW  - label\nER  -\nstray line\nTY  - BOOK\nT1  - Herons\nN2  - They wade.",
    )
    assert summary(first) == ("10.1/x", "Otters", "They swim\nwell.\n\nThey dive.", "2019-03-04")
    assert (*summary(second), second.line) == ("", "Herons", "They wade.", None, 13)


def test_a_file_with_no_records_is_not_taken_for_empty(documents):
    with pytest.raises(InputError, match="no records"):
        documents("a.ris", "Some other export\n")


def test_medline(documents):
    (record,) = documents(
        "pubmed.txt",
        "\nPMID- 42\nDP  - 2004 Jan-Feb\nTI  - Otters of\n      the north.\nAB  - They swim\n      well.\n"
        "MH  - *Otters/physiology\nMH  - Rivers\n",
    )
    assert summary(record) == ("42", "Otters of the north.", "They swim well.", "2004-01-01")
    assert record.fields == {"mesh": "Otters; Rivers"}


PUBMED = """<?xml version="1.0"?>\n{}\n<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>42</PMID><Article>
<Journal><PubDate><Year>2004</Year><Month>Feb</Month><Day>03</Day></PubDate></Journal>
<ArticleTitle><i>Lutra</i> at sea</ArticleTitle><Abstract><AbstractText Label="AIM">To see{}.</AbstractText>
<AbstractText>They swim.</AbstractText></Abstract></Article>
<MeshHeading><DescriptorName>Otters</DescriptorName></MeshHeading></MedlineCitation></PubmedArticle>
</PubmedArticleSet>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pubmed_xml(documents, encoding):
    (record,) = documents("a.xml", PUBMED.format('<!DOCTYPE a SYSTEM "absent.dtd">', "").encode(encoding))
    assert summary(record) == ("42", "Lutra at sea", "AIM: To see.\n\nThey swim.", "2004-02-03")
    assert record.fields == {"mesh": "Otters"}


def test_xml_never_opens_a_file_that_it_names(documents, saved):
    other = saved("other.txt", "private")
    with pytest.raises(InputError, match=r"line 5: .*undefined entity"):
        documents("a.xml", PUBMED.format(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]>', "&e;"))


@pytest.mark.parametrize("value", ["&d;&d;", "x" * 101])
def test_entities_that_could_swell_are_refused(documents, value):
    with pytest.raises(InputError, match="XML entity"):
        documents("a.xml", PUBMED.format(f'<!DOCTYPE a [<!ENTITY d "x"><!ENTITY e "{value}">]>', "&e;"))


def test_rcv1_in_a_zip(documents):
    item = """<?xml version="1.0" encoding="iso-8859-1" ?>\n<newsitem itemid="7" id="root" date="1996-08-20">
<title>UK: Tin up</title><headline>Tin up</headline><dateline>LONDON</dateline><text><p>By £5.</p><p>Again.</p>
</text><metadata><codes><code code="M142">metals</code></codes></metadata></newsitem>"""
    (story,) = documents("19960820.zip", zipped({"7newsML.xml": item.encode("latin-1")}))
    assert summary(story) == ("7", "Tin up", "LONDON\n\nBy £5.\n\nAgain.", "1996-08-20")


def test_superscripts_join_no_number(documents):
    text = "10<sup>6</sup> cells in H<sub>2</sub>O, <i>r</i><sup>2</sup>, 10<sup>-</sup><sup>3</sup>"
    math = '<m:msup xmlns:m="m">\n<m:mn>2</m:mn>\n<m:mn>8</m:mn>\n</m:msup>'
    xml = f"<PubmedArticle><Abstract><AbstractText>{text} {math}</AbstractText></Abstract></PubmedArticle>"
    assert documents("a.xml", xml)[0].text == "10^6 cells in H2O, r^2, 10^-3 2^8"
    assert documents("a.ris", f"TY  - JOUR\nAB  - {text}\nER  - ")[0].text == "10^6 cells in H2O, r^2, 10^-3"


ABOUT = {
    "author": "Voss, Mara; Hale, Tom",
    "journal": "J Ott",
    "doi": "10.1/x_1",
    "keywords": "cold rivers; fish",
}
EXPORTS = {  # one reference, and the id that each gives it
    "rayyan.ris": (
        "TI  - Otters at sea\nTY  - JOUR\nAN  - r-1\nY1  - 2010\nY2  - 9\nY3  - 22\nT2  - J Ott\nAU  - Voss, Mara\n"
        "AU  - Hale, Tom\nKW  - cold rivers\nfish\nAB  - They swim.\nDO  - 10.1/x_1     LK  - http://a.b\nER  -",
        "10.1/x_1",
    ),
    "pubmed.txt": (
        "PMID- 42\nDP  - 2010 Sep 22\nTI  - Otters\n      at sea\nLID - 10.1/x_1 [doi]\nAB  - They\n      swim.\n"
        "FAU - Voss, Mara\nAU  - Voss M\nFAU - Hale, Tom\nAU  - Hale T\nJT  - J Ott\nOT  - *cold rivers\nOT  - fish\n",
        "42",
    ),
    "savedrecs.txt": (
        "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Voss, M\n   Hale, T\nAF Voss, Mara\n   "
        "Hale, Tom\nTI Otters\n   at sea\nSO J Ott\nDE cold\n   rivers\nID fish\nAB They swim.\n"
        "PD SEP 22\nPY 2010\nDI 10.1/x_1\nUT WOS:7\nDA 2024-07-01\nER\n\nEF",
        "WOS:7",
    ),
    "tabs.txt": (
        "PT\tAU\tTI\tSO\tDE\tID\tAB\tPD\tPY\tDI\tUT\nJ\tVoss, Mara; Hale, Tom\tOtters at sea\tJ Ott\tcold rivers\t"
        "fish\tThey swim.\tSEP 22\t2010\t10.1/x_1\tWOS:7\t\n".encode("utf-16"),
        "WOS:7",
    ),
    "refworks.txt": (
        "RT Journal Article\nID 9\nA1 Voss, Mara\nA1 Hale, Tom\nT1 Otters at sea\nJF J Ott\nYR 2010\nFD Sep 22\n"
        "K1 cold rivers\nK1 fish\nAB They swim.\nDO 10.1/x_1\n",
        "9",
    ),
    "scholar.enw": (
        "%0 Journal Article\n%T Otters at sea\n%A Voss, Mara\n%A Hale, Tom\n%J J Ott\n%D 2010\n%8 2010/09/22\n"
        "%K cold rivers\nfish\n%X They swim.\n%R https://doi.org/10.1/x_1\n",
        "10.1/x_1",
    ),
    "library.bib": (
        '% A library\n@String{ott = "J"}\n'
        '@Article{voss10,\n  Title = {{Otters} at\n sea}, journal = ott # " Ott",\n'
        '  author = "Voss, Mara and\n Hale, Tom and others", year = 2010, month = sep # " 22",\n'
        "  abstract = {They swim.}, keywords = {cold rivers, fish}, doi = {10.1/x\\_1}, note = {a}, note = {b},\n"
        "}\n@Comment{jabref-meta: x}",
        "voss10",
    ),
    "pubmed.xml": (
        "<PubmedArticle><MedlineCitation><PMID>42</PMID><Journal><PubDate><MedlineDate>2010 Sep 22</MedlineDate>"
        "</PubDate><Title>J Ott</Title></Journal><ArticleTitle>Otters at sea</ArticleTitle><AbstractText>They swim."
        "</AbstractText><AuthorList><Author><LastName>Voss</LastName><ForeName>Mara</ForeName></Author><Author>"
        "<LastName>Hale</LastName><ForeName>Tom</ForeName></Author></AuthorList><Keyword>cold rivers</Keyword>"
        "<Keyword>fish</Keyword></MedlineCitation><PubmedData><Reference><ArticleIdList>"
        '<ArticleId IdType="doi">10.2/cited'
        '</ArticleId></ArticleIdList></Reference><ArticleIdList><ArticleId IdType="doi">10.1/x_1</ArticleId>'
        "</ArticleIdList></PubmedData></PubmedArticle>",
        "42",
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_reference(documents, name):
    content, id = EXPORTS[name]
    (record,) = documents(name, content)
    assert summary(record) == (id, "Otters at sea", "They swim.", "2010-09-22")
    assert {name: record.fields.get(name) for name in ABOUT} == ABOUT


@pytest.mark.parametrize("gap", [" ", "  "])
def test_a_wrapped_line_that_looks_like_a_tag(documents, gap):
    ris = "TY_- JOUR\nAB_- Seen on\nT2 - weighted scans.\nT2_- J Ott\nER_-\n".replace("_", gap)
    (record,) = documents("a.ris", ris)
    assert (record.text, record.fields) == ("Seen on\nT2 - weighted scans.", {"journal": "J Ott"})


@pytest.mark.parametrize(
    ("year", "date", "expected"),
    [
        *[
            ("2010", each, "2010-09-22")
            for each in ("SEP 22", "22 Sept.", "09/22", "2010/09/22/", "20100922")
        ],
        *[("2010", each, "2010-09-22") for each in ("9/22/2010", "22.09.2010", "Sep 22, 2010")],
        ("2010/09/22/", "2010///", "2010-09-22"),
        ("2010", "SEP-OCT", "2010-09-01"),
        ("2010", "Sep 31", "2010-09-01"),
        ("2010", "FAL", "2010-01-01"),
        ("2010", "2024/07/01", "2010-01-01"),
        ("", "2010/09/22", "2010-09-22"),
        ("", "SEP 22", None),
    ],
)
def test_a_date_in_two_tags(documents, year, date, expected):
    assert documents("a.ris", f"TY  - JOUR\nTI  - A\nDA  - {date}\nPY  - {year}\nER  -")[0].date == expected


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"Schr{\"o}dinger and Ca\~{n}as in {\L}\'od\'z", "Schrödinger and Cañas in Łódź"),
        (r"50\% or 60% of R&D, at $5 to $10 \emph{each}", "50% or 60% of R&D, at $5 to $10 each"),
        (r"$10^{6}$ cells with $\alpha$-keratin", "10^6 cells with α-keratin"),
        ("Pages 3--5 of my_file, ~ 3 m, by J.~Voss", "Pages 3–5 of my_file, ~ 3 m, by J. Voss"),
    ],
)
def test_tex_in_bibtex(documents, written, shown):
    assert documents("a.bib", f"@misc{{a, title = {{{written}}}}}")[0].title == shown


def test_a_broken_entry_spoils_no_other(saved):
    bib = "@book{a, title={One}}@book(a, title={Two})\n%@book{b, title={Old}}\n"
    bib += "@book{c, title={Cut\n@book{d, title={Three}}"
    unread = []
    found = read(saved("a.bib", bib), skip=unread.append)
    assert [(each.title, each.line) for each in found] == [("One", 1), ("Two", 1), ("Three", 4)]
    assert [*map(str, unread)] == ["line 3: a brace or a quote of the entry is not closed"]


def test_macros_that_double_each_other_are_refused(documents):
    doubling = "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(40))
    with pytest.raises(InputError, match="unpacks to over"):
        documents("a.bib", doubling)


def test_the_exports_of_seven_tools(data):
    found = [each for path in (data / "formats" / "ris").iterdir() for each in read(path)]
    assert len(found) == 63
    assert all(each.title and each.date and " " not in each.id for each in found)
    assert sum("author" in each.fields and "journal" in each.fields for each in found) >= 55


def test_scopus_stray_braces_and_repeated_keys(documents):
    entry = (
        "@ARTICLE{{Voss2013,\ntitle={{Films}},\ndoi={{10.1000/{}}},\nabstract={{{}}},\nyear={{2013}},\n}}\n\n"
    )
    found = documents("a.bib", entry.format("a", "Ku of ∼}7 erg") + entry.format("b", "A rate of {&lt;3"))
    assert [(each.id, each.text, each.date) for each in found] == [
        ("Voss2013", "Ku of ∼7 erg", "2013-01-01"),
        ("10.1000/b", "A rate of <3", "2013-01-01"),
    ]


def test_the_older_export_of_web_of_science(documents):
    assert [each.title for each in documents("a.txt", "PT Journal\nAU Voss, M\nTI Otters\nER\n")] == [
        "Otters"
    ]


def test_endnote_xml(documents):
    (document,) = documents(
        "My Library.xml",
        '<?xml version="1.0" encoding="UTF-8" ?><xml><records><record><rec-number>1</rec-number><contributors>'
        '<authors><author><style face="normal">Voss, M.</style></author><author>Hale, T.</author></authors>'
        "</contributors><titles><title>Otters</title></titles><periodical><full-title>Lutra</full-title></periodical>"
        "<dates><year>2010</year><pub-dates><date>Sep 22</date></pub-dates></dates>"
        '<abstract><style face="normal">10</style><style face="superscript">6</style><style> cells</style></abstract>'
        "<electronic-resource-num>10.1000/a</electronic-resource-num></record></records></xml>",
    )
    assert (document.id, document.title, document.text) == ("10.1000/a", "Otters", "10^6 cells")
    assert document.date == "2010-09-22"
    assert document.fields == {"author": "Voss, M.; Hale, T.", "journal": "Lutra", "doi": "10.1000/a"}
