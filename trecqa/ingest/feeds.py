"""Fetching RSS and Atom feeds. Only a URL that the user gave, and where it redirects, is ever opened."""

import gzip
import time
import urllib.error
import urllib.request
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.feeds import parse_feed

TIMEOUT = 15  # seconds of silence; a whole feed may take four times as long
MAX_BYTES = 50 << 20
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Fetched:
    documents: list[Document]  # none if the feed has not changed
    conditions: dict[str, str]  # the headers with which to ask next time


class _WebRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        if not newurl.lower().startswith(("http://", "https://")):
            raise InputError("it redirects to something other than a web address")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def fetch(url: str, conditions: dict[str, str]) -> Fetched:
    headers = {"User-Agent": "trecqa", "Accept-Encoding": "gzip", **conditions}
    try:
        request = urllib.request.Request(url, headers=headers)
        with urllib.request.build_opener(_WebRedirects).open(request, timeout=TIMEOUT) as response:
            data = _body(response)
    except urllib.error.HTTPError as error:
        error.close()
        if error.code == 304:
            return Fetched([], conditions)
        raise InputError(f"the server answered {error.code} {error.reason}") from error
    except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise InputError("it timed out") from error
        raise InputError(f"it cannot be fetched ({getattr(cause, 'strerror', None) or cause})") from error
    found = {ask: response.headers[told] for told, ask in _VALIDATORS.items() if told in response.headers}
    return Fetched(parse_feed(data), found)


def _body(response: Any) -> bytes:
    stream = (
        gzip.GzipFile(fileobj=response) if response.headers.get("Content-Encoding") == "gzip" else response
    )
    data, deadline = bytearray(), time.monotonic() + 4 * TIMEOUT
    while block := stream.read1(1 << 16):
        data += block
        if len(data) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
        if time.monotonic() > deadline:
            raise TimeoutError
    if response.length:
        raise InputError("the server sent only part of it")
    return bytes(data)
