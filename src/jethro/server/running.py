"""Putting the server together, and running it."""

import logging
import mimetypes
import socket
from pathlib import Path

import python_multipart  # noqa: F401  Without it, only the first form would fail.
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from jethro.errors import JethroError, ModelError, SettingsError
from jethro.server import libretranslate, opuscat, own_calls
from jethro.server.access import Access, Guard
from jethro.server.catalogue import Catalogue
from jethro.server.service import Service

__all__ = ["Access", "make_app", "run"]

log = logging.getLogger(__name__)

_PAGE = Path(__file__).parent / "page"


def make_app(catalogue: Catalogue, access: Access) -> FastAPI:
    # FastAPI's pages of documentation would fetch scripts from elsewhere.
    app, service = FastAPI(openapi_url=None), Service(catalogue, access)
    for module in (libretranslate, opuscat, own_calls):
        app.include_router(module.routes(service))
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text.
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.get("/")(lambda: FileResponse(_PAGE / "index.html"))
    for kind in (HTTPException, JethroError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _reply_to)
    app.add_middleware(Guard, access=access)
    return app


def run(catalogue: Catalogue, access: Access, port: int) -> None:
    is_six = ":" in access.host
    try:
        family = socket.AF_INET6 if is_six else socket.AF_INET
        listener = socket.create_server((access.host, port), family=family, backlog=1024)
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {access.host}, port {port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from None
    # asyncio does this only for its own sockets. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # An access log would hold the texts and the keys that come in query strings.
    config = uvicorn.Config(make_app(catalogue, access), access_log=False, log_level="warning")
    host = f"[{access.host}]" if is_six else access.host
    log.info("Serving at http://%s:%d", host, listener.getsockname()[1])
    uvicorn.Server(config).run([listener])


async def _reply_to(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ModelError | OSError):
        log.error("%s", error)
        return JSONResponse(
            {"error": "The model or its glossary cannot be used. See the server's log."}, 503
        )
    return JSONResponse({"error": str(error)}, 400)
