"""A PDF as one document, which knows where its pages begin."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from pypdfium2 import PdfDocument, PdfiumError, PdfPage
from pypdfium2.raw import FPDF_ERR_PASSWORD

from trecqa.errors import InputError
from trecqa.readers.document import Document, one_line
from trecqa.readers.pdf.columns import align, in_reading_order
from trecqa.readers.pdf.furniture import without_furniture
from trecqa.readers.pdf.headings import Bookmark, Heading, find_headings
from trecqa.readers.pdf.lines import HYPHENS, Line, PageText
from trecqa.readers.pdf.paragraphs import PAGE_BREAK, drafts
from trecqa.readers.pdf.rows import with_captions
from trecqa.readers.pdf.tables import with_rows
from trecqa.readers.prose import Draft, assemble
from trecqa.readers.source import Source

_HYPHEN = re.compile(f"[{HYPHENS}]")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w++)[-\xad{HYPHENS}]\n(?=(\w+))")
_BROKEN_AT_PAGE = re.compile(rf"(?<=\w[-\xad{HYPHENS}]){PAGE_BREAK}([a-z]\S*+)\s*+")


def read_pdf(source: Source) -> Iterator[Document]:
    try:
        with closing(PdfDocument(source.data())) as pdf:
            title = one_line(pdf.get_metadata_value("Title"))
            respaced = any(_is_misspaced(pdf[number]) for number in range(len(pdf))[:2])
            pages = [_lines(page, number, respaced) for number, page in enumerate(pdf)]
            outline = list(_outline(pdf))
    except PdfiumError as error:
        locked = error.err_code == FPDF_ERR_PASSWORD
        raise InputError(
            "it needs a password" if locked else "it is damaged or cut short, or is not a PDF"
        ) from error
    if not any(pages):
        raise InputError("it has no text; scanned pages need OCR first")
    body_size = _settle_type([line for lines in pages for line in lines])
    pages = list(with_rows(without_furniture(pages, body_size)))
    align(pages)
    headings = find_headings(pages, outline, body_size)
    blocks = _mended(with_captions(list(drafts([line for lines in pages for line in lines], headings))))
    document = assemble(blocks)
    yield replace(
        document,
        text=document.text.replace(PAGE_BREAK, "\n"),
        title=title or _title(headings),
        whole_file=True,
        pages=_page_starts(document, blocks, len(pages)),
    )


def _is_misspaced(page: PdfPage) -> bool:
    with closing(page), closing(page.get_textpage()) as words:
        return PageText(words, 0).is_misspaced()


def _lines(page: PdfPage, number: int, respaced: bool) -> list[Line]:
    with closing(page), closing(page.get_textpage()) as words:
        return in_reading_order(PageText(words, number, respaced))


def _outline(pdf: PdfDocument) -> Iterator[Bookmark]:
    for mark in pdf.get_toc():
        page = destination.get_index() if (destination := mark.get_dest()) else None
        if page is not None and page < len(pdf):
            yield Bookmark(mark.get_title(), mark.level + 1, page)


def _settle_type(lines: list[Line]) -> float:
    """The size of the body's type. Its face is made the plain one, so that a typescript is not all code."""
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


def _title(headings: list[Heading]) -> str:
    """A heading on the first page that is larger than any other."""
    first, *others = sorted((each.lines for each in headings), key=lambda lines: -lines[0].size)[:2] or [[]]
    alone = first and first[0].page == 0 and all(lines[0].size < first[0].size for lines in others)
    return _HYPHEN.sub("-", " ".join(line.text for line in first)) if alone else ""


def _mended(blocks: list[Draft]) -> list[Draft]:
    """Mend broken words, keeping the hyphen of `Franco-Prussian` and of any compound written so elsewhere."""
    words = {word for block in blocks for word in block.text.lower().split() if "-" in word}
    compounds = set(re.findall(r"(?<!\w)(?=(\w++-\w++))", " ".join(words)))

    def mend(match: re.Match[str]) -> str:
        start, rest = match.groups()
        whole = start[-1].isalpha() and (rest[0].islower() or (start + rest).isupper())
        return start if whole and f"{start}-{rest}".lower() not in compounds else start + "-"

    def mended(block: Draft) -> Draft:
        text = block.text
        if block.kind != "code" and any(mark in text for mark in ("-\n", "-\f", "\xad", *HYPHENS)):
            # A word broken across pages goes on the first.
            text = _BROKEN_WORD.sub(mend, _BROKEN_AT_PAGE.sub(rf"\n\1{PAGE_BREAK}", text))
            text = text.replace("\xad", "").strip()
        return block._replace(
            text=_HYPHEN.sub(
                "-", text.replace("\n", " ") if block.kind in ("heading", "header", "row") else text
            )
        )

    return list(map(mended, blocks))


def _page_starts(document: Document, blocks: list[Draft], count: int) -> tuple[int, ...]:
    starts = [0]
    for block, draft in zip(document.blocks, blocks, strict=True):
        starts += [block.start] * (draft.line + 1 - len(starts))
        starts += [block.start + match.end() for match in re.finditer(PAGE_BREAK, draft.text)]
    return (*starts, *[len(document.text)] * (count - len(starts)))
