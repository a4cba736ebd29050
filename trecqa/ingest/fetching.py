"""Fetching one RSS or Atom feed. Only a URL that the user gave, and where it redirects, is ever opened."""

import asyncio
import os
import time
import zlib
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import unquote

import httpx2

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.feeds import parse_feed

TIMEOUT = 15  # seconds of silence; a whole request, with its redirects, may take four times as long
MAX_BYTES = 50 << 20
_MAX_REDIRECTS = 10
_LONGEST_WAIT = 30 * 86400  # even a feed that is gone is asked again, in case its server was wrong
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class FeedState:
    """What is remembered of a feed from one fetch to the next."""

    login: str = field(default="", repr=False)
    conditions: dict[str, str] = field(default_factory=dict)  # the headers with which to ask
    moved_to: str = ""
    login_follows: bool = True  # it has not moved to another server
    not_before: float = 0  # Unix time
    refusal: str = ""  # why it must wait


@dataclass(frozen=True)
class Fetched:
    state: FeedState
    documents: list[Document] = field(default_factory=list)  # none if the feed has not changed
    failure: str | None = None


def fetch(url: str, state: FeedState) -> Fetched:
    try:
        # A socket's timeout starts again with every byte, so only cancelling a task bounds the whole request.
        response, data, moved = asyncio.run(asyncio.wait_for(_get(url, state), 4 * TIMEOUT))
        if response.status_code == 304:
            return Fetched(moved)
        if not response.is_success:
            return _refused(response, state)
        address = str(response.url.copy_with(username=None, password=None))
        documents = parse_feed(data, response.charset_encoding, address)
    except InputError as error:
        reason = str(error)
    except (TimeoutError, httpx2.TimeoutException):
        reason = "it timed out"
    except (
        httpx2.HTTPError,
        httpx2.InvalidURL,
        OSError,
        ImportError,  # of what a SOCKS proxy needs
        ValueError,
        OverflowError,
        zlib.error,
        ExceptionGroup,
    ) as error:
        reason = f"it cannot be fetched ({_cause(error)})"
    else:
        told = {ask: response.headers.get(name, "") for name, ask in _VALIDATORS.items()}
        conditions = {ask: value for ask, value in told.items() if value and value.isascii()}
        return Fetched(replace(moved, conditions=conditions), documents)
    return Fetched(state, failure=reason)


async def _get(url: str, state: FeedState) -> tuple[httpx2.Response, bytes, FeedState]:
    """The last response, its body, and the state after any permanent redirects."""
    headers = {"User-Agent": "trecqa", "Accept-Encoding": "gzip", **state.conditions}
    user, _, password = state.login.partition(":")
    login = (unquote(user), unquote(password)) if state.login and state.login_follows else None
    permanent = True
    async with httpx2.AsyncClient(headers=headers, timeout=TIMEOUT) as client:
        request = client.build_request("GET", state.moved_to or url)
        for _ in range(_MAX_REDIRECTS):
            # The library's own following reads a redirect's body, however long.
            async with aclosing(await client.send(request, auth=login, stream=True)) as response:
                if not response.next_request:
                    return response, await _body(response) if response.is_success else b"", state
            request, login = response.next_request, None  # which keeps the login only for the same server
            if request.url.scheme not in ("http", "https"):
                raise InputError("it redirects to something other than a web address")
            permanent = permanent and response.status_code in (301, 308)
            if permanent:
                has_login = "Authorization" in request.headers
                state = replace(state, moved_to=str(request.url), login_follows=has_login)
    raise InputError(f"it redirects over {_MAX_REDIRECTS} times")


async def _body(response: httpx2.Response) -> bytes:
    data = bytearray()
    async for block in response.aiter_raw():
        data += block
        if len(data) > MAX_BYTES:
            break
    encoding = response.headers.get("Content-Encoding", "").strip().lower()
    if len(data) <= MAX_BYTES and (data.startswith(b"\x1f\x8b") or (encoding == "deflate" and data)):
        has_header = data.startswith((b"\x1f\x8b", b"x"))  # some servers send `deflate` bare
        window_bits = zlib.MAX_WBITS + 32 if has_header else -zlib.MAX_WBITS
        data[:] = zlib.decompressobj(window_bits).decompress(data, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    return bytes(data)


def _refused(response: httpx2.Response, state: FeedState) -> Fetched:
    code = response.status_code
    reason = f"the server answered {code} {httpx2.codes.get_reason_phrase(code)}"
    if (wait := min(_seconds_to_wait(response), _LONGEST_WAIT)) > 0:
        until = time.time() + wait
        reason += time.strftime(", so it is not asked again before %Y-%m-%d %H:%M", time.localtime(until))
        return Fetched(replace(state, not_before=until, refusal=reason), failure=reason)
    if code == 401:
        reason += "; give the right login, as in https://user:password@host/feed"
    return Fetched(replace(state, moved_to="", login_follows=True), failure=reason)  # it may have moved back


def _seconds_to_wait(response: httpx2.Response) -> float:
    if response.status_code == 410:  # it is gone
        return _LONGEST_WAIT
    asked = response.headers.get("Retry-After", "").strip() if response.status_code in (429, 503) else ""
    if moment := parsedate_tz(asked):
        return mktime_tz(moment) - time.time()
    return float(asked) if asked.isdecimal() else 0


def _cause(error: BaseException) -> str:
    """The library wraps what the system said in errors of its own, some of which say nothing."""
    inner = error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__ or error.__context__
    if inner and not (isinstance(error, OSError) and error.errno):
        return _cause(inner)
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
