"""Fetching RSS and Atom feeds. Only a URL that the user gave, and where it redirects, is ever opened."""

import gzip
import io
import socket
import time
import urllib.error
import urllib.request
import zlib
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from typing import Any

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.feeds import parse_feed

TIMEOUT = 15  # seconds of silence; a whole request, with its redirects, may take four times as long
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
        fp.close()  # or urllib would read its body, however long
        return super().redirect_request(req, fp, code, msg, headers, newurl)


class _TimedReader(io.RawIOBase):
    """A socket's timeout starts again with every byte. This ends at a deadline."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._socket, self._file, self._deadline = sock, sock.makefile("rb", buffering=0), deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(min(left, TIMEOUT))
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _Deadline(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    """Every reply to one request, head and body, is read against the same deadline."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._deadline = time.monotonic() + seconds

    def do_open(self, http_class: Any, req: Any, **options: Any) -> HTTPResponse:
        def connect(*args: Any, **kwargs: Any) -> Any:
            connection = http_class(*args, **kwargs)
            connection.response_class = self._response
            return connection

        return super().do_open(connect, req, **options)

    def _response(self, sock: socket.socket, *args: Any, **kwargs: Any) -> HTTPResponse:
        response = HTTPResponse(sock, *args, **kwargs)
        response.fp.close()
        response.fp = io.BufferedReader(_TimedReader(sock, self._deadline))
        return response


def fetch(url: str, conditions: dict[str, str]) -> Fetched:
    headers = {"User-Agent": "trecqa", "Accept-Encoding": "gzip", **conditions}
    try:
        request = urllib.request.Request(url, headers=headers)
        opener = urllib.request.build_opener(_WebRedirects, _Deadline(4 * TIMEOUT))
        with opener.open(request, timeout=TIMEOUT) as response:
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
    data = bytearray()
    while block := stream.read1(1 << 16):
        data += block
        if len(data) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    if response.length:
        raise InputError("the server sent only part of it")
    return bytes(data)
