"""A PDF as one document, which knows where its pages begin."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from pypdfium2 import PdfDocument, PdfiumError, raw

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.formats import read_attached
from trecqa.readers.pdf import metadata
from trecqa.readers.pdf.columns import align
from trecqa.readers.pdf.furniture import without_furniture
from trecqa.readers.pdf.headings import Bookmark, find_headings
from trecqa.readers.pdf.lines import HYPHENS, Line
from trecqa.readers.pdf.pages import Page, faults, read_pages
from trecqa.readers.pdf.paragraphs import PAGE_BREAK, drafts
from trecqa.readers.pdf.rows import with_captions
from trecqa.readers.pdf.tables import with_rows
from trecqa.readers.prose import Draft, assemble
from trecqa.readers.source import Source

_REFUSALS = {
    raw.FPDF_ERR_PASSWORD: "it needs a password",
    raw.FPDF_ERR_SECURITY: "it is encrypted, and needs a certificate or a rights manager",
}
_ONE_LINE = ("heading", "header", "row")
_HYPHEN = re.compile(f"[{HYPHENS}]")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w++)[-\xad{HYPHENS}]\n(?=(\w+))")
_BROKEN_AT_PAGE = re.compile(rf"(?<=\w[-\xad{HYPHENS}]){PAGE_BREAK}([a-z]\S*+)\s*+")


def read_pdf(source: Source) -> Iterator[Document]:
    try:
        pdf = PdfDocument(source.data())
    except PdfiumError as error:
        reason = _REFUSALS.get(error.err_code, "it is damaged or cut short, or is not a PDF")
        raise InputError(reason) from error
    with closing(pdf):
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            source.unread("it is an XFA form, whose entries only Adobe's programs show; print it to PDF")
        pdf.init_forms()
        pages, attached = read_pages(pdf), list(_attached(pdf, source))
        if not attached and not any(page.lines or page.notes for page in pages):
            raise InputError(next(faults(pages), "it has no text; scanned pages need OCR first"))
        for fault in faults(pages):
            source.unread(fault)
        yield _document(pages, list(_outline(pdf)), metadata.stated(pdf))
    yield from attached


def _document(read: list[Page], outline: list[Bookmark], info: dict[str, str]) -> Document:
    body_size = _set_body_type([line for page in read for line in page.lines])
    pages = list(with_rows(without_furniture([page.lines for page in read], body_size)))
    align(pages)
    headings = find_headings(pages, outline, body_size)
    blocks = _dehyphenated(with_captions(list(drafts([line for lines in pages for line in lines], headings))))
    if notes := [Draft("paragraph", note, line=at) for at, page in enumerate(read) for note in page.notes]:
        blocks = sorted(blocks + notes, key=lambda draft: draft.line + draft.text.count(PAGE_BREAK))
    document = assemble(blocks)
    return replace(
        document,
        text=document.text.replace(PAGE_BREAK, "\n"),
        title=metadata.title(info, next(filter(None, pages[:3]), []), headings, body_size),
        whole_file=True,
        date=metadata.date(info),
        pages=_page_starts(document, blocks, len(pages)),
        fields=metadata.fields(info, read[0].lines),
    )


def _attached(pdf: PdfDocument, source: Source) -> Iterator[Document]:
    """A portfolio is only a cover and the files attached to it."""
    for file in map(pdf.get_attachment, range(pdf.count_attachments())):
        name = metadata.wide_string(raw.FPDFAttachment_GetName, file.raw)
        try:
            yield from read_attached(source, "pdf", name, bytes(file.get_data()))
        except PdfiumError as error:
            source.unread(f"{name}: {error}")


def _outline(pdf: PdfDocument) -> Iterator[Bookmark]:
    for mark in pdf.get_toc():
        page = destination.get_index() if (destination := mark.get_dest()) else None
        if page is not None and page < len(pdf):
            yield Bookmark(metadata.wide_string(raw.FPDFBookmark_GetTitle, mark.raw), mark.level + 1, page)


def _set_body_type(lines: list[Line]) -> float:
    """The size of the body's type. Its face is made the plain one, so that a typescript is not all code."""
    if not lines:
        return 0
    sizes: Counter[float] = Counter()
    faces: Counter[str] = Counter()
    for line in lines:
        sizes[line.size] += 1 if line.face == "mono" else len(line.text)  # listings are often smaller
        faces[line.face] += len(line.text)
    face, amount = faces.most_common(1)[0]
    if face != "plain" and amount > 0.9 * faces.total():
        for line in lines:
            if line.face == face:
                line.face, line.uniform = "plain", False
    return sizes.most_common(1)[0][0]


def _dehyphenated(blocks: list[Draft]) -> list[Draft]:
    """Join broken words, keeping the hyphen of `Franco-Prussian` and of any compound written so elsewhere."""
    words = {word for block in blocks for word in block.text.lower().split() if "-" in word}
    compounds = set(re.findall(r"(?<!\w)(?=(\w++-\w++))", " ".join(words)))

    def join(match: re.Match[str]) -> str:
        start, rest = match.groups()
        whole = start[-1].isalpha() and (rest[0].islower() or (start + rest).isupper())
        return start if whole and f"{start}-{rest}".lower() not in compounds else start + "-"

    def dehyphenated(block: Draft) -> Draft:
        text = block.text
        if block.kind != "code" and any(mark in text for mark in ("-\n", "-\f", "\xad", *HYPHENS)):
            # A word broken across pages goes on the first.
            text = _BROKEN_WORD.sub(join, _BROKEN_AT_PAGE.sub(rf"\n\1{PAGE_BREAK}", text))
            text = text.replace("\xad", "").strip()
        text = _HYPHEN.sub("-", text.replace("\n", " ") if block.kind in _ONE_LINE else text)
        return block if text is block.text else block._replace(text=text)

    return list(map(dehyphenated, blocks))


def _page_starts(document: Document, blocks: list[Draft], count: int) -> tuple[int, ...]:
    starts = [0]
    for block, draft in zip(document.blocks, blocks, strict=True):
        starts += [block.start] * (draft.line + 1 - len(starts))
        breaks = [block.start + match.end() for match in re.finditer(PAGE_BREAK, draft.text)]
        starts += breaks[len(starts) - draft.line - 1 :]  # a comment may have begun the first of them
    return (*starts, *[len(document.text)] * (count - len(starts)))
