"""PowerPoint's files and Word's older ones, which office-oxide takes apart."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any, Literal
from zipfile import ZipFile

import office_oxide

from trecqa.errors import InputError
from trecqa.readers.archives import HAS_PASSWORD
from trecqa.readers.document import Document
from trecqa.readers.equations import equation
from trecqa.readers.office.package import Package, tree
from trecqa.readers.office.styled import NEEDS_OCR, Cell, paragraph, run, slide_document, table, text_document

_NUMBER_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_EQUATION = re.compile(rb"(<(\w+):oMath(?: [^>]*)?(?<!/)>).*?(?=</\2:oMath>|\Z)", re.DOTALL)
_WHITE = [255, 255, 255]

Node = dict[str, Any]


def read_converted(data: bytes, format: Literal["doc", "ppt", "pptx"]) -> Document:
    try:
        whole = office_oxide.Document.from_bytes(data, format).to_ir()
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error):
            raise InputError(HAS_PASSWORD) from error
        raise
    about, sections = whole["metadata"], whole["sections"]
    names = {"title": "title", "author": "author", "created": "date"}
    properties = [(name, about.get(key) or "") for key, name in names.items()]
    properties += [("keywords", keyword) for keyword in about["keywords"]]
    kinds = {node["type"] for each in sections for node in each["elements"] if node.get("content") != []}
    if kinds == {"image"}:
        raise InputError(NEEDS_OCR)
    if format != "doc":
        slides = (_blocks(each["elements"] + each.get("speaker_notes", [])) for each in sections)
        return slide_document(slides, properties)

    def margins(kind: str) -> Iterator[str]:
        return (_blocks(each[key]["content"]) for each in sections for key in each if key.endswith(kind))

    html = "".join(_blocks(each["elements"]) for each in sections)
    # The converter takes some bullets for numbers, which would invent text.
    html = re.sub("<(/?)ol[^>]*>", r"<\1ul>", html)
    return text_document(html, properties, margins("header"), margins("footer"))


def without_equations(package: Package) -> bytes:
    """The slides with each equation as text, since the converter would run 10 and its exponent together."""
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name in package.matching(r"(?!ppt/(?:media|embeddings)/).*"):
            xml = package.read(name)
            archive.writestr(name, _as_runs(xml) if b":oMath" in xml else xml)
    return file.getvalue()


def _as_runs(xml: bytes) -> bytes:
    texts = (run(equation(each)).encode() for each in tree(xml).iter("oMath") if len(each))
    return _EQUATION.sub(lambda m: m[1] + m.expand(rb"<\2:r><\2:t>%s</\2:t></\2:r>") % next(texts, b""), xml)


def _blocks(nodes: list[Node]) -> str:
    return "".join(map(_block, nodes))


def _block(node: Node) -> str:
    match node["type"]:
        case "paragraph" | "heading" if node.get("placeholder_role") != "sldNum":
            return paragraph("".join(map(_inline, node["content"])), outline=node.get("level", 0))
        case "list":
            return _list(node)
        case "table":
            rows = [[_cell(cell) for cell in row["cells"]] for row in node["rows"]]
            return table(rows, sum(bool(row.get("is_header")) for row in node["rows"]))
        case "text_box" | "footnote" | "endnote":
            return _blocks(node["content"])
    return ""


def _inline(node: Node) -> str:
    if node["type"] == "line_break":
        return "<br>"
    return run(
        node.get("text", ""), node.get("bold"), node.get("vertical_align", ""), node.get("font_name", "")
    )


def _list(node: Node) -> str:
    items = (
        f"<li>{_blocks(item['content'])}{_list(item['nested']) if 'nested' in item else ''}</li>"
        for item in node["items"]
    )
    if not node.get("ordered"):
        return f"<ul>{''.join(items)}</ul>"
    style = _NUMBER_STYLES.get(node.get("style", ""), "1")
    return f"<ol start={node.get('start_number', 1)} type={style}>{''.join(items)}</ol>"


def _cell(node: Node) -> Cell:
    shade = node.get("background_color", _WHITE)
    look = "" if shade == _WHITE else str(shade)
    return Cell(_blocks(node["content"]), node["col_span"], node["row_span"], look=look)
