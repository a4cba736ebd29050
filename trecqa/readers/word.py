"""Word documents."""

from collections.abc import Iterator
from dataclasses import replace

import mammoth

from trecqa.readers.archives import office_file
from trecqa.readers.document import Document
from trecqa.readers.source import Source
from trecqa.readers.webpages import fragment_prose


def read_docx(source: Source) -> Iterator[Document]:
    html = mammoth.convert_to_html(
        office_file(source),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda _: [],
    ).value
    yield replace(fragment_prose(html), whole_file=True)
