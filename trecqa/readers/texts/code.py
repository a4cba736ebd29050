"""Source code and logs, which keep every line as it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trecqa.readers.document import Document
from trecqa.readers.source import Source
from trecqa.text.blocks import Block
from trecqa.text.spacing import TERMINAL_CODE

_STRETCH = re.compile(r"^[^\S\n]*+\S.*(?>(?:\n[^\S\n]*+\S.*)*)", re.MULTILINE)  # of lines that are not blank


def read_code(source: Source) -> Iterator[Document]:
    yield replace(as_code(source.text()), whole_file=True, line=1)


def as_code(text: str) -> Document:
    text = TERMINAL_CODE.sub("", text)
    blocks = (
        Block("code", each.start(), each.start() + len(each[0].rstrip())) for each in _STRETCH.finditer(text)
    )
    return Document(text, blocks=tuple(blocks))
