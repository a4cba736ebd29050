"""Word's XML. The converters that were tried lose its styles, list numbers, superscripts or equations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from trecqa.readers.document import Document
from trecqa.readers.equations import equation
from trecqa.readers.office.package import Package, properties
from trecqa.readers.office.styled import Cell, ListLevel, Numbering, paragraph, run, table, text_document

_PROPERTIES = {"title": "title", "creator": "author", "keywords": "keywords", "created": "date"}
_NUMBER_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {"br": "<br>", "cr": "<br>", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_UNSEEN = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))
_OFF = ("0", "false", "off")
_FIRST_ROW = 0x20  # in a table's `tblLook`

Format = dict[str, str]  # the value of each property of a paragraph or a run


def read_word(package: Package) -> Document:
    word = _Word(package)

    def parts(names: str) -> list[str]:
        return [word.blocks(package.tree(name)) for name in package.matching(rf"word/(?:{names})\d*\.xml")]

    names = ("document", "diagrams/data|charts/chart", "footnotes", "endnotes", "comments")
    html = "".join(part for each in names for part in parts(each))
    about = properties(package.tree("docProps/core.xml"), _PROPERTIES)
    return text_document(html, about, parts("header"), parts("footer"))


class _Word:
    def __init__(self, package: Package) -> None:
        self._styles = {style.get("styleId", ""): style for style in package.tree("word/styles.xml")}
        self._formats: dict[str, Format] = {"": {}}
        numbering = package.tree("word/numbering.xml")
        self._kinds = {kind.get("abstractNumId", ""): kind for kind in numbering.findall("abstractNum")}
        self._lists = {each.get("numId", ""): each for each in numbering.findall("num")}
        self._levels: dict[str, tuple[Numbering, dict[int, ListLevel]]] = {}
        self._counts: defaultdict[Element, Numbering] = defaultdict(Numbering)

    def blocks(self, element: Element) -> str:
        html = []
        for child in element:
            if child.tag == "p":
                html.append(self._paragraph(child))
            elif child.tag == "tbl":
                html.append(self._table(child))
            elif child.tag == "strCache":  # a chart's labels
                html.append(paragraph(run("; ".join(each.text or "" for each in child.iter("v")))))
            elif child.tag not in _UNSEEN:
                html.append(self.blocks(child))
        return "".join(html)

    def _paragraph(self, element: Element) -> str:
        own = _format(element.find("pPr")) | _format(element.find("pPr/numPr"))
        style = self._style(own.get("pStyle", ""))
        boxes: list[str] = []
        html, own = self._inline(element, style, boxes), style | own
        depth = int(own.get("ilvl") or 0)
        numbering, levels = self._list(own.get("numId", ""))
        label = numbering.label(depth, levels) if levels else ""
        outline = int(own.get("outlineLvl") or 9) + 1
        return paragraph(html, own.get("name", own.get("pStyle", "")), outline, label, depth) + "".join(boxes)

    def _inline(self, element: Element, format: Format, boxes: list[str]) -> str:
        """The text boxes within it are added to `boxes`."""
        if element.tag == "r" and (own := _format(element.find("rPr"))):
            format = format | self._style(own.get("rStyle", "")) | own
        if format.get("vanish", "0") not in _OFF and element.tag == "r":
            return ""
        html = []
        # Of the alternative forms of a drawing, any one will do.
        for child in element[:1] if element.tag == "AlternateContent" else element:
            if (tag := child.tag) == "t":
                bold, position = format.get("b", "0") not in _OFF, format.get("vertAlign", "")
                html.append(run(child.text or "", bold, position, format.get("rFonts", "")))
            elif tag in _UNSEEN:
                continue
            elif tag in _SIGNS:
                html.append(_SIGNS[tag])
            elif tag == "sym":
                html.append(run(chr(int(child.get("char", "20"), 16)), font=child.get("font", "")))
            elif tag in ("oMath", "oMathPara"):
                html.append(run(equation(child)))
            elif tag == "txbxContent":
                boxes.append(self.blocks(child))
            elif tag == "textpath":  # a watermark, or WordArt
                boxes.append(paragraph(run(child.get("string", ""))))
            elif tag in ("ddList", "checkBox"):
                html.append(_chosen(child))
            elif len(child):
                html.append(self._inline(child, format, boxes))
        return "".join(html)

    def _style(self, id: str) -> Format:
        if id not in self._formats:
            self._formats[id] = {}  # it may be based on itself
            if (style := self._styles.get(id)) is not None:
                own = _format(style)
                parts = (_format(style.find(path)) for path in ("pPr", "pPr/numPr", "rPr"))
                format = {name: value for part in parts for name, value in part.items()}
                inherited = self._style(own.get("basedOn", ""))
                self._formats[id] = inherited | format | {"name": own.get("name", id)}
        return self._formats[id]

    def _list(self, id: str) -> tuple[Numbering, dict[int, ListLevel]]:
        """Lists of one kind share a count, which each may restart when it is first used."""
        if id not in self._levels:
            own = self._lists.get(id, Element(""))
            kind = self._kinds.get(_format(own).get("abstractNumId", ""), own)
            if link := _format(kind).get("numStyleLink"):
                linked = (each for each in self._kinds.values() if _format(each).get("styleLink") == link)
                kind = next(linked, kind)
            defined = (*kind.iter("lvl"), *own.iter("lvl"))
            levels = {int(each.get("ilvl", 0)): _level(each) for each in defined}
            for override in own.iter("lvlOverride"):
                if start := _format(override).get("startOverride"):
                    self._counts[kind].restart(int(override.get("ilvl", 0)), int(start))
            self._levels[id] = self._counts[kind], levels
        return self._levels[id]

    def _table(self, element: Element) -> str:
        rows = [(row, _format(row.find("trPr"))) for row in _within(element, "tr")]
        cells = []
        for row, own in rows:
            skipped = [Cell("", int(own["gridBefore"]))] if own.get("gridBefore", "0") != "0" else []
            cells.append([*skipped, *map(self._cell, _within(row, "tc"))])
        repeated = next((at for at, (_, own) in enumerate(rows) if own.get("tblHeader", "0") in _OFF), 1)
        return table(cells, repeated or self._has_styled_header(element))

    def _has_styled_header(self, element: Element) -> bool:
        look = next(element.iterfind("tblPr/tblLook"), Element(""))
        shown = look.get("firstRow") or str(int(look.get("val") or "20", 16) & _FIRST_ROW)
        style = self._styles.get(_format(element.find("tblPr")).get("tblStyle") or "?", Element(""))
        return shown not in _OFF and style.find("tblStylePr[@type='firstRow']") is not None

    def _cell(self, element: Element) -> Cell:
        own = _format(element.find("tcPr"))
        fill = next(element.iterfind("tcPr/shd"), element).get("fill", "")
        look = re.sub("(?i)auto|ffffff", "", fill) + _format(element.find("p/pPr")).get("pStyle", "")
        continues = own.get("vMerge", "restart") != "restart"
        return Cell(self.blocks(element), int(own.get("gridSpan") or 1), 1, continues, look)


def _format(element: Element | None) -> Format:
    if element is None:
        return {}
    return {each.tag: each.get("val") or each.get("ascii", "") for each in element}


def _level(element: Element) -> ListLevel:
    own = _format(element)
    if (style := own.get("numFmt", "")) == "bullet":
        return ListLevel()
    pattern = "" if style == "none" else own.get("lvlText", f"%{int(element.get('ilvl', 0)) + 1}.")
    return ListLevel(pattern, _NUMBER_STYLES.get(style, "1"), int(own.get("start") or 1))


def _within(element: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in content controls."""
    for child in element:
        yield from [child] if child.tag == tag else _within(child, tag)


def _chosen(field: Element) -> str:
    """What a form's list or box shows."""
    own = _format(field)
    if field.tag == "checkBox":
        return "☐" if own.get("checked", own.get("default", "0")) in _OFF else "☒"
    at = int(own.get("result") or own.get("default") or 0)
    return "".join(escape(entry.get("val", "")) for entry in field.findall("listEntry")[at : at + 1])
