"""A web page saved as one file, which is a MIME message."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from trecqa.errors import InputError
from trecqa.readers import mime
from trecqa.readers.document import Document
from trecqa.readers.formats import read_member
from trecqa.readers.source import Source


def read_mhtml(source: Source) -> Iterator[Document]:
    """The page, then each of its frames."""
    message = mime.parse(source.data().removeprefix(BOM_UTF8))
    pages = [part for part in mime.leaves(message) if part.get_content_subtype() in ("html", "xhtml+xml")]
    if not pages:
        raise InputError("it is not a saved web page: no part of it is HTML")
    pages.sort(key=lambda part: part.get("Content-ID", "") != message.get_param("start"))
    for number, page in enumerate(pages):
        address, data = mime.header(page, "Content-Location"), BytesIO(mime.payload(page))
        link = {"link": address} if address.startswith(("http://", "https://")) else {}
        for each in read_member(source, "mail", f"frame-{number}.html", data, page.get_content_charset()):
            yield replace(
                each,
                title=each.title or mime.header(message, "Subject"),
                member=each.member if number else "",
                date=each.date or mime.date(message),
                fields={**each.fields, **link},
            )
