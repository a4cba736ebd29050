"""Word documents, made into HTML by mammoth, with the header rows and list numbers that it misses."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import mammoth
from mammoth import documents, transforms

from trecqa.readers.archives import office_file
from trecqa.readers.document import Document
from trecqa.readers.source import Source
from trecqa.readers.webpages import fragment_prose

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1.title:fresh",
        "p[style-name='Caption'] => p.caption:fresh",
        "p[style-name='Table Caption'] => p.caption:fresh",
        "p[style-name='Definition Term'] => dl > dt:fresh",
        "p[style-name='Definition'] => dl > dd:fresh",
        "p[style-name^='toc '] => !",
        *(
            f"p[style-name='{name}'] => pre:separator('\\n')"
            for name in ("Code", "Source Code", "HTML Preformatted")
        ),
    ]
)
_NUMBERED = re.compile(r'<li><a id="item number (\d+)"></a>')
_BOLD_LINE = re.compile(r"(?<!<t[dh]>)<p><strong>([^<]{2,100}+)(?<![.,;:])</strong></p>(?=<p>|<[uo]l>)")
_TITLE = re.compile(r'<h1 class="title">.*?</h1>')
_FIRST_ROW = 0x20  # in a table's `tblLook`


def read_docx(source: Source) -> Iterator[Document]:
    file = office_file(source)
    body, styles, numbering = _parts(file)
    headers = {_words(row) for row in _styled_headers(body, styles)}
    numbers = _item_numbers(body, numbering)

    def completed(element: Any) -> Any:
        if (
            isinstance(element, documents.Table)
            and element.children
            and _text(element.children[0]) in headers
        ):
            return element.copy(children=[element.children[0].copy(is_header=True), *element.children[1:]])
        if (
            isinstance(element, documents.Paragraph)
            and element.numbering
            and (own := numbers[_text(element)])
        ):
            return element.copy(
                children=[documents.bookmark(f"item number {own.popleft()}"), *element.children]
            )
        return element

    html = mammoth.convert_to_html(
        file,
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda _: [],
        transform_document=transforms.element_of_type(documents.Element, completed)
        if headers or numbers
        else None,
    ).value
    if not re.search("<h[1-6]", html):  # its author used no styles
        html = _BOLD_LINE.sub(r"<h6>\1</h6>", html)
    document, title = fragment_prose(_NUMBERED.sub(r'<li value="\1">', html)), _TITLE.search(html)
    yield replace(
        document, title=fragment_prose(title[0]).title if title else document.title, whole_file=True
    )


def _parts(file: BytesIO) -> list[Element]:
    with ZipFile(file) as archive:
        paths = [f"word/{name}.xml" for name in ("document", "styles", "numbering")]
        return [
            fromstring(archive.read(path)) if path in archive.namelist() else Element("") for path in paths
        ]


def _styled_headers(body: Element, styles: Element) -> Iterator[Element]:
    """The first rows that their table's style, or their own shading or paragraph style, sets apart."""
    with_header = {
        _value(style, ".", "styleId")
        for style in styles.iterfind("{*}style")
        if any(_value(part, ".", "type") == "firstRow" for part in style.iterfind("{*}tblStylePr"))
    }
    for table in body.iterfind(".//{*}tbl"):
        if len(rows := table.findall("{*}tr")) < 2:
            continue
        look = "{*}tblPr/{*}tblLook"
        shown = _value(table, look, "firstRow") or str(int(_value(table, look) or "20", 16) & _FIRST_ROW)
        by_style = shown not in ("0", "false") and _value(table, "{*}tblPr/{*}tblStyle") in with_header
        first, *others = ({_look(cell) for cell in row.iterfind("{*}tc") if _words(cell)} for row in rows[:3])
        if by_style or (len(first) == 1 and any(*first) and not any(first & other for other in others)):
            yield rows[0]


def _look(cell: Element) -> tuple[str, str]:
    fill = _value(cell, "{*}tcPr/{*}shd", "fill")
    return "" if fill.lower() in ("auto", "ffffff") else fill, _value(cell, "{*}p/{*}pPr/{*}pStyle")


def _item_numbers(body: Element, numbering: Element) -> defaultdict[str, deque[int]]:
    """By their text, the numbers of list items. A list counts on after whatever interrupts it."""
    kinds = {_value(kind, ".", "abstractNumId"): kind for kind in numbering.iterfind("{*}abstractNum")}
    starts: dict[tuple[str, str], str] = {}
    for each in numbering.iterfind("{*}num"):
        kind = kinds.get(_value(each, "{*}abstractNumId"), each)
        for level in (*kind.iterfind("{*}lvl"), *each.iterfind("{*}lvlOverride")):
            if start := _value(level, "{*}start") or _value(level, "{*}startOverride"):
                starts[_value(each, ".", "numId"), _value(level, ".", "ilvl")] = start
    numbers: defaultdict[str, deque[int]] = defaultdict(deque)
    counts: Counter[tuple[str, str]] = Counter()
    for paragraph in body.iterfind(".//{*}p") if starts else ():
        if (id := _value(paragraph, "{*}pPr/{*}numPr/{*}numId")) not in ("", "0"):
            depth = _value(paragraph, "{*}pPr/{*}numPr/{*}ilvl") or "0"
            if text := _words(paragraph):
                numbers[text].append(int(starts.get((id, depth), 1)) + counts[id, depth])
            counts[id, depth] += 1
            for deeper in range(int(depth) + 1, 9):
                del counts[id, str(deeper)]
    return numbers


def _value(element: Element, path: str, name: str = "val") -> str:
    """An attribute, in whichever of Word's namespaces."""
    found = element.find(path)
    attributes = {} if found is None else found.attrib
    return next((value for key, value in attributes.items() if key.endswith("}" + name)), "")


def _words(element: Element) -> str:
    return "".join(text.text or "" for text in element.iterfind(".//{*}t"))


def _text(element: Any) -> str:
    return "".join(text.value for text in transforms.get_descendants_of_type(element, documents.Text))
