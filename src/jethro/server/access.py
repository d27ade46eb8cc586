"""Who may use the server. Another site that is open in the user's browser may not."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jethro.errors import SettingsError

MAX_BODY_BYTES = 5_000_000
_TOO_LARGE = f"A request may have {MAX_BODY_BYTES:,} bytes."
_REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    api_key: str | None = None
    # Beside `localhost`, `host` and any IP address.
    names: Sequence[str] = ()

    def __post_init__(self) -> None:
        address = _address(self.host)
        if not (self.api_key or self.host == "localhost" or (address and address.is_loopback)):
            raise SettingsError(
                f"On {self.host!r}, other machines could read and teach the model. "
                "Set JETHRO_API_KEY or --api-key."
            )

    def check_key(self, given: object) -> None:
        if self.api_key and not secrets.compare_digest(ascii(given), ascii(self.api_key)):
            raise HTTPException(403, "The API key is missing or wrong.")

    def refusal(self, headers: Headers, path: str) -> str | None:
        host = headers.get("host", "").lower()
        try:
            name, origin = urlsplit(f"//{host}").hostname or "", urlsplit(headers.get("origin", ""))
        except ValueError:
            return "The Host or the Origin cannot be read."
        # A site can point a name of its own at this machine, but cannot be an address of it.
        if not _address(name) and name not in map(str.lower, ("localhost", self.host, *self.names)):
            return (
                f"The server does not answer to {name!r}. Start it with --allow-host to add a name."
            )
        is_foreign = "origin" in headers and origin.netloc.lower() != host
        # A browser sends no Origin with a plain GET. A link to the page does no harm.
        site = headers.get("sec-fetch-site", "none")
        if is_foreign or (site not in ("none", "same-origin") and path != "/"):
            return "Another web site may not use this server."
        return None


@dataclass(frozen=True)
class Guard:
    """It comes before any route, and before a body is read."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        app = self.app
        if refusal := self.access.refusal(headers, scope["path"]):
            app = JSONResponse({"error": refusal}, 403)
        elif int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            app = JSONResponse({"error": _TOO_LARGE}, 413)
        return await app(scope, counted, labelled)


def _address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None
