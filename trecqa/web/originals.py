"""Giving the browser the file that a document was read from. A tab that opens it cannot send the token."""

import hmac
import re
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import BinaryIO, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from trecqa.store.documents import Citation
from trecqa.viewing.originals import Original, is_feed_item, link, original
from trecqa.web.parameters import InQuery, OneDocno, Served, stored
from trecqa.web.replies import refusal, reply

PATH = "/original"
LIFETIME = 600  # seconds, of a signed address
_KEY = secrets.token_bytes()
_SCRIPT = re.compile(rb"/S/JavaScript\b|/(?:JS|XFA)(?:\(|<[0-9A-F]{2}|\[\(| \d+ 0 R)")
_PDFIUM = threading.Lock()  # it is not thread-safe

router, signed_router = APIRouter(), APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class OriginalAddress:
    url: str
    name: str  # of the file
    kind: Literal["pdf", "file", "web"]  # a PDF to view, a file to save, or a feed item's page


class SignedDocno(OneDocno):
    until: int
    signature: str


@router.get("/original", response_model=OriginalAddress)
def original_address(collection: Served, given: InQuery[OneDocno]) -> Response:
    """Give an address for a document's file. For ten minutes it serves that one file, with no token."""
    document = stored(collection, given.docno)
    if is_feed_item(citation := Citation(**document.cite(0))) and (url := link(citation)):
        return reply(OriginalAddress(url, "", "web"))
    found = original(document)
    with found.file:
        viewable = _is_viewable(found)
    until = int(time.time()) + LIFETIME
    query = urlencode({"docno": given.docno, "until": until, "signature": _signature(given.docno, until)})
    return reply(OriginalAddress(f"{PATH}?{query}", found.name, "pdf" if viewable else "file"))


@signed_router.get(PATH)
def original_file(collection: Served, given: InQuery[SignedDocno]) -> Response:
    genuine = hmac.compare_digest(given.signature.encode(), _signature(given.docno, given.until).encode())
    if not genuine or given.until < time.time():
        return refusal(401, "this address has expired; press “Open the original” again")
    found = original(stored(collection, given.docno))
    # Anything else might be a web page or an image with scripts, which would run with this server's origin.
    how, media_type = ("inline", "pdf") if _is_viewable(found) else ("attachment", "octet-stream")
    disposition = f"{how}; filename*=UTF-8''{quote(found.name, safe='', errors='replace')}"
    return StreamingResponse(
        _chunks(found.file), 200, {"Content-Disposition": disposition}, f"application/{media_type}"
    )


def _signature(docno: str, until: int) -> str:
    return hmac.new(_KEY, f"{until} {docno}".encode(errors="replace"), "sha256").hexdigest()


def _is_viewable(found: Original) -> bool:
    """Whether it is a PDF with no scripts. Browsers' viewers run those, whatever the reply's policy."""
    import pypdfium2

    if not found.name.lower().endswith(".pdf"):
        return False
    # PDFium writes every object that is in use unpacked and decrypted, and spells names plainly.
    plain = BytesIO()
    try:
        with _PDFIUM, pypdfium2.PdfDocument(found.file) as pdf:
            pdf.save(plain, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
    except pypdfium2.PdfiumError:
        return False
    finally:
        found.file.seek(0)
    return not _SCRIPT.search(plain.getbuffer())


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, 2**20), b"")
