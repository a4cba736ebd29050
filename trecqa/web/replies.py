"""Results and errors as HTTP responses."""

from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from trecqa.errors import BusyError, InputError, TrecqaError
from trecqa.records import to_json


@dataclass(frozen=True)
class Problem:
    error: str  # one line


def reply(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def refusal(status: int, reason: str) -> Response:
    return reply(Problem(" ".join(reason.splitlines())), status)


async def _failed(request: Request, error: TrecqaError) -> Response:
    if isinstance(error, InputError):
        return refusal(400, str(error))
    return refusal(409 if isinstance(error, BusyError) else 503, str(error))


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    name = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "request")
    if isinstance(error.body, bytes):
        return refusal(400, "send the body as JSON, with Content-Type: application/json")
    return refusal(400, f"{name}: {first['msg']}")


async def _unrouted(request: Request, error: HTTPException) -> Response:
    response = refusal(error.status_code, f"{error.detail}; /docs describes the API")
    response.headers.update(error.headers or {})
    return response


HANDLERS: dict = {TrecqaError: _failed, RequestValidationError: _malformed, HTTPException: _unrouted}
