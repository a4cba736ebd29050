"""Keeps others out. Loopback is not enough: every account, and any page in the user's browser, can reach that."""

import re
from collections.abc import Set

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trecqa.web.replies import refusal
from trecqa.web.token import Token

# On any port, as a tunnel may change it.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"  # no script can turn text into markup
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def _objection(headers: Headers) -> str | None:
    """Why a request with these headers is refused, if it is."""
    host = headers.get("host", "").lower()
    if not _LOOPBACK.fullmatch(host):  # a foreign name that resolves to this machine
        return "this server answers only to the names localhost and 127.0.0.1"
    own = f"http://{host}"
    # Images, scripts and links send no Origin. A program that is no browser sends none of the three.
    if (
        headers.get("origin", own) != own
        or headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        or not f"{headers.get('referer', own)}/".startswith(f"{own}/")
    ):
        return f"requests from other sites are refused; type {own} in the address bar"
    return None


class RequestGuard:
    def __init__(self, app: ASGIApp, token: Token, public: Set[str]) -> None:
        """The `public` paths need no token: they hold nothing of the collection's, or check a signature."""
        self.app, self.token, self.public = app, token, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if reason := _objection(headers):
            return refusal(403, reason)
        # Never from a cookie, which a browser would also send to another account's server on another port.
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scope["path"] in self.public or (self.token.admits(given.strip()) and scheme.lower() == "bearer"):
            return None
        response = refusal(
            401,
            "the token is missing or wrong: open the address that `trecqa serve` printed, "
            "or send its token as `Authorization: Bearer TOKEN`",
        )
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
