"""The page's files and the API, as one ASGI application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Response
from fastapi.security import HTTPBearer
from starlette.types import ASGIApp

from trecqa.collection import Collection
from trecqa.web import finding, originals, topics
from trecqa.web.guard import RequestGuard
from trecqa.web.replies import HANDLERS, Problem
from trecqa.web.token import Token

MAX_BODY = 1_000_000  # bytes
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def application(collection: Collection, token: Token) -> ASGIApp:
    app = FastAPI(
        title="trecqa",
        version=version("trecqa"),
        description="Each operation returns what its command prints with --json. Offsets count code points.",
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_BODY,
        exception_handlers=HANDLERS,
        responses={"default": {"model": Problem, "description": "What went wrong, in one line."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.collection = collection
    bearer = Depends(HTTPBearer(auto_error=False))  # tells OpenAPI what the guard asks for
    for router in (finding.router, originals.router, topics.router):
        app.include_router(router, prefix="/api", dependencies=[bearer])
    app.include_router(originals.signed_router)

    # Read once, so that no request's path ever meets the file system.
    files = {
        file.name: (file.read_bytes(), _TYPES[file.suffix])
        for file in Path(__file__).with_name("static").iterdir()
        if file.suffix in _TYPES
    }
    files |= {"": files["index.html"], "docs": files["docs.html"], "favicon.ico": files["icon.svg"]}

    @app.get("/", include_in_schema=False)
    @app.get("/{name}", include_in_schema=False)
    async def static(name: str = "") -> Response:
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, media_type=media_type)

    return RequestGuard(
        app, token, public={originals.PATH, *(f"/{name}" for name in [*files, "openapi.json"])}
    )
