"""Each reader on a small and a large file, beside its library alone.

The library's time is that of parsing and no more: it makes no prose, dates or documents.
"""

import csv
import email
import gzip
import json
import mailbox
import random
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import feedparser
import pypdfium2
import pyromark
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser

from tests.readers import samples
from trecqa.readers.formats import read

SIZES = (5, 5000)  # paragraphs of about 500 bytes
_WORDS = "the river dam of water was built in a valley and holds back snow from hills near town"


@dataclass(frozen=True)
class Format:
    name: str
    file: str
    make: Callable[[list[str]], bytes]
    library: str = "none: decoding only"
    alone: Callable[[Path], object] = Path.read_text


def _each(template: str, before: str = "", after: str = "") -> Callable[[list[str]], bytes]:
    def make(texts: list[str]) -> bytes:
        records = (template.replace("NUMBER", str(n)).replace("WORDS", text) for n, text in enumerate(texts))
        return (before + "".join(records) + after).encode()

    return make


def _pdf(texts: list[str]) -> bytes:
    lines = [line for text in texts for line in text.replace(". ", ".\n").split("\n")]
    return samples.pdf(*(samples.column(lines[at : at + 50]) for at in range(0, len(lines), 50)))


def _pdf_alone(path: Path) -> list[str]:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def _zip_alone(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name).decode() for name in archive.namelist()]


_TREC = _each(
    "<DOC>\n<DOCNO> AP890101-NUMBER </DOCNO>\n<HEAD>Dam</HEAD>\n<TEXT>\n   WORDS\n</TEXT>\n</DOC>\n"
)
_RECORD = '{"id": NUMBER, "title": "Dam", "date": "2024-03-05", "text": "WORDS"}'
_HEADERS = "Subject: Dam\nDate: Tue, 5 Mar 2024 10:00:00 +0100\n\n"
_PUBMED = (
    "<PubmedArticle><MedlineCitation><PMID>NUMBER</PMID><ArticleTitle>Dam</ArticleTitle>"
    "<Abstract><AbstractText>WORDS</AbstractText></Abstract></MedlineCitation></PubmedArticle>\n"
)

FORMATS = (
    Format("Plain text", "a.txt", _each("WORDS\n\n")),
    Format(
        "Markdown",
        "a.md",
        _each("## Part NUMBER\n\nWORDS\n\n- a *short* [point](http://example.org)\n\n"),
        "pyromark",
        lambda path: pyromark.html(path.read_text()),
    ),
    Format("LaTeX", "a.tex", _each("\\section{Part NUMBER}\nWORDS \\emph{More}\n\n")),
    Format("AsciiDoc", "a.adoc", _each("== Part NUMBER\n\nWORDS _More_\n\n")),
    Format("RTF", "a.rtf", _each("\\pard WORDS {\\b More}\\par\n", "{\\rtf1 ", "}")),
    Format("TREC SGML", "a.sgml", _TREC),
    Format(
        "TREC SGML, gzip",
        "a.gz",
        lambda texts: gzip.compress(_TREC(texts)),
        "gzip",
        lambda path: gzip.decompress(path.read_bytes()).decode(),
    ),
    Format("SMART", "a.all", _each(".I NUMBER\n.T\nDam\n.W\nWORDS\n")),
    Format("RIS", "a.ris", _each("TY  - JOUR\nTI  - Dam\nAB  - WORDS\nPY  - 2024\nER  - \n")),
    Format("MEDLINE", "a.nbib", _each("PMID- NUMBER\nTI  - Dam\nAB  - WORDS\nDP  - 2024 Mar\n\n")),
    Format(
        "JSON Lines",
        "a.jsonl",
        _each(_RECORD + "\n"),
        "json",
        lambda path: [*map(json.loads, path.read_text().splitlines())],
    ),
    Format(
        "JSON",
        "a.json",
        _each(_RECORD + ",", "[", '{"text": "End"}]'),
        "json",
        lambda path: json.loads(path.read_text()),
    ),
    Format(
        "CSV",
        "a.csv",
        _each('NUMBER,Dam,2024-03-05,"WORDS"\n', "id,title,date,text\n"),
        "csv",
        lambda path: [*csv.reader(path.read_text().splitlines())],
    ),
    Format(
        "XLSX",
        "a.xlsx",
        lambda texts: samples.xlsx([("id", "text"), *enumerate(texts)]),
        "python-calamine",
        lambda path: (
            CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        ),
    ),
    Format(
        "PubMed XML",
        "a.xml",
        _each(_PUBMED, "<PubmedArticleSet>", "</PubmedArticleSet>"),
        "xml.etree",
        ElementTree.parse,
    ),
    Format(
        "RSS",
        "a.rss",
        _each(
            "<item><guid>NUMBER</guid><description>WORDS</description></item>",
            '<rss version="2.0">',
            "</rss>",
        ),
        "feedparser",
        lambda path: feedparser.parse(path.read_text()),
    ),
    Format(
        "HTML",
        "a.html",
        _each("<h2>Part NUMBER</h2><p>WORDS <a href='x'>More</a></p>"),
        "selectolax",
        lambda path: LexborHTMLParser(path.read_text()).text(),
    ),
    Format(
        "DOCX",
        "a.docx",
        lambda texts: samples.docx(*(("Normal", text) for text in texts)),
        "xml.etree",
        lambda path: [*map(ElementTree.fromstring, _zip_alone(path))],
    ),
    Format("PDF", "a.pdf", _pdf, "pypdfium2", _pdf_alone),
    Format(
        "Mail",
        "a.eml",
        _each("WORDS\n\n", _HEADERS),
        "email",
        lambda path: email.message_from_bytes(path.read_bytes()),
    ),
    Format(
        "mbox",
        "a.mbox",
        _each(f"From a Tue Mar  5 10:00:00 2024\n{_HEADERS}WORDS\n\n"),
        "mailbox",
        lambda path: [*mailbox.mbox(path)],
    ),
    Format(
        "Zip of text files",
        "a.zip",
        lambda texts: samples.zipped({f"{number}.txt": text for number, text in enumerate(texts)}),
        "zipfile",
        _zip_alone,
    ),
)


def measure(data: Path) -> list[tuple[str, ...]]:
    """The files are generated, so the evaluation data is not needed."""
    chance, words = random.Random(0), _WORDS.split()
    texts = [
        " ".join(" ".join(chance.choices(words, k=16)).capitalize() + "." for _ in range(6))
        for _ in range(max(SIZES))
    ]
    rows: list[tuple[str, ...]] = [
        ("Format", "Library", "Small: ours, ms", "Library, ms", "Large, MB", "Ours, ms", "Library, ms")
    ]
    with tempfile.TemporaryDirectory() as folder:
        for each in FORMATS:
            path, times = Path(folder, each.file), []
            for size in SIZES:
                path.write_bytes(each.make(texts[:size]))
                times += [_milliseconds(work, path) for work in (lambda path: [*read(path)], each.alone)]
            megabytes = f"{path.stat().st_size / 1e6:.1f}"
            rows.append((each.name, each.library, times[0], times[1], megabytes, times[2], times[3]))
    return rows


def _milliseconds(work: Callable[[Path], object], path: Path) -> str:
    """The best of three, which leaves out the time to import a library."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work(path)
        times.append(1000 * (time.perf_counter() - start))
    return f"{min(times):.2f}" if min(times) < 10 else f"{min(times):.0f}"
