"""PubMed's, EndNote's and RCV1's XML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from trecqa.readers.dates import printed_day, published
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.fields import as_fields, bare_doi
from trecqa.readers.markup import elements, words
from trecqa.readers.references import untagged
from trecqa.readers.source import Source

# The articles that it cites have ids too, further down.
_DOIS = ("*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']")


def read_pubmed(source: Source) -> Iterator[Document]:
    for article in elements(source, "PubmedArticle", "PubmedBookArticle"):
        sections = article.findall(".//Abstract/AbstractText") or article.findall(".//AbstractText")
        parts = [words(part) for part in article.iterfind(".//PubDate/*")]
        numeric = all(map(str.isdigit, parts))
        yield Document(
            paragraphs(map(_section, sections)),
            words(article.find(".//ArticleTitle")) or words(article.find(".//BookTitle")),
            words(article.find("*/PMID")),
            date=printed_day(("-" if numeric else " ").join(parts)),
            fields=as_fields(
                author=map(_author, article.iterfind(".//AuthorList/Author")),
                journal=words(article.find(".//Journal/Title")),
                doi=bare_doi(" ".join(words(article.find(where)) for where in _DOIS)),
                keywords=map(words, article.iterfind(".//Keyword")),
                mesh=map(words, article.iterfind(".//MeshHeading/DescriptorName")),
            ),
        )


def read_endnote_xml(source: Source) -> Iterator[Document]:
    """A record's number is not its id: every library counts from 1."""
    for record in elements(source, "record"):
        for style in record.iter("style"):
            faces = style.get("face", "")
            style.tag = "sup" if "superscript" in faces else "sub" if "subscript" in faces else style.tag
        doi = bare_doi(words(record.find("electronic-resource-num")))
        yield Document(
            untagged(words(record.find("abstract"))),
            untagged(words(record.find("titles/title"))),
            doi or words(record.find("accession-num")),
            date=published(words(record.find("dates/year")), words(record.find("dates/pub-dates/date"))),
            fields=as_fields(
                author=map(words, record.iterfind("contributors/authors/author")),
                journal=words(record.find("titles/secondary-title")) or words(record.find("*/full-title")),
                doi=doi,
                keywords=map(words, record.iterfind("keywords/keyword")),
            ),
        )


def read_rcv1(source: Source) -> Iterator[Document]:
    for item in elements(source, "newsitem"):
        text = paragraphs(map(words, [item.find("dateline"), *item.iterfind("text/p")]))
        date = printed_day(item.get("date", ""))
        title, fields = words(item.find("headline")), {"source": "Reuters"}
        yield Document(text, title, item.get("itemid", ""), date=date, fields=fields)


def _author(author: Element) -> str:
    names = (words(author.find(part)) for part in ("CollectiveName", "LastName", "ForeName"))
    return ", ".join(filter(None, names))


def _section(section: Element) -> str:
    label = section.get("Label", "UNLABELLED")
    return words(section) if label == "UNLABELLED" else f"{label}: {words(section)}"
