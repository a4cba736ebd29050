"""Jupyter notebooks: each cell, and the text that it shows."""

import json
from collections.abc import Iterator
from typing import Any

from trecqa.readers.document import Document
from trecqa.readers.metadata import with_metadata
from trecqa.readers.prose import concatenated
from trecqa.readers.source import Source
from trecqa.readers.texts.code import as_code
from trecqa.readers.texts.markdown import markdown_prose
from trecqa.readers.webpages import fragment_prose


def read_notebook(source: Source) -> Iterator[Document]:
    book = json.loads(source.text())
    cells = [cell for sheet in book.get("worksheets", [book]) for cell in sheet["cells"]]
    about = book.get("metadata", {})
    authors = [each.get("name", "") if isinstance(each, dict) else each for each in about.get("authors", ())]
    pairs = [("title", str(about.get("title", ""))), *(("author", str(name)) for name in authors)]
    yield with_metadata(concatenated([part for cell in cells for part in _parts(cell)]), pairs)


def _parts(cell: dict[str, Any]) -> Iterator[Document]:
    text = "".join(cell.get("source") or cell.get("input") or "")
    if cell["cell_type"] == "heading":  # before version 4
        yield markdown_prose(f"{'#' * min(cell['level'], 6)} {text}")
    else:
        yield (markdown_prose if cell["cell_type"] == "markdown" else as_code)(text)
    yield from map(_shown, cell.get("outputs", ()))


def _shown(output: dict[str, Any]) -> Document:
    forms = output.get("data", {})
    if "ename" in output:
        return as_code(f"{output['ename']}: {output.get('evalue', '')}")
    if "text/html" in forms:
        return fragment_prose("".join(forms["text/html"]))
    if "text/markdown" in forms:
        return markdown_prose("".join(forms["text/markdown"]))
    # Beside a picture, the text is only a stand-in such as `<Figure size 640x480>`.
    is_picture = any(form.startswith("image/") for form in forms)
    return as_code("" if is_picture else "".join(output.get("text") or forms.get("text/plain", "")))
