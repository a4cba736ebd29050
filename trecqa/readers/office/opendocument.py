"""OpenDocument texts and slides, zipped or flat."""

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from trecqa.readers.document import Document
from trecqa.readers.equations import equation
from trecqa.readers.office.package import properties
from trecqa.readers.office.styled import (
    Cell,
    ListLevel,
    Numbering,
    paragraph,
    run,
    slide_document,
    table,
    text_document,
)

_PROPERTIES = {"title": "title", "initial-creator": "author", "keyword": "keywords", "creation-date": "date"}
_UNSEEN = frozenset(
    """tracked-changes table-of-content note-citation creator creator-initials date-string title desc binary-data
    page-number forms""".split()  # noqa: SIM905
)
_APART = ("note-body", "annotation")
_SPACE = re.compile(r"[ \t\n\r]+")
_MAX_REPEATS = 64  # of a space or a cell

Format = dict[str, str]


def read_opendocument(part: Callable[[str], Element]) -> Document:
    """`part` gives the tree of a part by its name."""
    content, styles, meta = map(part, ("content.xml", "styles.xml", "meta.xml"))
    about = properties(meta.iterfind("meta/*"), _PROPERTIES)
    reader = _OpenDocument(part, styles, content)
    if (text := content.find("body/text")) is None:
        return slide_document(map(reader.slide, content.iterfind("body/*/page")), about)
    html = reader.blocks(text) + "".join(reader.notes)
    margins = _OpenDocument(part, styles)
    headers, footers = (
        [margins.blocks(each) for each in styles.iterfind(".//master-page/*") if each.tag.startswith(kind)]
        for kind in ("header", "footer")
    )
    return text_document(html, about, headers, footers)


