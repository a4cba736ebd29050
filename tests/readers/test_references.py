"""The formats of abstracts: SMART, OHSUMED, RIS, MEDLINE, and the XML of PubMed and RCV1."""

import pytest

from tests.readers.samples import zipped
from trecqa.errors import InputError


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
