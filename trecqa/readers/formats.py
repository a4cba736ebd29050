"""Which reader a file needs, by its name or by how it begins."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import IO

from trecqa.errors import InputError
from trecqa.files import wide_mark
from trecqa.readers.document import USUAL_COLUMNS, Columns, Document, Unsupported, storable
from trecqa.readers.source import OLE, Source, TooLarge, explained, opened, suffixes

# A reader is named, as `module.function`, so that its library is imported only when a file needs it.
_BY_SUFFIX = {
    suffix: reader
    for reader, names in {
        "texts.markdown.read_markdown": ".md .markdown .mdown .mkd .mdx .qmd .rmd",
        "texts.notebooks.read_notebook": ".ipynb",
        "texts.latex.read_latex": ".tex .latex",
        "texts.org.read_org": ".org",
        "texts.asciidoc.read_asciidoc": ".adoc .asciidoc",
        "texts.subtitles.read_subtitles": ".srt .vtt",
        "webpages.read_html": ".html .htm .xhtml",
        "office.reader.read_office": """.docx .docm .dotx .dotm .pptx .pptm .ppsx .ppsm .potx .ppt .pps
            .odt .ott .fodt .odp .otp .fodp .epub""",
        "pdf.reader.read_pdf": ".pdf",
        "records.read_json_lines": ".jsonl .ndjson",
        "records.read_json": ".json",
        "tables.read_rows": ".csv .tsv .tab .xlsx .xlsm .xlsb .xls .ods",
        "references.read_ris": ".ris",
        "references.read_medline": ".nbib .medline",
        "references.read_endnote": ".enw",
        "references.read_web_of_science": ".ciw .isi",
        "bibtex.read_bibtex": ".bib .bibtex",
        "mhtml.read_mhtml": ".mhtml .mht",
        "feeds.read_feed": ".rss .atom",
        "mail.read_message": ".eml .emlx",
        "mail.read_mbox": ".mbox .mbx",
        "calendars.read_calendar": ".ics .ical",
        "archives.read_zip": ".zip",
        "archives.read_tar": ".tar",
    }.items()
    for suffix in names.split()
}
_PLAIN = ("", ".txt", ".text", ".rst")
_LOOSELY_NAMED = (".doc", ".rtf")  # programs save web pages and text so, for Word to open

_PROLOG = rb"(?>(?:\s|<[?!][^<>]*+>|<!--.*?-->|<!DOCTYPE[^\[>]*+\[.*?\]\s*>)*)"
_FEW_LINES = rb"\s*+(?:[^\n]{1,100}\n\s*+){0,5}?"  # exports often begin with a count or the vendor's name
_IN_TEXT_FILES = {
    "sgml.read_trec": rb"(?i)(?>(?:\s|Qid:[^\n]*+|<(?!DOC[ >])[^<>]*+>)*)<DOC[ >].*?<DOCNO>",
    "sgml.read_reuters": _PROLOG + rb"<REUTERS ",
    "smart.read_smart": rb"\s*\.I[ \t]+\S+\s*\n\.[A-Z]\s",
    "references.read_medline": rb"\s*PMID- *\d",
    "references.read_ris": _FEW_LINES + rb"(?:[A-Z][A-Z\d]  - [^\n]*+\n)*?TY  ?- ",
    "references.read_web_of_science": rb"\s*(?:FN [^\n]*+\nVR |PT [A-Z][a-z]*\n[A-Z][A-Z\d] )",
    "references.read_refworks": rb"\s*RT [A-Z][^\n]{2,40}\n(?:SR|ID|A1|T1) ",
    "references.read_endnote": rb"\s*%0 [A-Z][^\n]*+\n%\S ",
    "tables.read_rows": rb"PT\t[A-Z][A-Z\d]\t|Reference Type\t",
    "bibtex.read_bibtex": _FEW_LINES
    + rb"(?i:@(?:article|book|inproceedings|incollection|conference|misc|string)) ?\{[^\n]*+\n\s*+\w++\s*+=",
    "articles.read_pubmed": _PROLOG + rb"<Pubmed(?:Book)?Article",
    "articles.read_endnote_xml": _PROLOG + rb"<xml>\s*+<records>",
    "articles.read_rcv1": _PROLOG + rb"<newsitem\s",
    "feeds.read_feed": _PROLOG + rb"<(?:rss[\s>]|feed[\s>]|rdf:RDF\s[^>]*purl\.org/rss)",
    "office.rtf.read_rtf": rb"\s*\{\\rtf",
    "mail.read_mbox": rb"From (?:[^\n]*\d\d:\d\d[^\n]*+|-? *+)\n[\w-]+:",
    "mail.read_message": rb"(?:Return-Path|Received|Delivered-To|Message-I[Dd]|MIME-Version): [^\n]*\n",
}
_HEADERS = rb"(?:[!-9;-~]++:[^\n]*+\n(?>(?:[ \t][^\n]*+\n)*))*?"
_BY_BEGINNING = _IN_TEXT_FILES | {
    "mail.read_message": rb"(?i)(?:Return-Path|Received|Delivered-To|Message-ID|MIME-Version|DKIM-Signature"
    rb"|ARC-Seal|Authentication-Results): |(?=%sFrom:)%s(?:Date|Subject|To|Message-ID):"
    % (_HEADERS, _HEADERS),
    "pdf.reader.read_pdf": rb"%PDF-\d",
    "webpages.read_html": rb"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE html|html)[\s>]",
}
_BINARY = re.compile(rb"[\0-\x08\x0e-\x19]")

_NOT_TEXT = frozenset(
    """
    .png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .ico .psd .mp3 .wav .flac .ogg .m4a .aac .mp4 .mov .avi
    .mkv .webm .wmv .ttf .otf .woff .woff2 .exe .dll .so .dylib .o .a .bin .class .jar .pyc .whl .iso .dmg .7z
    .rar .zst .db .sqlite .sqlite3 .npy .npz .pkl .parquet .safetensors .pages .key
    """.split()  # noqa: SIM905
)
_CODE = frozenset(
    """
    .py .pyi .js .mjs .jsx .ts .tsx .css .scss .c .h .cc .cpp .hpp .cs .java .kt .go .rs .rb .php .swift .sh .bat
    .ps1 .sql .lock .toml .yaml .yml .ini .cfg .conf .svg .eps .r .pl .lua .scala .hs .jl .el .vue .tf
    """.split()  # noqa: SIM905
)


def read(
    path: Path,
    columns: Columns = USUAL_COLUMNS,
    skip: Callable[[InputError], None] | None = None,
    named: bool = False,
) -> Iterator[Document]:
    """The documents of a file, which if the user `named` it may be text of any type.

    A bad member of an archive goes to `skip`, or without it fails the file.
    """
    with opened(path, columns, skip) as source:
        yield from map(storable, _documents(source, named))


def read_member(
    holder: Source, kind: str, name: str, file: IO[bytes], charset: str | None = None
) -> Iterator[Document]:
    """The documents of a member of an archive, or of an attachment."""
    with explained():
        for document in _documents(holder.member(name, file, kind, charset)):
            yield replace(document, member=f"{name}/{document.member}" if document.member else name)


def read_attached(holder: Source, kind: str, name: str, data: bytes) -> list[Document]:
    """The documents of a file within a document. If it cannot be read it is named, and spoils nothing else."""
    try:
        return list(read_member(holder, kind, name, BytesIO(data)))
    except TooLarge:
        raise
    except InputError as error:
        if not isinstance(error, Unsupported):
            holder.unread(f"{name}: {error}")
        return []


def is_plain(path: Path) -> bool:
    """Whether the name shows that it is text, and needs no parser of binary files, which could crash."""
    return path.suffix.lower() in (".txt", ".text", ".rst", ".log", ".md", ".jsonl")


def is_document(path: Path) -> bool:
    """Whether the name shows that it would be read."""
    return suffixes(path.name)[0] in {*_BY_SUFFIX, *_PLAIN, *_LOOSELY_NAMED, ".msg"}


def is_unsupported(path: Path, named: bool = False) -> bool:
    """Whether the name alone shows that it will not be read."""
    suffix = suffixes(path.name)[0]
    return suffix in _NOT_TEXT or (suffix in _CODE and not named)


def _documents(source: Source, named: bool = False) -> Iterator[Document]:
    if is_unsupported(Path(f"file{source.suffix}"), named):
        raise Unsupported(f"{source.suffix} files cannot be read")
    if source.head():
        module, function = reader_of(source, named).rsplit(".", 1)
        for document in getattr(import_module(f"trecqa.readers.{module}"), function)(source):
            if document.title or (document.text and not document.text.isspace()):  # without a copy
                yield document


def reader_of(source: Source, named: bool) -> str:
    head, is_loose = source.head(), source.suffix in _LOOSELY_NAMED
    if is_loose and head.startswith((OLE, b"PK")):
        return _BY_SUFFIX[".docx"]
    if is_loose and head.startswith(b"MIME-Version:"):
        return _BY_SUFFIX[".mhtml"]
    if source.suffix == ".msg" and head.startswith(OLE):  # programs' messages have that suffix too
        return "outlook.read_msg"
    is_plain_text = source.suffix in _PLAIN
    if reader := _BY_SUFFIX.get(source.suffix):
        if not (reader.startswith("texts.") and _is_binary(head)):
            return reader
    elif source.suffix in _CODE or source.suffix == ".log":
        if not _is_binary(head):
            return "texts.code.read_code"
    elif reader := _recognised(head, _IN_TEXT_FILES if is_plain_text and source.suffix else _BY_BEGINNING):
        return reader
    elif (is_plain_text or is_loose or named) and not _is_binary(head):
        return "plain.read_plain"
    if is_loose:
        raise InputError("it is damaged, or from a word processor older than Word 6")
    if source.suffix and is_document(Path(f"file{source.suffix}")) and source.suffix != ".msg":
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252")
    raise Unsupported("it is of no type that can be read")


def _recognised(head: bytes, signatures: dict[str, bytes]) -> str | None:
    # Every signature is ASCII, which reads the same in each encoding once its zeros and its mark are gone.
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    start = start.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    matching = (reader for reader, beginning in signatures.items() if re.match(beginning, start, re.DOTALL))
    return next(matching, None)


def _is_binary(head: bytes) -> bool:
    """A stray control character does not make text binary, but one in a hundred does."""
    return not wide_mark(head) and len(_BINARY.findall(head)) > 4 + len(head) / 100
