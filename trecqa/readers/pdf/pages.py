"""Each page's lines and comments, and which pages cannot be read."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from trecqa.readers.pdf.annotations import annotations, filled_in
from trecqa.readers.pdf.columns import in_reading_order
from trecqa.readers.pdf.lines import Line, PageText

_SCANNED = "no text, only a picture; scanned pages need OCR first"
_GARBLED = "a font that does not say which letters it shows; such pages need OCR first"
_DAMAGED = "damaged content"
_NO_LETTER = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf7ff\ufffd]")
_MAX_STAMP = 3  # lines that an archive or a scanner puts on each page
_MIN_SCAN = 0.5  # of the page's area


class Page(NamedTuple):
    lines: list[Line]
    notes: list[str]
    fault: str = ""  # what it has instead of text


def read_pages(pdf: PdfDocument) -> list[Page]:
    pages: list[Page] = []
    respaced = any(_is_misspaced(pdf, number) for number in range(len(pdf))[:2])
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page:
                pages.append(_page(page, number, respaced))
        except PdfiumError:
            pages.append(Page([], [], _DAMAGED))
    stamps = Counter(_stamp(page) for page in pages if page.fault == _SCANNED)
    captions = {text for text, count in stamps.items() if text and count == 1 and "scan" not in text}
    return [
        page._replace(fault="") if page.fault == _SCANNED and _stamp(page) in captions else page
        for page in pages
    ]


def faults(pages: list[Page]) -> Iterator[str]:
    """As in `pages 2-4, 7 have damaged content`."""
    for fault in dict.fromkeys(page.fault for page in pages if page.fault):
        numbers = [number for number, page in enumerate(pages, 1) if page.fault == fault]
        runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
        listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        yield f"pages {listed} have {fault}" if numbers[1:] else f"page {listed} has {fault}"


def _is_misspaced(pdf: PdfDocument, number: int) -> bool:
    try:
        with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
            return PageText(characters, number).is_misspaced()
    except PdfiumError:
        return False


def _page(page: PdfPage, number: int, respaced: bool) -> Page:
    with closing(page.get_textpage()) as characters:
        text = PageText(characters, number, respaced)
        lines = in_reading_order(text)
        sample = "".join(line.text for line in lines[:: 1 + len(lines) // 8])
        least = _MIN_SCAN if lines or not number else _MIN_SCAN / 2  # a cover may have only a logo
        is_scan = len(lines) <= _MAX_STAMP and _pictured(page) > least
        notes: list[str] = []
        if added := list(annotations(page)):
            lines, notes = filled_in(text, lines, added)
    if len(_NO_LETTER.findall(sample)) > 10 + len(sample) / 3:
        return Page([line for line in lines if not _NO_LETTER.search(line.text)], notes, _GARBLED)
    return Page(lines, notes, _SCANNED if is_scan else "")


def _pictured(page: PdfPage) -> float:
    """The share of the page that images cover. One within a form is measured in that form's own units."""
    area = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        while image.container:
            image = image.container
        left, bottom, right, top = image.get_bounds()
        area += (right - left) * (top - bottom)
    return area / (page.get_width() * page.get_height() or 1)


def _stamp(page: Page) -> str:
    """The letters on a picture: a stamp, if other pages have the same, or else its caption."""
    return "".join(filter(str.isalpha, "".join(line.text for line in page.lines))).lower()