class _OpenDocument:
    def __init__(self, part: Callable[[str], Element], *roots: Element) -> None:
        self.notes: list[str] = []
        self._part = part
        defined = [each for root in roots for group in root if group.tag.endswith("styles") for each in group]
        self._styles = {each.get("name", ""): each for each in defined if each.tag == "style"}
        self._formats: dict[str, Format] = {"": {}}
        self._levels = {each.get("name", ""): _levels(each) for each in defined if each.tag == "list-style"}
        self._heading_levels = next((_levels(each) for each in defined if each.tag == "outline-style"), {})
        self._heading_count = Numbering()
        self._counts: dict[str, Numbering] = {}  # of the last list of each style

    def slide(self, page: Element) -> str:
        """Its title comes first, wherever it was drawn."""
        titles = [frame for frame in page if frame.get("class") == "title"]
        html = [
            paragraph(self._inline(each, {}, []), outline=2) for frame in titles for each in frame.iter("p")
        ]
        self.notes = []
        page[:] = [frame for frame in page if frame not in titles]
        return "".join(html) + self.blocks(page) + "".join(self.notes)

    def blocks(self, element: Element, label: str = "", depth: int = -1, kind: str = "") -> str:
        """In a list's item, `label` is its number, and `kind` the list's style."""
        html = []
        for child in element:
            if child.tag in ("p", "h"):
                html.append(self._paragraph(child, label, depth))
                label = ""
            elif child.tag == "list":
                html.append(self._list(child, depth + 1, child.get("style-name", kind)))
            elif child.tag == "table":
                html.append(self._table(child))
            elif child.tag == "object":
                sheets: list[str] = []
                html += paragraph(self._object(child, sheets)), *sheets
            elif not (child.tag in _UNSEEN or child.tag == "date" or child.get("display") == "none"):
                html.append(self.blocks(child))
        return "".join(html)

    def _paragraph(self, element: Element, label: str, depth: int) -> str:
        boxes: list[str] = []
        outline = int(element.get("outline-level") or 1) if element.tag == "h" else 0
        if outline and not label and element.get("is-list-header") != "true":
            label = self._heading_count.label(outline - 1, self._heading_levels)
        html, style = self._inline(element, {}, boxes), self._style(element).get("name", "")
        return paragraph(html, style, outline, label, depth) + "".join(boxes)

    def _inline(self, element: Element, format: Format, boxes: list[str]) -> str:
        """The text boxes within it are added to `boxes`."""
        format = format | self._style(element)
        if format.get("display") == "none" or element.get("is-hidden") == "true":
            return ""
        height = format.get("text-position", "0").split()[0]
        position = "" if height in ("0", "0%") else "sub" if height.startswith(("sub", "-")) else "sup"
        look = format.get("font-weight") == "bold", position, format.get("font-name", "")
        has_text = element.tag not in ("frame", "note")  # and not only the white space that indents XML
        html = [run(_SPACE.sub(" ", element.text), *look)] if element.text and has_text else []
        for child in element:
            if child.tag in ("s", "tab"):
                html.append(" " * min(int(child.get("c", 1)), _MAX_REPEATS))
            elif child.tag == "line-break":
                html.append("<br>")
            elif child.tag == "object":
                html.append(self._object(child, boxes))
            elif child.tag in _APART:
                self.notes.append(self.blocks(child))
            elif child.tag in ("text-box", "custom-shape", "rect", "g"):
                boxes.append(self.blocks(child))
            elif child.tag not in _UNSEEN:
                html.append(self._inline(child, format, boxes))
            if child.tail and has_text:
                html.append(run(_SPACE.sub(" ", child.tail), *look))
        return "".join(html)

    def _object(self, element: Element, boxes: list[str]) -> str:
        """An equation, or the words of a chart. A spreadsheet's tables are added to `boxes`."""
        link = element.get("href")
        root = element if link is None else self._part(f"{link.removeprefix('./')}/content.xml")
        if (sheets := root.find(".//body/spreadsheet")) is not None:
            boxes.append(self.blocks(sheets))
            return ""
        labels = (text for each in root.iter("p") if any(map(str.isalpha, text := "".join(each.itertext()))))
        return run("; ".join([equation(math) for math in root.iter("math")] or labels))

    def _style(self, element: Element) -> Format:
        return self._format(element.get("style-name", ""))

    def _format(self, name: str) -> Format:
        if name not in self._formats:
            self._formats[name] = {}  # it may be based on itself
            if (style := self._styles.get(name)) is not None:
                own = {key: value for group in style for key, value in group.attrib.items()}
                # What was set by hand is kept as a style named `P1` or `T2`.
                named = {} if re.fullmatch(r"\w{1,2}\d+", name) else {"name": style.get("display-name", name)}
                self._formats[name] = self._format(style.get("parent-style-name", "")) | own | named
        return self._formats[name]

    def _list(self, element: Element, depth: int, kind: str) -> str:
        continues = depth or element.get("continue-numbering") == "true" or element.get("continue-list")
        if not (continues and kind in self._counts):
            self._counts[kind] = Numbering()
        numbering, html = self._counts[kind], []
        for item in element:
            if start := item.get("start-value"):
                numbering.restart(depth, int(start))
            is_numbered = item.tag == "list-item" and len(item) and item[0].tag != "list"
            label = numbering.label(depth, self._levels.get(kind, {})) if is_numbered else ""
            html.append(self.blocks(item, label, depth, kind))
        return "".join(html)

    def _table(self, element: Element) -> str:
        rows = [*element.iterfind("*/table-row"), *element.iterfind("table-row")]
        headers = (
            len(element.findall("table-header-rows/table-row"))
            or element.get("use-first-row-styles") == "true"
        )
        return table([list(self._cells(row)) for row in rows], headers)

    def _cells(self, row: Element) -> Iterator[Cell]:
        for cell in row.iterfind("table-cell"):
            across, down, times = (
                int(cell.get(f"number-{name}", 1))
                for name in ("columns-spanned", "rows-spanned", "columns-repeated")
            )
            shade = re.sub("transparent|#ffffff", "", self._style(cell).get("background-color", ""))
            look = shade + self._style(next(iter(cell), row)).get("name", "")
            html = self.blocks(cell)
            most = 1 if "<table>" in html else _MAX_REPEATS
            yield from [Cell(html, across, down, look=look)] * min(times, most)


def _levels(style: Element) -> dict[int, ListLevel]:
    levels = {}
    for level in style:
        if level.tag.endswith(("number", "outline-level-style")):
            last = min(int(level.get("level", 1)), 9)
            first = max(1, last + 1 - int(level.get("display-levels", 1)))
            numbers = ".".join(f"%{at}" for at in range(first, last + 1))
            pattern = f"{level.get('num-prefix', '')}{numbers}{level.get('num-suffix', '')}".strip()
            spelling, start = level.get("num-format", ""), int(level.get("start-value", 1))
            levels[last - 1] = ListLevel(pattern if spelling else "", spelling, start)
    return levels
